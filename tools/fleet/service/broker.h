/* A connection to an MQTT broker, on a thread of its own, that comes back by itself and then
 * restores every retained topic. Each message arrives at least once. Any thread may call it, and
 * none waits.
 */
#pragma once

#include "tools/fleet/service/delivery.h"

/* Called on the broker's thread. `is_retained` marks what the broker held before we subscribed. */
typedef void (*BrokerListener)(const char *topic, const char *text, gboolean is_retained,
                               gpointer data);

/* All is borrowed. */
typedef struct {
  GUri *uri;
  const char *certificate; /* a PEM file, or NULL for the system's authorities */
  const char *client;
  /* "online" once every retained topic is right; else "offline", which is also the last will. */
  const char *status_topic;
  const char *const *subscriptions;
  BrokerListener listen;
  gpointer data;
} BrokerOptions;

typedef struct Broker Broker;

Broker *broker_new(const BrokerOptions *options);
void broker_start(Broker *broker);
/* Says "offline" before anything that follows. */
void broker_retire(Broker *broker);
/* Waits a little for what is left. If the thread is stuck, it returns false, and the options must
 * stay until the process ends. */
gboolean broker_close(Broker *broker);

/* An empty payload clears the topic. */
void broker_retain(Broker *broker, const char *topic, GBytes *payload);
void broker_send(Broker *broker, const char *topic, GBytes *payload);
/* Sends every retained topic again. */
void broker_restore(Broker *broker);

Delivery broker_get_delivery(Broker *broker);
