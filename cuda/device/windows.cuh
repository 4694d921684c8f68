// Thread and warp level: the windows of SSIM.
//
// A team of lanes goes down a band of one channel. Each lane sums a column of blocks, takes its
// right neighbour's sums, and keeps the row above. So a team's last lane, and its first row, make
// no windows. Nothing passes between warps.
#pragma once

#include "core/similarity.h"
#include "cuda/device/maps.cuh"

template <int BITS>
struct BlockSums {
  // A window's squares are below 2^23 or 2^39.
  using Squares = std::conditional_t<BITS == 8, uint32_t, uint64_t>;
  // The sums of the pixels and, in the upper half, of the reference. Below 2^14 or 2^22.
  using Pair = Squares;
  static constexpr int HALF = 4 * sizeof(Pair);

  Pair sums;
  Squares squares, errors;

  __device__ BlockSums operator+(const BlockSums &other) const {
    return {sums + other.sums, squares + other.squares, errors + other.errors};
  }
  __device__ BlockSums of_next_lane() const {
    return {__shfl_down_sync(ALL_LANES, sums, 1), __shfl_down_sync(ALL_LANES, squares, 1),
            __shfl_down_sync(ALL_LANES, errors, 1)};
  }
  __device__ uint32_t score(const Launch &launch) const {
    const uint32_t sum = sums & ((Pair{1} << HALF) - 1);
    const uint32_t other_sum = sums >> HALF;
    if constexpr (BITS == 8)
      return narrow_window_score(sum, other_sum, squares, errors, launch.ssim.for_means,
                                 static_cast<uint32_t>(launch.ssim.for_variances));
    else
      return wide_window_score(sum, other_sum, squares, errors, launch.ssim);
  }
};

// The blocks of one channel, one below another. CHANNELS is 1, 2 or 4 where a row of a block can be
// loaded at once, and 0 for any other layout.
template <Kind KIND, int CHANNELS>
class BlockColumn {
  static constexpr int WORDS = Totals<KIND>::SAMPLE_BYTES; // in a row of a block
  static constexpr int BITS = 8 * WORDS;

  const Launch &launch;
  const uint32_t pixel_bytes;
  const uint32_t selector; // of the channel's bytes in two words
  uint64_t first[2];
  int64_t stride[2];

  __device__ void load_row(uint64_t address, uint32_t (&words)[WORDS]) const {
    if constexpr (CHANNELS == 0) {
      const uint8_t *bytes = reinterpret_cast<const uint8_t *>(address);
#pragma unroll
      for (int i = 0; i < 4 * WORDS; i++) {
        uint32_t byte = __ldca(bytes + i / WORDS * pixel_bytes + i % WORDS);
        words[i / 4] = i % 4 ? words[i / 4] + (byte << i % 4 * 8) : byte;
      }
    } else if constexpr (CHANNELS * WORDS == 1) {
      words[0] = __ldca(reinterpret_cast<const uint32_t *>(address));
    } else if constexpr (CHANNELS * WORDS == 2) {
      const uint2 both = __ldca(reinterpret_cast<const uint2 *>(address));
      words[WORDS - 1] = both.y;
      words[0] = CHANNELS == 1 ? both.x : __byte_perm(both.x, both.y, selector);
    } else if constexpr (CHANNELS == 4) {
      const uint4 all = __ldca(reinterpret_cast<const uint4 *>(address));
      words[0] = __byte_perm(__byte_perm(all.x, all.y, selector),
                             __byte_perm(all.z, all.w, selector), 0x5410);
    } else {
      const uint4 all = __ldca(reinterpret_cast<const uint4 *>(address));
      words[0] = __byte_perm(all.x, all.y, selector);
      words[1] = __byte_perm(all.z, all.w, selector);
    }
  }

public:
  // Blocks that are loaded at once.
  static constexpr int DEPTH = CHANNELS ? SSIM_DEPTH / (CHANNELS * WORDS) : 1;

  struct Loaded {
    uint32_t words[2][BLOCK_SIDE][WORDS];
  };

  __device__ BlockColumn(const Block &block, const Launch &launch, uint32_t column,
                         uint32_t channel)
      : launch(launch), pixel_bytes(WORDS * (CHANNELS ? CHANNELS : block.plane.channels)),
        selector(CHANNELS == 4 ? 0x40 + 0x11 * channel
                 : WORDS == 1  ? 0x6420 + 0x1111 * channel
                               : 0x5410 + 0x2222 * channel) {
#pragma unroll
    for (int i = ROWS_PIXELS; i <= ROWS_REFERENCE; i++) {
      first[i] = block.runs[i].first + column * BLOCK_SIDE * pixel_bytes +
                 (CHANNELS ? 0 : channel * WORDS);
      stride[i] = block.plane.rows[i].stride;
    }
  }

  __device__ Loaded load(uint32_t row) const {
    Loaded loaded;
#pragma unroll
    for (int i = ROWS_PIXELS; i <= ROWS_REFERENCE; i++) {
      uint64_t address = first[i] + row * BLOCK_SIDE * stride[i];
#pragma unroll
      for (int y = 0; y < BLOCK_SIDE; y++, address += stride[i])
        load_row(address, loaded.words[i][y]);
    }
    return loaded;
  }

  __device__ BlockSums<BITS> sum(const Loaded &loaded) const {
    using Sums = BlockSums<BITS>;
    Moments<BITS> pixels, reference, errors;
#pragma unroll
    for (int i = 0; i < BLOCK_SIDE * WORDS; i++) {
      uint32_t a = loaded.words[ROWS_PIXELS][i / WORDS][i % WORDS];
      uint32_t b = loaded.words[ROWS_REFERENCE][i / WORDS][i % WORDS];
      if constexpr (KIND == KIND_INT16) {
        a = extract_values(a, launch.decoding);
        b = extract_values(b, launch.decoding);
      }
      pixels.add(a, ~0u);
      reference.add(b, ~0u);
      errors.add(Moments<BITS>::distance(a, b), ~0u);
    }
    pixels.settle();
    reference.settle();
    errors.settle();
    return {pixels.sum + (typename Sums::Pair{reference.sum} << Sums::HALF),
            pixels.squares + reference.squares, errors.squares};
  }
};

// The share of a lane: windows top <= i < end of a column, and so its blocks up to `end` itself.
struct Band {
  uint32_t column, top, end;
  bool has_windows;

  __device__ uint32_t block_row(uint32_t step) const {
    return min(top + step, end);
  }
};
static_assert(SSIM_MOST_BAND_ROWS < 32, "a band's rows of blocks each have a bit");
static_assert(SSIM_MOST_BAND_ROWS <= MOST_NARROW_SCORES, "a lane's scores fit in 32 bits");

// Bit i is set if the band's block i has a masked sample.
__device__ inline uint32_t find_masked_blocks(const Block &block, const Band &band, uint32_t rows) {
  const uint64_t first = block.runs[ROWS_MASK].first + band.column * BLOCK_SIDE;
  const int64_t stride = block.plane.rows[ROWS_MASK].stride;
  const bool is_aligned = (first | stride) % sizeof(uint32_t) == 0;
  uint32_t holes = 0;
#pragma unroll 2
  for (uint32_t step = 0; step <= rows; step++) {
    uint64_t address = first + band.block_row(step) * BLOCK_SIDE * stride;
    uint32_t borrows = 0;
#pragma unroll
    for (int y = 0; y < BLOCK_SIDE; y++, address += stride) {
      const uint8_t *at = reinterpret_cast<const uint8_t *>(address);
      const uint32_t bytes = is_aligned ? __ldca(reinterpret_cast<const uint32_t *>(at))
                                        : __ldca(at) | __ldca(at + 1) << 8 | __ldca(at + 2) << 16 |
                                              __ldca(at + 3) << 24;
      borrows |= (bytes - 0x01010101) & ~bytes;
    }
    holes |= (borrows & 0x80808080 ? 1 : 0) << step;
  }
  return holes;
}

// Calls add(i, score) for window i of the band, up to `rows`, which the whole warp has in common.
template <Kind KIND, int CHANNELS, typename Use>
__device__ inline void score_band(const Block &block, const Launch &launch, const Band &band,
                                  uint32_t channel, uint32_t rows, Use add) {
  using Column = BlockColumn<KIND, CHANNELS>;
  const Column column(block, launch, band.column, channel);
  decltype(column.sum({})) above{};
#pragma unroll 1
  for (uint32_t first = 0; first <= rows; first += Column::DEPTH) {
    typename Column::Loaded loaded[Column::DEPTH];
#pragma unroll
    for (int i = 0; i < Column::DEPTH; i++)
      loaded[i] = column.load(band.block_row(first + i));
#pragma unroll
    for (int i = 0; i < Column::DEPTH; i++) {
      auto sums = column.sum(loaded[i]);
      sums = sums + sums.of_next_lane();
      if (i > 0 || first > 0)
        add(first + i - 1, (above + sums).score(launch));
      above = sums;
    }
  }
}

// The windows of a run of cells, which a block shares with that run's other parts. HAS_CELLS is
// false in a kernel for maps of one cell, which have no table and total their windows as areas do.
template <Kind KIND, bool HAS_CELLS>
class WindowScan {
  const Block &block;
  const Launch &launch;
  const MapCut &map;
  const bool has_table;
  const uint32_t first_cell;
  const Span rows;
  const uint32_t columns, team_columns, strips, bands;

  // A lane's windows since it last handed them in.
  struct Tally {
    uint32_t windows = 0, scores = 0;
    uint32_t cell_row = 0, end_row = 0; // the rows of windows before that end are in this row
  };

  __device__ Span find_rows() const {
    const uint32_t all = windows_along(block.tile.height);
    if (!has_table)
      return {0, all};
    const uint32_t last = (first_cell + map.window_cells - 1) / map.across.cells;
    return {first_window_from(map.down, first_cell / map.across.cells, all),
            first_window_from(map.down, min(last + 1, map.down.cells), all)};
  }

  __device__ Band band_of(uint32_t team) const {
    const uint32_t member = lane_index() & team_columns;
    const uint32_t column = team % strips * team_columns + member;
    const uint32_t top = min(rows.first + team / strips * map.band_rows, rows.end);
    const uint32_t end = min(top + map.band_rows, rows.end);
    return {min(column, columns), top, end, member < team_columns && column < columns};
  }

  // A bit for each of the band's windows that counts.
  __device__ uint32_t find_kept(const Band &band) const {
    uint32_t holes = 0;
    if (block.is_masked()) {
      holes = find_masked_blocks(block, band, map.band_rows);
      holes |= __shfl_down_sync(ALL_LANES, holes, 1);
    }
    return band.has_windows ? ~(holes | holes >> 1) & ((1u << (band.end - band.top)) - 1) : 0;
  }

  __device__ void add_to_table(const Tally &tally, const Band &band, uint32_t rank) const {
    if (!tally.windows)
      return;
    const uint32_t cell =
        tally.cell_row * map.across.cells + cell_of_window(map.across, band.column) - first_cell;
    if (cell >= map.window_cells)
      return;
    CellTotal *totals = cell_table() + rank * SSIM_WORDS * map.window_cells + cell;
    add_to_cell(totals + SSIM_WINDOWS * map.window_cells, tally.windows);
    add_to_cell(totals + SSIM_SCORES * map.window_cells, tally.scores);
  }

  __device__ void score(const Band &band, uint32_t rank, Reduction<uint64_t> &reduction) const {
    const uint32_t channel = nth_bit(block.plane.measured_channels, rank);
    const uint32_t kept = find_kept(band);
    Tally tally;
    auto add = [&](uint32_t step, uint32_t score) {
      const bool counts = kept >> step & 1;
      if (has_table && counts && band.top + step >= tally.end_row) {
        add_to_table(tally, band, rank);
        const uint32_t row = cell_of_window(map.down, band.top + step);
        tally = {0, 0, row, first_window_from(map.down, row + 1, rows.end)};
      }
      tally.windows += counts;
      tally.scores += counts ? score : 0;
    };
    const uint32_t layout = block.tile.flags & TILE_ALIGNED ? block.plane.channels : 0;
    if (layout == 1)
      score_band<KIND, 1>(block, launch, band, channel, map.band_rows, add);
    else if (layout == 2)
      score_band<KIND, 2>(block, launch, band, channel, map.band_rows, add);
    else if (KIND == KIND_INT8 && layout == 4)
      score_band<KIND_INT8, 4>(block, launch, band, channel, map.band_rows, add);
    else
      score_band<KIND, 0>(block, launch, band, channel, map.band_rows, add);

    if (has_table) {
      add_to_table(tally, band, rank);
      __syncwarp();
      return;
    }
    const uint64_t windows = Add::across<8>(uint64_t{rank == 0 ? tally.windows : 0});
    const uint64_t scores = Add::across<32>(uint64_t{tally.scores});
    if (lane_index() == 0) {
      reduction.of_warp[RAW_COUNT][warp_index()] += windows;
      reduction.of_warp[channel * RAW_WORDS + RAW_SUM][warp_index()] += scores;
    }
  }

public:
  __device__ WindowScan(const Block &block, const Launch &launch)
      : block(block), launch(launch), map(block.tile.map),
        has_table(HAS_CELLS && !(block.tile.flags & TILE_IS_ONE_CELL)),
        first_cell(block.window * map.window_cells), rows(find_rows()),
        columns(windows_along(block.tile.width)), team_columns((1u << map.team_width_shift) - 1),
        strips((columns + team_columns - 1) / team_columns),
        bands((rows.end - rows.first + map.band_rows - 1) / map.band_rows) {}

  // Called by all threads, which call start() before they read. The teams of a warp have one
  // channel, and the next warp has the next.
  template <typename Start>
  __device__ void run(Reduction<uint64_t> &reduction, Start start) const {
    if (lane_index() == 0) {
      reduction.of_warp[RAW_COUNT][warp_index()] = 0;
      for (int channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++)
        reduction.of_warp[channel * RAW_WORDS + RAW_SUM][warp_index()] = 0;
    }
    const uint32_t channels = __popc(block.plane.measured_channels);
    const uint32_t teams = WARP_LANES >> map.team_width_shift;
    const uint32_t own_job = block.part * block_warps() + warp_index();
#pragma unroll 1
    for (uint32_t job = own_job;; job += block.tile.parts * block_warps()) {
      const uint32_t first_team = job / channels * teams;
      const bool has_job = first_team < strips * bands;
      if (!has_job && job != own_job)
        return;
      const Band band = band_of(first_team + (lane_index() >> map.team_width_shift));
      uint32_t rank = job % channels;
      // Keeps those divisions before the wait.
      asm volatile("" ::"r"(band.column), "r"(band.top), "r"(rank));
      if (job == own_job)
        start();
      if (!has_job)
        return;
      score(band, rank, reduction);
    }
  }
};
