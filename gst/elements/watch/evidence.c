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
} Tiles;

typedef double (*TileFigure)(const WatchPatch *tile);

/* Limited-range video may go below black and above white. */
static double within_range(double figure) {
  return CLAMP(figure, 0, 1);
}

static MotionChange change_of(const WatchPatch *patch) {
  return (MotionChange){patch->change_rms, patch->shift};
}

static double mean_of(const WatchPatch *tile) {
  return tile->mean;
}

static double deviation_of(const WatchPatch *tile) {
  return tile->deviation;
}

/* About 98% of a tile's samples are below this. */
static double highlight_of(const WatchPatch *tile) {
  return tile->mean + 2 * tile->deviation;
}

static double shift_of(const WatchPatch *tile) {
  return tile->shift;
}

/* The figure that `share` of the tiles are below. */
static inline double rank(const Tiles *all, TileFigure figure, double share) {
  WatchRanking ranking = {0};
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++)
    watch_ranking_add(&ranking, figure(tile), all->votes_by_fill ? tile->fill : 1);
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
  return motion_without(sqrt(squares / count), sum / count);
}

/* An edge in focus crosses most of its height in one step, however faint it is and however few
 * there are, so this ratio depends on the lens far more than on the scene. A mean gradient would
 * follow the scene and the noise. */
WatchFocus watch_focus_weigh(const WatchEdges *edges, const WatchCells *cells) {
  WatchRanking ranking = {0};
  for (int tile = 0; tile < WATCH_TILES; tile++) {
    if (edges->is_seen[tile])
      watch_ranking_add(&ranking, edges->mean[tile], 1);
  }
  double noise = fmin(watch_ranking_get(&ranking, 0.25), MAX_NOISE);
  double grain = NOISE_PEAK * noise + ROUNDING;
  double steps = 0;
  double spans = 0;
  for (int tile = 0; tile < WATCH_TILES; tile++) {
    if (watch_cells_have_clock(cells, tile))
      continue;
    /* A step across the tile's border is the next tile's edge. */
    steps += MAX(MIN(edges->peak[tile], edges->span[tile]) - grain, 0);
    spans += MAX(edges->span[tile] - grain, 0);
  }
  return (WatchFocus){noise, spans > 0 ? steps / spans : NAN};
}

/* Bars never change. They have no vote, and do not thin out the change of a tile that they cross.
 */
static void weigh_change(WatchEvidence *evidence, const Tiles *all) {
  WatchPatch parts[WATCH_TILES];
  Tiles picture = {parts, .votes_by_fill = TRUE};
  double area = 0;
  for (const WatchPatch *tile = all->tiles; tile < all->tiles + all->n_tiles; tile++) {
    area += tile->fill;
    if (tile->fill == 1)
      parts[picture.n_tiles++] = *tile;
    else if (tile->fill > 0)
      parts[picture.n_tiles++] = (WatchPatch){.change_rms = tile->change_rms / sqrt(tile->fill),
                                              .shift = tile->shift / tile->fill,
                                              .fill = tile->fill};
  }
  double level_change = rank(&picture, shift_of, 0.5);
  evidence->level_change = CLAMP(level_change, -1, 1);
  /* A small picture has few tiles, and something that passes touches more than half of them. The
   * share that may stay as it was shrinks with the picture. */
  WatchRanking unexposed = {0};
  WatchRanking rearranged = {0};
  for (const WatchPatch *part = parts; part < parts + picture.n_tiles; part++) {
    double change = motion_beyond(change_of(part), level_change);
    watch_ranking_add(&unexposed, change, part->fill);
    watch_ranking_add(&rearranged, MIN(change, fabs(part->shift - level_change) / MEAN_SHARE),
                      part->fill);
  }
  evidence->scene_change = within_range(fmin(
      watch_ranking_get(&rearranged, 0.5), watch_ranking_get(&unexposed, area / all->n_tiles / 2)));
  evidence->change_noise = fmin(watch_ranking_get(&unexposed, 0.25), 2 * MAX_NOISE);
}

/* Each column of cells is pooled by itself first, which vectorises. */
static void weigh_difference(WatchEvidence *evidence, const WatchCells *cells) {
  float counts[WATCH_CELL_COLUMNS] = {0};
  float sums[WATCH_CELL_COLUMNS] = {0};
  float peaks[WATCH_CELL_COLUMNS] = {0};
  for (int first = 0; first < WATCH_CELLS; first += WATCH_CELL_COLUMNS) {
    for (int column = 0; column < WATCH_CELL_COLUMNS; column++) {
      float is_scene = (float)!cells->is_clock[first + column];
      counts[column] += is_scene * cells->count[first + column];
      sums[column] += is_scene * cells->count[first + column] * cells->change[first + column];
      peaks[column] = MAX(peaks[column], is_scene * cells->peak[first + column]);
    }
  }
  double count = 0;
  double sum = 0;
  for (int column = 0; column < WATCH_CELL_COLUMNS; column++) {
    count += counts[column];
    sum += sums[column];
    evidence->change_peak = MAX(evidence->change_peak, within_range(peaks[column]));
  }
  evidence->change = within_range(sum / MAX(count, 1));
}

void watch_evidence_weigh(WatchEvidence *evidence, const WatchPatch *tiles, guint n_tiles,
                          const WatchCells *cells, WatchFocus focus, gboolean has_change) {
  *evidence = (WatchEvidence){.has_change = has_change};
  double count = 0;
  for (guint i = 0; i < n_tiles; i++) {
    count += tiles[i].count;
    evidence->level += tiles[i].count * tiles[i].mean;
  }
  evidence->level = within_range(evidence->level / count);

  Tiles all = {tiles, n_tiles};
  evidence->highlight = within_range(rank(&all, highlight_of, 1 - CAPTION_SHARE));
  evidence->shadow = within_range(rank(&all, mean_of, 0.25));
  evidence->contrast = motion_without(weigh_contrast(&all), focus.noise / WATCH_NOISE_DIFFERENCE);
  /* Flat tiles that differ from one another have perfect edges between them. */
  evidence->sharpness = isnan(focus.sharpness) ? evidence->contrast > MAX_NOISE : focus.sharpness;
  if (!has_change)
    return;
  weigh_difference(evidence, cells);
  weigh_change(evidence, &all);
}

double watch_evidence_motion(const WatchEvidence *evidence, const WatchPatch *region) {
  return motion_weigh(change_of(region), evidence->level_change, evidence->change_noise);
}
