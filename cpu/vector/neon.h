/* The operations of vector.h in NEON, which every 64-bit ARM processor has. */
#pragma once

#include <arm_neon.h>

#define MOST_WINDOWS MOST_WINDOWS_NEON

INLINE Bytes load_in_order(const uint8_t *from, Order order) {
  return vqtbl1q_u8(load(from), order.bytes + order.moved);
}

INLINE Bytes load_marks(const uint8_t *from, Order order) {
  return (Bytes)(load_in_order(from, order) != 0);
}

INLINE Bytes min_bytes(Bytes a, Bytes b) {
  return vminq_u8(a, b);
}

INLINE Bytes max_bytes(Bytes a, Bytes b) {
  return vmaxq_u8(a, b);
}

INLINE Words min_words(Words a, Words b) {
  return vminq_u16(a, b);
}

INLINE Words max_words(Words a, Words b) {
  return vmaxq_u16(a, b);
}

INLINE Bytes distances(bool words, Bytes a, Bytes b) {
  return words ? (Bytes)vabdq_u16((Words)a, (Words)b) : (Bytes)vabdq_u8(a, b);
}

INLINE Words magnitudes_of(Words words) {
  return (Words)vabsq_s16((int16x8_t)words);
}

INLINE Words upper_squares_of(Words words) {
  return vuzp2q_u16((Words)vmull_u16(vget_low_u16(words), vget_low_u16(words)),
                    (Words)vmull_high_u16(words, words));
}

INLINE Words load_widened(const uint8_t *from) {
  return vmovl_u8(vld1_u8(from));
}

INLINE Lanes widen_words(Words words, bool second_half) {
  return second_half ? vmovl_high_u16(words) : vmovl_u16(vget_low_u16(words));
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

INLINE Lanes sum_lane_pairs(Lanes first, Lanes second) {
  return vpaddq_u32(first, second);
}

INLINE uint64_t total_of(Quads quads) {
  return vaddvq_u64(quads);
}

INLINE unsigned largest_of(Words words) {
  return vmaxvq_u16(words);
}

INLINE Bytes one_bit(Bytes places) {
  return vshlq_u8(vdupq_n_u8(1), (int8x16_t)places);
}

INLINE unsigned count_top_bits(Bytes bytes) {
  return vaddvq_u8(bytes >> 7);
}

INLINE Quads is_nonzero(Quads quads) {
  return vtstq_u64(quads, quads);
}

INLINE Doubles min_doubles(Doubles a, Doubles b) {
  return vminnmq_f64(a, b);
}

INLINE Doubles max_doubles(Doubles a, Doubles b) {
  return vmaxnmq_f64(a, b);
}

INLINE Doubles square_root(Doubles doubles) {
  return vsqrtq_f64(doubles);
}

INLINE Doubles widen_floats(Floats floats) {
  return vcvt_f64_f32(floats);
}

INLINE Doubles widen_integers(Integers integers) {
  return vcvtq_f64_s64(vmovl_s32(integers));
}
