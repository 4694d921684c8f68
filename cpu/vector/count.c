/* Histograms of 8-bit and 16-bit values, by an increment for each sample. */
#include "cpu/vector/count.h"

INLINE void count_block(Counting variant, const Format *format, const Block *block,
                        const Table *tables) {
  for (unsigned c = 0; c < format->channels; c++) {
    for (size_t y = 0; y < block->height && format->measured >> c & 1; y++)
      count_row(variant, format, row_of(block->pixels, y) + c * format->sample_bytes,
                variant.masked ? row_of(block->mask, y) : NULL, block->width, &tables[c]);
  }
}

INLINE void count_by_layout(bool words, const Format *format, const Block *block,
                            const Table *tables) {
  if (block->mask.first)
    count_block((Counting){words, true}, format, block, tables);
  else if (format->channels > 1 || format->swap_bytes)
    count_block((Counting){words}, format, block, tables);
  else
    count_block((Counting){words, false, 1 + words}, format, block, tables);
}

void PER_SET(count_singly)(const Format *format, const Block *block, const Table *tables) {
  if (format->sample_bytes == 2)
    count_by_layout(true, format, block, tables);
  else
    count_by_layout(false, format, block, tables);
}
