/* Notices that buffers have stopped coming, on a thread that exists only while playing. */
#pragma once

#include <glib.h>

/* Called on that thread after a timeout without a buffer, and again after each further one.
 * `waited` is in nanoseconds. */
typedef void (*WatchdogFunc)(guint64 waited, gpointer data);

typedef struct Watchdog Watchdog;

Watchdog *watchdog_new(WatchdogFunc expired, gpointer data);
void watchdog_free(Watchdog *watchdog);

/* Nanoseconds; 0 never expires. */
void watchdog_set_timeout(Watchdog *watchdog, guint64 timeout);

/* Only for the thread that changes the element's state. Pausing waits for a call in progress. */
void watchdog_play(Watchdog *watchdog);
void watchdog_pause(Watchdog *watchdog);

/* Starts the wait afresh. */
void watchdog_feed(Watchdog *watchdog);
