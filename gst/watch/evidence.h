/* From the figures of a frame's tiles to the few that say whether a camera is well. Every figure
 * is of luma and is a share of the nominal range, unless it is called a ratio. */
#pragma once

#include <glib.h>

/* Ranks over tiles keep a burnt-in clock, a lamp or a passing lorry from speaking for the frame. */
#define WATCH_TILE_COLUMNS 8
#define WATCH_TILE_ROWS 6
#define WATCH_TILES (WATCH_TILE_COLUMNS * WATCH_TILE_ROWS)

/* One rectangle of a frame. */
typedef struct {
  double count;
  double mean, deviation, span; /* span is the maximum less the minimum */
  double edge_mean, edge_peak;  /* of the difference from a neighbour along the diagonal */
  double change_mean, change_rms, change_peak; /* of the difference from the previous frame */
  double shift;                                /* the mean less the previous frame's */
} WatchPatch;

typedef struct {
  double level;
  double highlight; /* nearly all of the picture is darker than this */
  double shadow;    /* three quarters of it are brighter than this */
  double contrast;  /* standard deviation, without sensor noise */
  double sharpness; /* ratio of the steepest steps to the spans that they cross, 0 to 1 */

  /* The rest needs a previous frame. */
  gboolean has_change;
  double change;
  double change_peak;
  double level_change; /* of the median tile's mean, signed: the exposure's part */
  double scene_change; /* of the median tile, less that */
  double change_noise; /* RMS change of the calm tiles, less the exposure's part */
} WatchEvidence;

/* Takes 1 to WATCH_TILES tiles, none of them empty. */
void watch_evidence_weigh(WatchEvidence *evidence, const WatchPatch *tiles, guint n_tiles,
                          gboolean has_change);

/* The RMS change of a region that neither exposure nor noise explains. */
double watch_evidence_motion(const WatchEvidence *evidence, const WatchPatch *region);
