#include "gst/base/watchdog.h"

#include "gst/locking.h"

/* It sleeps until the earliest possible expiry and looks again, so that feeding it costs a frame no
 * system call. */
static gpointer keep_watch(gpointer data) {
  GstNppWatchdog *watchdog = data;
  GstClockTime barked = 0;
  GST_NPP_HOLD(&watchdog->lock);
  while (watchdog->is_running) {
    GstClockTime now = gst_npp_now(), fed = watchdog->silence.since;
    GstClockTime deadline = gst_npp_silence_deadline(watchdog->silence, MAX(barked, fed) - fed);
    if (!watchdog->is_armed) {
      g_cond_wait(&watchdog->changed, &watchdog->lock);
    } else if (now < deadline) {
      g_cond_wait_until(&watchdog->changed, &watchdog->lock,
                        (gint64)GST_TIME_AS_USECONDS(deadline));
    } else {
      barked = now;
      watchdog->is_armed = FALSE;
      g_mutex_unlock(&watchdog->lock);
      gboolean goes_on = watchdog->expired(now - fed, watchdog->data);
      g_mutex_lock(&watchdog->lock);
      watchdog->is_armed |= goes_on;
    }
  }
  return NULL;
}

void gst_npp_watchdog_init(GstNppWatchdog *watchdog, const char *name, GstClockTime timeout,
                           GstNppWatchdogFunc expired, gpointer data) {
  *watchdog = (GstNppWatchdog){name, expired, data, .silence = {timeout}};
  g_mutex_init(&watchdog->lock);
  g_cond_init(&watchdog->changed);
}

void gst_npp_watchdog_clear(GstNppWatchdog *watchdog) {
  gst_npp_watchdog_stop(watchdog);
  g_cond_clear(&watchdog->changed);
  g_mutex_clear(&watchdog->lock);
}

void gst_npp_watchdog_set_timeout(GstNppWatchdog *watchdog, GstClockTime timeout) {
  GST_NPP_HOLD(&watchdog->lock);
  /* Under a millisecond the thread would spin. */
  watchdog->silence.timeout = timeout == 0 ? 0 : MAX(timeout, GST_MSECOND);
  g_cond_signal(&watchdog->changed);
}

void gst_npp_watchdog_start(GstNppWatchdog *watchdog) {
  gst_npp_watchdog_feed(watchdog);
  if (watchdog->thread)
    return;
  watchdog->is_running = TRUE;
  watchdog->thread = g_thread_new(watchdog->name, keep_watch, watchdog);
}

void gst_npp_watchdog_stop(GstNppWatchdog *watchdog) {
  g_mutex_lock(&watchdog->lock);
  watchdog->is_running = FALSE;
  g_cond_signal(&watchdog->changed);
  g_mutex_unlock(&watchdog->lock);
  g_clear_pointer(&watchdog->thread, g_thread_join);
}

void gst_npp_watchdog_feed(GstNppWatchdog *watchdog) {
  GST_NPP_HOLD(&watchdog->lock);
  watchdog->silence.since = gst_npp_now();
  if (!watchdog->is_armed)
    g_cond_signal(&watchdog->changed);
  watchdog->is_armed = TRUE;
}

gboolean gst_npp_watchdog_was_fed(GstNppWatchdog *watchdog) {
  GST_NPP_HOLD(&watchdog->lock);
  return watchdog->is_armed;
}
