#include "gst/flight.h"

#include "gst/locking.h"

/* Frames are pushed out between one and two of these after the last input. */
#define IDLE_MICROSECONDS 2000

void gst_npp_flight_init(GstNppFlight *flight, GstPad *pad, void (*drain)(gpointer owner),
                         gpointer owner) {
  flight->pad = pad;
  flight->drain = drain;
  flight->owner = owner;
  g_mutex_init(&flight->lock);
  g_cond_init(&flight->woken);
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    flight->slots[i].regions = g_array_new(FALSE, FALSE, sizeof(GstNppRegion));
}

void gst_npp_flight_clear(GstNppFlight *flight) {
  g_mutex_clear(&flight->lock);
  g_cond_clear(&flight->woken);
  for (guint i = 0; i < GST_NPP_MAX_IN_FLIGHT; i++)
    g_array_unref(flight->slots[i].regions);
}

void gst_npp_flight_set_capacity(GstNppFlight *flight, guint capacity) {
  flight->capacity = capacity;
  flight->oldest = 0;
}

GstNppSlot *gst_npp_flight_next(GstNppFlight *flight) {
  /* Frames that are waited for one by one then share a single job. */
  if (flight->length == 0)
    flight->oldest = 0;
  return &flight->slots[(flight->oldest + flight->length) % flight->capacity];
}

void gst_npp_flight_add(GstNppFlight *flight) {
  flight->length++;
}

GstNppSlot *gst_npp_flight_take_oldest(GstNppFlight *flight) {
  GstNppSlot *slot = &flight->slots[flight->oldest];
  flight->oldest = (flight->oldest + 1) % flight->capacity;
  flight->length--;
  return slot;
}

GstBuffer *gst_npp_slot_release(GstNppSlot *slot) {
  gst_npp_mapping_close(&slot->mapping);
  gst_npp_mapping_close(&slot->reference_mapping);
  gst_clear_buffer(&slot->reference);
  return g_steal_pointer(&slot->buffer);
}

/* With no lock held. Blocks while the streaming thread is inside the element. */
static void drain_if_idle(GstNppFlight *flight, guint64 arrivals) {
  GST_PAD_STREAM_LOCK(flight->pad);
  g_mutex_lock(&flight->lock);
  gboolean is_idle = flight->arrivals == arrivals;
  flight->is_watching = !is_idle;
  g_mutex_unlock(&flight->lock);
  if (is_idle)
    flight->drain(flight->owner);
  GST_PAD_STREAM_UNLOCK(flight->pad);
}

/* Polls while frames flow, so that a frame costs its thread no system call. */
static gpointer watch(gpointer data) {
  GstNppFlight *flight = data;
  GST_NPP_HOLD(&flight->lock);
  while (!flight->is_stopping) {
    if (!flight->is_watching) {
      g_cond_wait(&flight->woken, &flight->lock);
      continue;
    }
    guint64 arrivals = flight->arrivals;
    g_cond_wait_until(&flight->woken, &flight->lock, g_get_monotonic_time() + IDLE_MICROSECONDS);
    if (flight->arrivals == arrivals && !flight->is_stopping) {
      g_mutex_unlock(&flight->lock);
      drain_if_idle(flight, arrivals);
      g_mutex_lock(&flight->lock);
    }
  }
  return NULL;
}

void gst_npp_flight_watch(GstNppFlight *flight) {
  GST_NPP_HOLD(&flight->lock);
  flight->arrivals++;
  if (flight->is_watching)
    return;
  flight->is_watching = TRUE;
  if (!flight->watcher)
    flight->watcher = g_thread_new("nppstats:idle", watch, flight);
  g_cond_signal(&flight->woken);
}

void gst_npp_flight_stop_watching(GstNppFlight *flight) {
  g_mutex_lock(&flight->lock);
  GThread *watcher = g_steal_pointer(&flight->watcher);
  flight->is_stopping = TRUE;
  g_cond_signal(&flight->woken);
  g_mutex_unlock(&flight->lock);
  if (watcher)
    g_thread_join(watcher);
  flight->is_stopping = FALSE;
  flight->is_watching = FALSE;
}
