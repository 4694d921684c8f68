// Device level: writing a tile's finished totals where they were asked for.
#pragma once

#include "cuda/device/reduce.cuh"

// Reads a row's total, and takes the bias of signed samples out again. The arithmetic wraps, and
// the true result fits.
class RawReader {
  uint32_t row, sum_row;
  uint64_t for_sum, for_count, offset;

public:
  RawReader() = default;

  __device__ RawReader(uint32_t row, uint64_t bias)
      : row(row), sum_row(row), for_sum(0), for_count(0), offset(0) {
    uint32_t word = row % RAW_WORDS;
    if (word == RAW_SUM) {
      for_count = -bias;
    } else if (word == RAW_SQUARES) {
      sum_row = row - RAW_SQUARES + RAW_SUM;
      for_sum = -(2 * bias);
      for_count = bias * bias;
    } else if (word == RAW_MIN || word == RAW_MAX) {
      offset = -bias;
    }
  }

  __device__ uint64_t read(const uint64_t *total) const {
    return total[row] + for_sum * total[sum_row] + for_count * total[RAW_COUNT] + offset;
  }
  __device__ uint64_t read(const double *total) const {
    return row == RAW_COUNT ? static_cast<uint64_t>(total[row]) : bits_of(total[row]);
  }
};

// Rare, and long.
static __device__ __noinline__ int64_t scaled(double figure, uint64_t raw, bool is_whole,
                                              const Output &output) {
  if (!is_whole || output.formula.mean)
    return scale_real(figure, output.scale, output.bits);
  return scale_whole(figure < 0 ? Wide{static_cast<int64_t>(raw)} : Wide{raw}, output.formula.root,
                     output.scale, output.bits);
}

// The warp that writes results. It seldom has rows to gather, so it gets ready meanwhile.
__device__ inline bool is_writer() {
  return warp_index() == block_warps() - 1;
}

// The figure of a lane's channel, for the device.
class FigureWriter {
  uint64_t address = 0; // stays so in a lane that has none
  Formula formula;
  RawReader reader;
  bool is_count, is_twos_complement, is_wide, is_integer;

public:
  FigureWriter() = default;

  __device__ FigureWriter(const Block &block, const Launch &launch)
      : formula(block.output.formula),
        reader(formula.word == RAW_COUNT ? RAW_COUNT : lane_index() * RAW_WORDS + formula.word,
               launch.bias),
        is_count(formula.word == RAW_COUNT),
        is_twos_complement(raw_is_twos_complement(formula.word, launch.bias)),
        is_wide(block.output.bits == 64), is_integer(block.output.is_integer) {
    uint32_t channels = block.plane.measured_channels;
    if (channels >> lane_index() & 1)
      address =
          block.output.figures + __popc(channels & ((1u << lane_index()) - 1)) * (is_wide ? 8 : 4);
  }

  template <typename Value>
  __device__ void write(const Value *total, const Output &output) const {
    if (!address)
      return;
    const uint64_t read = reader.read(total);
    const uint64_t raw = total[RAW_COUNT] ? read : 0;
    const bool is_whole = !IS_REAL<Value> || is_count;
    double real = !is_whole            ? from_bits<double>(raw)
                  : is_twos_complement ? static_cast<int64_t>(raw)
                                       : static_cast<double>(raw);
    double figure = formula_apply(formula, real, total[RAW_COUNT]);
    uint64_t bits = is_wide ? bits_of(figure) : __float_as_uint(figure);
    if (is_integer)
      bits = scaled(figure, raw, is_whole, output);
    if (is_wide)
      __stcg(reinterpret_cast<uint64_t *>(address), bits);
    else
      __stcg(reinterpret_cast<uint32_t *>(address), static_cast<uint32_t>(bits));
  }
};

// Called by the writing warp.
template <typename Value>
__device__ inline void send_totals(const Value *total, const Block &block, const Launch &launch) {
  uint32_t earlier_slots = block.window ? block.tile.n_words + block.window - 1 : 0;
  Slot *slots = reinterpret_cast<Slot *>(launch.results) + block.tile.results + earlier_slots;
#pragma unroll 1
  for (uint32_t rank = lane_index(); rank < block.n_rows; rank += WARP_LANES)
    publish(slots + rank, RawReader(block.rows[rank], launch.bias).read(total), launch);
}
