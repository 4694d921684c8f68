/* The frames that have been submitted and not yet pushed, oldest first.
 *
 * GstBaseTransform makes output only when input arrives, so a thread watches for input that stops
 * and has the frames pushed out. Everything else here runs under the sink pad's stream lock. */
#pragma once

#include "gst/mapping.h"

/* A frame holds its buffers, mapped, until its job is done: a reference to the memory alone would
 * not stop a writer downstream. */
typedef struct {
  GstNppFrame frame;
  gboolean had_ref_pad;
  GstBuffer *buffer, *reference;
  GstNppMapping mapping, reference_mapping;
  GArray *regions; /* with this frame's detections */
} GstNppSlot;

typedef struct {
  GstNppSlot slots[GST_NPP_MAX_IN_FLIGHT];
  guint capacity, oldest, length;

  GstPad *pad;
  void (*drain)(gpointer owner);
  gpointer owner;
  GThread *watcher;
  GMutex lock;
  GCond woken;
  guint64 arrivals;
  gboolean is_watching, is_stopping;
} GstNppFlight;

/* `drain` is called with the stream lock of `pad` held. */
void gst_npp_flight_init(GstNppFlight *flight, GstPad *pad, void (*drain)(gpointer owner),
                         gpointer owner);
void gst_npp_flight_clear(GstNppFlight *flight);

/* Only while it is empty. */
void gst_npp_flight_set_capacity(GstNppFlight *flight, guint capacity);

/* The slot after the newest; gst_npp_flight_add() puts it in flight. */
GstNppSlot *gst_npp_flight_next(GstNppFlight *flight);
void gst_npp_flight_add(GstNppFlight *flight);

/* The slot stays valid until it is next again. */
GstNppSlot *gst_npp_flight_take_oldest(GstNppFlight *flight);

/* Unmaps, and returns the frame's buffer. Its job must be done. */
GstBuffer *gst_npp_slot_release(GstNppSlot *slot);

/* Frames stay in flight past this input: have them drained if no other follows. */
void gst_npp_flight_watch(GstNppFlight *flight);
/* Ends the thread. Not under the stream lock. */
void gst_npp_flight_stop_watching(GstNppFlight *flight);
