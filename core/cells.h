/* Where the cells of a map lie, and the words that each has. Shared with device code. */
#pragma once

#include "core/figures.h"

/* One direction of a map. `phase` and `length` are in the pixels that are cut, of which a sample
 * covers 2^shift. The first sample has `phase` of its pixels before the map. */
typedef struct {
  uint32_t cells;
  uint16_t length;
  uint8_t phase, shift;
} Axis;

/* Samples first <= i < end, counted from the map's first. */
typedef struct {
  uint32_t first, end;
} Span;

/* The products are below 2^32, by NPPSTATS_MAX_MAP_SIDE and NPPSTATS_MAX_MAP_LINES. */
SHARED Span cell_span(Axis axis, uint32_t cell) {
  uint32_t from = axis.phase + axis.length * cell / axis.cells;
  uint32_t to = axis.phase + axis.length * (cell + 1) / axis.cells;
  Span span = {from >> axis.shift, from >> axis.shift};
  if (to > from)
    span.end = ((to - 1) >> axis.shift) + 1;
  return span;
}

/* The words of the moments are those of RawWord. These are the gradient's. */
typedef enum {
  STEP_X_COUNT,
  STEP_X_SUM,
  STEP_X_SQUARES,
  STEP_Y_COUNT,
  STEP_Y_SUM,
  STEP_Y_SQUARES,
  STEP_WORDS,
} StepWord;

/* The most that an operation has. */
enum {
  CELL_WORDS = RAW_WORDS
};
