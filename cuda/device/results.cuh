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
static __device__ __noinline__ int64_t scaled(double figure, uint64_t raw, bool is_whole,
                                              const Output &output) {
  if (!is_whole || output.formula.mean)
    return scale_real(figure, output.scale, output.bits);
  return scale_whole(figure < 0 ? Wide{static_cast<int64_t>(raw)} : Wide{raw}, output.formula.root,
                     output.scale, output.bits);
}

template <typename Value>
__device__ inline void write_figure(const Value *total, uint32_t channel, uint32_t place,
                                    const Output &output, uint32_t bias) {
  const Formula formula = output.formula;
  uint32_t row = formula.word == RAW_COUNT ? RAW_COUNT : channel * RAW_WORDS + formula.word;
  uint64_t raw = total[RAW_COUNT] ? raw_total(total, row, bias) : 0;
  bool is_whole = !IS_REAL<Value> || row == RAW_COUNT;
  double real = !is_whole                                    ? from_bits<double>(raw)
                : raw_is_twos_complement(formula.word, bias) ? static_cast<int64_t>(raw)
                                                             : static_cast<double>(raw);
  double figure = formula_apply(formula, real, total[RAW_COUNT]);
  uint64_t bits = output.bits == 64 ? bits_of(figure) : __float_as_uint(figure);
  if (output.is_integer)
    bits = scaled(figure, raw, is_whole, output);
  if (output.bits == 64)
    reinterpret_cast<uint64_t *>(output.figures)[place] = bits;
  else
    reinterpret_cast<uint32_t *>(output.figures)[place] = bits;
}

// After gather_parts().
template <typename Value>
__device__ inline void write_results(const Reduction<Value> &reduction, const Block &block,
                                     const Launch &launch) {
  uint32_t index = threadIdx.x;
  if (index >= TILE_WORDS)
    return;
  uint32_t channels = block.plane.measured_channels;
  uint32_t earlier_slots = block.window ? __popc(block.tile.words) + block.window - 1 : 0;
  if (launch.results && index < block.n_rows)
    publish(reinterpret_cast<Slot *>(launch.results) + block.tile.results + earlier_slots + index,
            raw_total(reduction.total, block.rows[index], launch.bias), launch);
  if (block.output.figures && channels >> index & 1)
    write_figure(reduction.total, index, __popc(channels & ((1u << index) - 1)), block.output,
                 launch.bias);
}
