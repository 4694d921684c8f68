// Device level: writing a tile's finished totals where they were asked for.
#pragma once

#include "cuda/device/reduce.cuh"

// Takes the bias of signed samples out again. The arithmetic wraps, and the true result fits.
__device__ inline uint64_t raw_total(const uint64_t *total, uint32_t row, uint64_t bias) {
  uint32_t word = row % RAW_WORDS;
  if (bias == 0 || word == RAW_COUNT || word >= RAW_DIFF_SUM)
    return total[row];
  uint64_t count = total[RAW_COUNT];
  if (word == RAW_SQUARES)
    return total[row] - bias * (2 * total[row - RAW_SQUARES + RAW_SUM] - bias * count);
  return total[row] - (word == RAW_SUM ? bias * count : bias);
}

__device__ inline uint64_t raw_total(const double *total, uint32_t row, uint64_t) {
  return row == RAW_COUNT ? static_cast<uint64_t>(total[row]) : bits_of(total[row]);
}

// Rare, and long.
static __device__ __noinline__ int64_t scaled_whole(uint64_t raw, bool negative, bool root,
                                                    int scale, unsigned bits) {
  return scale_whole(negative ? Wide{static_cast<int64_t>(raw)} : Wide{raw}, root, scale, bits);
}

template <typename Value>
__device__ inline void write_figure(const Value *total, uint32_t channel, uint64_t address,
                                    const Launch &launch) {
  const Formula &formula = launch.formula;
  uint32_t row = formula.word == RAW_COUNT ? RAW_COUNT : channel * RAW_WORDS + formula.word;
  uint64_t raw = total[RAW_COUNT] ? raw_total(total, row, launch.bias) : 0;
  bool is_whole = !IS_REAL<Value> || row == RAW_COUNT;
  bool negative = raw_is_twos_complement(formula.word, launch.bias) && raw >> 63;
  double real = !is_whole  ? from_bits<double>(raw)
                : negative ? -static_cast<double>(0 - raw)
                           : static_cast<double>(raw);
  double figure = formula_apply(formula, real, total[RAW_COUNT]);

  uint64_t bits;
  if (!launch.figure_is_integer)
    bits = launch.figure_bits == 64 ? bits_of(figure) : __float_as_uint(figure);
  else if (is_whole && !formula.mean)
    bits = scaled_whole(raw, negative, formula.root, launch.scale, launch.figure_bits);
  else
    bits = scale_real(figure, launch.scale, launch.figure_bits);
  if (launch.figure_bits == 64)
    *reinterpret_cast<uint64_t *>(address) = bits;
  else
    *reinterpret_cast<uint32_t *>(address) = bits;
}

// After gather_parts().
template <typename Value>
__device__ inline void write_results(const Reduction<Value> &reduction, const Block &block,
                                     const Launch &launch) {
  uint32_t index = threadIdx.x;
  if (index >= TILE_WORDS)
    return;
  uint32_t channels = block.plane.measured_channels;
  if (launch.results) {
    if (index < block.n_rows)
      publish(slot_at(launch.results, block.tile.results + index),
              raw_total(reduction.total, block.rows[index], launch.bias), launch);
  } else if (channels >> index & 1) {
    uint32_t place = __popc(channels & ((1u << index) - 1));
    write_figure(reduction.total, index, launch.figures + place * launch.figure_bits / 8, launch);
  }
}
