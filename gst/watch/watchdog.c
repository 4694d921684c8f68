#include "gst/watch/watchdog.h"

struct Watchdog {
  WatchdogFunc expired;
  gpointer data;
  GThread *thread;

  GMutex lock;
  GCond changed;
  gboolean is_playing, is_busy;
  gint64 timeout, fed; /* microseconds */
};

/* Feeding wakes nobody: the thread sleeps until the earliest possible expiry and looks again. */
static gpointer keep_watch(gpointer data) {
  Watchdog *watchdog = data;
  gint64 barked = 0;
  g_mutex_lock(&watchdog->lock);
  while (watchdog->is_playing) {
    gint64 now = g_get_monotonic_time();
    gint64 deadline = (watchdog->is_busy ? now : MAX(watchdog->fed, barked)) + watchdog->timeout;
    if (watchdog->timeout == 0) {
      g_cond_wait(&watchdog->changed, &watchdog->lock);
    } else if (now < deadline) {
      g_cond_wait_until(&watchdog->changed, &watchdog->lock, deadline);
    } else {
      barked = now;
      guint64 waited = (now - watchdog->fed) * 1000;
      g_mutex_unlock(&watchdog->lock);
      watchdog->expired(waited, watchdog->data);
      g_mutex_lock(&watchdog->lock);
    }
  }
  g_mutex_unlock(&watchdog->lock);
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
  g_mutex_lock(&watchdog->lock);
  /* Under a millisecond the thread would spin. */
  watchdog->timeout = timeout == 0 ? 0 : (gint64)MAX(timeout / 1000, 1000);
  g_cond_signal(&watchdog->changed);
  g_mutex_unlock(&watchdog->lock);
}

static void set_playing(Watchdog *watchdog, gboolean is_playing) {
  g_mutex_lock(&watchdog->lock);
  watchdog->is_playing = is_playing;
  watchdog->fed = g_get_monotonic_time();
  g_cond_signal(&watchdog->changed);
  g_mutex_unlock(&watchdog->lock);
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

void watchdog_feed(Watchdog *watchdog, gboolean is_busy) {
  g_mutex_lock(&watchdog->lock);
  watchdog->is_busy = is_busy;
  watchdog->fed = g_get_monotonic_time();
  g_mutex_unlock(&watchdog->lock);
}
