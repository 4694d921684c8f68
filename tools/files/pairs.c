#include "tools/files/pairs.h"

/* An encode covers clearly less time than its reference if it misses more than either of these. */
#define MOST_UNCOVERED (500 * GST_MSECOND)
#define MOST_UNCOVERED_SHARE 0.25

Moment moment_of(const Frame *frame, GstClockTime period) {
  return period ? (Moment){(gint64)(frame->index * period), (gint64)period}
                : (Moment){(gint64)frame->time, (gint64)frame->duration};
}

/* Whether two frames are near enough to pair: within half of the shorter one. */
static gboolean meet(Moment a, Moment b) {
  return ABS(a.at - b.at) <= MIN(a.duration, b.duration) / 2;
}

/* How long a distorted frame is meant to be shown. */
static GstClockTime usual_duration(const Pairs *pairs) {
  return pairs->period
             ? pairs->period
             : (GstClockTime)av_rescale_q(pairs->distorted->weaves ? 2 : 1,
                                          av_inv_q(pairs->distorted->film.rate), NANOSECONDS);
}

static void close_gap(Pairs *pairs) {
  gboolean is_missed = pairs->has_begun
                           ? pairs->gap > MAX(PAIRS_LONGEST_HOLD, 2 * usual_duration(pairs))
                           : !pairs->offset_is_told;
  pairs->uncovered += is_missed ? pairs->gap : 0;
  pairs->gap = 0;
  pairs->has_begun = TRUE;
}

static PairsAnswer pass_over(Pairs *pairs, Offer offer) {
  if (!offer.frame) {
    pairs->uncovered += pairs->gap - MIN(pairs->gap, usual_duration(pairs));
  } else if (!offer.is_still) {
    GstClockTime duration = moment_of(offer.frame, pairs->period).duration;
    pairs->length += duration;
    pairs->gap += duration;
    pairs->unpaired++;
  }
  return PAIRS_PASSED;
}

/* Whether the offered frame is too early for this moment, or farther from it than the next. */
static gboolean is_behind(const Pairs *pairs, Offer offer, Moment moment) {
  Moment own = moment_of(offer.frame, pairs->period);
  if (own.at >= moment.at)
    return FALSE;
  return !meet(own, moment) || (offer.next && ABS(moment_of(offer.next, pairs->period).at -
                                                  moment.at) < moment.at - own.at);
}

PairsAnswer pairs_offer(Pairs *pairs, Offer offer, Pair *pair, GError **error) {
  const Frame *distorted = video_peek(pairs->distorted, 0, error);
  if (!distorted)
    return *error ? PAIRS_FAILED : pass_over(pairs, offer);
  Moment moment = moment_of(distorted, pairs->period);
  moment.at += pairs->offset;
  gboolean is_timed = offer.frame && !offer.is_still;
  if (is_timed && is_behind(pairs, offer, moment))
    return pass_over(pairs, offer);
  close_gap(pairs);
  gboolean meets = is_timed && meet(moment_of(offer.frame, pairs->period), moment);
  pairs->length += meets ? moment_of(offer.frame, pairs->period).duration : 0;
  *pair = (Pair){video_take(pairs->distorted, NULL),
                 frame_copy(meets || !offer.previous ? offer.frame : offer.previous),
                 meets || offer.is_still};
  return meets ? PAIRS_TAKEN : PAIRS_AGAIN;
}

gboolean pairs_lack_time(const Pairs *pairs) {
  return (double)pairs->uncovered >
         MIN(MOST_UNCOVERED, MOST_UNCOVERED_SHARE * (double)pairs->length);
}

void pair_clear(Pair *pair) {
  g_clear_pointer(&pair->distorted, frame_free);
  g_clear_pointer(&pair->reference, frame_free);
}
