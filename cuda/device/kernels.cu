// The kernel and its instances, and that of MS-SSIM.
#include "cuda/device/maps.cuh"
#include "cuda/device/results.cuh"
#include "cuda/device/scales.cuh"
#include "cuda/device/scan.cuh"
#include "cuda/device/windows.cuh"

template <Kind KIND, unsigned DOES, int CHANNELS = 1, typename Value>
__device__ inline void scan_channels(const Block &block, const Launch &launch, Approach approach,
                                     Reduction<Value> &reduction) {
  constexpr bool HAS_OWN = !(DOES_PIXELS_OF(CHANNELS) & ~DOES);
  if constexpr ((DOES & DOES_CHANNELS) >= DOES_PIXELS_OF(CHANNELS + 1)) {
    if (!HAS_OWN || approach.channels != CHANNELS) {
      scan_channels<KIND, DOES, CHANNELS + 1>(block, launch, approach, reduction);
      return;
    }
  }
  if constexpr (HAS_OWN)
    Scan<KIND, DOES, CHANNELS>(block, launch).run(approach, reduction);
}

// After publish_part() and take_turn(). The last part to come writes the totals. If the parts have
// added to bins or cells, it first calls send() to pass those to the host.
template <unsigned DOES, typename Value, typename Send>
__device__ inline void conclude(const OwnRows &rows, const Launch &launch,
                                Reduction<Value> &reduction, bool sends, Send send) {
  const Block &block = rows.block;
  __syncthreads();
  if (block.turn != rows.parts - 1)
    return;
  gather_parts<DOES>(reduction, rows, launch, sends);
  FigureWriter writer;
  if (!launch.results && is_writer())
    writer = FigureWriter(block, launch);
  __syncthreads();
  if (!launch.results) {
    writer.write(reduction.total, block.output);
    return;
  }
  if (sends && sends_bins_in_slots(&launch, &block.tile)) {
    publish_bins(block, launch);
  } else if (sends) {
    send();
    __syncthreads();
    if (is_writer())
      fence_to_host();
  }
  if (is_writer())
    send_totals(reduction.total, block, launch);
}

template <Kind KIND, unsigned DOES, typename Value>
__device__ inline void measure_area(Block &block, const Launch &launch,
                                    Reduction<Value> &reduction) {
  constexpr bool COUNTS = DOES & DOES_BINS;
  prefetch(block, launch.prefetch_spacing, Totals<KIND>::SAMPLE_BYTES);
  const bool has_bins = COUNTS && (block.tile.flags & TILE_HAS_BINS);
  if (has_bins) {
    Histogram<KIND>::clear(block, launch);
    __syncthreads();
  }

  const Approach approach(block);
  const Ticketing ticketing(block);
  await_earlier_launch();
  const uint64_t ticket = ticketing.draw();
  if (has_bins && searches<DOES>(launch))
    Histogram<KIND>::prepare(block, launch);
  // Only bins need the turn so soon.
  if (COUNTS)
    take_turn(block, ticket, launch);
  if (has_bins)
    open_bins(block, launch);
  scan_channels<KIND, DOES>(block, launch, approach, reduction);
  admit_next_launch();
  if (has_bins) {
    add_to_bins<Histogram<KIND>>(block, launch);
    // Bins that stay on the device come with no totals.
    if (!launch.results)
      return;
  }
  const OwnRows rows(block);
  __syncthreads();

  publish_part<DOES>(reduction, rows, launch, has_bins);
  if (!COUNTS)
    take_turn(block, ticket, launch);
  conclude<DOES>(rows, launch, reduction, has_bins, [&] { send_bins(block); });
}

template <Kind KIND, unsigned DOES>
__device__ inline void measure_map(Block &block, const Launch &launch,
                                   Reduction<uint64_t> &reduction) {
  const MapWindow<KIND> window(block, launch);
  constexpr bool HAS_CELLS = DOES & DOES_MAPS;
  const bool has_table = HAS_CELLS && !(block.tile.flags & TILE_IS_ONE_CELL);
  if (has_table) {
    window.clear();
    __syncthreads();
  }

  uint64_t ticket;
  auto start = [&] {
    const Ticketing ticketing(block);
    await_earlier_launch();
    ticket = ticketing.draw();
    if (has_table) {
      take_turn(block, ticket, launch);
      open_bins(block, launch);
    }
  };
  if (!HAS_CELLS || block.tile.map.operation == NPPSTATS_MAP_SSIM) {
    WindowScan<KIND, HAS_CELLS>(block, launch).run(reduction, start);
  } else {
    start();
    window.read(reduction);
  }
  admit_next_launch();
  __syncthreads();

  if (has_table)
    window.add_to_common();
  const OwnRows rows(block);
  publish_part<0>(reduction, rows, launch, has_table);
  if (!has_table)
    take_turn(block, ticket, launch);
  conclude<0>(rows, launch, reduction, has_table, [&] { window.send(); });
}

template <Kind KIND, unsigned DOES>
__device__ inline void measure(const Launch &launch) {
  __shared__ Block block;
  __shared__ Reduction<typename Totals<KIND>::Value> reduction;
  static_assert(sizeof block + sizeof reduction + HISTOGRAM_SHARED_BYTES <= 48 << 10,
                "more shared memory must be asked for");

  find_work<DOES>(block, launch, Totals<KIND>::SAMPLE_BYTES);
  if constexpr (DOES & (DOES_MAPS | DOES_SSIM)) {
    if (block.is_map<DOES>()) {
      measure_map<KIND, DOES>(block, launch, reduction);
      return;
    }
  }
  measure_area<KIND, DOES>(block, launch, reduction);
}

#define DEFINE_KERNEL(name, kind, does)                                                            \
  extern "C" __global__ void __launch_bounds__(MAX_BLOCK_THREADS,                                  \
                                               RESIDENT_THREADS / MAX_BLOCK_THREADS)               \
      nppstats_##name(const __grid_constant__ Launch launch) {                                     \
    measure<kind, (does)>(launch);                                                                 \
  }

NPPSTATS_KERNELS(DEFINE_KERNEL)

extern "C" __global__ void __launch_bounds__(SCALE_THREADS, SCALE_RESIDENT_BLOCKS)
    nppstats_scales(const __grid_constant__ ScalesLaunch launch) {
  measure_scale(launch);
}
