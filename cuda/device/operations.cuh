// Thread level: the operations of maps, on a 32-bit word of one channel's samples at a time.
//
// An operation load()s what it needs of a row, may mask() it, and add()s it to its totals. DEPTH
// rows are loaded at once. A team of lanes then join()s its totals, and get() gives them. The words
// in HIGHEST_WORDS combine by their maximum and the others by their sum, so zero is neutral to all.
// finish() makes the result of a combined word.
#pragma once

#include "cuda/device/samples.cuh"

// A word's width of samples, from column x of a map down. What lies right of the map reads as its
// last sample, and is never kept. IS_WHOLE is for a word that is aligned and inside the map, of one
// channel or two.
template <Kind KIND, bool IS_WHOLE>
class Strip {
  static constexpr int SAMPLE_BYTES = Totals<KIND>::SAMPLE_BYTES;
  static constexpr int SAMPLES = 4 / SAMPLE_BYTES;

  const Block &block;
  const Launch &launch;
  const uint32_t x, channel, channels;

  __device__ uint64_t address(int which, uint32_t y) const {
    uint32_t bytes = which == ROWS_MASK ? x : x * channels * SAMPLE_BYTES;
    return block.runs[which].first + bytes + y * block.plane.rows[which].stride;
  }

  // `samples` of them, from `right` samples further on.
  __device__ uint32_t byte_by_byte(int which, uint32_t y, int right, int samples) const {
    const uint32_t last = static_cast<uint32_t>(block.tile.width) - 1 - x;
    const uint8_t *bytes = reinterpret_cast<const uint8_t *>(address(which, y));
    uint32_t word = 0;
#pragma unroll
    for (int i = 0; i < samples * SAMPLE_BYTES; i++) {
      uint32_t pixel = min(static_cast<uint32_t>(right + i / SAMPLE_BYTES), last);
      uint32_t sample = (pixel * channels + channel) * SAMPLE_BYTES;
      word |= __ldca(bytes + (which == ROWS_MASK ? pixel : sample) +
                     (which == ROWS_MASK ? 0 : i % SAMPLE_BYTES))
              << 8 * i;
    }
    return word;
  }

  __device__ uint32_t word_by_word(int which, uint32_t y) const {
    const uint32_t *words = reinterpret_cast<const uint32_t *>(address(which, y));
    uint32_t of_two = SAMPLE_BYTES == 1 ? 0x6420 + 0x1111 * channel : 0x5410 + 0x2222 * channel;
    uint32_t first = __ldca(words);
    return __byte_perm(first, channels == 1 ? 0 : __ldca(words + 1),
                       channels == 1 ? 0x3210 : of_two);
  }

  __device__ uint32_t decoded(uint32_t word) const {
    return KIND == KIND_INT8 ? word : extract_values(word, launch.decoding);
  }

public:
  __device__ Strip(const Block &block, const Launch &launch, uint32_t x, uint32_t channel)
      : block(block), launch(launch), x(x), channel(channel), channels(block.plane.channels) {}

  __device__ uint32_t last_column() const {
    return block.tile.width - 1;
  }
  __device__ uint32_t last_row() const {
    return block.tile.height - 1;
  }

  // Ones in the samples before a column.
  __device__ uint32_t before(uint32_t column) const {
    int samples = max(min(static_cast<int>(column - x), SAMPLES), 0);
    return __funnelshift_lc(~0u, 0, 8 * SAMPLE_BYTES * samples);
  }

  __device__ uint32_t values(int which, uint32_t y) const {
    return decoded(IS_WHOLE ? word_by_word(which, y) : byte_by_byte(which, y, 0, SAMPLES));
  }

  // Ones in the samples that the mask leaves in.
  __device__ uint32_t unmasked(uint32_t y) const {
    return __vcmpne4(byte_by_byte(ROWS_MASK, y, 0, SAMPLES), 0);
  }

  // The same one sample further right, given those here.
  __device__ uint32_t values_right_of(uint32_t here, uint32_t y) const {
    return __funnelshift_r(here, decoded(byte_by_byte(ROWS_PIXELS, y, SAMPLES, 1)),
                           8 * SAMPLE_BYTES);
  }
  __device__ uint32_t unmasked_right_of(uint32_t here, uint32_t y) const {
    return __funnelshift_r(here, byte_by_byte(ROWS_MASK, y, SAMPLES, 1) ? ~0u : 0,
                           8 * SAMPLE_BYTES);
  }
};

// These join in the totals of the lane that far away.
template <typename Moments>
__device__ inline void join_sums(Moments &moments, uint32_t distance) {
  moments.sum += __shfl_xor_sync(ALL_LANES, moments.sum, distance);
  moments.squares += __shfl_xor_sync(ALL_LANES, moments.squares, distance);
}

__device__ inline void join_highest(uint32_t &pair, uint32_t distance) {
  pair = __vmaxu2(pair, __shfl_xor_sync(ALL_LANES, pair, distance));
}

template <int BITS>
struct CountedMoments : Moments<BITS> {
  uint32_t kept_bits = 0;

  __device__ void add(uint32_t word, uint32_t keep) {
    Moments<BITS>::add(word, keep);
    this->settle();
    kept_bits += __popc(keep);
  }
  __device__ void join(uint32_t distance) {
    kept_bits += __shfl_xor_sync(ALL_LANES, kept_bits, distance);
    join_sums(*this, distance);
  }
  __device__ uint32_t count() const {
    return kept_bits / BITS;
  }
};

template <int BITS>
struct MomentsOperation {
  static constexpr int DEPTH = 4;
  static constexpr int WORDS = RAW_WORDS;
  static constexpr uint32_t HIGHEST_WORDS = 1 << RAW_MIN | 1 << RAW_MAX | 1 << RAW_DIFF_MAX;
  // The minimum travels as its distance below this, which is 0 only where there are no samples.
  static constexpr uint32_t CEILING = 1 << BITS;

  struct Loaded {
    uint32_t pixels, reference, keep;
  };
  CountedMoments<BITS> values;
  Moments<BITS> differences;

  template <typename Strip>
  static __device__ Loaded load(const Strip &strip, uint32_t y) {
    return {strip.values(ROWS_PIXELS, y), strip.values(ROWS_REFERENCE, y), ~0u};
  }

  template <typename Strip>
  static __device__ void mask(Loaded &loaded, const Strip &strip, uint32_t y) {
    loaded.keep = strip.unmasked(y);
  }

  __device__ void add(Loaded loaded, uint32_t in_cell) {
    values.add(loaded.pixels, loaded.keep & in_cell);
    differences.add(Moments<BITS>::distance(loaded.pixels, loaded.reference),
                    loaded.keep & in_cell);
    differences.settle();
  }

  __device__ void join(uint32_t distance) {
    values.join(distance);
    values.lowest = __vminu2(values.lowest, __shfl_xor_sync(ALL_LANES, values.lowest, distance));
    join_highest(values.highest, distance);
    join_sums(differences, distance);
    join_highest(differences.highest, distance);
  }

  __device__ uint64_t get(int word) const {
    if (word == RAW_COUNT)
      return values.count();
    if (word == RAW_MIN)
      return values.count() ? CEILING - values.low() : 0;
    return TotalsOf<Moments<BITS>, uint64_t, BITS / 8>{values, differences}.get(word);
  }

  static __device__ uint64_t finish(uint32_t word, uint64_t value) {
    return word == RAW_MIN && value ? CEILING - value : value;
  }
};

template <int BITS>
struct GradientOperation {
  static constexpr int DEPTH = 3;
  static constexpr int WORDS = STEP_WORDS;
  static constexpr uint32_t HIGHEST_WORDS = 0;

  struct Loaded {
    uint32_t across, down, keep_across, keep_down;
  };
  CountedMoments<BITS> across, down;

  template <typename Strip>
  static __device__ Loaded load(const Strip &strip, uint32_t y) {
    uint32_t here = strip.values(ROWS_PIXELS, y);
    uint32_t below = strip.values(ROWS_PIXELS, min(y + 1, strip.last_row()));
    return {Moments<BITS>::distance(here, strip.values_right_of(here, y)),
            Moments<BITS>::distance(here, below), strip.before(strip.last_column()),
            y < strip.last_row() ? ~0u : 0};
  }

  template <typename Strip>
  static __device__ void mask(Loaded &loaded, const Strip &strip, uint32_t y) {
    uint32_t here = strip.unmasked(y);
    loaded.keep_across &= here & strip.unmasked_right_of(here, y);
    loaded.keep_down &= here & strip.unmasked(min(y + 1, strip.last_row()));
  }

  __device__ void add(Loaded loaded, uint32_t in_cell) {
    across.add(loaded.across, loaded.keep_across & in_cell);
    down.add(loaded.down, loaded.keep_down & in_cell);
  }

  __device__ void join(uint32_t distance) {
    across.join(distance);
    down.join(distance);
  }

  __device__ uint64_t get(int word) const {
    const CountedMoments<BITS> &steps = word < STEP_Y_COUNT ? across : down;
    if (word == STEP_X_COUNT || word == STEP_Y_COUNT)
      return steps.count();
    return word == STEP_X_SUM || word == STEP_Y_SUM ? steps.sum : steps.squares;
  }

  static __device__ uint64_t finish(uint32_t, uint64_t value) {
    return value;
  }
};

// Calls use() with an empty operation. The words of SSIM are all sums, as a gradient's are.
template <int BITS, typename Use>
__device__ inline void with_map_operation(uint32_t operation, Use use) {
  if (operation == NPPSTATS_MAP_MOMENTS)
    use(MomentsOperation<BITS>());
  else
    use(GradientOperation<BITS>());
}
