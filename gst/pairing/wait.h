/* The deadlines on which the two inputs wait for each other. */
#pragma once

#include <gst/gst.h>

#define GST_NPP_SHORTEST_TIMEOUT (100 * GST_MSECOND)

/* What the waits of one element share. Its lock guards all of the pairing. */
typedef struct {
  GstElement *element;
  GstPad *frame_pad;
  GMutex lock;
  GCond changed;
  GstClockTime timeout;
  GstClockTime resumed_at; /* no wait counts from before the last change of state */
} GstNppWaits;

typedef struct {
  gboolean is_urgent;  /* one timeout, and not several */
  gboolean is_strict;  /* in all, and not since the other input last got on */
  gboolean is_of_room; /* frames that are held up downstream are ordinary back pressure */
  GstClockTime since;  /* on the monotonic clock; 0 to start afresh */
} GstNppWait;

/* Under the lock. Waits for a change or the deadline, and is FALSE once that has passed. */
gboolean gst_npp_wait_a_while(GstNppWaits *waits, GstNppWait *wait);
