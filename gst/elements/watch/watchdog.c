#include "gst/elements/watch/watchdog.h"

#include "gst/elements/watch/silence.h"
#include "gst/locking.h"

struct Watchdog {
  WatchdogFunc expired;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  gboolean is_playing;
  WatchSilence silence;
};

/* Feeding wakes nobody: the thread sleeps until the earliest possible expiry and looks again. */
static gpointer keep_watch(gpointer data) {
  Watchdog *watchdog = data;
  GstClockTime barked = 0;
  GST_NPP_HOLD(&watchdog->lock);
  while (watchdog->is_playing) {
    GstClockTime now = watch_now(), fed = watchdog->silence.since;
    GstClockTime deadline = watch_silence_deadline(watchdog->silence, MAX(barked, fed) - fed);
    if (now < deadline) {
      g_cond_wait_until(&watchdog->changed, &watchdog->lock,
                        (gint64)GST_TIME_AS_USECONDS(deadline));
      continue;
    }
    barked = now;
    g_mutex_unlock(&watchdog->lock);
    watchdog->expired(now - fed, watchdog->data);
    g_mutex_lock(&watchdog->lock);
  }
  return NULL;
}

Watchdog *watchdog_new(WatchdogFunc expired, gpointer data) {
  Watchdog *watchdog = g_new0(Watchdog, 1);
  watchdog->expired = expired;
  watchdog->data = data;
  g_mutex_init(&watchdog->lock);
  g_cond_init(&watchdog->changed);
  return watchdog;
}

void watchdog_free(Watchdog *watchdog) {
  watchdog_pause(watchdog);
  g_cond_clear(&watchdog->changed);
  g_mutex_clear(&watchdog->lock);
  g_free(watchdog);
}

void watchdog_set_timeout(Watchdog *watchdog, guint64 timeout) {
  GST_NPP_HOLD(&watchdog->lock);
  /* Under a millisecond the thread would spin. */
  watchdog->silence.timeout = timeout == 0 ? 0 : MAX(timeout, GST_MSECOND);
  g_cond_signal(&watchdog->changed);
}

static void set_playing(Watchdog *watchdog, gboolean is_playing) {
  GST_NPP_HOLD(&watchdog->lock);
  watchdog->is_playing = is_playing;
  watchdog->silence.since = watch_now();
  g_cond_signal(&watchdog->changed);
}

void watchdog_play(Watchdog *watchdog) {
  set_playing(watchdog, TRUE);
  if (!watchdog->thread)
    watchdog->thread = g_thread_new("nppwatch", keep_watch, watchdog);
}

void watchdog_pause(Watchdog *watchdog) {
  set_playing(watchdog, FALSE);
  g_clear_pointer(&watchdog->thread, g_thread_join);
}

void watchdog_feed(Watchdog *watchdog) {
  GST_NPP_HOLD(&watchdog->lock);
  watchdog->silence.since = watch_now();
}
