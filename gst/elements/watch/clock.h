/* Finds a burnt-in clock: a thin spot where something of high contrast changes every second. */
#pragma once

#include "gst/elements/watch/cells.h"

/* Starts as zeros. Times are seconds. */
typedef struct {
  float quiet[WATCH_CELLS];   /* since each cell's last tick */
  float ticking[WATCH_CELLS]; /* from the first to the last tick of its unbroken series */
  guint8 is_ticking[WATCH_CELLS], is_clock[WATCH_CELLS];
} WatchClock;

/* Sets `is_clock` in cells that were measured `seconds` after the last. */
void watch_clock_find(WatchClock *clock, WatchCells *cells, double seconds);
