// Overlapping a launch with the one before it on the stream, from Hopper on.
#pragma once

#include "cuda/device/block.cuh"

#if __CUDA_ARCH__ >= 900

__device__ inline void prefetch_span(const Rows &rows, uint32_t y, uint64_t from, uint64_t to) {
  uint64_t first = address_of(rows, y, from) & ~15ull;
  uint32_t bytes = (address_of(rows, y, to) & ~15ull) - first;
  if (bytes)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
}

// Starts some of the block's runs of packs on their way to L2, while the earlier launch combines
// its totals and memory is idle. That is safe, since the earlier launch's writes go through L2 too.
// The runs are spread over the block's share, so that memory stays busy with the others later.
__device__ inline void prefetch(const Block &block, uint32_t spacing, uint32_t sample_bytes) {
  const Tile &tile = block.tile;
  const Plane &plane = block.plane;
  if (!spacing || threadIdx.x >= PREFETCH_THREADS || block.first_pack >= block.end_pack)
    return;
  uint32_t row_runs = (tile.packs + PREFETCH_RUN_PACKS - 1) / PREFETCH_RUN_PACKS;
  uint32_t row = row_of(block.first_pack, tile.row_multiplier, tile.row_shift);
  uint32_t run = (block.first_pack - row * tile.packs) / PREFETCH_RUN_PACKS +
                 threadIdx.x * spacing / PREFETCH_EVERY_RUN;
  row += run / row_runs;
  run %= row_runs;
  if (row * tile.packs + run * PREFETCH_RUN_PACKS >= block.end_pack)
    return;

  uint64_t run_pixels = PREFETCH_RUN_PACKS * tile.pack_pixels;
  uint64_t from = tile.x + run * run_pixels;
  uint64_t to = run + 1 == row_runs ? tile.x + tile.width : from + run_pixels;
#pragma unroll
  for (int i = ROWS_PIXELS; i <= ROWS_MASK; i++) {
    const Rows &rows = plane.rows[i];
    uint32_t bytes = block.pixel_bytes(i, sample_bytes);
    if (i == ROWS_PIXELS || (rows.address && rows.address != plane.rows[ROWS_PIXELS].address))
      prefetch_span(rows, tile.y + row, from * bytes, to * bytes);
  }
}

// Lets the stream's next kernel start. It still waits for this one before it touches memory.
__device__ inline void admit_next_launch() {
  asm volatile("griddepcontrol.launch_dependents;");
}

// Until this returns, a block must not touch what earlier work on the stream reads or writes.
__device__ inline void await_earlier_launch() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}

#else // Before Hopper, a launch starts only when the one before it has finished.

__device__ inline void prefetch(const Block &, uint32_t, uint32_t) {}
__device__ inline void admit_next_launch() {}
__device__ inline void await_earlier_launch() {}

#endif
