// Block level: reading a block's share of a tile, once, for all that the kernel does.
#pragma once

#include "cuda/device/histogram.cuh"
#include "cuda/device/overlap.cuh"
#include "cuda/device/reduce.cuh"

// What picks a block's way of reading. It is looked up before the earlier launch has finished.
struct Approach {
  uint32_t channels;
  bool is_plain;

  __device__ explicit Approach(const Block &block)
      : channels(block.plane.channels),
        is_plain((block.tile.flags & TILE_ALIGNED) && !block.is_masked()) {}
};

template <Kind KIND, unsigned DOES, int CHANNELS>
class Scan {
  using Value = typename Totals<KIND>::Value;
  static constexpr int SAMPLE_BYTES = Totals<KIND>::SAMPLE_BYTES;
  static constexpr int PIXEL_BYTES = SAMPLE_BYTES * CHANNELS;
  static constexpr int PIXELS = PACK_PIXELS(SAMPLE_BYTES, CHANNELS);
  static constexpr int BYTES = PIXELS * PIXEL_BYTES;
  static constexpr bool COMPARES = DOES & DOES_DIFF;

  // Kernels that keep many totals, or search for bins, have fewer registers to load into.
  static constexpr bool IS_HEAVY = (COMPARES && (DOES & DOES_VALUES)) || SAMPLE_BYTES == 16 ||
                                   ((DOES & DOES_BINS) && KIND != KIND_INT8);
  // The totals of four channels in doubles leave one vector's registers too few.
  static constexpr int VECTORS =
      IS_HEAVY ? VECTORS_IN_FLIGHT / 2 : VECTORS_IN_FLIGHT - (IS_REAL<Value> && CHANNELS == 4);
  static constexpr int PACK_VECTORS = BYTES / 16 * (COMPARES ? 2 : 1);
  static constexpr int PLAIN_DEPTH = VECTORS > PACK_VECTORS ? VECTORS / PACK_VECTORS : 1;
  static constexpr int GENERAL_DEPTH = IS_HEAVY ? 1 : (PLAIN_DEPTH + 1) / 2;

  struct Pack {
    Packed<BYTES> pixels, reference;
    Packed<PIXELS> keep; // the mask's bytes until add() has seen them
  };

  const Block &block;
  const Launch &launch;
  Totals<KIND> totals[CHANNELS];
  uint32_t count = 0;
  using Counter = typename Histogram<KIND>::template Counter<CHANNELS, DOES>;
  const Counter counter;
  const bool has_bins = block.tile.flags & TILE_HAS_BINS;

  __device__ bool copies() const {
    return (DOES & DOES_COPY) && (block.tile.flags & TILE_COPIES) && block.window == 0;
  }

  __device__ void add(Pack pack) {
    decode<KIND>(pack.pixels, launch.decoding);
    if constexpr (COMPARES)
      decode<KIND>(pack.reference, launch.decoding);
    else
      pack.reference = {};
#pragma unroll
    for (int i = 0; i < pack.keep.WORDS; i++)
      count += __popc(pack.keep.word[i]) / 8;
    Packed<BYTES / CHANNELS> channels[CHANNELS];
#pragma unroll
    for (int c = 0; c < CHANNELS; c++) {
      channels[c] = take_channel<SAMPLE_BYTES, CHANNELS>(pack.pixels, c);
      totals[c].add(channels[c], take_channel<SAMPLE_BYTES, CHANNELS>(pack.reference, c),
                    pack.keep);
    }
    if constexpr (DOES & DOES_BINS) {
      // Holding the counter takes registers, which kernels that compare lack.
      if (has_bins)
        (COMPARES ? Counter(block, launch) : counter).add(channels, pack.keep);
    }
  }

  // Turns the mask's bytes into 0xff or 0.
  static __device__ void binarize(Packed<PIXELS> &keep) {
#pragma unroll
    for (int i = 0; i < keep.WORDS; i++)
      keep.word[i] = __vcmpne4(keep.word[i], 0);
  }

  // The whole packs, DEPTH at a time. PLAIN is for aligned tiles without a mask.
  template <bool PLAIN, int DEPTH>
  __device__ void read_packs() {
    const uint32_t end = block.end_pack;
    const uint32_t multiplier = block.tile.row_multiplier;
    const uint32_t shift = block.tile.row_shift;
    const bool is_aligned = PLAIN || (block.tile.flags & TILE_ALIGNED);
    const bool is_masked = !PLAIN && block.is_masked();
    const bool is_copied = copies();
    const PackRun pixels = block.runs[ROWS_PIXELS];
    const PackRun reference = block.runs[ROWS_REFERENCE];

    for (uint32_t first = block.first_pack + threadIdx.x; first < end;
         first += DEPTH * blockDim.x) {
      auto address = [&](const PackRun &run, int i, uint64_t bytes) {
        uint32_t row = row_of(first + i * blockDim.x, multiplier, shift);
        return run.address(first + i * blockDim.x, row, bytes);
      };
      auto load = [&](auto &packed, uint64_t from) {
        if (is_aligned)
          packed.load_aligned(from);
        else
          packed.load_unaligned(from);
      };
      // Any sooner, and the next launch's prefetching would hold up these loads.
      if (first + DEPTH * blockDim.x >= end)
        admit_next_launch();
      Pack packs[DEPTH];
#pragma unroll
      for (int i = 0; i < DEPTH && first + i * blockDim.x < end; i++) {
        load(packs[i].pixels, address(pixels, i, BYTES));
        if constexpr (COMPARES)
          load(packs[i].reference, address(reference, i, BYTES));
        if (is_masked)
          load(packs[i].keep, address(block.runs[ROWS_MASK], i, PIXELS));
      }
#pragma unroll
      for (int i = 0; i < DEPTH && first + i * blockDim.x < end; i++) {
        if (is_masked)
          binarize(packs[i].keep);
        else
          packs[i].keep.fill_first(PIXELS);
        if (is_copied)
          packs[i].pixels.store_aligned(address(block.runs[ROWS_COPY], i, BYTES));
        add(packs[i]);
      }
    }
  }

  // The partial packs. They go to the last threads, which have the fewest whole ones.
  __device__ void read_edges() {
    const Tile &tile = block.tile;
    uint32_t first = block.part * tile.part_edges;
    uint32_t end = min(first + tile.part_edges, tile.edges * tile.height);
    for (uint32_t index = first + blockDim.x - 1 - threadIdx.x; index < end; index += blockDim.x) {
      uint32_t row = index / tile.edges;
      uint32_t edge = index % tile.edges;
      bool is_head = tile.head && edge == 0;
      uint64_t x = is_head ? 0 : tile.head + uint64_t{tile.packs + edge - (tile.head > 0)} * PIXELS;
      int pixels = is_head ? tile.head : min(static_cast<int>(tile.width - x), PIXELS);
      auto at = [&](int rows, int pixel_bytes) {
        return address_of(block.plane.rows[rows], tile.y + row, (tile.x + x) * pixel_bytes);
      };

      int loaded = is_head ? pixels : min(static_cast<int>(tile.width + tile.overhang - x), PIXELS);

      Pack pack;
      pack.pixels.load_first(at(ROWS_PIXELS, PIXEL_BYTES), loaded * PIXEL_BYTES);
      if constexpr (COMPARES)
        pack.reference.load_first(at(ROWS_REFERENCE, PIXEL_BYTES), pixels * PIXEL_BYTES);
      if (block.is_masked()) {
        pack.keep.load_first(at(ROWS_MASK, 1), pixels);
        binarize(pack.keep);
      } else {
        pack.keep.fill_first(pixels);
      }
      if (copies() && !is_head) {
        if (loaded == PIXELS)
          pack.pixels.store_aligned(at(ROWS_COPY, PIXEL_BYTES));
        else
          pack.pixels.store_first(at(ROWS_COPY, PIXEL_BYTES), loaded * PIXEL_BYTES);
      }
      add(pack);
    }
  }

  __device__ void hand_in_totals(Reduction<Value> &reduction) const {
    uint32_t warp_count = Add::across<17>(count);
    if (lane_index() == 0)
      reduction.of_warp[RAW_COUNT][warp_index()] = warp_count;
#pragma unroll
    for (int word = RAW_SUM; word < RAW_WORDS; word++) {
      constexpr uint64_t IN_ANY_CHANNEL = (~0ull >> (64 - TILE_WORDS)) / ((1u << RAW_WORDS) - 1);
      if (!(DOES & RAW_MEASURE(word)) || !(block.tile.words & IN_ANY_CHANNEL << word))
        continue;
#pragma unroll
      for (int c = 0; c < CHANNELS; c++)
        hand_in(reduction, c * RAW_WORDS + word, totals[c].get(word));
    }
  }

public:
  __device__ Scan(const Block &block, const Launch &launch)
      : block(block), launch(launch), counter(block, launch) {}

  // Called by all threads.
  __device__ void run(Approach approach, Reduction<Value> &reduction) {
    if (approach.is_plain)
      read_packs<true, PLAIN_DEPTH>();
    else
      read_packs<false, GENERAL_DEPTH>();
    read_edges();
    hand_in_totals(reduction);
  }
};
