/* GstBaseTransform makes output only when input arrives, so a thread watches for input that stops
 * and has the frames in flight pushed out. */
#pragma once

#include <gst/gst.h>

/* All zero but for the first three members. */
typedef struct {
  GstPad *pad;
  void (*drain)(gpointer owner); /* called with the stream lock of `pad` held */
  gpointer owner;

  GThread *watcher;
  GMutex lock;
  GCond woken;
  guint64 arrivals;
  gboolean is_watching, is_stopping;
} GstNppIdle;

/* Frames stay in flight past this input: have them drained if no other follows. */
void gst_npp_idle_watch(GstNppIdle *idle);
/* Ends the thread. Not under the stream lock. */
void gst_npp_idle_stop(GstNppIdle *idle);
void gst_npp_idle_clear(GstNppIdle *idle);
