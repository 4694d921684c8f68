/* Which frame of the reference each distorted frame is compared with. */
#pragma once

#include "tools/files/video.h"

/* A frame's place for pairing, in nanoseconds. */
typedef struct {
  gint64 at, duration;
} Moment;

/* `period` is 0 to pair by time, or else the time that is given to every frame. */
Moment moment_of(const Frame *frame, GstClockTime period);
/* Whether two frames are near enough to pair: within half of the shorter one. */
gboolean moment_meets(Moment a, Moment b);

/* Zero but for the first five. */
typedef struct {
  Video *reference, *distorted;
  GstClockTime period;
  gint64 offset;           /* from a distorted frame's place to its reference's */
  gboolean offset_is_told; /* so the reference before it is not missed */

  Frame *latest; /* of the reference */
  gboolean is_still, has_begun;
  guint64 unpaired; /* frames of the reference */
  GstClockTime gap; /* the time of those since the latest distorted frame */
  /* The reference's time, and how much of it has no picture in the distorted video. */
  GstClockTime length, uncovered;
} Pairs;

typedef struct {
  Frame *distorted;
  Frame *reference; /* its partner, or else a frame from about that time */
  gboolean is_paired;
} Pair;

/* FALSE with no error once both videos have ended. */
gboolean pairs_next(Pairs *pairs, Pair *pair, GError **error);
void pairs_clear(Pairs *pairs);
void pair_clear(Pair *pair);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)
