#include "gst/elements/watch/evidence.h"

/* The tiles that an on-screen clock or a camera's name may take up, which are set aside. */
#define CAPTION_SHARE 0.09
/* More than this is texture or movement: no usable camera is so noisy. */
#define MAX_NOISE 0.02
/* The largest of a thousand differences between samples of noise is over four times their mean.
 * Taking off less errs towards sharp. */
#define NOISE_PEAK 3.5
/* Rounding to 8 bits alone puts steps of one code value into the smoothest slope. */
#define ROUNDING (1.0 / 255)
/* A jolt of the camera or a loss of focus changes every pixel of a fine texture, but hardly its
 * mean. Another scene changes the mean by at least this share of what it does to the pixels. */
#define MEAN_SHARE 0.25

typedef struct {
  const WatchPatch *tiles;
  guint n_tiles;
  gboolean votes_by_fill;
  double level_change;
} Tiles;

typedef double (*TileFigure)(const Tiles *all, const WatchPatch *tile);

/* Limited-range video may go below black and above white. */
static double within_range(double figure) {
  return CLAMP(figure, 0, 1);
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
  WatchRanking ranking = {0};
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++)
    watch_ranking_add(&ranking, figure(all, tile), all->votes_by_fill ? tile->fill : 1);
  return watch_ranking_get(&ranking, share);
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
  return watch_without(sqrt(squares / count), sum / count);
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

/* Bars never change. They have no vote, and do not thin out the change of a tile that they cross.
 */
static void weigh_change(WatchEvidence *evidence, const Tiles *all) {
  WatchPatch parts[WATCH_TILES];
  Tiles picture = {parts, .votes_by_fill = TRUE};
  double area = 0;
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++) {
    area += tile->fill / all->n_tiles;
    if (tile->fill > 0)
      parts[picture.n_tiles++] = (WatchPatch){.change_rms = tile->change_rms / sqrt(tile->fill),
                                              .shift = tile->shift / tile->fill,
                                              .fill = tile->fill};
  }
  picture.level_change = rank(&picture, shift_of, 0.5);
  evidence->level_change = CLAMP(picture.level_change, -1, 1);
  /* A small picture has few tiles, and something that passes touches more than half of them. The
   * share that may stay as it was shrinks with the picture. */
  double nearly_all = rank(&picture, unexposed_change_of, area / 2);
  evidence->scene_change = within_range(fmin(rank(&picture, scene_change_of, 0.5), nearly_all));
  evidence->change_noise = fmin(rank(&picture, unexposed_change_of, 0.25), 2 * MAX_NOISE);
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
  evidence->level = within_range(evidence->level / count);
  evidence->change = within_range(evidence->change / count);
  evidence->change_peak = within_range(evidence->change_peak);

  Tiles all = {tiles, n_tiles};
  double noise = fmin(rank(&all, edge_of, 0.25), MAX_NOISE);
  evidence->highlight = within_range(rank(&all, highlight_of, 1 - CAPTION_SHARE));
  evidence->shadow = within_range(rank(&all, mean_of, 0.25));
  evidence->contrast = watch_without(weigh_contrast(&all), noise / WATCH_NOISE_DIFFERENCE);
  /* Flat tiles that differ from one another have perfect edges between them. */
  evidence->sharpness = weigh_sharpness(&all, noise, evidence->contrast > MAX_NOISE ? 1 : 0);
  if (has_change)
    weigh_change(evidence, &all);
}

double watch_evidence_motion(const WatchEvidence *evidence, const WatchPatch *region) {
  /* A region that stayed as it was while the rest changed has not moved. */
  double change = fmin(change_beyond(region, evidence->level_change), region->change_rms);
  return within_range(watch_without(change, evidence->change_noise));
}
