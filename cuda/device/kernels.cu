// The kernel, and its instances.
#include "cuda/device/results.cuh"
#include "cuda/device/scan.cuh"

template <Kind KIND, unsigned DOES, int CHANNELS = 1, typename Value>
__device__ inline void scan_channels(const Block &block, const Launch &launch,
                                     Histogram<KIND> &histogram, Reduction<Value> &reduction) {
  if constexpr ((DOES & DOES_CHANNELS) && CHANNELS < NPPSTATS_MAX_CHANNELS) {
    if (block.plane.channels != CHANNELS) {
      scan_channels<KIND, DOES, CHANNELS + 1>(block, launch, histogram, reduction);
      return;
    }
  }
  Scan<KIND, DOES, CHANNELS>(block, launch, histogram).run(reduction);
}

template <Kind KIND, unsigned DOES>
__device__ inline void measure(const Launch &launch) {
  __shared__ Block block;
  __shared__ Reduction<typename Totals<KIND>::Value> reduction;
  Histogram<KIND> histogram;

  admit_next_launch();
  find_work(block, launch, Totals<KIND>::SAMPLE_BYTES);
  prefetch(block, launch.prefetch_runs, Totals<KIND>::SAMPLE_BYTES);
  const bool has_bins = (DOES & DOES_BINS) && (block.tile.flags & TILE_HAS_BINS);
  if (has_bins) {
    histogram.clear(block, launch);
    __syncthreads();
  }

  await_earlier_launch();
  if (has_bins) {
    open_bins(block, launch);
    histogram.prepare(block, launch);
  }
  scan_channels<KIND, DOES>(block, launch, histogram, reduction);
  if (has_bins)
    await_bins(block, launch);
  __syncthreads();

  const bool is_last = block.part == block.tile.parts - 1;
  if (!is_last)
    publish_part<DOES>(reduction, block, launch);
  if (has_bins) {
    histogram.settle(block, launch);
    add_to_bins(histogram, block, launch);
    close_bins(block, launch);
  }
  if (is_last && block.n_rows) {
    gather_parts<DOES>(reduction, block, launch);
    write_results(reduction, block, launch);
  }
}

#define DEFINE_KERNEL(name, kind, does)                                                            \
  extern "C" __global__ void __launch_bounds__(BLOCK_THREADS, RESIDENT_BLOCKS)                     \
      nppstats_##name(const __grid_constant__ Launch launch) {                                     \
    measure<kind, (does)>(launch);                                                                 \
  }

NPPSTATS_KERNELS(DEFINE_KERNEL)
