/* What an MQTT broker has yet to be told. Retained topics are a mirror of what the broker should
 * hold, so only each one's latest payload waits. Other messages are a bounded queue. It has no
 * lock.
 */
#pragma once

#include <glib.h>

typedef struct {
  char *topic;
  GBytes *payload;
  gboolean is_retained;
} Letter;

typedef struct Outbox Outbox;

Outbox *outbox_new(void);
void outbox_free(Outbox *outbox);

/* An empty payload clears the topic. One that the broker has already is not sent again. */
void outbox_retain(Outbox *outbox, const char *topic, GBytes *payload);
/* False if the oldest message had to make room. */
gboolean outbox_push(Outbox *outbox, const char *topic, GBytes *payload);

/* The broker may have lost everything. */
void outbox_resend(Outbox *outbox);
gboolean outbox_is_mirrored(const Outbox *outbox);
guint outbox_count_messages(const Outbox *outbox);

/* Up to `count` Letters: retained ones first, each kind in order. */
GPtrArray *outbox_take(Outbox *outbox, guint count);
/* Takes them back, to send again unless they have arrived. */
void outbox_settle(Outbox *outbox, GPtrArray *letters, gboolean have_arrived);
