/* Notices, on a thread of its own, that buffers have stopped coming. */
#pragma once

#include "gst/silence.h"

/* Called after a timeout without a buffer, `waited` ago. If it is TRUE, it is called again after
 * each further one. */
typedef gboolean (*GstNppWatchdogFunc)(GstClockTime waited, gpointer data);

typedef struct {
  const char *name; /* of the thread */
  GstNppWatchdogFunc expired;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  GstNppSilence silence;
  gboolean is_running, is_armed;
} GstNppWatchdog;

void gst_npp_watchdog_init(GstNppWatchdog *watchdog, const char *name, GstClockTime timeout,
                           GstNppWatchdogFunc expired, gpointer data);
void gst_npp_watchdog_clear(GstNppWatchdog *watchdog);
void gst_npp_watchdog_set_timeout(GstNppWatchdog *watchdog, GstClockTime timeout);

/* For one thread at a time. Starting also feeds, and stopping waits for a call in progress. */
void gst_npp_watchdog_start(GstNppWatchdog *watchdog);
void gst_npp_watchdog_stop(GstNppWatchdog *watchdog);

/* Starts the wait afresh. */
void gst_npp_watchdog_feed(GstNppWatchdog *watchdog);
/* For `expired`: whether that has happened since it was called. */
gboolean gst_npp_watchdog_was_fed(GstNppWatchdog *watchdog);
