#include "gst/base/idle.h"

#include "gst/locking.h"

/* Frames are pushed out between one and two of these after the last input. */
#define IDLE_MICROSECONDS 2000

/* With no lock held. Blocks while the streaming thread is inside the element. */
static void drain_if_idle(GstNppIdle *idle, guint64 arrivals) {
  GST_PAD_STREAM_LOCK(idle->pad);
  g_mutex_lock(&idle->lock);
  gboolean is_idle = idle->arrivals == arrivals;
  idle->is_watching = !is_idle;
  g_mutex_unlock(&idle->lock);
  if (is_idle)
    idle->drain(idle->owner);
  GST_PAD_STREAM_UNLOCK(idle->pad);
}

/* Polls while frames flow, so that a frame costs its thread no system call. */
static gpointer watch(gpointer data) {
  GstNppIdle *idle = data;
  GST_NPP_HOLD(&idle->lock);
  while (!idle->is_stopping) {
    if (!idle->is_watching) {
      g_cond_wait(&idle->woken, &idle->lock);
      continue;
    }
    guint64 arrivals = idle->arrivals;
    g_cond_wait_until(&idle->woken, &idle->lock, g_get_monotonic_time() + IDLE_MICROSECONDS);
    if (idle->arrivals == arrivals && !idle->is_stopping) {
      g_mutex_unlock(&idle->lock);
      drain_if_idle(idle, arrivals);
      g_mutex_lock(&idle->lock);
    }
  }
  return NULL;
}

void gst_npp_idle_watch(GstNppIdle *idle) {
  GST_NPP_HOLD(&idle->lock);
  idle->arrivals++;
  if (idle->is_watching)
    return;
  idle->is_watching = TRUE;
  if (!idle->watcher)
    idle->watcher = g_thread_new("nppstats:idle", watch, idle);
  g_cond_signal(&idle->woken);
}

void gst_npp_idle_stop(GstNppIdle *idle) {
  g_mutex_lock(&idle->lock);
  GThread *watcher = g_steal_pointer(&idle->watcher);
  idle->is_stopping = TRUE;
  g_cond_signal(&idle->woken);
  g_mutex_unlock(&idle->lock);
  if (watcher)
    g_thread_join(watcher);
  idle->is_stopping = FALSE;
  idle->is_watching = FALSE;
}

void gst_npp_idle_clear(GstNppIdle *idle) {
  g_mutex_clear(&idle->lock);
  g_cond_clear(&idle->woken);
}
