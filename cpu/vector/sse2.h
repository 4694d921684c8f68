/* The operations of vector.h in SSE2, which every 64-bit x86 processor has. */
#pragma once

#include <emmintrin.h>

typedef __m128i Native;

INLINE Native load_lane(const void *from) {
  int32_t lane;
  memcpy(&lane, from, sizeof lane);
  return _mm_cvtsi32_si128(lane);
}

INLINE Native load_quad(const void *from) {
  int64_t quad;
  memcpy(&quad, from, sizeof quad);
  return _mm_cvtsi64_si128(quad);
}

/* SSE2 has no table look-up. But every order is a transposition of runs of samples (see Format),
 * and interleaving the runs does that. */
INLINE Bytes load_in_order(const uint8_t *from, Order order) {
  uint8_t padded[2 * VECTOR_BYTES];
  if (G_UNLIKELY(order.moved)) {
    memcpy(padded, from, VECTOR_BYTES);
    memset(padded + VECTOR_BYTES, 0, VECTOR_BYTES);
    from = padded + order.moved;
  }
  size_t run = order.run_bytes;
  if (order.words) {
    Words words = (Words)_mm_unpacklo_epi16(load_quad(from), load_quad(from + run));
    return (Bytes)(G_UNLIKELY(order.swap_bytes) ? words << 8 | words >> 8 : words);
  }
  return (Bytes)_mm_unpacklo_epi16(
      _mm_unpacklo_epi8(load_lane(from), load_lane(from + run)),
      _mm_unpacklo_epi8(load_lane(from + 2 * run), load_lane(from + 3 * run)));
}

INLINE Bytes load_marks(const uint8_t *from, Order order) {
  if (order.has_equal_lanes && !order.moved)
    return (Bytes)((Bytes)_mm_shuffle_epi32(load_lane(from), 0) != 0);
  uint8_t zeros = _mm_movemask_epi8((Native)(load(from) == 0)) >> order.moved;
  return (Bytes)((one_bit(order.bytes) & (Bytes)((Lanes){0} + zeros * 0x01010101U)) == 0);
}

INLINE Bytes min_bytes(Bytes a, Bytes b) {
  return (Bytes)_mm_min_epu8((Native)a, (Native)b);
}

INLINE Bytes max_bytes(Bytes a, Bytes b) {
  return (Bytes)_mm_max_epu8((Native)a, (Native)b);
}

INLINE Words min_words(Words a, Words b) {
  return a - (Words)_mm_subs_epu16((Native)a, (Native)b);
}

INLINE Words max_words(Words a, Words b) {
  return b + (Words)_mm_subs_epu16((Native)a, (Native)b);
}

INLINE Bytes distances(bool words, Bytes a, Bytes b) {
  return (Bytes)(words ? _mm_subs_epu16((Native)a, (Native)b) | _mm_subs_epu16((Native)b, (Native)a)
                       : _mm_subs_epu8((Native)a, (Native)b) | _mm_subs_epu8((Native)b, (Native)a));
}

INLINE Words magnitudes_of(Words words) {
  return (Words)_mm_max_epi16((Native)words, (Native)-words);
}

INLINE Words upper_squares_of(Words words) {
  return (Words)_mm_mulhi_epu16((Native)words, (Native)words);
}

INLINE Words load_widened(const uint8_t *from) {
  return (Words)_mm_unpacklo_epi8(load_quad(from), _mm_setzero_si128());
}

INLINE Lanes widen_words(Words words, bool second_half) {
  return (Lanes)(second_half ? _mm_unpackhi_epi16((Native)words, _mm_setzero_si128())
                             : _mm_unpacklo_epi16((Native)words, _mm_setzero_si128()));
}

INLINE Lanes sum_bytes(Bytes bytes) {
  Words pairs = ((Words)bytes & 0xff) + ((Words)bytes >> 8);
  return (Lanes)_mm_madd_epi16((Native)pairs, _mm_set1_epi16(1));
}

INLINE Lanes sum_squared_bytes(Bytes bytes) {
  Native even = (Native)((Words)bytes & 0xff);
  Native odd = (Native)((Words)bytes >> 8);
  return (Lanes)_mm_madd_epi16(even, even) + (Lanes)_mm_madd_epi16(odd, odd);
}

INLINE Lanes sum_squared_signed_words(Words words) {
  return (Lanes)_mm_madd_epi16((Native)words, (Native)words);
}

INLINE Lanes sum_lane_pairs(Lanes first, Lanes second) {
  return (Lanes)_mm_shuffle_ps((__m128)first, (__m128)second, _MM_SHUFFLE(2, 0, 2, 0)) +
         (Lanes)_mm_shuffle_ps((__m128)first, (__m128)second, _MM_SHUFFLE(3, 1, 3, 1));
}

INLINE uint64_t total_of(Quads quads) {
  return quads[0] + quads[1];
}

INLINE unsigned largest_of(Words words) {
  words = max_words(words, (Words)_mm_srli_si128((Native)words, 8));
  words = max_words(words, (Words)((Quads)words >> 32));
  return max_words(words, (Words)((Lanes)words >> 16))[0];
}

/* Each bit of a place shifts the one further. No one leaves its byte. */
INLINE Bytes one_bit(Bytes places) {
  Bytes bit = (places & 1) + 1;
  bit = CHOOSE((places & 2) == 0, bit, (Words)bit << 2);
  return CHOOSE((places & 4) == 0, bit, (Words)bit << 4);
}

INLINE Quads is_nonzero(Quads quads) {
  Native zeros = (Native)((Lanes)quads == 0);
  return (Quads) ~(zeros & _mm_shuffle_epi32(zeros, _MM_SHUFFLE(2, 3, 0, 1)));
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return _mm_min_pd(a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return _mm_max_pd(a, b);
}

INLINE Doubles square_root(Doubles doubles) {
  return _mm_sqrt_pd(doubles);
}

INLINE Doubles widen_floats(Floats floats) {
  return _mm_cvtps_pd((__m128)load_quad(&floats));
}

INLINE Doubles widen_integers(Integers integers) {
  return _mm_cvtepi32_pd(load_quad(&integers));
}
