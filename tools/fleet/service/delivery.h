/* What the broker and the webhook have in common: a bounded queue, retries, and how they fare. */
#pragma once

#include <glib.h>

/* Events that wait for one receiver, at about a kilobyte each. Past this, the oldest is dropped. */
#define DELIVERY_MAX_WAITING 10000

typedef struct {
  const char *receiver;
  gboolean is_up;
  guint64 dropped;
} Delivery;

/* Seconds to wait after this many failures in a row: 1, 2, 4, 8 and then 15. */
static inline int delivery_get_delay(guint failures) {
  return failures > 4 ? 15 : 1 << (failures - 1);
}
