/* The cameras as MQTT topics. docs/service.md lists them. */
#pragma once

#include "tools/fleet/camera.h"
#include "tools/fleet/service/delivery.h"
#include "tools/fleet/service/plan.h"

typedef struct Mqtt Mqtt;

Mqtt *mqtt_new(const Plan *plan);
/* The ends of events that follow are the watcher's doing, so it is marked offline first. */
void mqtt_retire(Mqtt *mqtt);
void mqtt_close(Mqtt *mqtt);

/* Announces the plan's cameras, and clears the topics of those that have gone. */
void mqtt_follow(Mqtt *mqtt, const Plan *plan);

/* Any thread. `picture` may be NULL. */
void mqtt_publish(Mqtt *mqtt, const CameraEvent *event, GBytes *json, GBytes *picture);

/* About once a second: renews the camera's snapshot, and passes on a request to accept its view. */
void mqtt_attend(Mqtt *mqtt, Camera *camera);

Delivery mqtt_get_delivery(Mqtt *mqtt);
