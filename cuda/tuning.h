/* Every tuning constant of the CUDA backend. Measured on an H100; any GPU of compute capability 7.5
 * or later gives the right answers with them. */
#pragma once

enum {
  BLOCK_THREADS = 512,
  /* Two blocks fit on a multiprocessor. A small request takes one place on each, which leaves the
   * other to the next launch; from this many bytes a request takes both. */
  RESIDENT_BLOCKS = 2,
  LARGE_REQUEST_BYTES = 48 << 20,
  /* Fewer packs than this are not worth a block of their own. */
  MIN_BLOCK_PACKS = BLOCK_THREADS,
  /* A pack has at most 16 samples of a channel, so a thread totals fewer than 2^16 of them. Every
   * accumulator in samples.cuh rests on this. */
  MAX_BLOCK_PACKS = 4000 * BLOCK_THREADS,

  /* 16-byte loads that a thread has in flight, over both images. */
  VECTORS_IN_FLIGHT = 8,

  /* Slots that a lane of the last block watches at once. One round serves 160 multiprocessors. */
  GATHER_DEPTH = 5,

  /* A launch pulls this much into L2 while the launch before it finishes, in runs of packs. */
  PREFETCH_BYTES = 16 << 20,
  PREFETCH_RUN_PACKS = 128,

  /* With the static part, under the 48 KiB that every GPU grants a block unasked. */
  HISTOGRAM_SHARED_BYTES = 40 << 10,
  /* Entries of the table that narrows the search for a value's bin. */
  SEARCH_CELLS_PER_BIN = 2,

  /* The host spins for about as long as an idle GPU needs, and then sleeps between looks. */
  SPIN_MICROSECONDS = 60,
  SPIN_BYTES_PER_MICROSECOND = 40000,
  MAX_SPIN_MICROSECONDS = 400,
  MAX_NAP_MICROSECONDS = 1000,
};
