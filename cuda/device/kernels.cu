// The kernel, and its instances.
#include "cuda/device/results.cuh"
#include "cuda/device/scan.cuh"

template <Kind KIND, unsigned DOES, int CHANNELS = 1, typename Value>
__device__ inline void scan_channels(const Block &block, const Launch &launch,
                                     Reduction<Value> &reduction) {
  if constexpr ((DOES & DOES_CHANNELS) && CHANNELS < NPPSTATS_MAX_CHANNELS) {
    if (block.plane.channels != CHANNELS) {
      scan_channels<KIND, DOES, CHANNELS + 1>(block, launch, reduction);
      return;
    }
  }
  Scan<KIND, DOES, CHANNELS>(block, launch).run(reduction);
}

template <Kind KIND, unsigned DOES>
__device__ inline void measure(const Launch &launch) {
  __shared__ Block block;
  __shared__ Reduction<typename Totals<KIND>::Value> reduction;
  constexpr bool COUNTS = DOES & DOES_BINS;

  find_work<COUNTS>(block, launch, Totals<KIND>::SAMPLE_BYTES);
  prefetch(block, launch.prefetch_spacing, Totals<KIND>::SAMPLE_BYTES);
  const bool has_bins = COUNTS && (block.tile.flags & TILE_HAS_BINS);
  if (has_bins) {
    Histogram<KIND>::clear(block, launch);
    __syncthreads();
  }

  await_earlier_launch();
  const uint64_t ticket = draw_ticket(block);
  if (has_bins)
    Histogram<KIND>::prepare(block, launch);
  // Only bins need the turn so soon.
  if (COUNTS)
    take_turn(block, ticket, launch);
  if (has_bins)
    open_bins(block, launch);
  scan_channels<KIND, DOES>(block, launch, reduction);
  admit_next_launch();
  if (!COUNTS)
    take_turn(block, ticket, launch);
  __syncthreads();

  if (has_bins) {
    add_to_bins<Histogram<KIND>>(block, launch);
    // Bins that stay on the device come with no totals.
    if (!launch.results)
      return;
    __syncthreads();
  }
  if (!block.is_last()) {
    publish_part<DOES>(reduction, block, launch, has_bins);
    return;
  }
  gather_parts<DOES>(reduction, block, launch, has_bins);
  if (has_bins)
    close_bins(block, launch);
  write_results(reduction, block, launch);
}

#define DEFINE_KERNEL(name, kind, does)                                                            \
  extern "C" __global__ void __launch_bounds__(MAX_BLOCK_THREADS,                                  \
                                               RESIDENT_THREADS / MAX_BLOCK_THREADS)               \
      nppstats_##name(const __grid_constant__ Launch launch) {                                     \
    measure<kind, (does)>(launch);                                                                 \
  }

NPPSTATS_KERNELS(DEFINE_KERNEL)
