// Thread level: the operations of maps, on a 32-bit word of one channel's samples at a time.
//
// An operation load()s what it needs of a row, add()s that to its totals, and gives them by get().
// DEPTH rows are loaded at once. The words in HIGHEST_WORDS combine by their maximum and the others
// by their sum, so zero is neutral to all. finish() makes the result of a combined word.
#pragma once

#include "cuda/device/samples.cuh"

// A word's width of samples, from column x of a map down. What lies outside the map reads as its
// nearest sample, and is never kept. IS_WHOLE is for a word that is aligned and inside the map.
template <Kind KIND, bool IS_WHOLE>
struct Strip {
  static constexpr int SAMPLE_BYTES = Totals<KIND>::SAMPLE_BYTES;
  static constexpr int SAMPLES = 4 / SAMPLE_BYTES;

  const Block &block;
  const Launch &launch;
  uint32_t x, channel;

  // Ones in the samples before a column.
  __device__ uint32_t before(uint32_t column) const {
    int samples = max(min(static_cast<int>(column - x), SAMPLES), 0);
    return __funnelshift_lc(~0u, 0, 8 * SAMPLE_BYTES * samples);
  }

  __device__ const uint8_t *row(int which, uint32_t y) const {
    uint32_t inside = min(y, block.tile.height - 1);
    return reinterpret_cast<const uint8_t *>(block.runs[which].first +
                                             inside * block.plane.rows[which].stride);
  }

  __device__ uint32_t byte_by_byte(int which, uint32_t y, uint32_t right) const {
    const uint32_t last = static_cast<uint32_t>(block.tile.width) - 1;
    const uint8_t *bytes = row(which, y);
    uint32_t word = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      uint32_t pixel = min(x + right + i / SAMPLE_BYTES, last);
      uint32_t sample = (pixel * block.plane.channels + channel) * SAMPLE_BYTES + i % SAMPLE_BYTES;
      word |= __ldca(bytes + (which == ROWS_MASK ? pixel : sample)) << 8 * i;
    }
    return word;
  }

  // For one channel or two.
  __device__ uint32_t word_by_word(int which, uint32_t y) const {
    const uint32_t channels = block.plane.channels;
    const uint32_t *words =
        reinterpret_cast<const uint32_t *>(row(which, y) + x * channels * SAMPLE_BYTES);
    uint32_t of_two = SAMPLE_BYTES == 1 ? 0x6420 + 0x1111 * channel : 0x5410 + 0x2222 * channel;
    return __byte_perm(__ldca(words), __ldca(words + channels - 1),
                       channels == 1 ? 0x3210 : of_two);
  }

  __device__ uint32_t values(int which, uint32_t y, uint32_t right = 0) const {
    return decode<KIND>(IS_WHOLE && !right ? word_by_word(which, y) : byte_by_byte(which, y, right),
                        launch.decoding);
  }

  // Ones in the samples that the mask leaves in.
  __device__ uint32_t unmasked(uint32_t y, uint32_t right = 0) const {
    return block.is_masked() ? __vcmpne4(byte_by_byte(ROWS_MASK, y, right), 0) : ~0u;
  }
};

template <int BITS>
struct CountedMoments : Moments<BITS> {
  uint32_t kept_bits = 0;

  __device__ void add(uint32_t word, uint32_t keep) {
    Moments<BITS>::add(word, keep);
    kept_bits += __popc(keep);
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
    uint32_t pixels, reference;
  };
  CountedMoments<BITS> values;
  Moments<BITS> differences;

  template <typename Strip>
  static __device__ Loaded load(const Strip &strip, uint32_t y) {
    return {strip.values(ROWS_PIXELS, y), strip.values(ROWS_REFERENCE, y)};
  }

  template <typename Strip>
  __device__ void add(Loaded loaded, uint32_t keep, const Strip &, uint32_t) {
    values.add(loaded.pixels, keep);
    differences.add(Moments<BITS>::distance(loaded.pixels, loaded.reference), keep);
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
  static constexpr int DEPTH = 2;
  static constexpr int WORDS = STEP_WORDS;
  static constexpr uint32_t HIGHEST_WORDS = 0;

  struct Loaded {
    uint32_t here, right, below;
  };
  CountedMoments<BITS> across, down;

  template <typename Strip>
  static __device__ Loaded load(const Strip &strip, uint32_t y) {
    return {strip.values(ROWS_PIXELS, y), strip.values(ROWS_PIXELS, y, 1),
            strip.values(ROWS_PIXELS, y + 1)};
  }

  template <typename Strip>
  __device__ void add(Loaded loaded, uint32_t keep, const Strip &strip, uint32_t y) {
    const Tile &tile = strip.block.tile;
    across.add(Moments<BITS>::distance(loaded.here, loaded.right),
               keep & strip.before(tile.width - 1) & strip.unmasked(y, 1));
    down.add(Moments<BITS>::distance(loaded.here, loaded.below),
             y + 1 < tile.height ? keep & strip.unmasked(y + 1) : 0);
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

// Calls use() with an empty operation.
template <int BITS, typename Use>
__device__ inline void with_map_operation(uint32_t operation, Use use) {
  if (operation == NPPSTATS_MAP_MOMENTS)
    use(MomentsOperation<BITS>());
  else
    use(GradientOperation<BITS>());
}
