// Block level: counting samples in shared memory.
//
// A histogram is cleared, prepared once the levels may be read, given packs by add(), settled
// between two barriers, and then asked what it counted(). All threads call all but the last.
#pragma once

#include "cuda/device/bins.cuh"
#include "cuda/device/packs.cuh"

extern __shared__ __align__(16) uint32_t histogram_memory[];

__device__ inline void clear_histogram_memory(uint32_t words) {
  for (uint32_t i = threadIdx.x; i < words / 4; i += blockDim.x)
    reinterpret_cast<uint4 *>(histogram_memory)[i] = make_uint4(0, 0, 0, 0);
}

// Level k of integer samples, moved by their bias.
__device__ inline int64_t integer_level(const BinMap &map, uint32_t k, const Launch &launch) {
  int64_t level = map.levels ? __ldca(reinterpret_cast<const int32_t *>(map.levels) + k)
                             : even_level(map.lower, map.width, map.wider_bins, k);
  return level + launch.bias;
}

// 8-bit samples are counted by value, and folded into bins afterwards. Each value has a column for
// each lane, so no two lanes ever meet in a bank. Column c belongs to channel c % groups.
struct ByteHistogram {
  static constexpr int COLUMN_WORDS = BYTE_VALUES * WARP_LANES;

  static __device__ uint32_t *counts(uint32_t channel) {
    return histogram_memory + COLUMN_WORDS + channel * BYTE_VALUES;
  }

  static __device__ void clear(const Block &, const Launch &) {
    clear_histogram_memory(COLUMN_WORDS);
  }

  // Brings the levels near while the pixels are counted.
  static __device__ void prepare(const Block &block, const Launch &launch) {
    if (!launch.searches)
      return;
    for_each_bin(block, [&](uint32_t channel, uint32_t bin, uint32_t *) {
      if (uint64_t levels = launch.bins[channel].levels)
        asm volatile("prefetch.global.L1 [%0];" ::"l"(levels + 4 * (bin + 1)));
    });
  }

  template <int CHANNELS, int PIXELS>
  static __device__ void add(const Packed<PIXELS> (&channels)[CHANNELS], const Packed<PIXELS> &keep,
                             const Block &, const Launch &) {
    constexpr int GROUPS = CHANNELS == 3 ? 4 : CHANNELS;
    uint32_t lane = lane_index();
#pragma unroll
    for (int i = 0; i < PIXELS / 4; i++) {
      // At step s a lane counts channel (s ^ lane) % GROUPS, in column s ^ lane.
      uint32_t words[GROUPS];
#pragma unroll
      for (int step = 0; step < GROUPS; step++)
        words[step] = channels[step % CHANNELS].word[i];
#pragma unroll
      for (int bit = 1; bit < GROUPS; bit *= 2) {
#pragma unroll
        for (int step = 0; step < GROUPS; step++) {
          if (!(step & bit) && (lane & bit)) {
            uint32_t other = words[step | bit];
            words[step | bit] = words[step];
            words[step] = other;
          }
        }
      }
#pragma unroll
      for (int step = 0; step < GROUPS; step++) {
#pragma unroll
        for (int pixel = 0; pixel < 4; pixel++) {
          // One instruction picks the byte, scales it to its row and adds the column.
          uint32_t offset = __dp4a(words[step], (4u * WARP_LANES) << 8 * pixel, 4 * (lane ^ step));
          if (keep.byte(4 * i + pixel))
            atomicAdd(
                reinterpret_cast<uint32_t *>(reinterpret_cast<char *>(histogram_memory) + offset),
                1);
        }
      }
    }
  }

  // Adds up the columns.
  static __device__ void settle(const Block &block) {
    uint32_t channels = block.plane.channels;
    for (uint32_t value = threadIdx.x; value < BYTE_VALUES; value += blockDim.x) {
      const uint4 *row = reinterpret_cast<uint4 *>(histogram_memory + value * WARP_LANES);
      uint4 sums = make_uint4(0, 0, 0, 0);
#pragma unroll
      for (int i = 0; i < WARP_LANES / 4; i++) {
        uint4 four = row[(i ^ value) % (WARP_LANES / 4)];
        sums = make_uint4(sums.x + four.x, sums.y + four.y, sums.z + four.z, sums.w + four.w);
      }
      if (channels <= 2)
        sums = make_uint4(sums.x + sums.z, sums.y + sums.w, 0, 0);
      counts(0)[value] = channels == 1 ? sums.x + sums.y : sums.x;
      counts(1)[value] = sums.y;
      counts(2)[value] = sums.z;
      counts(3)[value] = sums.w;
    }
  }

  static __device__ uint32_t counted(uint32_t channel, uint32_t bin, const Launch &launch) {
    auto level = [&](uint32_t k) {
      int64_t value = integer_level(launch.bins[channel], k, launch);
      return static_cast<uint32_t>(max(int64_t{0}, min(value, int64_t{BYTE_VALUES})));
    };
    uint32_t sum = 0;
    for (uint32_t value = level(bin), end = level(bin + 1); value < end; value++)
      sum += counts(channel)[value];
    return sum;
  }
};

// A monotonic function from values to cells, which parts most levels from their neighbours.
struct Cells {
  float origin, scale, last;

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

// Finds a value's place among a window's levels. The entry of its cell says how many levels lie in
// the cells before. A few comparisons do the rest, the same number in every thread. Levels are
// floats, which is exact wherever a 16-bit value can tell.
struct alignas(16) Search {
  Cells cells;
  uint32_t first_step;
  // Then the window's levels, NaN after them, and the cells' entries.

  __device__ float *levels() {
    return reinterpret_cast<float *>(this + 1);
  }
  __device__ uint16_t *entries(const Launch &launch) {
    return reinterpret_cast<uint16_t *>(levels() + launch.window_bins + 2);
  }

  // Called by a channel's group of threads, once the levels are in place. The entries start at 0.
  __device__ void fill_cells(uint32_t bins, const Group &group, const Launch &launch) {
    const float *level = levels();
    const Cells own(level, bins);
    if (group.member == 0)
      cells = own;
    for (uint32_t k = group.member; k <= bins; k += group.size) {
      uint32_t first = own.of(level[k]);
      uint32_t last = k < bins ? own.of(level[k + 1]) : SEARCH_CELLS(bins) - 1;
      for (uint32_t cell = first + 1; cell <= last; cell++)
        entries(launch)[cell] = k + 1;
      uint32_t step = 1;
      while (k + 2 * step - 1 <= bins && own.of(level[k + 2 * step - 1]) == first)
        step *= 2;
      if (step > 1)
        atomicMax(&first_step, step);
    }
  }

  // How many levels each value reaches.
  template <int COUNT>
  __device__ void find(const float (&values)[COUNT], uint32_t (&reached)[COUNT], uint32_t bins,
                       const Launch &launch) {
    const Search map = *this;
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      reached[i] = entries(launch)[map.cells.of(values[i])];
#pragma unroll 1
    for (uint32_t step = map.first_step; step > 1; step /= 2) {
#pragma unroll
      for (int i = 0; i < COUNT; i++)
        reached[i] += levels()[min(reached[i] + step - 1, bins + 1)] <= values[i] ? step : 0;
    }
#pragma unroll
    for (int i = 0; i < COUNT; i++)
      reached[i] += levels()[reached[i]] <= values[i];
  }
};

// Wider samples are counted by bin. A channel's memory holds its counts, one more for what falls
// outside the window, and a Search unless division finds the bins.
template <Kind KIND>
struct WideHistogram {
  static __device__ uint32_t *counts(uint32_t channel, const Launch &launch) {
    return histogram_memory + channel * launch.channel_words;
  }
  static __device__ Search &search(uint32_t channel, const Launch &launch) {
    return *reinterpret_cast<Search *>(counts(channel, launch) + COUNT_WORDS(launch.window_bins));
  }

  static __device__ void clear(const Block &block, const Launch &launch) {
    clear_histogram_memory((32 - __clz(block.plane.measured_channels)) * launch.channel_words);
  }

  static __device__ void prepare(const Block &block, const Launch &launch) {
    if (!launch.searches)
      return;
    const Group group(block);
    const uint32_t bins = block.windows[group.channel].bins;
    const BinMap &map = launch.bins[group.channel];
    Search &own = search(group.channel, launch);
#pragma unroll 2
    for (uint32_t k = group.member; bins && k <= bins; k += group.size) {
      uint32_t index = block.first_bin + k;
      own.levels()[k] = KIND == KIND_FLOAT
                            ? __ldca(reinterpret_cast<const float *>(map.levels) + index)
                            : integer_level(map, index, launch);
    }
    if (bins && group.member == 0)
      own.levels()[bins + 1] = NAN;
    __syncthreads();
    if (bins)
      own.fill_cells(bins, group, launch);
    __syncthreads();
  }

  template <int CHANNELS, typename Samples, int PIXELS>
  static __device__ void add(const Samples (&channels)[CHANNELS], const Packed<PIXELS> &keep,
                             const Block &block, const Launch &launch) {
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
      const uint32_t n_bins = block.windows[channel].bins;
      if (n_bins == 0)
        continue;
      const Samples &samples = channels[channel];
      auto integer = [&](int i) { return samples.word[i / 2] >> (i % 2 * 16) & 0xffff; };
      // For a value outside the window, both ways give a number past its bins.
      uint32_t bins[PIXELS];
      if (KIND == KIND_FLOAT || launch.searches) {
        float values[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
          if constexpr (KIND == KIND_FLOAT)
            values[i] = __uint_as_float(samples.word[i]);
          else
            values[i] = static_cast<uint16_t>(integer(i));
        }
        search(channel, launch).find(values, bins, n_bins, launch);
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
          bins[i]--;
      } else {
        const BinMap &map = launch.bins[channel];
        const uint64_t start = map.reciprocal - (uint64_t{block.first_bin} << 32);
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
          bins[i] =
              (uint64_t{integer(i) - (map.lower + launch.bias)} * map.reciprocal + start) >> 32;
      }
#pragma unroll
      for (int i = 0; i < PIXELS; i++)
        atomicAdd(counts(channel, launch) + (keep.byte(i) ? min(bins[i], n_bins) : n_bins), 1);
    }
  }

  static __device__ void settle(const Block &) {}

  static __device__ uint32_t counted(uint32_t channel, uint32_t bin, const Launch &launch) {
    return counts(channel, launch)[bin];
  }
};

template <Kind KIND>
using Histogram = std::conditional_t<KIND == KIND_INT8, ByteHistogram, WideHistogram<KIND>>;
