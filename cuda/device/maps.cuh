// Warp, block and device level: a window of a map's cells.
//
// A team of lanes reads one slice of one channel of one cell, and adds its totals to a
// table in shared memory. The parts of a window add up their tables as they do bins. All totals are
// integers, so the order does not matter.
#pragma once

#include "cuda/device/histogram.cuh"
#include "cuda/device/operations.cuh"
#include "cuda/device/reduce.cuh"

using CellTotal = unsigned long long;

// An array of window_cells totals for each word of each measured channel.
__device__ inline CellTotal *cell_table() {
  return reinterpret_cast<CellTotal *>(histogram_memory);
}

// By halves, since shared memory has no 64-bit addition.
__device__ inline void add_to_cell(CellTotal *total, CellTotal value) {
  uint32_t *halves = reinterpret_cast<uint32_t *>(total);
  const uint32_t low = value;
  if (uint32_t high = (value >> 32) + (atomicAdd(halves, low) > ~low))
    atomicAdd(halves + 1, high);
}

__device__ inline uint32_t nth_bit(uint32_t bits, uint32_t n) {
#pragma unroll 1
  for (; n > 0; n--)
    bits &= bits - 1;
  return __ffs(bits) - 1;
}

// All threads call the public functions, in their order. For SSIM, windows.cuh does the reading.
template <Kind KIND>
class MapWindow {
  static constexpr int BITS = 8 * Totals<KIND>::SAMPLE_BYTES;
  static constexpr int SAMPLES = 32 / BITS;
  using Total = CellTotal;

  const Block &block;
  const Launch &launch;
  const MapCut &map;

  __device__ Total *common_table() const {
    auto *totals = reinterpret_cast<Total *>(block.windows[0].counts);
    __builtin_assume(__isGlobal(totals));
    return totals;
  }
  __device__ uint32_t table_totals() const {
    return block.windows[0].bins / 2;
  }
  __device__ uint32_t first_cell() const {
    return block.window * map.window_cells;
  }
  __device__ uint32_t n_cells() const {
    return min(map.window_cells, map.across.cells * map.down.cells - first_cell());
  }

  // Extremes are below 2^32.
  template <typename Operation>
  static __device__ void combine(Total *total, uint32_t word, Total value) {
    if (Operation::HIGHEST_WORDS >> word & 1)
      atomicMax(reinterpret_cast<uint32_t *>(total), static_cast<uint32_t>(value));
    else
      add_to_cell(total, value);
  }

  template <typename Operation, typename Strip>
  __device__ void read_strip(Operation &operation, const Strip &strip, Span columns,
                             Span rows) const {
    const uint32_t in_cell = strip.before(columns.end) & ~strip.before(columns.first);
    const uint32_t step = map.slices >> map.side_by_side_shift << map.team_height_shift;
    const bool is_masked = block.is_masked();
#pragma unroll 1
    for (uint32_t top = rows.first; top < rows.end; top += Operation::DEPTH * step) {
      auto row = [&](int i) { return min(top + i * step, rows.end - 1); };
      typename Operation::Loaded loaded[Operation::DEPTH];
#pragma unroll
      for (int i = 0; i < Operation::DEPTH; i++)
        loaded[i] = Operation::load(strip, row(i));
      if (is_masked) {
#pragma unroll
        for (int i = 0; i < Operation::DEPTH; i++)
          Operation::mask(loaded[i], strip, row(i));
      }
#pragma unroll
      for (int i = 0; i < Operation::DEPTH; i++)
        operation.add(loaded[i], top + i * step < rows.end ? in_cell : 0);
    }
  }

  template <typename Operation>
  __device__ void read_slice(Operation &operation, uint32_t cell, uint32_t channel, uint32_t slice,
                             uint32_t member) const {
    const Span columns = cell_span(map.across, cell % map.across.cells);
    Span rows = cell_span(map.down, cell / map.across.cells);
    rows.first += (slice >> map.side_by_side_shift << map.team_height_shift) +
                  (member >> map.team_width_shift);
    const uint32_t team_width = 1u << map.team_width_shift;
    const uint32_t side_by_side = 1u << map.side_by_side_shift;
    const uint32_t word = slice % side_by_side * team_width + member % team_width;
#pragma unroll 1
    for (uint32_t x = (columns.first / SAMPLES + word) * SAMPLES; x < columns.end;
         x += side_by_side * team_width * SAMPLES) {
      if ((block.tile.flags & TILE_ALIGNED) && x + SAMPLES <= block.tile.width)
        read_strip(operation, Strip<KIND, true>(block, launch, x, channel), columns, rows);
      else
        read_strip(operation, Strip<KIND, false>(block, launch, x, channel), columns, rows);
    }
  }

  // Called by whole warps. `total` is the first word's place in the table, for a team's leader.
  template <typename Operation>
  __device__ void hand_in_slice(Operation &operation, Total *total, bool leads,
                                uint32_t team_size) const {
    // Or else lanes that read for longer would make each shuffle a slow call.
    __syncwarp();
#pragma unroll 1
    for (uint32_t distance = team_size / 2; distance; distance /= 2)
      operation.join(distance);
    if (!leads)
      return;
#pragma unroll
    for (int word = 0; word < Operation::WORDS; word++) {
      if (!(map.words >> word & 1))
        continue;
      const uint64_t value = operation.get(word);
      if (map.slices == 1)
        *total = value;
      else
        combine<Operation>(total, word, value);
      total += map.window_cells;
    }
  }

  template <typename Operation>
  __device__ void read_cells() const {
    const uint32_t team_shift = map.team_width_shift + map.team_height_shift;
    const uint32_t member = lane_index() & ((1u << team_shift) - 1);
    const uint32_t cells = n_cells();
    const uint32_t measured = block.plane.measured_channels;
    const uint32_t jobs = cells * __popc(measured) * map.slices;
#pragma unroll 1
    for (uint32_t thread = block.part * blockDim.x + threadIdx.x;
         (thread - lane_index()) >> team_shift < jobs; thread += block.tile.parts * blockDim.x) {
      // Neighbouring teams take the channels of a cell and then the next cell, in the same rows.
      const uint32_t job = thread >> team_shift;
      const uint32_t rank = job % __popc(measured);
      const uint32_t place = job / __popc(measured);
      Operation operation;
      if (job < jobs)
        read_slice(operation, first_cell() + place % cells, nth_bit(measured, rank), place / cells,
                   member);
      hand_in_slice(operation,
                    cell_table() + rank * __popc(map.words) * map.window_cells + place % cells,
                    job < jobs && member == 0, 1u << team_shift);
    }
  }

  // Calls visit(operation, word, array, cell of the window) for every total.
  template <typename Visit>
  __device__ void for_each_total(Visit visit) const {
    with_map_operation<BITS>(map.operation, [&](auto operation) {
#pragma unroll 1
      for (uint32_t index = threadIdx.x; index < table_totals(); index += blockDim.x) {
        uint32_t array = index / map.window_cells;
        uint32_t cell = index % map.window_cells;
        if (cell < n_cells())
          visit(operation, nth_bit(map.words, array % __popc(map.words)), array, cell);
      }
    });
  }

public:
  __device__ MapWindow(const Block &block, const Launch &launch)
      : block(block), launch(launch), map(block.tile.map) {}

  __device__ void clear() const {
    clear_histogram_memory(2 * table_totals() + 2);
  }

  __device__ void read(Reduction<uint64_t> &reduction) const {
    with_map_operation<BITS>(map.operation,
                             [&](auto operation) { read_cells<decltype(operation)>(); });
    // The parts gather a count only to learn when all are done.
    if (lane_index() == 0)
      reduction.of_warp[RAW_COUNT][warp_index()] = 0;
  }

  // After a barrier behind read().
  __device__ void add_to_common() const {
    if (block.tile.parts == 1)
      return;
    if (is_delegate())
      pass_gate(block, launch);
    __syncthreads();
    for_each_total([&](auto operation, uint32_t word, uint32_t array, uint32_t cell) {
      uint32_t index = array * map.window_cells + cell;
      if (decltype(operation)::HIGHEST_WORDS >> word & 1)
        atomicMax(common_table() + index, cell_table()[index]);
      else
        atomicAdd(common_table() + index, cell_table()[index]);
    });
    __syncthreads();
  }

  // In the last part, after it has gathered the others' totals.
  __device__ void send() const {
    Total *results = reinterpret_cast<Total *>(launch.cells) + block.tile.bins + first_cell();
    for_each_total([&](auto operation, uint32_t word, uint32_t array, uint32_t cell) {
      uint32_t index = array * map.window_cells + cell;
      Total value = block.tile.parts == 1 ? cell_table()[index] : __ldcg(common_table() + index);
      __stcg(results + array * map.across.cells * map.down.cells + cell,
             Total{operation.finish(word, value)});
    });
  }
};
