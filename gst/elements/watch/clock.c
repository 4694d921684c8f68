#include "gst/elements/watch/clock.h"

#include <string.h>

/* A digit that changes moves some sample by this much. */
#define TICK_PEAK 0.25F
/* A clock ticks at least this often, in seconds. */
#define LONGEST_TICK 1.6F
/* Away from the margins, more ticking cells than this are traffic. */
#define MAX_INNER_CELLS 3

static gboolean is_ticking(const WatchClock *clock, int column, int row) {
  return row >= 0 && row < WATCH_CELL_ROWS && clock->is_ticking[row * WATCH_CELL_COLUMNS + column];
}

/* A line of text crosses at most two rows. */
static gboolean is_thin(const WatchClock *clock, int column, int row) {
  int top = row;
  int bottom = row;
  while (is_ticking(clock, column, top - 1))
    top--;
  while (is_ticking(clock, column, bottom + 1))
    bottom++;
  return bottom - top < 2;
}

/* The slower digits, and an encoder's ringing, are next to the ones that tick. */
static void mark_around(WatchClock *clock, int column, int row) {
  for (int y = MAX(row - 1, 0); y <= MIN(row + 1, WATCH_CELL_ROWS - 1); y++) {
    for (int x = MAX(column - 1, 0); x <= MIN(column + 1, WATCH_CELL_COLUMNS - 1); x++)
      clock->is_clock[y * WATCH_CELL_COLUMNS + x] = TRUE;
  }
}

static void mark_clocks(WatchClock *clock) {
  int inner_cells = 0;
  for (int cell = 0; cell < WATCH_CELLS; cell++)
    inner_cells += clock->is_ticking[cell] && !watch_cell_is_in_margin(cell);
  memset(clock->is_clock, FALSE, sizeof clock->is_clock);
  for (int cell = 0; cell < WATCH_CELLS; cell++) {
    int column = cell % WATCH_CELL_COLUMNS;
    int row = cell / WATCH_CELL_COLUMNS;
    if (clock->is_ticking[cell] && is_thin(clock, column, row) &&
        (watch_cell_is_in_margin(cell) || inner_cells <= MAX_INNER_CELLS))
      mark_around(clock, column, row);
  }
}

GST_NPP_VECTORISED void watch_clock_find(WatchClock *clock, WatchCells *cells, double seconds) {
  float step = (float)seconds;
  float longest = MAX(LONGEST_TICK, step);
  guint8 is_ticking_now[WATCH_CELLS];
  for (int cell = 0; cell < WATCH_CELLS; cell++) {
    motion_ticks_follow(&clock->quiet[cell], &clock->ticking[cell], cells->peak[cell] > TICK_PEAK,
                        step, longest);
    is_ticking_now[cell] = clock->ticking[cell] >= MOTION_LEAST_TICKING;
  }
  if (memcmp(is_ticking_now, clock->is_ticking, sizeof is_ticking_now) != 0) {
    memcpy(clock->is_ticking, is_ticking_now, sizeof is_ticking_now);
    mark_clocks(clock);
  }
  memcpy(cells->is_clock, clock->is_clock, sizeof cells->is_clock);
}
