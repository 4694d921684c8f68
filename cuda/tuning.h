/* Every tuning constant of the CUDA backend. Measured on an H100; any GPU of compute capability 7.5
 * or later gives the right answers with them. */
#pragma once

enum {
  /* A multiprocessor holds this many threads, at 64 registers each. Blocks are halved while that
   * lets more of a request's areas run at once. */
  RESIDENT_THREADS = 1024,
  MAX_BLOCK_THREADS = 512,
  MIN_BLOCK_THREADS = 128,
  /* A small request takes half of each multiprocessor, which leaves the other half to the next
   * launch. From this many bytes it takes all. Maps and 16-bit bins are slow, the more so
   * with differences. */
  LARGE_REQUEST_BYTES = 17 << 20,
  LARGE_SLOW_REQUEST_BYTES = 14 << 20,
  LARGE_SLOW_DIFF_BYTES = 8 << 20,
  /* A batch that is `in_order` is cut into more blocks than the GPU holds, so that its first frames
   * are done early and the host can read them meanwhile. Each wave of blocks has at least this
   * much, and eight waves took the GPU a quarter longer than four. */
  WAVE_IMAGES = 4,
  WAVE_BYTES = 24 << 20,
  MAX_WAVES = 4,
  /* A pack has at most 16 samples of a channel, so a thread totals fewer than 2^16 of them. Every
   * accumulator in samples.cuh rests on this. */
  MAX_THREAD_PACKS = 4000,
  /* The lanes that share a slice of a cell join their totals in those same accumulators. */
  MAX_TEAM_SAMPLES = 65535,

  /* Among many tiles, one of this many blocks goes in the argument, which spares the host an entry
   * of the table for each. */
  INLINE_TILE_BLOCKS = 8,

  /* 16-byte loads that a thread has in flight, over both images. */
  VECTORS_IN_FLIGHT = 8,

  /* Slots that a lane of the last block watches at once. One round serves 160 multiprocessors. */
  GATHER_DEPTH = 5,

  /* A launch pulls this much into L2 while the launch before it finishes, in runs of packs. The
   * blocks of a long launch end further apart, which leaves time for more. */
  PREFETCH_BYTES = 8 << 20,
  LONG_REQUEST_BYTES = 96 << 20,
  LONG_PREFETCH_BYTES = 12 << 20,
  PREFETCH_RUN_PACKS = 256,
  PREFETCH_THREADS = 128,

  /* With the static part, under the 48 KiB that every GPU grants a block unasked. */
  HISTOGRAM_SHARED_BYTES = 40 << 10,

  /* A map is read a 32-bit word at a time. This many cost as much as a pack, and a cell's edges and
   * totals cost this many. Its results cross the bus in runs of cells, if each block has that many.
   */
  MAP_WORDS_PER_PACK = 2,
  MAP_WORDS_PER_CELL = 8,
  MAP_RUN_CELLS = 16,

  /* Words of each row that a lane of SSIM has in flight, and the most rows of windows that it goes
   * down. Each band reads a row of blocks that the next reads too. */
  SSIM_DEPTH = 4,
  SSIM_MOST_BAND_ROWS = 31,
  /* This many bytes of SSIM's samples get the threads of one pack of an area. Its blocks are
   * smaller, and so spread more evenly over the multiprocessors. */
  SSIM_BYTES_PER_PACK = 4,
  SSIM_BLOCK_THREADS = 256,

  /* A block of MS-SSIM has a thread for each column of samples, and this many rows of windows. */
  SCALE_THREADS = 128,
  SCALE_ROWS = 8,
  SCALE_RESIDENT_BLOCKS = 6,
  /* Blocks' totals that a thread of the last launch has in flight. */
  SCALE_GATHER_DEPTH = 10,

  /* The host spins for about as long as an idle GPU needs, and then sleeps between looks. */
  SPIN_MICROSECONDS = 60,
  SPIN_BYTES_PER_MICROSECOND = 40000,          /* over the bus */
  SPIN_DEVICE_BYTES_PER_MICROSECOND = 1000000, /* read, and perhaps half as many copied */
  SPIN_SCALE_SAMPLES_PER_MICROSECOND = 50000,
  MAX_SPIN_MICROSECONDS = 400,
  MIN_NAP_MICROSECONDS = 20,
  MAX_NAP_MICROSECONDS = 1000,
  /* While spinning is in vain, as on a busy GPU, only one wait in this many tries it. */
  SPIN_PROBE_INTERVAL = 16,
  /* Asking the stream for an error takes a lock in the driver, so only a long wait does. */
  QUERY_AFTER_MICROSECONDS = 1000,
  /* Far more than a shared GPU or a sanitizer delays the largest request. */
  DEFAULT_TIMEOUT_MS = 120000,
};
