/* Which frame of the reference each distorted frame is compared with. The reference's frames are
 * offered in turn, so that one reading of it serves any number of distorted videos. */
#pragma once

#include "tools/files/video.h"

/* Between two distorted frames, fewer unpaired references than this are a lower frame rate. */
#define PAIRS_LONGEST_HOLD (500 * GST_MSECOND)

/* A frame's place for pairing, in nanoseconds. */
typedef struct {
  gint64 at, duration;
} Moment;

/* `period` is 0 to pair by time, or else the time that is given to every frame. */
Moment moment_of(const Frame *frame, GstClockTime period);

/* Zero but for the first four. */
typedef struct {
  Video *distorted;
  GstClockTime period;
  gint64 offset;           /* from a distorted frame's place to its reference's */
  gboolean offset_is_told; /* so the reference before it is not missed */

  gboolean has_begun;
  guint64 unpaired; /* frames of the reference */
  GstClockTime gap; /* the time of those since the latest distorted frame */
  /* The reference's time, and how much of it has no picture in the distorted video. */
  GstClockTime length, uncovered;
} Pairs;

typedef struct {
  const Frame *frame; /* NULL after the last, which ends the distorted video too */
  const Frame *previous, *next;
  gboolean is_still; /* a single picture, which pairs with every frame */
} Offer;

typedef struct {
  Frame *distorted;
  Frame *reference; /* its partner, or else a frame from about that time */
  gboolean is_paired;
} Pair;

typedef enum {
  PAIRS_FAILED,
  PAIRS_PASSED, /* there is no pair, and the offered frame is done with */
  PAIRS_TAKEN,  /* there is one, and the offered frame is done with */
  PAIRS_AGAIN,  /* there is one, and the offer must be repeated */
} PairsAnswer;

PairsAnswer pairs_offer(Pairs *pairs, Offer offer, Pair *pair, GError **error);
/* Whether the distorted video covers clearly less time than the reference. */
gboolean pairs_lack_time(const Pairs *pairs);

void pair_clear(Pair *pair);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)
