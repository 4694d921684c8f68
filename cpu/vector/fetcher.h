/* Fetches the next block's data during the counting of this one, which leaves memory idle. */
#pragma once

#include "cpu/vector/vector.h"

typedef struct {
  uintptr_t pixels, reference, copy;
  size_t offset, due;
  size_t pace; /* bytes of the block for each line of samples */
} Fetcher;

INLINE uintptr_t after(Rows rows, const Block *block, size_t pixel_bytes) {
  size_t bytes = block->height > 1 ? block->height * rows.stride : block->width * pixel_bytes;
  return rows.first ? (uintptr_t)rows.first + bytes : 0;
}

/* Takes the next block to lie in one piece after this one, as it does in a whole frame. */
INLINE Fetcher fetcher_after(const Format *format, const Block *block) {
  size_t pixel_bytes = format->pixel_bytes;
  return (Fetcher){after(block->pixels, block, pixel_bytes),
                   after(block->reference, block, pixel_bytes),
                   after(block->copy, block, pixel_bytes),
                   .pace = LINE_BYTES * pixel_bytes / __builtin_popcount(format->measured)};
}

/* Fetches the share of this many counted samples. */
INLINE void fetch_more(Fetcher *fetcher, size_t samples) {
  fetcher->due += samples * fetcher->pace / LINE_BYTES;
  for (; fetcher->offset < fetcher->due; fetcher->offset += LINE_BYTES) {
    prefetch(fetcher->pixels + fetcher->offset);
    if (fetcher->reference)
      prefetch(fetcher->reference + fetcher->offset);
    if (fetcher->copy)
      prefetch(fetcher->copy + fetcher->offset);
  }
}
