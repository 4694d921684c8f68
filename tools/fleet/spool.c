#include "tools/fleet/spool.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "gst/locking.h"

#define FINISH_PATIENCE (2 * G_TIME_SPAN_SECOND)

struct Spool {
  guint capacity;
  GFunc write;
  gpointer data;
  GDestroyNotify free_item;
  GThread *thread;

  GMutex lock;
  GCond changed;
  GQueue items; /* the first stays here while it is written */
  gboolean is_finished;
};

static gpointer run(gpointer data) {
  Spool *spool = data;
  g_mutex_lock(&spool->lock);
  while (!spool->is_finished) {
    gpointer item = g_queue_peek_head(&spool->items);
    if (!item) {
      g_cond_wait(&spool->changed, &spool->lock);
      continue;
    }
    g_mutex_unlock(&spool->lock);
    spool->write(item, spool->data);
    g_mutex_lock(&spool->lock);
    spool->free_item(g_queue_pop_head(&spool->items));
    g_cond_broadcast(&spool->changed);
  }
  g_mutex_unlock(&spool->lock);
  return NULL;
}

Spool *spool_new(guint capacity, GFunc write, gpointer data, GDestroyNotify free_item) {
  Spool *spool = g_new(Spool, 1);
  *spool = (Spool){capacity, write, data, free_item};
  g_mutex_init(&spool->lock);
  g_cond_init(&spool->changed);
  spool->thread = g_thread_new("spool", run, spool);
  return spool;
}

gboolean spool_push(Spool *spool, gpointer item) {
  GST_NPP_HOLD(&spool->lock);
  if (spool->items.length == spool->capacity)
    return FALSE;
  g_queue_push_tail(&spool->items, item);
  g_cond_broadcast(&spool->changed);
  return TRUE;
}

gboolean spool_push_over(Spool *spool, gpointer item) {
  GST_NPP_HOLD(&spool->lock);
  gboolean has_room = spool->items.length < spool->capacity;
  if (!has_room)
    spool->free_item(g_queue_pop_nth(&spool->items, 1));
  g_queue_push_tail(&spool->items, item);
  g_cond_broadcast(&spool->changed);
  return has_room;
}

gboolean spool_wait(Spool *spool) {
  gint64 deadline = g_get_monotonic_time() + FINISH_PATIENCE;
  GST_NPP_HOLD(&spool->lock);
  gboolean has_time = TRUE;
  while (spool->items.length > 0 && has_time)
    has_time = g_cond_wait_until(&spool->changed, &spool->lock, deadline);
  return spool->items.length == 0;
}

static gboolean drain(Spool *spool, GFunc unwritten) {
  spool_wait(spool);
  GST_NPP_HOLD(&spool->lock);
  spool->is_finished = TRUE;
  g_cond_broadcast(&spool->changed);
  if (unwritten)
    g_queue_foreach(&spool->items, unwritten, spool->data);
  return spool->items.length == 0;
}

gboolean spool_finish(Spool *spool, GFunc unwritten) {
  if (!drain(spool, unwritten))
    return FALSE;
  g_thread_join(spool->thread);
  g_cond_clear(&spool->changed);
  g_mutex_clear(&spool->lock);
  g_free(spool);
  return TRUE;
}

gboolean spool_write_text(int descriptor, const char *text) {
  while (*text) {
    ssize_t written = write(descriptor, text, strlen(text));
    if (written >= 0)
      text += written;
    else if (errno == EAGAIN)
      poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
    else if (errno != EINTR)
      return FALSE;
  }
  return TRUE;
}
