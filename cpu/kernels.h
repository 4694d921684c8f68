/* The inner loops, of which cpu/vector/ builds one table for each instruction set. */
#pragma once

#include "core/plan.h"
#include "core/raw.h"
#include "core/similarity.h"
#include "cpu/tuning.h"

#define MAX_VECTOR_BYTES 64
#define LINE_BYTES 64 /* of the cache */

/* How an image's samples lie in memory. */
typedef struct {
  NppStatsType type;
  unsigned channels;
  unsigned measured; /* bit c is set for a channel that is not skipped */
  unsigned sample_bytes, pixel_bytes;

  /* The rest is for 8-bit and 16-bit samples. The kernels make them unsigned by flipping the sign
   * bit, `bias`, which is 0 for unsigned types. */
  unsigned depth, shift, bias;
  bool swap_bytes;

  /* A step loads one vector and reorders it so that every 32-bit lane holds a single channel.
   * Byte i then comes from byte order[i], of pixel pixel_of[i] and channel channel_of[i]. Lanes
   * that are left over have the channel NPPSTATS_MAX_CHANNELS.
   *
   * The samples are cut into runs of three if there are three channels, and else of four. As many
   * lanes take the first, second and further samples of as many runs as a lane has room for. */
  unsigned step_pixels, run_bytes;
  uint8_t order[MAX_VECTOR_BYTES], pixel_of[MAX_VECTOR_BYTES], channel_of[MAX_VECTOR_BYTES];
} Format;

/* `first` is NULL for rows that the task does not use. */
typedef struct {
  uint8_t *first;
  ptrdiff_t stride;
} Rows;

/* Addresses to prefetch, which may lie outside any object. */
typedef struct {
  uintptr_t first;
  ptrdiff_t stride;
} Ahead;

/* Part of a task, of at most BLOCK_BYTES and BLOCK_ROWS. */
typedef struct {
  Rows pixels, reference, mask, copy;
  size_t width, height;
  /* Pixels from the block's left edge to the end of the image's row. Loads may reach anywhere in
   * the image's rows, which are at least a vector long, as are its mask's. */
  size_t room;
  /* What to fetch meanwhile for later: a row of these for each row of the block. */
  struct {
    Ahead pixels, reference, copy;
  } ahead;
} Block;

static inline uint8_t *row_of(Rows rows, size_t y) {
  return rows.first + (ptrdiff_t)y * rows.stride;
}

static inline uintptr_t ahead_of(Ahead ahead, size_t y) {
  return ahead.first + y * ahead.stride;
}

/* A count for every value of one channel, spread over a power of two of copies. */
typedef struct {
  uint32_t *counts;
  unsigned copies;
  size_t pitch; /* entries from one copy to the next */
} Table;

/* Adds a block to the totals of its measured channels, and writes its copy. Integer extremes are
 * compared as signed. */
typedef void AddTotals(const Format *format, const Block *block, NppStatsMeasure measure,
                       RawTotals *totals);

/* Adds the 8-bit or 16-bit values of a block, read as unsigned, to the measured channels' tables.
 */
typedef void CountValues(const Format *format, const Block *block, const Table *tables);

/* What to fetch meanwhile: an address for each vector of each row of a strip. */
typedef struct {
  uintptr_t first;
  ptrdiff_t column_step, row_step;
} StripAhead;

/* Up to MAP_STRIP_ROWS rows of a map, as samples with no regard to channels. A row is at least a
 * vector long. */
typedef struct {
  Rows samples;
  Rows others;           /* if given, the distances to these are measured */
  Rows mask, other_mask; /* a byte for each sample; a distance needs both */
  size_t width, height;
  StripAhead ahead;
} Strip;

/* What is gathered for each column of samples. A map has fewer than 2^16 rows and each term is
 * below 2^16, so 32 bits hold them. All start at 0. */
typedef enum {
  COLUMN_COUNT, /* only under a mask */
  COLUMN_SUM,
  COLUMN_SQUARES,       /* their lower 16 bits */
  COLUMN_UPPER_SQUARES, /* only for 16-bit samples */
  COLUMN_MAX,
  COLUMN_INVERSE_MIN, /* the largest value with all bits of its sample flipped; not for distances */
  COLUMN_TOTALS,
} ColumnTotal;

static inline bool is_largest(ColumnTotal total) {
  return total == COLUMN_MAX || total == COLUMN_INVERSE_MIN;
}

typedef struct {
  uint32_t *first;
  size_t pitch; /* entries from one total's array to the next */
} Columns;

static inline uint32_t *columns_of(Columns columns, ColumnTotal total) {
  return columns.first + total * columns.pitch;
}

/* `measure` adds SQUARES or RANGE to the sum. Totals that it leaves out may change too. */
typedef void AddColumns(const Format *format, const Strip *strip, NppStatsMeasure measure,
                        Columns columns);

/* Gives each cell the sum or the largest of the first channel's columns in its span of pixels. */
typedef void FoldColumns(const uint32_t *columns, unsigned channels, const Span *spans,
                         size_t n_cells, bool is_max, uint64_t *cells);

typedef enum {
  BLOCK_PIXELS,
  BLOCK_REFERENCE,
  BLOCK_SQUARES, /* of both */
  BLOCK_ERRORS,  /* the squares of their differences */
  BLOCK_SUMS,
} BlockSum;

/* A row of SSIM's blocks in one channel. Each array has room for a vector of blocks more. */
typedef struct {
  Rows pixels, reference; /* from the channel's first sample */
  size_t blocks;
  StripAhead pixels_ahead, reference_ahead; /* by lines of the cache, not by vectors */
  Rows spare;                               /* eight rows, for the channel's samples */

  /* The sums of the row above, and where this row's go. They have an array for each BlockSum,
   * `pitch` bytes apart: of uint32_t up to MOST_NARROW_DEPTH, and else of double. */
  uint8_t *upper, *lower;
  size_t pitch;
  SsimConstants constants;
  const uint32_t *kept; /* all ones for a window that counts */
  uint32_t *scores;     /* to add to; NULL where there is no row above */
  /* Optional, for at least a vector of blocks up to MOST_NARROW_DEPTH: gains their DIFF totals. */
  RawTotals *differences;
} BlockRow;

typedef void ScoreWindows(const Format *format, BlockRow row);

/* The next three are MS-SSIM's, and may use this much past the end of a row of floats. */
#define SCALE_PADDING_BYTES 256
/* `from` is a channel's first sample. */
typedef void ReadFloats(const Format *format, const uint8_t *from, size_t width, float *to);
/* Makes a row of the next scale from HALVING_TAPS rows. `spare` is as long as they are. */
typedef void HalveRows(const float *const *rows, int width, float *spare, float *half);
/* Adds the windows in GAUSSIAN_TAPS rows to a total for each ScaleWord. */
typedef void ScoreGaussians(const float *const *pixels, const float *const *reference,
                            size_t windows, bool has_luminance, uint64_t *totals);

/* These two are behind nppstats_cell_figures() and nppstats_psnrs(), whatever the backend. */
typedef void ApplyFormula(Formula formula, const uint64_t *totals, const uint64_t *counts,
                          size_t length, double *figures);
typedef void MakePsnrs(const double *errors, size_t length, double peak, double *psnrs);

typedef struct {
  unsigned vector_bytes;
  AddTotals *add_narrow; /* samples of 8 and 16 bits */
  AddTotals *add_wide;   /* all the others */
  CountValues *count_values;
  bool counts_patches; /* and so wants 8-bit blocks of PATCH_ROWS rows or a multiple */
  AddColumns *add_columns;
  FoldColumns *fold_columns;
  ScoreWindows *score_windows;
  ReadFloats *read_floats;
  HalveRows *halve_rows;
  ScoreGaussians *score_gaussians;
  ApplyFormula *apply_formula;
  MakePsnrs *make_psnrs;
} Kernels;

extern const Kernels nppstats_portable_kernels, nppstats_avx2_kernels, nppstats_avx512_kernels;
