/* Which reference a frame pairs with. It knows nothing of threads or pads; all zero is empty. */
#pragma once

#include <gst/video/video.h>

typedef enum {
  GST_NPP_PAIRING_TIME,
  GST_NPP_PAIRING_INDEX,
} GstNppPairingMode;

typedef struct {
  gboolean is_timed;
  gint64 time;           /* running time, negative before the segment */
  GstClockTime duration; /* in running time; may be NONE */
  guint64 index;         /* since the last flush */
} GstNppMoment;

typedef struct {
  GstBuffer *buffer;
  GstVideoInfo info;
  GstNppMoment moment;
  gboolean is_still;
} GstNppReference;

typedef enum {
  GST_NPP_MATCH_FOUND,
  GST_NPP_MATCH_NONE,
  GST_NPP_MATCH_UNTIMED, /* none, for want of a timestamp */
  GST_NPP_MATCH_PENDING, /* depends on references that have yet to arrive */
} GstNppMatch;

typedef struct {
  GstNppPairingMode mode;
  GQueue queue;         /* GstNppReference */
  GstNppReference lone; /* the only reference so far, if its frame rate is 0/1 */
  gboolean is_still;    /* the stream ended after it */
  gboolean has_ended;
  gboolean is_astray; /* the frames followed a seek that the references could not */
  guint64 received, next_index;
  gint64 gap_end, frame_gap_end; /* running times; 0 for no gap */
  guint64 unpaired;              /* references that were dropped */
} GstNppMatcher;

/* A missing duration is taken from the frame rate. The index is left 0. */
GstNppMoment gst_npp_moment_new(GstClockTime timestamp, GstClockTime duration,
                                const GstSegment *segment, const GstVideoInfo *info);

/* The reference stream. _add() takes the buffer. */
void gst_npp_matcher_add(GstNppMatcher *matcher, GstNppReference reference);
void gst_npp_matcher_end(GstNppMatcher *matcher);
void gst_npp_matcher_flush(GstNppMatcher *matcher);
void gst_npp_matcher_forget_still(GstNppMatcher *matcher);
void gst_npp_matcher_clear(GstNppMatcher *matcher);

/* Counts the oldest references as unpaired until `length` are left, and drops any in a gap. */
void gst_npp_matcher_trim(GstNppMatcher *matcher, guint length);

/* How far the newest reference, which is still queued, is behind a frame. 0 if that is unknown. */
GstClockTime gst_npp_matcher_get_lag(GstNppMatcher *matcher, const GstNppMoment *frame);

/* Drops the references before the frame. The caller owns the buffer of one that is found. */
GstNppMatch gst_npp_matcher_find(GstNppMatcher *matcher, const GstNppMoment *frame,
                                 GstNppReference *found);
