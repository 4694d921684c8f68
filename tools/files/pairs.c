#include "tools/files/pairs.h"

/* Between two distorted frames, fewer unpaired references than this are a lower frame rate. */
#define LONGEST_HOLD (500 * GST_MSECOND)

Moment moment_of(const Frame *frame, GstClockTime period) {
  return period ? (Moment){(gint64)(frame->index * period), (gint64)period}
                : (Moment){(gint64)frame->time, (gint64)frame->duration};
}

gboolean moment_meets(Moment a, Moment b) {
  return ABS(a.at - b.at) <= MIN(a.duration, b.duration) / 2;
}

static void take_reference(Pairs *pairs, gboolean is_paired) {
  g_clear_pointer(&pairs->latest, frame_free);
  pairs->latest = video_take(pairs->reference, NULL);
  GstClockTime duration = moment_of(pairs->latest, pairs->period).duration;
  pairs->length += duration;
  pairs->unpaired += !is_paired;
  pairs->gap += is_paired ? 0 : duration;
}

/* How long a distorted frame is meant to be shown. */
static GstClockTime usual_duration(const Pairs *pairs) {
  return pairs->period
             ? pairs->period
             : (GstClockTime)av_rescale_q(pairs->distorted->weaves ? 2 : 1,
                                          av_inv_q(pairs->distorted->film.rate), NANOSECONDS);
}

static void close_gap(Pairs *pairs) {
  gboolean is_missed = pairs->has_begun ? pairs->gap > MAX(LONGEST_HOLD, 2 * usual_duration(pairs))
                                        : !pairs->offset_is_told;
  pairs->uncovered += is_missed ? pairs->gap : 0;
  pairs->gap = 0;
  pairs->has_begun = TRUE;
}

/* Passes over the references that are too early for this moment, or farther than the next. Returns
 * the one that it stops at. */
static const Frame *approach(Pairs *pairs, Moment moment, GError **error) {
  for (const Frame *frame; (frame = video_peek(pairs->reference, 0, error));) {
    Moment own = moment_of(frame, pairs->period);
    if (own.at >= moment.at)
      return frame;
    const Frame *next = video_peek(pairs->reference, 1, NULL);
    if (moment_meets(own, moment) &&
        (!next || ABS(moment_of(next, pairs->period).at - moment.at) >= moment.at - own.at))
      return frame;
    take_reference(pairs, FALSE);
  }
  return NULL;
}

static gboolean find_reference(Pairs *pairs, Pair *pair, GError **error) {
  if (!pairs->has_begun && pairs->reference->film.is_images &&
      !video_peek(pairs->reference, 1, NULL)) {
    take_reference(pairs, TRUE);
    pairs->is_still = pairs->has_begun = TRUE;
  }
  Moment moment = moment_of(pair->distorted, pairs->period);
  moment.at += pairs->offset;
  const Frame *nearest = approach(pairs, moment, error);
  if (*error)
    return FALSE;
  close_gap(pairs);
  gboolean meets = nearest && moment_meets(moment_of(nearest, pairs->period), moment);
  if (meets)
    take_reference(pairs, TRUE);
  pair->is_paired = meets || pairs->is_still;
  pair->reference = frame_copy(pairs->latest ? pairs->latest : nearest);
  return TRUE;
}

gboolean pairs_next(Pairs *pairs, Pair *pair, GError **error) {
  pair_clear(pair);
  pair->distorted = video_take(pairs->distorted, error);
  if (pair->distorted)
    return find_reference(pairs, pair, error);
  while (!*error && video_peek(pairs->reference, 0, error))
    take_reference(pairs, FALSE);
  pairs->uncovered += pairs->gap - MIN(pairs->gap, usual_duration(pairs));
  return FALSE;
}

void pairs_clear(Pairs *pairs) {
  g_clear_pointer(&pairs->latest, frame_free);
}

void pair_clear(Pair *pair) {
  g_clear_pointer(&pair->distorted, frame_free);
  g_clear_pointer(&pair->reference, frame_free);
}
