// Block level: one scale of MS-SSIM.
//
// A thread loads a column of samples and filters it downwards, both for the windows and for the
// next scale. The results pass through shared memory, and are then filtered across. Blocks start
// HALVING_REACH before their share, so that those same samples serve both filters.
#pragma once

#include "cuda/device/overlap.cuh"
#include "cuda/device/reduce.cuh"
#include "cuda/scales-launch.h"

class ScaleBlock {
  static constexpr int SAMPLE_ROWS = SCALE_ROWS + GAUSSIAN_TAPS - 1;
  static constexpr int HALF_ROWS = SCALE_ROWS / 2;
  // Windows that a thread scores side by side, and the vectors of columns that they need.
  static constexpr int RUN = 8;
  static constexpr int RUN_VECTORS = (RUN + GAUSSIAN_TAPS - 1 + 3) / 4;
  static constexpr int RUNS = (SCALE_COLUMNS + RUN - 1) / RUN;
  // Neighbouring threads read neighbouring rows, which this puts in different banks.
  static constexpr int PITCH = SCALE_THREADS + 4;
  static_assert(RUNS * SCALE_ROWS <= SCALE_THREADS && (RUNS - 1) * RUN + 4 * RUN_VECTORS <= PITCH);
  static_assert(SCALE_COLUMNS % 2 == 0 && SCALE_ROWS % 2 == 0);

public:
  // In units that keep the scores of a block, each below 5, within 32 bits.
  static constexpr uint32_t SCORE_ONE = 1 << 19;
  static_assert(uint64_t{5} * SCORE_ONE * SCALE_COLUMNS * SCALE_ROWS <= UINT32_MAX);

  struct Shared {
    alignas(16) float means[WINDOW_MEANS][SCALE_ROWS][PITCH];
    alignas(16) float2 halves[HALF_ROWS][SCALE_THREADS];
    uint64_t of_warp[SCALE_WORDS][SCALE_THREADS / WARP_LANES];
  };

private:
  const ScalesLaunch &launch;
  Shared &shared;
  const ScalePlace &place;
  const int width, height, left, top;
  const uint32_t column;
  float2 samples[SAMPLE_ROWS]; // of the pixels, and of the reference

  // Calls visit(i, address) for the thread's sample in each row. Few blocks need a mirror for that.
  template <typename Visit>
  __device__ void for_each_row(const Rows &rows, uint32_t pixel_bytes, uint32_t offset,
                               Visit visit) const {
    const uint32_t byte = column * pixel_bytes + offset;
    if (top >= 0 && top + SAMPLE_ROWS <= height) {
      uint64_t address = address_of(rows, top, byte);
#pragma unroll
      for (int i = 0; i < SAMPLE_ROWS; i++, address += rows.stride)
        visit(i, reinterpret_cast<const uint8_t *>(address));
      return;
    }
#pragma unroll
    for (int i = 0; i < SAMPLE_ROWS; i++) {
      const uint64_t address = address_of(rows, max(mirrored(top + i, height), 0), byte);
      visit(i, reinterpret_cast<const uint8_t *>(address));
    }
  }

  template <int BYTES>
  __device__ void load_image() {
    uint32_t words[2][SAMPLE_ROWS];
#pragma unroll
    for (int which = ROWS_PIXELS; which <= ROWS_REFERENCE; which++) {
      for_each_row(launch.plane.rows[which], launch.plane.channels * BYTES, launch.channel * BYTES,
                   [&](int i, const uint8_t *bytes) {
                     words[which][i] = __ldca(bytes) | (BYTES == 1 ? 0 : __ldca(bytes + 1) << 8);
                   });
    }
    auto value = [&](uint32_t word) -> float {
      return BYTES == 1 ? word : extract_values(word, launch.decoding) * launch.unit;
    };
#pragma unroll
    for (int i = 0; i < SAMPLE_ROWS; i++)
      samples[i] = {value(words[ROWS_PIXELS][i]), value(words[ROWS_REFERENCE][i])};
  }

  __device__ void load() {
    if (launch.scale > 0) {
      const Rows pairs = {place.samples, int64_t{sizeof(float2)} * width};
      for_each_row(pairs, sizeof(float2), 0, [&](int i, const uint8_t *pair) {
        samples[i] = __ldca(reinterpret_cast<const float2 *>(pair));
      });
      return;
    }
    if (launch.sample_bytes == 1)
      load_image<1>();
    else
      load_image<2>();
    if (launch.plane.rows[ROWS_MASK].address) {
      for_each_row(launch.plane.rows[ROWS_MASK], 1, 0, [&](int i, const uint8_t *mask) {
        samples[i].x = __ldca(mask) ? samples[i].x : NAN;
      });
    }
  }

  static __device__ float2 halve(const float2 *from) {
    float2 sum = {0, 0};
#pragma unroll
    for (int tap = 0; tap < HALVING_TAPS; tap++)
      sum = {sum.x + halving_weight(tap) * from[tap].x, sum.y + halving_weight(tap) * from[tap].y};
    return sum;
  }

  static __device__ float weigh(const float *from) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < GAUSSIAN_TAPS; tap++)
      sum += gaussian_weight(tap) * from[tap];
    return sum;
  }

  __device__ void filter_down() const {
#pragma unroll
    for (int y = 0; y < HALF_ROWS; y++)
      shared.halves[y][threadIdx.x] = halve(samples + 2 * y);
#pragma unroll
    for (int mean = 0; mean < WINDOW_MEANS; mean++) {
      float terms[SAMPLE_ROWS];
#pragma unroll
      for (int i = 0; i < SAMPLE_ROWS; i++) {
        const auto [a, b] = samples[i];
        const float of_each_mean[WINDOW_MEANS] = {a, b, a * a, b * b, a * b};
        terms[i] = of_each_mean[mean];
      }
#pragma unroll
      for (int y = 0; y < SCALE_ROWS; y++)
        shared.means[mean][y][threadIdx.x] = weigh(terms + y);
    }
  }

  __device__ void halve_across() const {
    const ScalePlace &next = launch.scales[launch.scale + 1];
    const uint32_t own = threadIdx.x % (SCALE_THREADS / 2);
    const uint32_t x = (left + HALVING_REACH) / 2 + own;
    if (own >= SCALE_COLUMNS / 2 || x >= next.width)
      return;
#pragma unroll
    for (int turn = 0; turn < HALF_ROWS / 2; turn++) {
      const uint32_t i = 2 * turn + threadIdx.x / (SCALE_THREADS / 2);
      const uint32_t y = (top + HALVING_REACH) / 2 + i;
      float2 pairs[HALVING_TAPS + 1];
#pragma unroll
      for (int tap = 0; tap < HALVING_TAPS; tap += 2) {
        const float4 two = reinterpret_cast<const float4 *>(shared.halves[i])[own + tap / 2];
        pairs[tap] = {two.x, two.y};
        pairs[tap + 1] = {two.z, two.w};
      }
      if (y < next.height)
        __stcg(reinterpret_cast<float2 *>(next.samples) + (y * next.width + x), halve(pairs));
    }
  }

  __device__ void weigh_across(int y, int first, float (&means)[RUN][WINDOW_MEANS]) const {
#pragma unroll
    for (int mean = 0; mean < WINDOW_MEANS; mean++) {
      float columns[4 * RUN_VECTORS];
#pragma unroll
      for (int i = 0; i < RUN_VECTORS; i++) {
        const float4 four = reinterpret_cast<const float4 *>(&shared.means[mean][y][first])[i];
        memcpy(columns + 4 * i, &four, sizeof four);
      }
#pragma unroll
      for (int x = 0; x < RUN; x++)
        means[x][mean] = weigh(columns + x);
    }
  }

  template <bool HAS_LUMINANCE>
  static __device__ void add_up(const float (&means)[RUN][WINDOW_MEANS], uint32_t inside,
                                float (&sums)[SCALE_WORDS]) {
#pragma unroll
    for (int x = 0; x < RUN; x++) {
      const Likeness likeness = window_likeness(means[x]);
      if ((inside >> x & 1) && !isnan(means[x][MEAN_PIXEL])) {
        sums[SCALE_WINDOWS] += 1;
        sums[SCALE_LUMINANCE] += HAS_LUMINANCE ? likeness.luminance : 0;
        sums[SCALE_CONTRAST] += likeness.contrast;
        sums[SCALE_STRUCTURE] += likeness.structure;
      }
    }
  }

  __device__ void score_across() const {
    const int y = threadIdx.x % SCALE_ROWS;
    const int first = threadIdx.x / SCALE_ROWS * RUN;
    const int end = min(SCALE_COLUMNS, width - GAUSSIAN_TAPS + 1 - left) - first;
    const bool is_last = launch.scale == LAST_SCALE;
    float sums[SCALE_WORDS] = {};
    if (end > 0 && top + y >= 0 && top + y + GAUSSIAN_TAPS <= height) {
      const uint32_t inside = (1u << min(end, RUN)) - (1u << max(-left - first, 0));
      float means[RUN][WINDOW_MEANS];
      weigh_across(y, first, means);
      if (is_last)
        add_up<true>(means, inside, sums);
      else
        add_up<false>(means, inside, sums);
    }
    __syncwarp();
#pragma unroll
    for (int word = 0; word < SCALE_WORDS; word++) {
      const float total =
          word == SCALE_WINDOWS ? sums[word] : (sums[word] + sums[SCALE_WINDOWS]) * SCORE_ONE;
      const bool is_wanted = word != SCALE_LUMINANCE || is_last;
      const uint64_t of_warp = Add::across<27>(uint64_t{is_wanted ? __float2uint_rn(total) : 0});
      if (lane_index() == 0)
        shared.of_warp[word][warp_index()] = of_warp;
    }
  }

public:
  __device__ ScaleBlock(const ScalesLaunch &launch, Shared &shared)
      : launch(launch), shared(shared), place(launch.scales[launch.scale]), width(place.width),
        height(place.height),
        left(blockIdx.x % place.blocks_across * SCALE_COLUMNS - HALVING_REACH),
        top(blockIdx.x / place.blocks_across * SCALE_ROWS - HALVING_REACH),
        column(max(mirrored(left + threadIdx.x, width), 0)) {}

  // Leaves each warp's totals in shared memory.
  __device__ void run() {
    load();
    filter_down();
    __syncthreads();
    if (launch.scale < LAST_SCALE)
      halve_across();
    score_across();
  }
};

// Leaves each warp's share of a scale's totals in shared memory.
__device__ inline void add_up_blocks(const ScalePlace &place, ScaleBlock::Shared &shared) {
  static_assert(SCALE_WORDS == 4, "a block's totals are one vector");
  uint64_t sums[SCALE_WORDS] = {};
  const uint4 *all = reinterpret_cast<const uint4 *>(place.totals);
  const uint32_t blocks = place.blocks;
#pragma unroll 1
  for (uint32_t first = threadIdx.x; first < blocks; first += SCALE_GATHER_DEPTH * SCALE_THREADS) {
    uint4 loaded[SCALE_GATHER_DEPTH];
#pragma unroll
    for (int i = 0; i < SCALE_GATHER_DEPTH; i++)
      loaded[i] = __ldcg(all + min(first + i * SCALE_THREADS, blocks - 1));
#pragma unroll
    for (int i = 0; i < SCALE_GATHER_DEPTH; i++) {
      const uint4 totals = first + i * SCALE_THREADS < blocks ? loaded[i] : uint4{};
      sums[0] += totals.x;
      sums[1] += totals.y;
      sums[2] += totals.z;
      sums[3] += totals.w;
    }
  }
  __syncwarp();
#pragma unroll
  for (int word = 0; word < SCALE_WORDS; word++) {
    const uint64_t of_warp = Add::across(sums[word]);
    if (lane_index() == 0)
      shared.of_warp[word][warp_index()] = of_warp;
  }
}

__device__ inline void measure_scale(const ScalesLaunch &launch) {
  __shared__ ScaleBlock::Shared shared;
  const bool adds_up = launch.scale == NPPSTATS_SCALES;
  if (adds_up) {
    await_earlier_launch();
    admit_next_launch();
    add_up_blocks(launch.scales[blockIdx.x], shared);
  } else {
    ScaleBlock block(launch, shared);
    await_earlier_launch();
    admit_next_launch();
    block.run();
  }
  __syncthreads();
  const uint32_t word = threadIdx.x;
  if (word >= SCALE_WORDS)
    return;
  uint64_t total = 0;
  for (uint64_t of_warp : shared.of_warp[word])
    total += of_warp;
  if (adds_up) {
    total *= word == SCALE_WINDOWS ? 1 : NPPSTATS_SCORE_ONE / ScaleBlock::SCORE_ONE;
    store_slot(reinterpret_cast<Slot *>(launch.results) + word * NPPSTATS_SCALES + blockIdx.x,
               total, total ^ launch.tag);
  } else {
    uint32_t *totals = reinterpret_cast<uint32_t *>(launch.scales[launch.scale].totals);
    __stcg(totals + blockIdx.x * SCALE_WORDS + word, static_cast<uint32_t>(total));
  }
}
