#include "gst/watch/evidence.h"

#include <math.h>
#include <stdlib.h>

/* The tiles that an on-screen clock or a camera's name may take up, which are set aside. */
#define CAPTION_SHARE 0.09
/* More than this is texture or movement: no usable camera is so noisy. */
#define MAX_NOISE 0.02
/* The mean absolute difference of two samples of Gaussian noise, in standard deviations. */
#define NOISE_DIFFERENCE 1.128
/* The largest of a thousand such differences is over four times their mean. Taking off less
 * errs towards sharp. */
#define NOISE_PEAK 3.5
/* Rounding to 8 bits alone puts steps of one code value into the smoothest slope. */
#define ROUNDING (1.0 / 255)
/* A jolt of the camera or a loss of focus changes every pixel of a fine texture, but hardly its
 * mean. Another scene changes the mean by at least this share of what it does to the pixels. */
#define MEAN_SHARE 0.25

typedef struct {
  const WatchPatch *tiles;
  guint n_tiles;
  double level_change;
} Tiles;

typedef double (*TileFigure)(const Tiles *all, const WatchPatch *tile);

static double without(double total, double part) {
  return sqrt(MAX(total * total - part * part, 0));
}

/* The RMS of (difference - shift), from the difference's mean square and mean. */
static double change_beyond(const WatchPatch *patch, double shift) {
  double square = patch->change_rms * patch->change_rms - 2 * shift * patch->shift + shift * shift;
  return sqrt(MAX(square, 0));
}

static double mean_of(const Tiles *all, const WatchPatch *tile) {
  return tile->mean;
}

static double deviation_of(const Tiles *all, const WatchPatch *tile) {
  return tile->deviation;
}

/* About 98% of a tile's samples are below this. */
static double highlight_of(const Tiles *all, const WatchPatch *tile) {
  return tile->mean + 2 * tile->deviation;
}

static double edge_of(const Tiles *all, const WatchPatch *tile) {
  return tile->edge_mean;
}

static double shift_of(const Tiles *all, const WatchPatch *tile) {
  return tile->shift;
}

static double unexposed_change_of(const Tiles *all, const WatchPatch *tile) {
  return change_beyond(tile, all->level_change);
}

static double scene_change_of(const Tiles *all, const WatchPatch *tile) {
  return fmin(unexposed_change_of(all, tile), fabs(tile->shift - all->level_change) / MEAN_SHARE);
}

/* The figure that `share` of the tiles are below. */
static double rank(const Tiles *all, TileFigure figure, double share) {
  double sorted[WATCH_TILES] = {0};
  for (guint i = 0; i < all->n_tiles; i++) {
    double value = figure(all, &all->tiles[i]);
    guint place = i;
    for (; place > 0 && sorted[place - 1] > value; place--)
      sorted[place] = sorted[place - 1];
    sorted[place] = value;
  }
  return sorted[(guint)(share * all->n_tiles)];
}

/* The pooled standard deviation of all but the busiest tiles. */
static double weigh_contrast(const Tiles *all) {
  double busiest = rank(all, deviation_of, 1 - CAPTION_SHARE);
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++) {
    if (tile->deviation > busiest)
      continue;
    count += tile->count;
    sum += tile->count * tile->mean;
    squares += tile->count * (tile->mean * tile->mean + tile->deviation * tile->deviation);
  }
  return without(sqrt(squares / count), sum / count);
}

/* An edge in focus crosses most of its height in one step, however faint it is and however few
 * there are, so this ratio depends on the lens far more than on the scene. A mean gradient would
 * follow the scene and the noise. */
static double weigh_sharpness(const Tiles *all, double noise, double flat) {
  double grain = NOISE_PEAK * noise + ROUNDING;
  double steps = 0;
  double spans = 0;
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++) {
    steps += MAX(tile->edge_peak - grain, 0);
    spans += MAX(tile->span - grain, 0);
  }
  return spans > 0 ? steps / spans : flat;
}

static void weigh_change(WatchEvidence *evidence, Tiles *all) {
  all->level_change = rank(all, shift_of, 0.5);
  evidence->level_change = all->level_change;
  evidence->scene_change = rank(all, scene_change_of, 0.5);
  evidence->change_noise = fmin(rank(all, unexposed_change_of, 0.25), 2 * MAX_NOISE);
}

void watch_evidence_weigh(WatchEvidence *evidence, const WatchPatch *tiles, guint n_tiles,
                          gboolean has_change) {
  *evidence = (WatchEvidence){.has_change = has_change};
  double count = 0;
  for (guint i = 0; i < n_tiles; i++) {
    count += tiles[i].count;
    evidence->level += tiles[i].count * tiles[i].mean;
    evidence->change += tiles[i].count * tiles[i].change_mean;
    evidence->change_peak = MAX(evidence->change_peak, tiles[i].change_peak);
  }
  evidence->level /= count;
  evidence->change /= count;

  Tiles all = {tiles, n_tiles};
  double noise = fmin(rank(&all, edge_of, 0.25), MAX_NOISE);
  evidence->highlight = rank(&all, highlight_of, 1 - CAPTION_SHARE);
  evidence->shadow = rank(&all, mean_of, 0.25);
  evidence->contrast = without(weigh_contrast(&all), noise / NOISE_DIFFERENCE);
  /* Flat tiles that differ from one another have perfect edges between them. */
  evidence->sharpness = weigh_sharpness(&all, noise, evidence->contrast > MAX_NOISE ? 1 : 0);
  if (has_change)
    weigh_change(evidence, &all);
}

double watch_evidence_motion(const WatchEvidence *evidence, const WatchPatch *region) {
  /* A region that stayed as it was while the rest changed has not moved. */
  double change = fmin(change_beyond(region, evidence->level_change), region->change_rms);
  return without(change, evidence->change_noise);
}
