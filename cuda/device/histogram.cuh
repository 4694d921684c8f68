// Block level: counting samples in shared memory.
//
// A histogram is cleared, prepared once the levels may be read, given packs through a Counter,
// settled between two barriers if it SETTLES, and then asked what it counted(). All threads do all
// but the last.
#pragma once

#include "cuda/device/packs.cuh"
#include "cuda/device/search.cuh"

__device__ inline void clear_histogram_memory(uint32_t words) {
  for (uint32_t i = threadIdx.x; i < words / 4; i += blockDim.x)
    reinterpret_cast<uint4 *>(histogram_memory)[i] = make_uint4(0, 0, 0, 0);
}

// Kernels of other samples than 16-bit ones have neither flag.
template <unsigned DOES>
__device__ inline bool searches(const Launch &launch) {
  return !(DOES & DOES_DIVIDE) || ((DOES & DOES_SEARCH) && launch.searches);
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

  template <int CHANNELS, unsigned DOES>
  struct Counter {
    __device__ Counter(const Block &, const Launch &) {}

    template <int PIXELS>
    __device__ void add(const Packed<PIXELS> (&channels)[CHANNELS],
                        const Packed<PIXELS> &keep) const {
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
            uint32_t offset =
                __dp4a(words[step], (4u * WARP_LANES) << 8 * pixel, 4 * (lane ^ step));
            if (keep.byte(4 * i + pixel))
              atomicAdd(
                  reinterpret_cast<uint32_t *>(reinterpret_cast<char *>(histogram_memory) + offset),
                  1);
          }
        }
      }
    }
  };

  // Adds up the columns.
  static constexpr bool SETTLES = true;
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

// Wider samples are counted by bin. A channel's memory holds its counts, one more for what falls
// outside the window, and a search unless division finds the bins.
template <typename Search>
struct WideHistogram {
  static __device__ uint32_t *counts(uint32_t channel, const Launch &launch) {
    return histogram_memory + channel * launch.channel_words;
  }
  static __device__ Search search(uint32_t channel, const Launch &launch) {
    return Search(counts(channel, launch) + COUNT_WORDS(launch.window_bins), launch);
  }

  static __device__ void clear(const Block &block, const Launch &launch) {
    clear_histogram_memory((32 - __clz(block.plane.measured_channels)) * launch.channel_words);
  }

  static __device__ void prepare(Block &block, const Launch &launch) {
    const Group group(block);
    const Search own = search(group.channel, launch);
    const uint32_t bins = block.windows[group.channel].bins;
    constexpr int DEPTH = 3;
#pragma unroll 1
    for (uint32_t first = group.member; bins && first <= bins; first += DEPTH * group.size) {
      typename Search::Level loaded[DEPTH];
#pragma unroll
      for (int i = 0; i < DEPTH; i++)
        loaded[i] = Search::level(launch.bins[group.channel],
                                  block.first_bin + min(first + i * group.size, bins), launch);
#pragma unroll
      for (int i = 0; i < DEPTH && first + i * group.size <= bins; i++)
        own.levels[first + i * group.size] = loaded[i];
    }
    if (bins && group.member == 0)
      own.levels[bins + 1] = Search::NEVER_REACHED;
    __syncthreads();
    if (bins)
      own.fill(block, group);
    __syncthreads();
  }

  static constexpr bool SETTLES = false;

  static __device__ uint32_t counted(uint32_t channel, uint32_t bin, const Launch &launch) {
    return counts(channel, launch)[bin];
  }
};

struct ShortHistogram : WideHistogram<IntegerSearch> {
  template <int CHANNELS, unsigned DOES>
  class Counter {
    const Block &block;
    const Launch &launch;
    Scale scales[CHANNELS];
    uint32_t first_step;

    // A pointer would cost each channel of each pack the instructions that find shared memory, and
    // nvcc 13.0 never finishes compiling __cvta_shared_to_generic() here.
    static __device__ uint32_t load_shared(uint32_t address) {
      uint32_t word;
      asm volatile("ld.shared.u32 %0, [%1];" : "=r"(word) : "r"(address));
      return word;
    }
    static __device__ void increment_shared(uint32_t address) {
      asm volatile("red.shared.add.u32 [%0], 1;" ::"r"(address));
    }

    // find(channel, offsets, addresses) says where to count each sample. One that is masked or
    // outside the window has its range for an offset.
    template <typename Samples, int PIXELS, typename Find>
    __device__ void count(const Samples (&channels)[CHANNELS], const Packed<PIXELS> &keep,
                          Find find) const {
#pragma unroll
      for (int channel = 0; channel < CHANNELS; channel++) {
        const Scale &scale = scales[channel];
        if (scale.range == 0)
          continue;
        uint32_t offsets[PIXELS];
        uint32_t addresses[PIXELS];
#pragma unroll
        for (int i = 0; i < PIXELS; i++) {
          uint32_t offset =
              __dp2a_lo(channels[channel].word[i / 2], 1u << i % 2 * 8, scale.to_offset);
          offsets[i] = keep.byte(i) ? min(offset, scale.range) : scale.range;
        }
        find(channel, offsets, addresses);
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
          increment_shared(addresses[i]);
      }
    }

    template <int PIXELS>
    __device__ void divide(int channel, const uint32_t (&offsets)[PIXELS],
                           uint32_t (&addresses)[PIXELS]) const {
      const uint64_t reciprocal = launch.bins[channel].reciprocal;
#pragma unroll
      for (int i = 0; i < PIXELS; i++)
        addresses[i] = scales[channel].counts + 4 * ((offsets[i] * reciprocal + reciprocal) >> 32);
    }

    template <bool IS_CROWDED, int PIXELS>
    __device__ void look_up(int channel, const uint32_t (&offsets)[PIXELS],
                            uint32_t (&addresses)[PIXELS]) const {
      const Scale &scale = scales[channel];
      const uint32_t entries = scale.counts + 4 * COUNT_WORDS(launch.window_bins);
      uint32_t found[PIXELS];
#pragma unroll
      for (int i = 0; i < PIXELS; i++)
        found[i] = load_shared(entries + 4 * (offsets[i] >> scale.shift));
      if (IS_CROWDED)
        search(channel, launch).search(offsets, found, block.windows[channel].bins, first_step);
#pragma unroll
      for (int i = 0; i < PIXELS; i++)
        addresses[i] = IS_CROWDED ? scale.counts + 4 * found[i]
                                  : __dp2a_lo(found[i] + offsets[i], 4u << 8, scale.counts);
    }

  public:
    __device__ Counter(const Block &block, const Launch &launch)
        : block(block), launch(launch), first_step(block.first_step) {
#pragma unroll
      for (int channel = 0; channel < CHANNELS; channel++)
        scales[channel] = block.windows[channel].scale;
    }

    template <typename Samples, int PIXELS>
    __device__ void add(const Samples (&channels)[CHANNELS], const Packed<PIXELS> &keep) const {
      if (!searches<DOES>(launch))
        count(channels, keep, [&](auto &...arguments) { divide(arguments...); });
      else if (first_step == 1)
        count(channels, keep, [&](auto &...arguments) { look_up<false>(arguments...); });
      else
        count(channels, keep, [&](auto &...arguments) { look_up<true>(arguments...); });
    }
  };
};

struct FloatHistogram : WideHistogram<FloatSearch> {
  template <int CHANNELS, unsigned DOES>
  class Counter {
    const Launch &launch;
    Cells cells[CHANNELS];
    uint32_t bins[CHANNELS];
    uint32_t first_step;

  public:
    __device__ Counter(const Block &block, const Launch &launch)
        : launch(launch), first_step(block.first_step) {
#pragma unroll
      for (int channel = 0; channel < CHANNELS; channel++) {
        bins[channel] = block.tile.flags & TILE_HAS_BINS ? block.windows[channel].bins : 0;
        cells[channel] = bins[channel] ? *search(channel, launch).cells : Cells();
      }
    }

    template <typename Samples, int PIXELS>
    __device__ void add(const Samples (&channels)[CHANNELS], const Packed<PIXELS> &keep) const {
#pragma unroll
      for (int channel = 0; channel < CHANNELS; channel++) {
        if (bins[channel] == 0)
          continue;
        uint32_t found[PIXELS];
        search(channel, launch)
            .search(channels[channel], found, cells[channel], bins[channel], first_step);
#pragma unroll
        for (int i = 0; i < PIXELS; i++)
          atomicAdd(counts(channel, launch) + (keep.byte(i) ? found[i] : bins[channel]), 1);
      }
    }
  };
};

template <Kind KIND>
using Histogram =
    std::conditional_t<KIND == KIND_INT8, ByteHistogram,
                       std::conditional_t<KIND == KIND_INT16, ShortHistogram, FloatHistogram>>;
