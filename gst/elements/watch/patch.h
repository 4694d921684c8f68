/* The figures of a frame's tiles and regions. Every figure is of luma and is a share of the nominal
 * range, unless it is called a ratio. */
#pragma once

#include "gst/elements/motion/change.h"
#include "gst/vectors.h"

/* Ranks over tiles keep a burnt-in clock, a lamp or a passing lorry from speaking for the frame. */
#define WATCH_TILE_COLUMNS 8
#define WATCH_TILE_ROWS 6
#define WATCH_TILES (WATCH_TILE_COLUMNS * WATCH_TILE_ROWS)

/* The mean absolute difference of two samples of Gaussian noise, in standard deviations. */
#define WATCH_NOISE_DIFFERENCE 1.128

/* One rectangle of a frame. */
typedef struct {
  double count;
  double mean, deviation;
  double edge_mean;               /* as in WatchEdges */
  double change_mean, change_rms; /* of the difference from the previous frame */
  double shift;                   /* the mean less the previous frame's */
  double fill; /* of a tile: the ratio of it that is picture, not bar, in this frame or that one */
} WatchPatch;

/* Of each tile. A step is the difference from a neighbour along the diagonal. */
typedef struct {
  double span[WATCH_TILES];                    /* the maximum less the minimum */
  double mean[WATCH_TILES], peak[WATCH_TILES]; /* of the steps */
  gboolean is_seen[WATCH_TILES];               /* not wholly masked */
} WatchEdges;

/* One figure of some tiles, each with the weight of its vote, from 0 to 1. Starts as zeros. */
typedef struct {
  double values[WATCH_TILES];
  float weights[WATCH_TILES];
  guint n_votes;
  double weight;
} WatchRanking;

static inline void watch_ranking_add(WatchRanking *ranking, double value, double weight) {
  ranking->values[ranking->n_votes] = value;
  ranking->weights[ranking->n_votes++] = (float)weight;
  ranking->weight += weight;
}

/* The value that `share` of the weight is below, or 0 with no votes. */
double watch_ranking_get(const WatchRanking *ranking, double share);
