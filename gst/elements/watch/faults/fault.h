/* What a detector of a fault is shown of one frame, and what it answers. */
#pragma once

#include "gst/elements/watch/frame.h"
#include "gst/elements/watch/view/comparison.h"

typedef struct {
  const WatchThresholds *thresholds;
  const WatchEvidence *evidence;
  const WatchScene *scene;           /* NULL without a view */
  const WatchComparison *comparison; /* of the latest survey; NULL where that cannot tell */
  gboolean is_open;                  /* tampering with that view has been raised */
} WatchCase;

/* The share of the picture that makes a fault. A van that parks close by takes about a fifth. */
#define WATCH_DULL_SHARE 0.28
/* An open fault lasts until its figure is this many times better than the limit. */
#define WATCH_MARGIN 1.5

static inline gboolean watch_case_is_above(const WatchCase *frame, double figure, double limit) {
  return figure > (frame->is_open ? limit / WATCH_MARGIN : limit);
}

static inline gboolean watch_case_is_below(const WatchCase *frame, double figure, double limit) {
  return figure < (frame->is_open ? limit * WATCH_MARGIN : limit);
}

/* These two need a comparison. A view that is blurred enough has no shape left either, but is
 * neither covered nor moved. */
gboolean watch_case_shows_other_view(const WatchCase *frame);
gboolean watch_case_shows_view_blurred(const WatchCase *frame);

gboolean watch_is_black(const WatchCase *frame);
gboolean watch_is_bright(const WatchCase *frame);
gboolean watch_is_covered(const WatchCase *frame);
gboolean watch_is_moved(const WatchCase *frame);
gboolean watch_is_blurred(const WatchCase *frame);
