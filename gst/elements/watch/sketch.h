/* What is remembered of a frame: its tiles' means, and where its picture lies inside any black
 * bars. That is enough to compare frames that are not neighbours. */
#pragma once

#include "gst/elements/watch/patch.h"

typedef struct {
  gboolean is_seen[WATCH_TILES]; /* not wholly masked */
  double means[WATCH_TILES];
  double bar_level;
  /* The ratio of each row and column of tiles that is picture. */
  double rows[WATCH_TILE_ROWS], columns[WATCH_TILE_COLUMNS];
} WatchSketch;

/* Takes every tile, row by row, the empty ones too. */
void watch_sketch_draw(WatchSketch *sketch, const WatchPatch tiles[WATCH_TILES]);

/* The ratio of each tile that is picture in either frame. */
void watch_sketch_find_picture(const WatchSketch *a, const WatchSketch *b,
                               double fills[WATCH_TILES]);

/* Of the picture's median tile. */
typedef struct {
  double distance;      /* how far its mean has moved */
  double level_change;  /* signed */
  double rearrangement; /* how far it has moved, less that */
} WatchDifference;

WatchDifference watch_sketch_subtract(const WatchSketch *before, const WatchSketch *after);

typedef struct {
  double correlation; /* near 1 if `lit` shows the scene of `plain`, under whatever light */
  gboolean is_blank;  /* `lit` is so flat or so clipped that a low one means nothing */
} WatchLikeness;

WatchLikeness watch_sketch_liken(const WatchSketch *plain, const WatchSketch *lit);
