/* The operations of vector.h on 16 bytes, for any processor. NEON stands in where a compiler would
 * not find its instructions. */
#pragma once

#include <math.h>

#ifdef __aarch64__
#include <arm_neon.h>

INLINE Bytes load_in_order(const uint8_t *from, Bytes order) {
  return vqtbl1q_u8(load(from), order);
}

INLINE Lanes sum_bytes(Bytes bytes) {
  return vpaddlq_u16(vpaddlq_u8(bytes));
}

INLINE Lanes sum_squared_bytes(Bytes bytes) {
  return vpaddq_u32(vpaddlq_u16(vmull_u8(vget_low_u8(bytes), vget_low_u8(bytes))),
                    vpaddlq_u16(vmull_high_u8(bytes, bytes)));
}

INLINE Lanes sum_squared_signed_words(Words words) {
  int16x8_t values = (int16x8_t)words;
  return vpaddq_u32((Lanes)vmull_s16(vget_low_s16(values), vget_low_s16(values)),
                    (Lanes)vmull_high_s16(values, values));
}

#else
INLINE Bytes load_in_order(const uint8_t *from, Bytes order) {
  uint64_t halves[2] = {0, 0};
#pragma GCC unroll 16
  for (size_t i = 0; i < sizeof order; i++)
    halves[i / 8] |= (uint64_t)from[order[i] % sizeof order] << 8 * (i % 8);
  return (Bytes)(Quads){GUINT64_TO_LE(halves[0]), GUINT64_TO_LE(halves[1])};
}

INLINE Lanes sum_bytes(Bytes bytes) {
  Lanes pairs = (Lanes)(((Words)bytes & 0xff) + ((Words)bytes >> 8));
  return (pairs & 0xffff) + (pairs >> 16);
}

INLINE Lanes sum_squared_bytes(Bytes bytes) {
  Lanes even = (Lanes)(((Words)bytes & 0xff) * ((Words)bytes & 0xff));
  Lanes odd = (Lanes)(((Words)bytes >> 8) * ((Words)bytes >> 8));
  return (even & 0xffff) + (even >> 16) + (odd & 0xffff) + (odd >> 16);
}

INLINE Lanes sum_squared_signed_words(Words words) {
  typedef int32_t Signed __attribute__((vector_size(VECTOR_BYTES)));
  Signed even = (Signed)((Lanes)words << 16) >> 16;
  Signed odd = (Signed)words >> 16;
  return (Lanes)(even * even) + (Lanes)(odd * odd);
}
#endif

INLINE Bytes min_bytes(Bytes a, Bytes b) {
  return a ^ ((a ^ b) & (Bytes)(b < a));
}

INLINE Bytes max_bytes(Bytes a, Bytes b) {
  return a ^ ((a ^ b) & (Bytes)(b > a));
}

INLINE Words min_words(Words a, Words b) {
  return a ^ ((a ^ b) & (Words)(b < a));
}

INLINE Words max_words(Words a, Words b) {
  return a ^ ((a ^ b) & (Words)(b > a));
}

INLINE uint64_t total_of(Quads quads) {
  return quads[0] + quads[1];
}

INLINE unsigned largest_of(Words words) {
  unsigned largest = 0;
  for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
    largest = MAX(largest, words[i]);
  return largest;
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return CHOOSE(a < b, a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return CHOOSE(a > b, a, b);
}

INLINE Doubles square_root(Doubles doubles) {
  return (Doubles){sqrt(doubles[0]), sqrt(doubles[1])};
}

INLINE Doubles widen_floats(Floats floats) {
  return __builtin_convertvector(floats, Doubles);
}

INLINE Doubles widen_integers(Integers integers) {
  return __builtin_convertvector(integers, Doubles);
}
