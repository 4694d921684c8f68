// Thread level: the running totals of one channel, for each kind of sample.
//
// Totals<KIND>::add() takes a channel of a pack, the same of the reference, and a byte for each
// pixel that is 0xff where it counts and 0 where it does not. It updates every total; the compiler
// drops those that the kernel never reads. A thread totals fewer than 2^16 samples (tuning.h).
#pragma once

#include "cuda/device/packs.cuh"

template <Kind KIND>
struct Totals;

__device__ inline uint32_t extract_values(uint32_t word, const Decoding &decoding) {
  return __byte_perm(word, 0, decoding.byte_order) >> decoding.shift & decoding.keep;
}

template <Kind KIND, int BYTES>
__device__ inline void decode(Packed<BYTES> &pack, const Decoding &decoding) {
  if (KIND == KIND_INT16 && decoding.extracts) {
#pragma unroll
    for (uint32_t &word : pack.word)
      word = extract_values(word, decoding);
  } else if (KIND <= KIND_INT32) {
#pragma unroll
    for (uint32_t &word : pack.word)
      word ^= decoding.flip;
  }
}

// Two 16-bit extremes in one register. Bytes use the high half of each.
template <int BITS>
struct PairedRange {
  uint32_t lowest = ~0u, highest = 0;

  __device__ void add(uint32_t word, uint32_t keep) {
    lowest = __vminu2(lowest, word | ~keep);
    highest = __vmaxu2(highest, word & keep);
    if constexpr (BITS == 8) {
      lowest = __vminu2(lowest, (word | ~keep) << 8);
      highest = __vmaxu2(highest, (word & keep) << 8);
    }
  }
  __device__ uint32_t low() const {
    return min(lowest >> 16, lowest & 0xffff) >> (16 - BITS);
  }
  __device__ uint32_t high() const {
    return max(highest >> 16, highest & 0xffff) >> (16 - BITS);
  }
};

// The sum, squares and range of unsigned values, a 32-bit word of them at a time. The squares are
// complete after settle(), which must follow every pack.
template <int BITS>
struct Moments;

template <>
struct Moments<8> : PairedRange<8> {
  uint32_t sum = 0, squares = 0; // 2^16 terms below 2^16

  static __device__ uint32_t distance(uint32_t a, uint32_t b) {
    return __vabsdiffu4(a, b);
  }
  template <typename Keep>
  static __device__ uint32_t keep_word(const Keep &keep, int index) {
    return keep.word[index];
  }
  __device__ void add(uint32_t word, uint32_t keep) {
    PairedRange::add(word, keep);
    sum = __dp4a(word & keep, 0x01010101u, sum);
    squares = __dp4a(word & keep, word & keep, squares);
  }
  __device__ void settle() {}
};

template <>
struct Moments<16> : PairedRange<16> {
  uint32_t sum = 0;     // 2^16 terms below 2^16
  uint64_t squares = 0; // below 2^48
  // Each sample times its low byte, and its high one. A pack has too few terms below 2^24 to
  // overflow.
  uint32_t by_low = 0, by_high = 0;

  static __device__ uint32_t distance(uint32_t a, uint32_t b) {
    return __vmaxu2(a, b) - __vminu2(a, b);
  }
  template <typename Keep>
  static __device__ uint32_t keep_word(const Keep &keep, int index) {
    // The comparison lets the compiler drop all of this where there is no mask.
    const uint32_t bytes = keep.word[index / 2];
    return bytes == ~0u ? bytes : __byte_perm(bytes, 0, index % 2 ? 0x3322 : 0x1100);
  }
  __device__ void add(uint32_t word, uint32_t keep) {
    PairedRange::add(word, keep);
    word &= keep;
    sum = __dp2a_lo(word, 0x0101u, sum);
    const uint32_t low_then_high = __byte_perm(word, 0, 0x3120);
    by_low = __dp2a_lo(word, low_then_high, by_low);
    by_high = __dp2a_hi(word, low_then_high, by_high);
  }
  __device__ void settle() {
    squares += by_low + 256 * uint64_t{by_high};
    by_low = by_high = 0;
  }
};

template <>
struct Moments<32> {
  uint64_t sum = 0;                      // below 2^48
  static constexpr uint32_t squares = 0; // not offered
  uint32_t lowest = ~0u, highest = 0;

  static __device__ uint32_t distance(uint32_t a, uint32_t b) {
    return max(a, b) - min(a, b);
  }
  template <typename Keep>
  static __device__ uint32_t keep_word(const Keep &keep, int index) {
    return keep.byte(index) ? ~0u : 0;
  }
  __device__ void add(uint32_t word, uint32_t keep) {
    sum += word & keep;
    lowest = min(lowest, word | ~keep);
    highest = max(highest, word & keep);
  }
  __device__ void settle() {}
  __device__ uint32_t low() const {
    return lowest;
  }
  __device__ uint32_t high() const {
    return highest;
  }
};

// NaN wins both.
__device__ inline double lower_of(double a, double b) {
  return a < b || isnan(a) ? a : b;
}

__device__ inline double higher_of(double a, double b) {
  return a > b || isnan(a) ? a : b;
}

struct RealMoments {
  double sum = 0, squares = 0, lowest = INFINITY, highest = -INFINITY;

  __device__ void add(double value, double square) {
    sum += value;
    squares += square;
    lowest = lower_of(lowest, value);
    highest = higher_of(highest, value);
  }
  __device__ double low() const {
    return lowest;
  }
  __device__ double high() const {
    return highest;
  }
};

// Value is the type in which threads combine their totals.
template <typename TheMoments, typename TheValue, int BYTES>
struct TotalsOf {
  using Value = TheValue;
  static constexpr int SAMPLE_BYTES = BYTES;
  TheMoments values, differences;

  __device__ Value get(int word) const {
    const TheMoments &moments = word < RAW_DIFF_SUM ? values : differences;
    if (word == RAW_SUM || word == RAW_DIFF_SUM)
      return moments.sum;
    if (word == RAW_SQUARES || word == RAW_DIFF_SQUARES)
      return moments.squares;
    return word == RAW_MIN ? moments.low() : moments.high();
  }
};

template <int BITS>
struct IntegerTotals : TotalsOf<Moments<BITS>, uint64_t, BITS / 8> {
  template <typename Samples, typename Keep>
  __device__ void add(const Samples &a, const Samples &b, const Keep &keep) {
#pragma unroll
    for (int i = 0; i < Samples::WORDS; i++) {
      uint32_t kept = Moments<BITS>::keep_word(keep, i);
      this->values.add(a.word[i], kept);
      this->differences.add(Moments<BITS>::distance(a.word[i], b.word[i]), kept);
    }
    this->values.settle();
    this->differences.settle();
  }
};

// Number `index` of a run of them.
template <typename Number, typename Samples>
__device__ inline auto number_at(const Samples &samples, int index) {
  if constexpr (sizeof(Number) == 8)
    return __hiloint2double(samples.word[2 * index + 1], samples.word[2 * index]);
  else if constexpr (IS_REAL<Number>)
    return __uint_as_float(samples.word[index]);
  else
    return static_cast<Number>(samples.word[index * sizeof(Number) / 4] >>
                               (index * sizeof(Number) % 4 * 8));
}

template <typename Number, typename Samples>
__device__ inline double difference_at(const Samples &a, const Samples &b, int index) {
  // Either type holds the difference of such numbers exactly, or as nearly as a double can.
  using Exact = std::conditional_t<sizeof(Number) == 2, int, double>;
  return static_cast<Exact>(number_at<Number>(a, index)) -
         static_cast<Exact>(number_at<Number>(b, index));
}

template <typename Number>
struct RealTotals : TotalsOf<RealMoments, double, sizeof(Number)> {
  template <typename Samples, typename Keep>
  __device__ void add(const Samples &a, const Samples &b, const Keep &keep) {
#pragma unroll
    for (int i = 0; i < Samples::WORDS * 4 / int{sizeof(Number)}; i++) {
      double value = number_at<Number>(a, i);
      double distance = fabs(difference_at<Number>(a, b, i));
      if (keep.byte(i)) {
        this->values.add(value, value * value);
        this->differences.add(distance, distance * distance);
      }
    }
  }
};

// Within an ulp, without sqrt()'s branches, which would keep a pack's samples from overlapping.
// Needs a square that is not subnormal.
__device__ inline double quick_root(double square) {
  double inverse;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(square));
  double root = square * inverse;
  double half_inverse = 0.5 * inverse;
  root = fma(root, fma(-root, half_inverse, 0.5), root);
  root = fma(fma(-root, root, square), half_inverse, root);
  // Zero, infinity and NaN are their own roots.
  return static_cast<uint32_t>(__double2hiint(square)) - 1 < 0x7ff00000 - 1 ? root : square;
}

// For parts whose squares may leave the range of a double.
__device__ inline double wide_magnitude(double real, double imaginary) {
  uint32_t exponent =
      max(__double2hiint(real) & 0x7ff00000, __double2hiint(imaginary) & 0x7ff00000);
  int shift = exponent >> 20 > 1023 + 400 ? -600 : exponent >> 20 < 1023 - 400 ? 600 : 0;
  double scale = __hiloint2double((1023 + shift) << 20, 0);
  real *= scale;
  imaginary *= scale;
  return quick_root(real * real + imaginary * imaginary) *
         __hiloint2double((1023 - shift) << 20, 0);
}

template <typename Number>
struct ComplexTotals : TotalsOf<RealMoments, double, 2 * sizeof(Number)> {
  template <typename Samples, typename Keep>
  __device__ void add(const Samples &a, const Samples &b, const Keep &keep) {
#pragma unroll
    for (int i = 0; i < Samples::WORDS * 2 / int{sizeof(Number)}; i++) {
      double real = difference_at<Number>(a, b, 2 * i);
      double imaginary = difference_at<Number>(a, b, 2 * i + 1);
      double square = real * real + imaginary * imaginary;
      double magnitude = sizeof(Number) == 8 ? wide_magnitude(real, imaginary) : quick_root(square);
      if (keep.byte(i))
        this->differences.add(magnitude, square);
    }
  }
};

// clang-format off
template <> struct Totals<KIND_INT8> : IntegerTotals<8> {};
template <> struct Totals<KIND_INT16> : IntegerTotals<16> {};
template <> struct Totals<KIND_INT32> : IntegerTotals<32> {};
template <> struct Totals<KIND_FLOAT> : RealTotals<float> {};
template <> struct Totals<KIND_DOUBLE> : RealTotals<double> {};
template <> struct Totals<KIND_COMPLEX_INT16> : ComplexTotals<int16_t> {};
template <> struct Totals<KIND_COMPLEX_INT32> : ComplexTotals<int32_t> {};
template <> struct Totals<KIND_COMPLEX_FLOAT> : ComplexTotals<float> {};
template <> struct Totals<KIND_COMPLEX_DOUBLE> : ComplexTotals<double> {};
// clang-format on
