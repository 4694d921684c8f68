/* Home Assistant's MQTT discovery: a camera is a device with a sensor for each event that it can
 * raise, its picture, and a button that accepts its view. */
#pragma once

#include "tools/fleet/config.h"
#include "tools/fleet/service/broker.h"

#define TOPIC_ROOT "nppstats/"

void discovery_announce(Broker *broker, const CameraConfig *camera, const char *status_topic);
void discovery_withdraw(Broker *broker, const char *id);
