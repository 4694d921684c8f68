#include "gst/elements/watch/sketch.h"

/* Bars are darker than this, have no more structure than this beside their noise, and are of one
 * level within this. */
#define BAR_LEVEL 0.2
#define BAR_STRUCTURE 0.02
#define BAR_TOLERANCE 0.01
/* A line of tiles with less picture than the first is a bar, perhaps with a subtitle in it. One
 * with more than the second may fall short by its texture alone, and is all picture. */
#define LEAST_FILL 0.25
#define FULL_FILL 0.8
/* Less of the frame than this is no picture in bars, but a caption or a lamp in the dark. */
#define LEAST_PICTURE 0.04
/* A tile this near to black or white is clipped. */
#define CLIPPED 0.03
/* Tiles whose means have a lower standard deviation show no scene. */
#define FLAT_SPREAD 0.01

static gboolean may_be_bar(const WatchPatch *tile) {
  return tile->count > 0 && tile->mean < BAR_LEVEL &&
         motion_without(tile->deviation, tile->edge_mean / WATCH_NOISE_DIFFERENCE) < BAR_STRUCTURE;
}

/* A bar as thick as a tile fills two corners. For a thinner one, black is near enough. */
static double find_bar_level(const WatchPatch *tiles) {
  const WatchPatch *corners[] = {&tiles[0], &tiles[WATCH_TILE_COLUMNS - 1], &tiles[WATCH_TILES - 1],
                                 &tiles[WATCH_TILES - WATCH_TILE_COLUMNS]};
  for (guint i = 0; i < G_N_ELEMENTS(corners); i++) {
    const WatchPatch *next = corners[(i + 1) % G_N_ELEMENTS(corners)];
    if (may_be_bar(corners[i]) && may_be_bar(next) &&
        fabs(corners[i]->mean - next->mean) < BAR_TOLERANCE)
      return corners[i]->mean;
  }
  return 0;
}

/* Counted from the bar's level, the square of a tile's mean over its mean square is exactly the
 * ratio of it that a flat picture fills. Texture only lowers that, so the highest of a line of
 * tiles tells where the bar ends, however it lies across them. */
static double least_fill_of(const WatchPatch *tile, double bar_level) {
  double square = (tile->mean - bar_level) * (tile->mean - bar_level);
  return square / (square + tile->deviation * tile->deviation + BAR_TOLERANCE * BAR_TOLERANCE);
}

/* Bars lie at the edges, so all between the picture's first and last line is picture. */
static void keep_outer_bars(double *lines, int n_lines) {
  int first = 0;
  int last = n_lines - 1;
  while (first < n_lines && lines[first] < LEAST_FILL)
    lines[first++] = 0;
  while (last > first && lines[last] < LEAST_FILL)
    lines[last--] = 0;
  for (int i = first; i <= last; i++) {
    if ((i > first && i < last) || lines[i] > FULL_FILL)
      lines[i] = 1;
  }
}

void watch_sketch_draw(WatchSketch *sketch, const WatchPatch tiles[WATCH_TILES]) {
  *sketch = (WatchSketch){.bar_level = find_bar_level(tiles)};
  for (int i = 0; i < WATCH_TILES; i++) {
    if (tiles[i].count == 0)
      continue;
    sketch->is_seen[i] = TRUE;
    sketch->means[i] = tiles[i].mean;
    double fill = least_fill_of(&tiles[i], sketch->bar_level);
    double *row = &sketch->rows[i / WATCH_TILE_COLUMNS];
    double *column = &sketch->columns[i % WATCH_TILE_COLUMNS];
    *row = MAX(*row, fill);
    *column = MAX(*column, fill);
  }
  keep_outer_bars(sketch->rows, WATCH_TILE_ROWS);
  keep_outer_bars(sketch->columns, WATCH_TILE_COLUMNS);
}

/* Not their product: where the picture is under two tiles high, each column's ratio holds the
 * rows' already. */
static double fill_of(const WatchSketch *sketch, int tile) {
  return MIN(sketch->rows[tile / WATCH_TILE_COLUMNS], sketch->columns[tile % WATCH_TILE_COLUMNS]);
}

void watch_sketch_find_picture(const WatchSketch *a, const WatchSketch *b,
                               double fills[WATCH_TILES]) {
  double picture = 0;
  double seen = 0;
  for (int i = 0; i < WATCH_TILES; i++) {
    gboolean is_seen = a->is_seen[i] && b->is_seen[i];
    fills[i] = is_seen ? MAX(fill_of(a, i), fill_of(b, i)) : 0;
    picture += fills[i];
    seen += is_seen;
  }
  for (int i = 0; i < WATCH_TILES && picture < LEAST_PICTURE * seen; i++)
    fills[i] = a->is_seen[i] && b->is_seen[i];
}

/* The median of how far the picture in each tile has moved from `shift`, or with `is_signed` of
 * which way too. */
static double median_shift(const WatchSketch *before, const WatchSketch *after, const double *fills,
                           double shift, gboolean is_signed) {
  WatchRanking ranking = {0};
  for (int i = 0; i < WATCH_TILES; i++) {
    if (fills[i] == 0)
      continue;
    double beyond = (after->means[i] - before->means[i]) / fills[i] - shift;
    watch_ranking_add(&ranking, is_signed ? beyond : fabs(beyond), fills[i]);
  }
  return watch_ranking_get(&ranking, 0.5);
}

WatchDifference watch_sketch_subtract(const WatchSketch *before, const WatchSketch *after) {
  double fills[WATCH_TILES];
  watch_sketch_find_picture(before, after, fills);
  double level_change = median_shift(before, after, fills, 0, TRUE);
  return (WatchDifference){median_shift(before, after, fills, 0, FALSE), level_change,
                           median_shift(before, after, fills, level_change, FALSE)};
}

/* The mean of the picture in a tile, without its bar. */
static double picture_mean(const WatchSketch *sketch, int tile) {
  double fill = fill_of(sketch, tile);
  return sketch->bar_level + (sketch->means[tile] - sketch->bar_level) / (fill > 0 ? fill : 1);
}

static WatchLikeness correlate(const double *plain, const double *lit, const double *weights) {
  double total = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < WATCH_TILES; i++) {
    total += weights[i];
    x += weights[i] * plain[i];
    y += weights[i] * lit[i];
    xx += weights[i] * plain[i] * plain[i];
    xy += weights[i] * plain[i] * lit[i];
    yy += weights[i] * lit[i] * lit[i];
  }
  double lit_spread = motion_without(sqrt(yy / total), y / total);
  if (lit_spread < FLAT_SPREAD)
    return (WatchLikeness){.is_blank = TRUE};
  double plain_spread = motion_without(sqrt(xx / total), x / total);
  double covariance = (xy - x * y / total) / total;
  return (WatchLikeness){covariance / (MAX(plain_spread, FLAT_SPREAD / 2) * lit_spread)};
}

/* The correlation of the means, once `plain` has lost as many tiles to clipping as `lit` has. A
 * flash may light the bars too, so `plain` says where they are. */
WatchLikeness watch_sketch_liken(const WatchSketch *plain, const WatchSketch *lit) {
  double weights[WATCH_TILES], plain_means[WATCH_TILES], lit_means[WATCH_TILES];
  watch_sketch_find_picture(plain, plain, weights);
  WatchRanking ranking = {0};
  double black = 0;
  double white = 0;
  for (int i = 0; i < WATCH_TILES; i++) {
    weights[i] *= lit->is_seen[i] ? weights[i] : 0;
    plain_means[i] = picture_mean(plain, i);
    lit_means[i] = picture_mean(lit, i);
    watch_ranking_add(&ranking, plain_means[i], weights[i]);
    black += lit_means[i] < CLIPPED ? weights[i] : 0;
    white += lit_means[i] > 1 - CLIPPED ? weights[i] : 0;
  }
  if (black + white >= ranking.weight)
    return (WatchLikeness){.is_blank = TRUE};
  double lowest = watch_ranking_get(&ranking, black / ranking.weight);
  double highest = white > 0 ? watch_ranking_get(&ranking, 1 - white / ranking.weight) : INFINITY;
  for (int i = 0; i < WATCH_TILES; i++)
    plain_means[i] = CLAMP(plain_means[i], lowest, highest);
  WatchLikeness likeness = correlate(plain_means, lit_means, weights);
  likeness.is_blank |= black + white >= ranking.weight / 2;
  return likeness;
}
