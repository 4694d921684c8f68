/* How each small part of a frame differs from the previous frame. A tile is 2 by 2 cells. */
#pragma once

#include "gst/elements/motion/ticks.h"
#include "gst/elements/watch/patch.h"

#define WATCH_CELL_COLUMNS (2 * WATCH_TILE_COLUMNS)
#define WATCH_CELL_ROWS (2 * WATCH_TILE_ROWS)
#define WATCH_CELLS (WATCH_CELL_COLUMNS * WATCH_CELL_ROWS)

/* Cameras burn their clock and name into this many rows of cells at the top or the bottom. */
#define WATCH_MARGIN_ROWS (WATCH_CELL_ROWS / MOTION_MARGIN_BANDS)
#define WATCH_FIRST_INNER_CELL (WATCH_MARGIN_ROWS * WATCH_CELL_COLUMNS)

/* Row by row. Figures are shares of the nominal range. */
typedef struct {
  float count[WATCH_CELLS];
  float variance[WATCH_CELLS];
  float change[WATCH_CELLS], peak[WATCH_CELLS]; /* the mean and the largest difference */
  guint8 is_clock[WATCH_CELLS];
} WatchCells;

static inline gboolean watch_cell_is_in_margin(int cell) {
  return cell < WATCH_FIRST_INNER_CELL || cell >= WATCH_CELLS - WATCH_FIRST_INNER_CELL;
}

/* The tile's top left cell. */
static inline int watch_tile_first_cell(int tile) {
  return 2 * (tile / WATCH_TILE_COLUMNS * WATCH_CELL_COLUMNS + tile % WATCH_TILE_COLUMNS);
}

static inline gboolean watch_cells_have_clock(const WatchCells *cells, int tile) {
  const guint8 *first = cells->is_clock + watch_tile_first_cell(tile);
  return first[0] | first[1] | first[WATCH_CELL_COLUMNS] | first[WATCH_CELL_COLUMNS + 1];
}
