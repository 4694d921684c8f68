// Block level: counting samples in shared memory.
//
// A histogram is cleared, prepared once the levels may be read, given packs by add(), settled after
// a barrier, and then asked what it counted(). All threads call all but the last.
#pragma once

#include "cuda/device/bins.cuh"
#include "cuda/device/packs.cuh"

extern __shared__ __align__(16) uint32_t histogram_memory[];

__device__ inline void clear_histogram_memory(uint32_t words) {
  for (uint32_t i = threadIdx.x; i < words / 4; i += BLOCK_THREADS)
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
  static constexpr int COUNT_WORDS = BYTE_VALUES * WARP_LANES;

  static __device__ uint32_t *below(uint32_t channel) {
    return histogram_memory + COUNT_WORDS + channel * (BYTE_VALUES + 1);
  }

  __device__ void clear(const Block &, const Launch &) {
    clear_histogram_memory(COUNT_WORDS);
  }

  // Brings the levels near while the pixels are counted.
  __device__ void prepare(const Block &block, const Launch &launch) {
    for_each_bin(block, launch, [&](uint32_t channel, uint32_t bin, uint32_t *) {
      if (uint64_t levels = launch.bins[channel].levels)
        asm volatile("prefetch.global.L1 [%0];" ::"l"(levels + 4 * (bin + 1)));
    });
  }

  template <int CHANNELS, int PIXELS>
  __device__ void add(const Packed<PIXELS> (&channels)[CHANNELS], const Packed<PIXELS> &keep,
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
          uint32_t value = __byte_perm(words[step], 0, 0x4440 + pixel);
          if (keep.byte(4 * i + pixel))
            atomicAdd(histogram_memory + (lane ^ step) + value * WARP_LANES, 1);
        }
      }
    }
  }

  // Adds up the columns, and then turns each channel's counts into running totals.
  __device__ void settle(const Block &block, const Launch &) {
    uint32_t channels = block.plane.channels;
    if (threadIdx.x < BYTE_VALUES) {
      const uint4 *row = reinterpret_cast<uint4 *>(histogram_memory + threadIdx.x * WARP_LANES);
      uint4 sums = make_uint4(0, 0, 0, 0);
#pragma unroll
      for (int i = 0; i < WARP_LANES / 4; i++) {
        uint4 four = row[(i + threadIdx.x) % (WARP_LANES / 4)];
        sums = make_uint4(sums.x + four.x, sums.y + four.y, sums.z + four.z, sums.w + four.w);
      }
      if (channels <= 2)
        sums = make_uint4(sums.x + sums.z, sums.y + sums.w, 0, 0);
      below(0)[threadIdx.x + 1] = channels == 1 ? sums.x + sums.y : sums.x;
      below(1)[threadIdx.x + 1] = sums.y;
      below(2)[threadIdx.x + 1] = sums.z;
      below(3)[threadIdx.x + 1] = sums.w;
    }
    __syncthreads();
    if (warp_index() < channels)
      accumulate(below(warp_index()));
    __syncthreads();
  }

  // Called by one warp.
  static __device__ void accumulate(uint32_t *totals) {
    constexpr int EACH = BYTE_VALUES / WARP_LANES;
    uint32_t *own = totals + 1 + lane_index() * EACH;
    uint32_t running[EACH];
    uint32_t sum = 0;
#pragma unroll
    for (int i = 0; i < EACH; i++)
      running[i] = sum += own[i];
#pragma unroll
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
      uint32_t earlier = __shfl_up_sync(ALL_LANES, sum, distance);
      sum += lane_index() >= distance ? earlier : 0;
    }
#pragma unroll
    for (int i = 0; i < EACH; i++)
      own[i] = sum - running[EACH - 1] + running[i];
    if (lane_index() == 0)
      totals[0] = 0;
  }

  __device__ uint32_t counted(uint32_t channel, uint32_t bin, const Launch &launch) const {
    auto level = [&](uint32_t k) {
      int64_t value = integer_level(launch.bins[channel], k, launch);
      return static_cast<uint32_t>(max(int64_t{0}, min(value, int64_t{BYTE_VALUES})));
    };
    uint32_t first = level(bin);
    uint32_t end = level(bin + 1);
    return below(channel)[max(first, end)] - below(channel)[first];
  }
};

// Wider samples are counted by bin. A channel's memory holds its counts and, where bins are found
// by search, its levels as floats (exact wherever a 16-bit value can tell) and a table of cells.
// A monotonic function maps a value to a cell, whose entry bounds the levels left to compare.
template <Kind KIND>
struct WideHistogram {
  // Of each channel: the cell of a value is about (value - origin) * scale * cells.
  float origin[NPPSTATS_MAX_CHANNELS], scale[NPPSTATS_MAX_CHANNELS];

  static __device__ uint32_t *counts(uint32_t channel, const Launch &launch) {
    return histogram_memory + channel * launch.channel_words;
  }
  static __device__ float *levels(uint32_t channel, const Launch &launch) {
    return reinterpret_cast<float *>(counts(channel, launch) + launch.window_bins);
  }
  static __device__ ushort2 *cells(uint32_t channel, const Launch &launch) {
    return reinterpret_cast<ushort2 *>(levels(channel, launch) + launch.window_bins + 1);
  }

  // NaN lands in cell 0.
  __device__ uint32_t cell_of(float value, int channel, const Launch &launch) const {
    float share = __saturatef((value - origin[channel]) * scale[channel]);
    float last_cell = SEARCH_CELLS_PER_BIN * launch.window_bins - 1;
    return __float_as_uint(fmaf(share, last_cell, 0x1p23f)) & 0xffff;
  }

  __device__ void clear(const Block &block, const Launch &launch) {
    clear_histogram_memory((32 - __clz(block.plane.measured_channels)) * launch.channel_words);
  }

  __device__ void prepare(const Block &block, const Launch &launch) {
    if (!launch.searches)
      return;
    for_each_bin(block, launch, [&](uint32_t channel, uint32_t bin, uint32_t *) {
      auto level = [&](uint32_t k) -> float {
        const BinMap &map = launch.bins[channel];
        k += block.window * launch.window_bins;
        return KIND == KIND_FLOAT ? __ldca(reinterpret_cast<const float *>(map.levels) + k)
                                  : integer_level(map, k, launch);
      };
      float lower = level(bin);
      levels(channel, launch)[bin + 1] = level(bin + 1);
      if (bin == 0)
        levels(channel, launch)[0] = lower;
    });
    __syncthreads();
#pragma unroll
    for (int channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
      if (uint32_t bins = Window(block, launch, channel).count)
        fill_cells(channel, bins, launch);
    }
    __syncthreads();
  }

  __device__ void fill_cells(int channel, uint32_t bins, const Launch &launch) {
    // The outer levels are often infinite, or far away.
    const float *level = levels(channel, launch);
    uint32_t inset = bins > 2;
    origin[channel] = level[inset];
    scale[channel] = __frcp_rn(level[bins - inset] - level[inset]);
    if (!isfinite(scale[channel]) || !isfinite(origin[channel]))
      origin[channel] = scale[channel] = 0;

    ushort2 *entries = cells(channel, launch);
    uint32_t n_cells = SEARCH_CELLS_PER_BIN * launch.window_bins;
    // Starting each channel at another thread keeps them all busy when there are few cells.
    uint32_t start = (threadIdx.x + channel * BLOCK_THREADS / 4) % BLOCK_THREADS;
    for (uint32_t cell = start; cell < n_cells; cell += BLOCK_THREADS) {
      uint32_t earlier = first_where(
          0, bins + 1, [&](uint32_t k) { return cell_of(level[k], channel, launch) >= cell; });
      entries[cell].x = earlier;
      entries[(cell ? cell : n_cells) - 1].y = cell ? earlier : bins + 1;
    }
  }

  template <typename Test>
  static __device__ uint32_t first_where(uint32_t low, uint32_t high, Test holds) {
    while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (holds(middle))
        high = middle;
      else
        low = middle + 1;
    }
    return low;
  }

  // These two give a number past the window's count for a value outside it.
  __device__ uint32_t search(float value, int channel, const Launch &launch) const {
    const float *level = levels(channel, launch);
    ushort2 bounds = cells(channel, launch)[cell_of(value, channel, launch)];
    return first_where(bounds.x, bounds.y, [&](uint32_t k) { return !(level[k] <= value); }) - 1;
  }

  static __device__ uint32_t divide(uint32_t value, const BinMap &map, const Launch &launch) {
    uint64_t offset = value - (map.lower + launch.bias);
    return (offset * map.reciprocal + map.reciprocal) >> 32;
  }

  template <int CHANNELS, typename Samples, int PIXELS>
  __device__ void add(const Samples (&channels)[CHANNELS], const Packed<PIXELS> &keep,
                      const Block &block, const Launch &launch) {
#pragma unroll
    for (int channel = 0; channel < CHANNELS; channel++) {
      Window window(block, launch, channel);
      if (window.count == 0)
        continue;
      const Samples &samples = channels[channel];
      auto integer = [&](int pixel) {
        return samples.word[pixel / 2] >> (pixel % 2 * 16) & 0xffff;
      };
      uint32_t bins[PIXELS];
      if (KIND == KIND_FLOAT || launch.searches) {
#pragma unroll
        for (int pixel = 0; pixel < PIXELS; pixel++) {
          if constexpr (KIND == KIND_FLOAT)
            bins[pixel] = search(__uint_as_float(samples.word[pixel]), channel, launch);
          else
            bins[pixel] = search(integer(pixel), channel, launch);
        }
      } else {
#pragma unroll
        for (int pixel = 0; pixel < PIXELS; pixel++)
          bins[pixel] = divide(integer(pixel), launch.bins[channel], launch) - window.first;
      }
#pragma unroll
      for (int pixel = 0; pixel < PIXELS; pixel++) {
        if (bins[pixel] < window.count && keep.byte(pixel))
          atomicAdd(counts(channel, launch) + bins[pixel], 1);
      }
    }
  }

  __device__ void settle(const Block &, const Launch &) {}

  __device__ uint32_t counted(uint32_t channel, uint32_t bin, const Launch &launch) const {
    return counts(channel, launch)[bin];
  }
};

template <Kind KIND>
struct Histogram : WideHistogram<KIND> {};

template <>
struct Histogram<KIND_INT8> : ByteHistogram {};
