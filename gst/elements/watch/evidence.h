/* From the figures of a frame's tiles to the few that say whether a camera is well. Each of those
 * is from 0 to 1, or from -1 if it is signed. */
#pragma once

#include "gst/elements/watch/cells.h"

typedef struct {
  double level;
  double highlight; /* nearly all of the picture is darker than this */
  double shadow;    /* three quarters of it are brighter than this */
  double contrast;  /* standard deviation, without sensor noise */
  double sharpness; /* ratio of the steepest steps to the spans that they cross, 0 to 1 */

  /* The rest needs a previous frame. */
  gboolean has_change;
  double change, change_peak; /* a clock aside */
  /* These are of the picture inside any bars. */
  double level_change; /* of the median tile's mean, signed: the exposure's part */
  double scene_change; /* of the median tile, less that */
  double change_noise; /* RMS change of the calm tiles, less the exposure's part */
} WatchEvidence;

typedef struct {
  double noise;     /* the mean step in the calm tiles */
  double sharpness; /* NaN where no tile has an edge */
} WatchFocus;

WatchFocus watch_focus_weigh(const WatchEdges *edges, const WatchCells *cells);

/* Takes 1 to WATCH_TILES tiles, none of them empty, and the cells that they are made of. */
void watch_evidence_weigh(WatchEvidence *evidence, const WatchPatch *tiles, guint n_tiles,
                          const WatchCells *cells, WatchFocus focus, gboolean has_change);

/* The RMS change of a region that neither exposure nor noise explains. */
double watch_evidence_motion(const WatchEvidence *evidence, const WatchPatch *region);
