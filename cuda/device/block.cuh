// What a block knows of its work. All of it is worked out before the earlier launch has finished.
#pragma once

#include <type_traits>

#include "cuda/kernels.h"
#include "cuda/launch.h"
#include "cuda/tuning.h"

constexpr unsigned ALL_LANES = ~0u;

extern __shared__ __align__(16) uint32_t histogram_memory[];

template <typename Number>
constexpr bool IS_REAL = std::is_floating_point_v<Number>;

__device__ inline unsigned lane_index() {
  return threadIdx.x % WARP_LANES;
}

__device__ inline unsigned warp_index() {
  return threadIdx.x / WARP_LANES;
}

__device__ inline unsigned block_warps() {
  return blockDim.x / WARP_LANES;
}

__device__ inline uint32_t block_number(const Launch &launch) {
  return launch.is_reversed ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

__device__ inline uint64_t address_of(const Rows &rows, uint32_t y, uint64_t byte) {
  return rows.address + y * rows.stride + byte;
}

__device__ inline uint32_t row_of(uint32_t pack, uint32_t multiplier, uint32_t shift) {
  return __umulhi(2 * pack, multiplier) >> shift;
}

// The whole packs of a tile, numbered through all its rows.
struct alignas(16) PackRun {
  uint64_t first; // the address of pack 0
  uint64_t gap;   // from the end of one row's packs to the start of the next's; wraps if negative

  __device__ uint64_t address(uint32_t pack, uint32_t row, uint64_t pack_bytes) const {
    return first + pack * pack_bytes + row * gap;
  }
};

// The 16-bit values that a window counts: those with value + to_offset < range.
struct alignas(16) Scale {
  uint32_t to_offset, range;
  uint32_t shift;  // from an offset to its cell (search.cuh)
  uint32_t counts; // their address in shared memory
};

// The share of a channel's bins that a block counts. A map's table passes for channel 0's.
struct Window {
  uint32_t *counts;
  uint32_t *results;
  uint32_t bins;
  Scale scale; // set anew by a search
};

// In shared memory.
struct Block {
  PackRun runs[PLANE_ROWS];
  Tile tile;
  Plane plane;
  Output output;
  uint32_t part;
  uint32_t turn; // how many parts of its window came before it (meeting.cuh)
  uint32_t first_pack, end_pack;

  uint32_t window; // the first alone copies, and has results of its totals
  uint32_t first_bin;
  uint32_t first_step; // search.cuh
  Window windows[NPPSTATS_MAX_CHANNELS];
  Meeting *meeting;
  uint32_t finished_warps; // bins.cuh

  uint32_t n_rows;          // of totals that the block gathers
  uint8_t rows[TILE_WORDS]; // the set bits of tile.words
  Slot *part_slots;         // `parts` for each row

  template <unsigned DOES>
  __device__ bool is_map() const {
    return (DOES & (DOES_MAPS | DOES_SSIM)) && (tile.flags & TILE_IS_MAP);
  }
  __device__ bool is_masked() const {
    return plane.rows[ROWS_MASK].address;
  }
  __device__ uint32_t pixel_bytes(int which, uint32_t sample_bytes) const {
    return which == ROWS_MASK ? 1 : sample_bytes * plane.channels;
  }
};

// Called by one warp.
template <typename Entry>
__device__ inline void load_entry(Entry &entry, uint64_t table, uint32_t row,
                                  const Entry *inline_entries) {
  static_assert(sizeof(Entry) <= WARP_LANES * sizeof(uint32_t), "a lane moves one word");
  if (lane_index() < sizeof(Entry) / sizeof(uint32_t)) {
    uint32_t &word = reinterpret_cast<uint32_t *>(&entry)[lane_index()];
    if (table)
      word = __ldcg(reinterpret_cast<const uint32_t *>(table + row * sizeof(Entry)) + lane_index());
    else
      word = reinterpret_cast<const uint32_t *>(&inline_entries[row])[lane_index()];
  }
  __syncwarp();
}

__device__ inline void find_window(Block &block, const Launch &launch, uint32_t channel,
                                   uint32_t first_bin) {
  const BinMap &map = launch.bins[channel];
  uint32_t all = block.plane.measured_channels >> channel & 1 ? map.count : 0;
  uint32_t bins = all > first_bin ? min(all - first_bin, launch.window_bins) : 0;
  block.windows[channel] = {
      reinterpret_cast<uint32_t *>(map.counts) + block.tile.bins + first_bin,
      reinterpret_cast<uint32_t *>(map.results) + block.tile.bins + first_bin,
      bins,
      {-(map.lower + launch.bias + first_bin * map.width), bins * map.width, 0,
       static_cast<uint32_t>(
           __cvta_generic_to_shared(histogram_memory + channel * launch.channel_words))},
  };
}

__device__ inline void find_table(Block &block, const Launch &launch, uint32_t channel,
                                  uint32_t window) {
  const Tile &tile = block.tile;
  uint32_t totals =
      __popc(block.plane.measured_channels) * __popc(tile.map.words) * tile.map.window_cells;
  Slot *tables =
      reinterpret_cast<Slot *>(launch.scratch) + tile.scratch + tile.windows * (1 + tile.parts);
  block.windows[channel] = {reinterpret_cast<uint32_t *>(tables) + 2 * totals * window, nullptr,
                            channel == 0 ? 2 * totals : 0};
}

// Called by one warp, once it has the tile and the plane.
template <unsigned DOES>
__device__ inline void find_share(Block &block, const Launch &launch, uint32_t sample_bytes) {
  const Tile &tile = block.tile;
  constexpr bool HAS_BINS = DOES & DOES_BINS;
  const bool is_map = block.is_map<DOES>();
  const uint32_t lane = lane_index();
  const uint32_t place = block_number(launch) - tile.first_block;
  const uint32_t window = !HAS_BINS || place < tile.parts ? 0 : place / tile.parts;
  if (lane < PLANE_ROWS) {
    const Rows &rows = block.plane.rows[lane];
    uint64_t bytes = block.pixel_bytes(lane, sample_bytes);
    block.runs[lane] = {address_of(rows, tile.y, (tile.x + (is_map ? 0 : tile.head)) * bytes),
                        rows.stride - tile.packs * bytes * tile.pack_pixels};
  }
  if (is_map && lane < NPPSTATS_MAX_CHANNELS)
    find_table(block, launch, lane, window);
  else if (HAS_BINS && lane < NPPSTATS_MAX_CHANNELS)
    find_window(block, launch, lane, window * launch.window_bins);
#pragma unroll
  for (uint32_t first = 0; first < TILE_WORDS; first += WARP_LANES) {
    const uint32_t row = first + lane;
    if (tile.words >> row & 1)
      block.rows[__popcll(tile.words & ((1ull << row) - 1))] = row;
  }
  if (lane == 0) {
    block.part = place - window * tile.parts;
    block.turn = 0;
    block.finished_warps = 0;
    block.first_step = 1;
    block.first_pack = block.part * tile.part_packs;
    block.end_pack = min(block.first_pack + tile.part_packs, tile.packs * tile.height);
    block.window = window;
    block.first_bin = window * launch.window_bins;
    // Later windows gather only the count, to learn when their parts are done.
    block.n_rows = window ? 1 : tile.n_words;
    uint32_t earlier_rows = window ? tile.n_words + window - 1 : 0;
    Slot *scratch = reinterpret_cast<Slot *>(launch.scratch) + tile.scratch;
    block.meeting = reinterpret_cast<Meeting *>(scratch + window);
    block.part_slots = scratch + tile.windows + earlier_rows * tile.parts;
  }
}

// Fills `block`. Called by all its threads, and ends with a barrier.
template <unsigned DOES>
__device__ inline void find_work(Block &block, const Launch &launch, uint32_t sample_bytes) {
  // The first look at each line of the argument is slow, so several warps look at once.
  if (warp_index() == 0) {
    const uint32_t number = block_number(launch);
    const uint32_t row = find_inline_tile(&launch, number);
    const bool is_inline = row < INLINE_TILES;
    load_entry(block.tile, is_inline ? 0 : launch.tile_table, is_inline ? row : number,
               launch.tiles);
    if (!launch.has_one_plane)
      load_entry(block.plane, launch.plane_table, block.tile.plane, launch.planes);
  } else if (warp_index() == 1 && launch.has_one_plane) {
    load_entry(block.plane, 0, 0, launch.planes);
  } else if (warp_index() == 2) {
    load_entry(block.output, 0, 0, &launch.output);
  }
  __syncthreads();
  if (warp_index() == 0)
    find_share<DOES>(block, launch, sample_bytes);
  __syncthreads();
}
