/* Bin edges, and what is read from a histogram's running totals. */
#include <nppstats/nppstats.h>

#include "core/figures.h"

void nppstats_even_levels(unsigned bins, int32_t lower, int32_t upper, int32_t *levels) {
  g_return_if_fail(bins > 0 && lower <= upper);
  uint32_t range = (uint32_t)upper - (uint32_t)lower;
  for (uint64_t k = 0; k <= bins; k++)
    levels[k] = (int32_t)even_level(lower, range / bins, range % bins, k);
}

void nppstats_cumulate(const uint32_t *counts, size_t bins, uint64_t *below) {
  enum {
    LINE_BINS = 16,
    BYTES_AHEAD = 4096
  };
  uint64_t total = 0;
  size_t bin = 0;
  /* Bins from a GPU are in no cache, and the processor's own prefetching stops at each page. */
  for (; bin + LINE_BINS <= bins; bin += LINE_BINS) {
    __builtin_prefetch((const void *)((uintptr_t)(counts + bin) + BYTES_AHEAD), 0, 2);
#pragma GCC unroll 16
    for (size_t i = bin; i < bin + LINE_BINS; i++) {
      below[i] = total;
      total += counts[i];
    }
  }
  for (; bin < bins; bin++) {
    below[bin] = total;
    total += counts[bin];
  }
  below[bins] = total;
}

uint64_t nppstats_count_between(const uint64_t *below, size_t bins, int64_t first, int64_t end) {
  first = CLAMP(first, 0, (int64_t)bins);
  end = CLAMP(end, first, (int64_t)bins);
  return below[end] - below[first];
}

size_t nppstats_percentile(const uint64_t *below, size_t bins, unsigned percent) {
  uint64_t total = below[bins];
  if (total == 0)
    return 0;
  /* The share, rounded up, in two parts so that no product passes 64 bits. */
  uint64_t wanted = total / 100 * percent + (total % 100 * percent + 99) / 100;
  wanted = MAX(wanted, 1);
  size_t low = 0;
  size_t high = bins - 1;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (below[middle + 1] >= wanted)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}
