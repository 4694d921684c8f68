/* Which parts of the learned view a look still shows. */
#pragma once

#include "gst/elements/watch/view/scene.h"

typedef enum {
  /* The block's shape is recognised. Its fine detail is there, too faint to tell, or gone. */
  WATCH_SHARP,
  WATCH_FAINT,
  WATCH_SOFT,
  /* It had a clear shape and has none now, or it has a shape that it never had. */
  WATCH_BLANK,
  WATCH_OTHER,
  /* These three tell less. It is plain, and its level has gone with the light or against it. Or
   * its shape was faint, and is gone. */
  WATCH_EVEN,
  WATCH_SHADED,
  WATCH_FADED,
  /* It is masked, is a caption, or has nothing to go by in this light. */
  WATCH_UNTOLD,
} WatchState;

static inline gboolean watch_state_is_seen(WatchState state) {
  return state <= WATCH_SOFT;
}

/* The ratio of the blocks' levels to some earlier ones. */
typedef struct {
  float gain;
  gboolean is_uneven; /* some blocks have gained far more than others */
} WatchLighting;

static inline gboolean watch_lighting_has_changed(WatchLighting lighting) {
  return lighting.is_uneven || MAX(lighting.gain, 1 / lighting.gain) > 1.4F;
}

typedef struct {
  gboolean is_told; /* enough blocks can tell, so that the figures mean something */
  double match;     /* the share of the view that is seen */
  double layout;    /* the correlation of the blocks' levels with those of late */
  double replaced;  /* of the rest, the share that shows other things, in focus */
  double softened;  /* of the blocks whose focus can be told, the share that are soft */
  /* Shares of the picture in patches of blocks that are blank; blank or soft; blank or other. */
  double blank, dull, lost;
  double solid;         /* that of lost patches in which next to nothing is seen */
  gboolean has_slid;    /* what is lost has only moved a little, as when the camera is twisted */
  gboolean is_stirring; /* those patches differ from the survey before, as if something passed */

  WatchLighting lighting; /* against the scene's light */
  guint8 states[WATCH_BLOCKS];
  guint8 looks[WATCH_BLOCKS];   /* the one that a block has, or else had last */
  guint8 is_sure[WATCH_BLOCKS]; /* it is seen, and not by chance */
  guint8 is_in_focus[WATCH_BLOCKS];
  guint8 is_spoilt[WATCH_BLOCKS]; /* it lies in one of the patches */
} WatchComparison;

/* A block is soft if it has less than `blur_ratio` of its fine detail's power. Leaves `has_slid`
 * and `is_stirring` false. */
void watch_compare(WatchComparison *comparison, const WatchScene *scene, const WatchLook *look,
                   double blur_ratio);

/* Of the blocks that are surely seen, against these levels. */
WatchLighting watch_lighting_find(const WatchComparison *comparison, const WatchLook *look,
                                  const float levels[WATCH_BLOCKS]);
