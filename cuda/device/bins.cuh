// Device level: the bins that all parts of a window add to, in device memory.
#pragma once

#include "cuda/device/meeting.cuh"
#include "cuda/device/slots.cuh"

// Each channel has its own group of warps, so that short histograms take one round.
struct Group {
  uint32_t channel, member, size;

  __device__ explicit Group(const Block &block) {
    uint32_t shift = 31 - __clz(blockDim.x) - min(block.plane.channels - 1, 2u);
    size = 1u << shift;
    channel = threadIdx.x >> shift;
    member = threadIdx.x & (size - 1);
  }
};

// Calls visit(channel, bin of the window, its count in device memory), spread over the block.
template <typename Visit>
__device__ inline void for_each_bin(const Block &block, Visit visit) {
  const Group group(block);
  const Window window = block.windows[group.channel];
#pragma unroll 2
  for (uint32_t bin = group.member; bin < window.bins; bin += group.size)
    visit(group.channel, bin, window.counts + bin);
}

// Called by all threads, after take_turn(). The delegate's warp of the first part to come zeroes
// the bins, and then opens the gate.
__device__ inline void open_bins(const Block &block, const Launch &launch) {
  if (warp_index() != block_warps() - 1 || block.tile.parts == 1)
    return;
  __syncwarp();
  if (block.turn != 0)
    return;
#pragma unroll 1
  for (const Window &window : block.windows) {
    uint32_t *counts = window.counts;
    const uint32_t bins = window.bins;
    const uint32_t vectors = reinterpret_cast<uintptr_t>(counts) % sizeof(uint4) ? 0 : bins / 4;
#pragma unroll 2
    for (uint32_t vector = lane_index(); vector < vectors; vector += WARP_LANES)
      __stcg(reinterpret_cast<uint4 *>(counts) + vector, make_uint4(0, 0, 0, 0));
#pragma unroll 2
    for (uint32_t bin = 4 * vectors + lane_index(); bin < bins; bin += WARP_LANES)
      __stcg(counts + bin, 0u);
  }
  __syncwarp();
  if (is_delegate())
    open_gate(block, launch);
}

// Called by all threads, as they finish counting. A bin holds fewer than 2^32 samples
// (core/check.c).
template <typename Histogram>
__device__ inline void add_to_bins(Block &block, const Launch &launch) {
  // The look at the gate is slow. So it runs beside the settling, or else the slower warps'
  // counting.
  const bool is_alone = block.tile.parts == 1;
  if constexpr (Histogram::SETTLES) {
    __syncthreads();
    if (is_delegate() && !is_alone)
      pass_gate(block, launch);
    Histogram::settle(block);
  } else if (lane_index() == 0 && !is_alone && atomicAdd(&block.finished_warps, 1) == 0) {
    pass_gate(block, launch);
  }
  __syncthreads();
  for_each_bin(block, [&](uint32_t channel, uint32_t bin, uint32_t *count) {
    uint32_t counted = Histogram::counted(channel, bin, launch);
    if (is_alone)
      __stcg(count, counted);
    else if (counted)
      add_to(count, counted);
  });
}

// These are called by all threads of the last part, after it has gathered the others' totals.
__device__ inline void publish_bins(const Block &block, const Launch &launch) {
  const Group group(block);
  const Window window = block.windows[group.channel];
  Slot *slots = reinterpret_cast<Slot *>(launch.results) + block.tile.results + block.n_rows +
                group.channel * BIN_SLOTS;
#pragma unroll 1
  for (uint32_t bin = 2 * group.member; bin < window.bins; bin += 2 * group.size) {
    uint64_t next = __ldcg(window.counts + min(bin + 1, window.bins - 1));
    publish(slots + bin / 2, next << 32 | __ldcg(window.counts + bin), launch);
  }
}

__device__ inline void send_bins(const Block &block) {
  const Group group(block);
  const Window window = block.windows[group.channel];
  constexpr int DEPTH = 4;
  for (uint32_t first = group.member; first < window.bins; first += DEPTH * group.size) {
    uint32_t counts[DEPTH];
#pragma unroll
    for (int i = 0; i < DEPTH; i++)
      counts[i] = __ldcg(window.counts + min(first + i * group.size, window.bins - 1));
#pragma unroll
    for (int i = 0; i < DEPTH && first + i * group.size < window.bins; i++)
      __stcg(window.results + first + i * group.size, counts[i]);
  }
}
