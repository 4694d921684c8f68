/* Where a block lies in its image, and what is fetched while it is measured. Inline, since a fine
 * grid has thousands of tiny blocks. */
#pragma once

#include "cpu/kernels.h"

#include <string.h>

static inline Rows rows_at(Rows rows, size_t x_bytes, size_t y) {
  return (Rows){rows.first ? row_of(rows, y) + x_bytes : NULL, rows.stride};
}

static inline Ahead ahead_at(Ahead ahead, size_t x_bytes, size_t y) {
  return (Ahead){ahead.first ? ahead_of(ahead, y) + x_bytes : 0, ahead.stride};
}

static inline Block block_within(const Block *outer, size_t pixel_bytes, size_t x, size_t y,
                                 size_t width, size_t height) {
  size_t x_bytes = x * pixel_bytes;
  return (Block){rows_at(outer->pixels, x_bytes, y),
                 rows_at(outer->reference, x_bytes, y),
                 rows_at(outer->mask, x, y),
                 rows_at(outer->copy, x_bytes, y),
                 width,
                 height,
                 outer->room - x,
                 {ahead_at(outer->ahead.pixels, x_bytes, y),
                  ahead_at(outer->ahead.reference, x_bytes, y),
                  ahead_at(outer->ahead.copy, x_bytes, y)}};
}

static inline bool has_no_gaps(Rows rows, size_t row_bytes) {
  return !rows.first || rows.stride == (ptrdiff_t)row_bytes;
}

static inline Block block_of_image(const NppStatsImage *image) {
  return (Block){.pixels = {(uint8_t *)image->pixels.data, image->pixels.stride},
                 .reference = {(uint8_t *)image->reference.data, image->reference.stride},
                 .mask = {(uint8_t *)image->mask.data, image->mask.stride},
                 .copy = {image->copy, (ptrdiff_t)image->copy_stride},
                 .room = image->width};
}

static inline Ahead further_on(Rows rows, size_t more_rows, size_t more_bytes) {
  uintptr_t first = (uintptr_t)rows.first + more_rows * rows.stride + more_bytes;
  return (Ahead){rows.first ? first : 0, rows.stride};
}

static inline void fetch_further_on(Block *block, size_t row_bytes) {
  size_t distance = block->reference.first ? PREFETCH_BYTES / 2 : PREFETCH_BYTES;
  size_t rows = block->height > 1 ? distance / (row_bytes + 1) + 1 : 0;
  size_t bytes = block->height > 1 ? 0 : distance;
  block->ahead.pixels = further_on(block->pixels, rows, bytes);
  block->ahead.reference = further_on(block->reference, rows, bytes);
  block->ahead.copy = further_on(block->copy, rows, bytes);
}

/* Memory is several times slower down a column than along its rows. So the cells of a grid share
 * out the strip below theirs, and each fetches one unbroken piece of it. This is the piece of a
 * cell that has `before` of the strip's width on its left, and `share` of it for itself. */
static inline Ahead share_below(Rows strip, size_t height, double before, double share) {
  double stride = (double)strip.stride;
  return (Ahead){(uintptr_t)strip.first + (ptrdiff_t)(stride * (double)height * (1 + before)),
                 (ptrdiff_t)(stride * share)};
}

/* For the same reason, the strip below a map's is fetched in one run, unless most of that would lie
 * beside the map. */
static inline StripAhead aim_below(Rows rows, size_t row_bytes, size_t height, ptrdiff_t vector) {
  uintptr_t first = further_on(rows, height, 0).first;
  if (rows.stride <= 0 || rows.stride >= 2 * (ptrdiff_t)row_bytes)
    return (StripAhead){first, vector, rows.stride};
  ptrdiff_t row_step = vector * rows.stride / (ptrdiff_t)row_bytes;
  return (StripAhead){first, row_step * (ptrdiff_t)height, row_step};
}

/* Makes one long row of rows that follow each other without gaps, and says whether it did. */
static inline bool join_rows(Block *block, size_t pixel_bytes) {
  size_t row_bytes = block->width * pixel_bytes;
  bool can_join = has_no_gaps(block->pixels, row_bytes) && block->height > 1 &&
                  has_no_gaps(block->reference, row_bytes) && has_no_gaps(block->copy, row_bytes) &&
                  has_no_gaps(block->mask, block->width);
  if (can_join) {
    block->width *= block->height;
    block->room = block->width;
    block->height = 1;
  }
  return can_join;
}

static inline void copy_block(Block block, size_t pixel_bytes) {
  join_rows(&block, pixel_bytes);
  for (size_t y = 0; y < block.height; y++)
    memcpy(row_of(block.copy, y), row_of(block.pixels, y), block.width * pixel_bytes);
}
