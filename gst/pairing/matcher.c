#include "gst/pairing/matcher.h"

#include "gst/video/caps.h"

/* For streams with neither durations nor a frame rate: Matroska rounds timestamps to this. */
#define SMALLEST_TOLERANCE GST_MSECOND

GstNppMoment gst_npp_moment_new(GstClockTime timestamp, GstClockTime duration,
                                const GstSegment *segment, const GstVideoInfo *info) {
  guint64 time;
  int sign = segment->format == GST_FORMAT_TIME
                 ? gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, timestamp, &time)
                 : 0;
  if (sign == 0)
    return (GstNppMoment){.duration = GST_CLOCK_TIME_NONE};
  if (duration == 0 || !GST_CLOCK_TIME_IS_VALID(duration))
    duration = gst_npp_caps_get_period(info);
  if (GST_CLOCK_TIME_IS_VALID(duration))
    duration = (GstClockTime)MIN((double)duration / ABS(segment->rate), 0x1p61);
  /* 2^61 ns are 73 years, and leave room to add and subtract. */
  return (GstNppMoment){TRUE, sign * (gint64)MIN(time, G_MAXINT64 / 4), duration};
}

static void free_reference(gpointer data) {
  GstNppReference *reference = data;
  gst_buffer_unref(reference->buffer);
  g_free(reference);
}

static void drop_oldest(GstNppMatcher *matcher) {
  free_reference(g_queue_pop_head(&matcher->queue));
  matcher->unpaired++;
}

void gst_npp_matcher_add(GstNppMatcher *matcher, GstNppReference reference) {
  gst_clear_buffer(&matcher->lone.buffer);
  matcher->is_still = FALSE;
  if (matcher->received++ == 0 && reference.info.fps_n == 0) {
    matcher->lone = reference;
    gst_buffer_ref(reference.buffer);
  }
  reference.moment.index = matcher->next_index++;
  g_queue_push_tail(&matcher->queue, g_memdup2(&reference, sizeof reference));
}

void gst_npp_matcher_end(GstNppMatcher *matcher) {
  matcher->has_ended = TRUE;
  matcher->is_still = matcher->lone.buffer != NULL;
  if (matcher->is_still) {
    g_queue_clear_full(&matcher->queue, free_reference);
    matcher->unpaired = 0;
  }
}

void gst_npp_matcher_flush(GstNppMatcher *matcher) {
  g_queue_clear_full(&matcher->queue, free_reference);
  /* A picture that is sent again is still the only one. */
  if (matcher->lone.buffer)
    matcher->received = 0;
  matcher->has_ended = FALSE;
  matcher->is_astray = FALSE;
  matcher->next_index = 0;
  matcher->gap_end = 0;
}

void gst_npp_matcher_forget_still(GstNppMatcher *matcher) {
  gst_clear_buffer(&matcher->lone.buffer);
  matcher->is_still = FALSE;
  matcher->received = 0;
}

void gst_npp_matcher_clear(GstNppMatcher *matcher) {
  g_queue_clear_full(&matcher->queue, free_reference);
  gst_clear_buffer(&matcher->lone.buffer);
  *matcher = (GstNppMatcher){matcher->mode};
}

static gint64 tolerance(const GstNppMoment *a, const GstNppMoment *b) {
  GstClockTime shorter = MIN(a->duration, b->duration);
  return GST_CLOCK_TIME_IS_VALID(shorter) ? (gint64)shorter / 2 : SMALLEST_TOLERANCE;
}

static const GstNppMoment *queued_moment(GstNppMatcher *matcher, guint position) {
  const GstNppReference *reference = g_queue_peek_nth(&matcher->queue, position);
  return reference ? &reference->moment : NULL;
}

static gboolean is_in_frame_gap(const GstNppMatcher *matcher, const GstNppMoment *moment) {
  return matcher->mode == GST_NPP_PAIRING_TIME && matcher->frame_gap_end && moment->is_timed &&
         moment->time + tolerance(moment, moment) < matcher->frame_gap_end;
}

void gst_npp_matcher_trim(GstNppMatcher *matcher, guint length) {
  while (matcher->queue.length > length ||
         (matcher->queue.length && is_in_frame_gap(matcher, queued_moment(matcher, 0))))
    drop_oldest(matcher);
}

GstClockTime gst_npp_matcher_get_lag(GstNppMatcher *matcher, const GstNppMoment *frame) {
  const GstNppMoment *newest = queued_moment(matcher, matcher->queue.length - 1);
  if (matcher->mode == GST_NPP_PAIRING_TIME)
    return newest->is_timed && frame->is_timed ? MAX(frame->time - newest->time, 0) : 0;
  return GST_CLOCK_TIME_IS_VALID(frame->duration) && frame->index > newest->index
             ? gst_util_uint64_scale(frame->index - newest->index, frame->duration, 1)
             : 0;
}

/* Negative if the oldest reference is too early for the frame, positive if it is too late. */
static int compare_oldest(GstNppMatcher *matcher, const GstNppMoment *frame) {
  const GstNppMoment *oldest = queued_moment(matcher, 0);
  if (matcher->mode == GST_NPP_PAIRING_INDEX)
    return (oldest->index > frame->index) - (oldest->index < frame->index);
  gint64 distance = ABS(oldest->time - frame->time);
  if (distance > tolerance(oldest, frame))
    return oldest->time < frame->time ? -1 : 1;
  const GstNppMoment *next = queued_moment(matcher, 1);
  return next && next->is_timed && ABS(next->time - frame->time) < distance ? -1 : 0;
}

static GstNppMatch find_in_queue(GstNppMatcher *matcher, const GstNppMoment *frame,
                                 GstNppReference *found) {
  gboolean by_time = matcher->mode == GST_NPP_PAIRING_TIME;
  if (matcher->is_astray || (by_time && !frame->is_timed)) {
    gst_npp_matcher_trim(matcher, 0);
    return matcher->is_astray ? GST_NPP_MATCH_NONE : GST_NPP_MATCH_UNTIMED;
  }
  while (matcher->queue.length) {
    if (by_time && !queued_moment(matcher, 0)->is_timed) {
      drop_oldest(matcher);
      return GST_NPP_MATCH_UNTIMED;
    }
    int order = compare_oldest(matcher, frame);
    if (order > 0)
      return GST_NPP_MATCH_NONE;
    if (order == 0) {
      g_autofree GstNppReference *reference = g_queue_pop_head(&matcher->queue);
      *found = *reference;
      return GST_NPP_MATCH_FOUND;
    }
    drop_oldest(matcher);
  }
  gboolean is_in_gap =
      by_time && matcher->gap_end && frame->time + tolerance(frame, frame) < matcher->gap_end;
  return matcher->has_ended || is_in_gap ? GST_NPP_MATCH_NONE : GST_NPP_MATCH_PENDING;
}

GstNppMatch gst_npp_matcher_find(GstNppMatcher *matcher, const GstNppMoment *frame,
                                 GstNppReference *found) {
  if (matcher->is_still) {
    *found = matcher->lone;
    found->is_still = TRUE;
    gst_buffer_ref(found->buffer);
    return GST_NPP_MATCH_FOUND;
  }
  GstNppMatch match = find_in_queue(matcher, frame, found);
  gboolean may_be_still = !matcher->has_ended && (matcher->received == 0 || matcher->lone.buffer);
  gboolean is_miss =
      match == GST_NPP_MATCH_UNTIMED || (match == GST_NPP_MATCH_NONE && matcher->lone.buffer);
  return is_miss && may_be_still ? GST_NPP_MATCH_PENDING : match;
}
