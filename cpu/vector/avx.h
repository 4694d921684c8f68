/* The operations of vector.h in AVX2 and AVX-512. */
#pragma once

#include <immintrin.h>

#if VECTOR_BYTES == 64
#define X86(operation) _mm512_##operation
typedef __m512i Native;
typedef __m256i Half;

INLINE Half half_of(Native vector, bool second) {
  return second ? _mm512_extracti64x4_epi64(vector, 1) : _mm512_castsi512_si256(vector);
}

INLINE Bytes load_in_order(const uint8_t *from, Order order) {
  return (Bytes)_mm512_permutexvar_epi8((Native)(order.bytes + order.moved), (Native)load(from));
}

INLINE Lanes sum_bytes(Bytes bytes) {
  return (Lanes)_mm512_dpbusd_epi32(_mm512_setzero_si512(), (Native)bytes, _mm512_set1_epi8(1));
}

/* The instruction takes one factor as signed, so this is x (x - 128) + 128 x. */
INLINE Lanes sum_squared_bytes(Bytes bytes) {
  return (Lanes)_mm512_dpbusd_epi32((Native)(sum_bytes(bytes) << 7), (Native)bytes,
                                    (Native)(bytes ^ 0x80));
}

INLINE Lanes sum_lane_pairs(Lanes first, Lanes second) {
  const Lanes even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
  return (Lanes)_mm512_permutex2var_epi32((Native)first, (Native)even, (Native)second) +
         (Lanes)_mm512_permutex2var_epi32((Native)first, (Native)(even + 1), (Native)second);
}

INLINE uint64_t total_of(Quads quads) {
  return _mm512_reduce_add_epi64((Native)quads);
}

INLINE __m256i fold_words(Words words) {
  return _mm256_max_epu16(half_of((Native)words, false), half_of((Native)words, true));
}

#else
#define X86(operation) _mm256_##operation
#define MOST_WINDOWS MOST_WINDOWS_AVX2
typedef __m256i Native;
typedef __m128i Half;

INLINE Half half_of(Native vector, bool second) {
  return second ? _mm256_extracti128_si256(vector, 1) : _mm256_castsi256_si128(vector);
}

/* The shuffle stays within 16 bytes, and gives 0 for an index with its top bit set. */
INLINE Bytes load_in_order(const uint8_t *from, Order order) {
  Native low = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)from));
  Native high = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(from + 16)));
  return (Bytes)(_mm256_shuffle_epi8(low, (Native)(order.bytes + order.moved + 0x70)) |
                 _mm256_shuffle_epi8(high, (Native)(order.bytes + order.moved - 16)));
}

INLINE Lanes sum_bytes(Bytes bytes) {
  Native pairs = _mm256_maddubs_epi16((Native)bytes, _mm256_set1_epi8(1));
  return (Lanes)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

INLINE Lanes sum_squared_bytes(Bytes bytes) {
  return sum_squared_signed_words((Words)bytes & 0xff) +
         sum_squared_signed_words((Words)bytes >> 8);
}

INLINE Lanes sum_lane_pairs(Lanes first, Lanes second) {
  return (Lanes)_mm256_permute4x64_epi64(_mm256_hadd_epi32((Native)first, (Native)second),
                                         _MM_SHUFFLE(3, 1, 2, 0));
}

INLINE uint64_t total_of(Quads quads) {
  __m128i half = half_of((Native)quads, false) + half_of((Native)quads, true);
  return half[0] + half[1];
}

INLINE unsigned count_top_bits(Bytes bytes) {
  return __builtin_popcount(_mm256_movemask_epi8((Native)bytes));
}

INLINE __m256i fold_words(Words words) {
  return (__m256i)words;
}
#endif

INLINE Bytes load_marks(const uint8_t *from, Order order) {
  return (Bytes)(load_in_order(from, order) != 0);
}

INLINE Bytes min_bytes(Bytes a, Bytes b) {
  return (Bytes)X86(min_epu8)((Native)a, (Native)b);
}

INLINE Bytes max_bytes(Bytes a, Bytes b) {
  return (Bytes)X86(max_epu8)((Native)a, (Native)b);
}

INLINE Words min_words(Words a, Words b) {
  return (Words)X86(min_epu16)((Native)a, (Native)b);
}

INLINE Words max_words(Words a, Words b) {
  return (Words)X86(max_epu16)((Native)a, (Native)b);
}

INLINE Bytes distances(bool words, Bytes a, Bytes b) {
  return words ? (Bytes)(max_words((Words)a, (Words)b) - min_words((Words)a, (Words)b))
               : max_bytes(a, b) - min_bytes(a, b);
}

INLINE Words magnitudes_of(Words words) {
  return (Words)X86(abs_epi16)((Native)words);
}

INLINE Words upper_squares_of(Words words) {
  return (Words)X86(mulhi_epu16)((Native)words, (Native)words);
}

INLINE Words load_widened(const uint8_t *from) {
  Half bytes;
  memcpy(&bytes, from, sizeof bytes);
  return (Words)X86(cvtepu8_epi16)(bytes);
}

INLINE Lanes widen_words(Words words, bool second_half) {
  return (Lanes)X86(cvtepu16_epi32)(half_of((Native)words, second_half));
}

INLINE Lanes sum_squared_signed_words(Words words) {
  return (Lanes)X86(madd_epi16)((Native)words, (Native)words);
}

INLINE unsigned largest_of(Words words) {
  __m256i half = fold_words(words);
  __m128i quarter = _mm_max_epu16(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
  return (uint16_t)~_mm_cvtsi128_si32(_mm_minpos_epu16(~quarter));
}

INLINE Bytes one_bit(Bytes places) {
  return (Bytes)X86(shuffle_epi8)((Native)((Quads){0} + 0x8040201008040201), (Native)places);
}

INLINE Quads is_nonzero(Quads quads) {
  return (Quads)(quads != 0);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return X86(min_pd)(a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return X86(max_pd)(a, b);
}

INLINE Doubles square_root(Doubles doubles) {
  return X86(sqrt_pd)(doubles);
}

INLINE Doubles widen_floats(Floats floats) {
  return X86(cvtps_pd)(floats);
}

INLINE Doubles widen_integers(Integers integers) {
  return X86(cvtepi32_pd)((Half)integers);
}
