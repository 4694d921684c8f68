// What a block knows of its work, and how it is ordered after the launch before it.
#pragma once

#include <type_traits>

#include "cuda/kernels.h"
#include "cuda/launch.h"
#include "cuda/tuning.h"

constexpr unsigned ALL_LANES = ~0u;
constexpr unsigned BLOCK_WARPS = BLOCK_THREADS / WARP_LANES;

template <typename Number>
constexpr bool IS_REAL = std::is_floating_point_v<Number>;

__device__ inline unsigned lane_index() {
  return threadIdx.x % WARP_LANES;
}

__device__ inline unsigned warp_index() {
  return threadIdx.x / WARP_LANES;
}

__device__ inline uint64_t address_of(const Rows &rows, uint32_t y, uint64_t byte) {
  return rows.address + y * rows.stride + byte;
}

// The whole packs of a tile, numbered through all its rows.
struct alignas(16) PackRun {
  uint64_t first; // the address of pack 0
  uint64_t gap;   // from the end of one row's packs to the start of the next's; wraps if negative

  __device__ uint64_t address(uint32_t pack, uint32_t row, uint64_t pack_bytes) const {
    return first + pack * pack_bytes + row * gap;
  }
};

// In shared memory.
struct Block {
  PackRun runs[PLANE_ROWS];
  Tile tile;
  Plane plane;
  uint32_t part, window;
  uint32_t first_pack, end_pack;
  Slot *part_slots;         // `parts` for each row
  uint32_t n_rows;          // of totals that the block gathers
  uint8_t rows[TILE_WORDS]; // the set bits of tile.words

  __device__ bool is_masked() const {
    return plane.rows[ROWS_MASK].address;
  }
  __device__ uint32_t pixel_bytes(int rows, uint32_t sample_bytes) const {
    return rows == ROWS_MASK ? 1 : sample_bytes * plane.channels;
  }
};

__device__ inline uint32_t row_of(uint32_t pack, uint32_t multiplier, uint32_t shift) {
  return __umulhi(2 * pack, multiplier) >> shift;
}

template <typename Entry>
__device__ inline void load_entry(Entry &entry, uint64_t table, uint32_t row,
                                  const Entry *inline_entries) {
  static_assert(sizeof(Entry) <= WARP_LANES * sizeof(uint32_t), "a lane moves one word");
  if (threadIdx.x < sizeof(Entry) / sizeof(uint32_t)) {
    uint32_t &word = reinterpret_cast<uint32_t *>(&entry)[threadIdx.x];
    if (table)
      word = __ldcg(reinterpret_cast<const uint32_t *>(table + row * sizeof(Entry)) + threadIdx.x);
    else
      word = reinterpret_cast<const uint32_t *>(&inline_entries[row])[threadIdx.x];
  }
  __syncwarp();
}

// Fills `block`. Called by all its threads, and ends with a barrier.
__device__ inline void find_work(Block &block, const Launch &launch, uint32_t sample_bytes) {
  if (warp_index() == 0) {
    uint32_t row = 0;
    for (int i = 1; i < INLINE_TILES; i++)
      row += launch.tiles[i].first_block <= blockIdx.x;
    load_entry(block.tile, launch.tile_table, launch.tile_table ? blockIdx.x : row, launch.tiles);
    const Tile &tile = block.tile;
    load_entry(block.plane, launch.plane_table, tile.plane, launch.planes);
    if (threadIdx.x < PLANE_ROWS) {
      const Rows &rows = block.plane.rows[threadIdx.x];
      uint64_t bytes = block.pixel_bytes(threadIdx.x, sample_bytes);
      uint64_t pack_bytes = bytes * PACK_PIXELS(sample_bytes, block.plane.channels);
      block.runs[threadIdx.x] = {address_of(rows, tile.y, (tile.x + tile.head) * bytes),
                                 rows.stride - tile.packs * pack_bytes};
    }
    if (tile.words >> threadIdx.x & 1)
      block.rows[__popc(tile.words & ((1u << threadIdx.x) - 1))] = threadIdx.x;
    if (threadIdx.x == 0) {
      uint32_t place = blockIdx.x - tile.first_block;
      block.window = place < tile.parts ? 0 : place / tile.parts;
      block.part = place - block.window * tile.parts;
      block.first_pack = block.part * tile.part_packs;
      block.end_pack = min(block.first_pack + tile.part_packs, tile.packs * tile.height);
      block.part_slots = reinterpret_cast<Slot *>(launch.scratch) + tile.scratch + tile.windows;
      block.n_rows = block.window == 0 ? __popc(tile.words) : 0;
    }
  }
  __syncthreads();
}

#if __CUDA_ARCH__ >= 900

__device__ inline void prefetch_span(const Rows &rows, uint32_t y, uint64_t from, uint64_t to) {
  uint64_t first = address_of(rows, y, from) & ~15ull;
  uint32_t bytes = (address_of(rows, y, to) & ~15ull) - first;
  if (bytes)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first), "r"(bytes));
}

// Starts the block's first runs of packs on their way to L2. That is safe before the earlier launch
// has finished, since its writes go through L2 too.
__device__ inline void prefetch(const Block &block, uint32_t runs, uint32_t sample_bytes) {
  const Tile &tile = block.tile;
  const Plane &plane = block.plane;
  if (threadIdx.x >= runs || block.first_pack >= block.end_pack)
    return;
  uint32_t row_runs = (tile.packs + PREFETCH_RUN_PACKS - 1) / PREFETCH_RUN_PACKS;
  uint32_t row = row_of(block.first_pack, tile.row_multiplier, tile.row_shift);
  uint32_t run = (block.first_pack - row * tile.packs) / PREFETCH_RUN_PACKS + threadIdx.x;
  row += run / row_runs;
  run %= row_runs;
  if (row * tile.packs + run * PREFETCH_RUN_PACKS >= block.end_pack)
    return;

  uint64_t run_pixels = PREFETCH_RUN_PACKS * PACK_PIXELS(sample_bytes, plane.channels);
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
