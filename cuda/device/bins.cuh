// Device level: the bins that all parts of a window add to, in device memory.
#pragma once

#include "cuda/device/slots.cuh"

// The share of a channel's bins that falls in this block's window.
struct Window {
  uint32_t first, count;

  __device__ Window(const Block &block, const Launch &launch, uint32_t channel) {
    first = block.window * launch.window_bins;
    uint32_t all = block.plane.measured_channels >> channel & 1 ? launch.bins[channel].count : 0;
    count = all > first ? min(all - first, launch.window_bins) : 0;
  }
};

// Calls visit(channel, bin of the window, its count in device memory), spread over the block.
template <typename Visit>
__device__ inline void for_each_bin(const Block &block, const Launch &launch, Visit visit) {
  // Each channel gets its own warps, so that short histograms take one round.
  uint32_t groups = block.plane.channels == 3 ? 4 : block.plane.channels;
  uint32_t group_threads = BLOCK_THREADS / groups;
  uint32_t channel = threadIdx.x / group_threads;
  Window window(block, launch, channel);
  uint32_t *counts =
      reinterpret_cast<uint32_t *>(launch.bins[channel].counts) + block.tile.bins + window.first;
#pragma unroll 2
  for (uint32_t bin = threadIdx.x % group_threads; bin < window.count; bin += group_threads)
    visit(channel, bin, counts + bin);
}

// Called by all threads. The first part zeroes the bins, and opens the gate.
__device__ inline void open_bins(const Block &block, const Launch &launch) {
  if (block.part != 0)
    return;
  for_each_bin(block, launch, [](uint32_t, uint32_t, uint32_t *count) { __stcg(count, 0u); });
  __syncthreads();
  if (threadIdx.x == BLOCK_THREADS - 1)
    open_gate(gate_of(block, launch), launch);
}

// Called by all threads, before the barrier that comes before add_to_bins().
__device__ inline void await_bins(const Block &block, const Launch &launch) {
  if (threadIdx.x == BLOCK_THREADS - 1)
    await_gate(gate_of(block, launch), launch);
}

// A bin holds fewer than 2^32 samples (core/check.c).
template <typename Histogram>
__device__ inline void add_to_bins(const Histogram &histogram, const Block &block,
                                   const Launch &launch) {
  for_each_bin(block, launch, [&](uint32_t channel, uint32_t bin, uint32_t *count) {
    if (uint32_t counted = histogram.counted(channel, bin, launch))
      atomicAdd(count, counted);
  });
}

// Called by all threads. Where the host waits, the last part to finish sends it the bins.
__device__ inline void close_bins(const Block &block, const Launch &launch) {
  const Tile &tile = block.tile;
  Slot *gate = gate_of(block, launch);
  if (!launch.results) {
    if (threadIdx.x == BLOCK_THREADS - 1)
      leave_gate(gate, tile.parts);
    return;
  }
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    is_last = leave_gate(gate, tile.parts);
    if (is_last)
      __threadfence();
  }
  if (!__syncthreads_or(is_last))
    return;
  for_each_bin(block, launch, [&](uint32_t, uint32_t, uint32_t *count) {
    uint64_t on_host = reinterpret_cast<uint64_t>(count) + launch.host_bins_distance;
    *reinterpret_cast<uint32_t *>(on_host) = __ldcg(count);
  });
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence_system();
    publish(slot_at(launch.results, tile.results + __popc(tile.words) + block.window), 0, launch);
  }
}
