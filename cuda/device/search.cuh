// Thread level: finding a sample's bin among a window's levels.
//
// The values are cut into cells, which part most levels from their neighbours. A cell's entry says
// where among the levels it starts. A few comparisons do the rest, the same number in every thread:
// Block::first_step, halved down to 1. A value outside the window gets the bin after its last.
//
// A channel's group of threads fill()s its cells, between barriers, once the levels are in place.
#pragma once

#include "cuda/device/bins.cuh"

// Level k of integer samples, moved by their bias.
__device__ inline int64_t integer_level(const BinMap &map, uint32_t k, const Launch &launch) {
  int64_t level = map.levels ? __ldca(reinterpret_cast<const int32_t *>(map.levels) + k)
                             : even_level(map.lower, map.width, map.wider_bins, k);
  return level + launch.bias;
}

// Raises `first_step` until the search passes every level k + n for which is_in_cell(n).
template <typename Test>
__device__ inline void allow_steps(uint32_t &first_step, Test is_in_cell) {
  uint32_t step = 1;
  while (is_in_cell(2 * step))
    step *= 2;
  if (step > 1)
    atomicMax(&first_step, step);
}

// For 16-bit values, as offsets from the lowest level. Its memory holds the cells' entries,
// the levels, and NEVER_REACHED. An entry is such that entry + offset has the bin in its high half,
// unless the cell holds several levels.
struct IntegerSearch {
  using Level = uint32_t;
  static constexpr Level NEVER_REACHED = UINT32_MAX;
  uint32_t *entries, *levels;

  __device__ IntegerSearch(uint32_t *memory, const Launch &launch)
      : entries(memory), levels(memory + SEARCH_CELLS(launch.window_bins)) {}

  static __device__ Level level(const BinMap &map, uint32_t k, const Launch &launch) {
    return max(int64_t{0}, min(integer_level(map, k, launch), int64_t{1} << 16));
  }

  // Levels in device memory may descend. The counts are then wrong, but stay in their memory.
  __device__ void fill(Block &block, const Group &group) const {
    Window &window = block.windows[group.channel];
    const uint32_t bins = window.bins;
    const uint32_t lowest = levels[0];
    const uint32_t range = max(levels[bins], lowest) - lowest;
    uint32_t shift = max(__clz(SEARCH_CELLS(bins)) - __clz(range), 0);
    shift += range >> shift >= SEARCH_CELLS(bins);
    if (group.member == 0)
      window.scale = {-lowest, range, shift, window.scale.counts};
#pragma unroll 1
    for (uint32_t k = group.member; k <= bins; k += group.size) {
      const uint32_t from = min(levels[k] - lowest, range);
      const uint32_t to = min(levels[k + 1] - lowest, range) + (k == bins);
      const uint32_t first = (from + (1u << shift) - 1) >> shift;
      const uint32_t end = (to + (1u << shift) - 1) >> shift;
#pragma unroll 1
      for (uint32_t cell = first; cell < end; cell++)
        entries[cell] = ((k + 1) << 16) - to;
      allow_steps(block.first_step, [&](uint32_t n) {
        return first < end && k + n <= bins && (levels[k + n] - lowest) >> shift < end;
      });
    }
  }

  // Turns entries into bins, where a cell may hold several levels.
  template <int COUNT>
  __device__ void search(const uint32_t (&offsets)[COUNT], uint32_t (&found)[COUNT], uint32_t bins,
                         uint32_t first_step) const {
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      found[i] >>= 16;
#pragma unroll 1
    for (uint32_t step = first_step; step; step /= 2) {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        found[i] += levels[min(found[i] + step, bins + 1)] <= offsets[i] + levels[0] ? step : 0;
    }
  }
};

// A monotonic function from values to cells, which parts most levels from their neighbours.
struct Cells {
  float origin, scale, last;

  Cells() = default;

  // The outer levels are often infinite or far away, so they get the outer cells to themselves.
  __device__ Cells(const float *levels, uint32_t bins) {
    uint32_t inset = bins > 2;
    last = SEARCH_CELLS(bins) - 1;
    float width = __fdividef(levels[bins - inset] - levels[inset], last - 2);
    origin = levels[inset] - width;
    scale = __fdividef(1, width * last);
    if (!isfinite(scale) || !isfinite(origin))
      origin = scale = 0;
  }

  // NaN lands in cell 0.
  __device__ uint32_t of(float value) const {
    return __float_as_uint(fmaf(__saturatef((value - origin) * scale), last, 0x1p23f)) & 0xffff;
  }
};

// Its memory holds the Cells, the levels, NEVER_REACHED, and for each cell how many levels lie in
// those before.
struct FloatSearch {
  using Level = float;
  static constexpr Level NEVER_REACHED = NAN;
  Cells *cells;
  float *levels;
  uint16_t *entries;

  __device__ FloatSearch(uint32_t *memory, const Launch &launch)
      : cells(reinterpret_cast<Cells *>(memory)), levels(reinterpret_cast<float *>(memory + 4)),
        entries(reinterpret_cast<uint16_t *>(levels + launch.window_bins + 2)) {}

  static __device__ Level level(const BinMap &map, uint32_t k, const Launch &) {
    return __ldca(reinterpret_cast<const float *>(map.levels) + k);
  }

  // The entries start at 0.
  __device__ void fill(Block &block, const Group &group) const {
    const uint32_t bins = block.windows[group.channel].bins;
    const Cells own(levels, bins);
    if (group.member == 0)
      *cells = own;
#pragma unroll 1
    for (uint32_t k = group.member; k <= bins; k += group.size) {
      const uint32_t first = own.of(levels[k]);
      const uint32_t last = k < bins ? own.of(levels[k + 1]) : SEARCH_CELLS(bins) - 1;
#pragma unroll 1
      for (uint32_t cell = first + 1; cell <= last; cell++)
        entries[cell] = k + 1;
      allow_steps(block.first_step, [&](uint32_t n) {
        return k + n - 1 <= bins && own.of(levels[k + n - 1]) == first;
      });
    }
  }

  template <typename Samples, int COUNT>
  __device__ void search(const Samples &samples, uint32_t (&found)[COUNT], const Cells &own,
                         uint32_t bins, uint32_t first_step) const {
    auto value = [&](int i) { return __uint_as_float(samples.word[i]); };
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      found[i] = entries[own.of(value(i))];
#pragma unroll 1
    for (uint32_t step = first_step; step > 1; step /= 2) {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        found[i] += levels[min(found[i] + step - 1, bins + 1)] <= value(i) ? step : 0;
    }
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      found[i] = min(found[i] - !(levels[found[i]] <= value(i)), bins);
  }
};
