/* Counts a row of 8-bit or 16-bit values, by an increment for each sample. */
#pragma once

#include "cpu/vector/vector.h"

/* The compile-time choices of one copy of the loop. */
typedef struct {
  bool words;
  bool masked;
  size_t pixel_bytes; /* 0 where it is not known until run time */
} Counting;

typedef struct {
  const uint8_t *samples, *mask;
  size_t pixel_bytes;
  unsigned shift, value_bits;
} Row;

INLINE void count_sample(Counting variant, const Row *row, size_t x, uint32_t *counts) {
  const uint8_t *sample = row->samples + x * row->pixel_bytes;
  size_t value = *sample;
  if (variant.words) {
    uint16_t word;
    memcpy(&word, sample, sizeof word);
    /* Two copies of a word side by side hold it with swapped bytes in their middle. */
    value = (variant.pixel_bytes ? word : word * 0x10001U) >> row->shift & row->value_bits;
  }
  counts[value] += !variant.masked || row->mask[x];
}

INLINE void count_row(Counting variant, const Format *format, const uint8_t *samples,
                      const uint8_t *mask, size_t width, const Table *table) {
  Row row = {samples, mask, variant.pixel_bytes ? variant.pixel_bytes : format->pixel_bytes,
             format->shift + (format->swap_bytes ? 8 : 0), (1U << format->depth) - 1};
  /* The copies for bytes are at fixed distances. Those for words each take a register. */
  const size_t turn = variant.words ? 4 : TABLE_COPIES;
  uint32_t *copies[TABLE_COPIES];
  for (size_t i = 0; i < turn; i++)
    copies[i] = table->counts +
                (variant.words ? (i & (table->copies - 1)) * table->pitch : i * (256 + TABLE_GAP));

  size_t x = 0;
  for (; x + turn <= width; x += turn) {
#pragma GCC unroll 8
    for (size_t i = 0; i < turn; i++)
      count_sample(variant, &row, x + i, copies[i]);
  }
  for (; x < width; x++)
    count_sample(variant, &row, x, copies[0]);
}
