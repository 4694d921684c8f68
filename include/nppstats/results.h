/* From totals to the figures that people ask for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NPPSTATS_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* An exact 128-bit integer for integer samples; a double for float and complex ones. */
typedef union {
  struct {
    uint64_t low;
    int64_t high;
  } whole;
  double real;
} NppStatsNumber;

/* One channel of one area. Totals that were not asked for are zero. All zero is empty. */
typedef struct {
  uint64_t count;
  bool is_real;
  NppStatsNumber sum, squares, min, max;
  NppStatsNumber diff_sum, diff_squares, diff_max;
} NppStatsTotals;

/* A step is the distance between a sample of a cell and its neighbour, which may be in the next
 * cell. It counts if both lie in the map and neither is masked. */
typedef struct {
  const uint64_t *count, *sum, *squares;
} NppStatsSteps;

/* A window adds (1 + its value) times this to a total of scores. */
#define NPPSTATS_SCORE_ONE (1 << 24)
#define NPPSTATS_SCALES 5
/* A map with fewer samples along a side has no windows. */
#define NPPSTATS_MIN_SSIM_SIDE 8
#define NPPSTATS_MIN_MS_SSIM_SIDE 176

/* One channel of one map. Each array has a total for every cell, row by row, which is 0 for an
 * empty cell. Those that the map does not have are NULL. */
typedef struct {
  size_t n_cells;
  /* NPPSTATS_MAP_MOMENTS */
  const uint64_t *count, *sum, *squares, *min, *max;
  const uint64_t *diff_sum, *diff_squares, *diff_max;
  /* NPPSTATS_MAP_GRADIENT: to the right, and down */
  NppStatsSteps x_steps, y_steps;
  /* NPPSTATS_MAP_SSIM: the windows that have no masked sample, and their scores */
  const uint64_t *windows, *ssim;
  /* NPPSTATS_MAP_MS_SSIM, whose cells are its scales from the finest: `windows`, and these scores.
   * Only the last scale has those of luminance. */
  const uint64_t *luminance, *contrast, *structure;
} NppStatsCells;

typedef enum {
  NPPSTATS_COUNT,
  NPPSTATS_SUM,
  NPPSTATS_MEAN,
  NPPSTATS_L2,
  NPPSTATS_RMS,
  NPPSTATS_STDDEV, /* of the population */
  NPPSTATS_MIN,
  NPPSTATS_MAX,
  NPPSTATS_DIFF_L1,
  NPPSTATS_DIFF_L2,
  NPPSTATS_DIFF_L2_SQUARED,
  NPPSTATS_DIFF_INF,
  NPPSTATS_MAE,
  NPPSTATS_MSE,
} NppStatsFigure;

/* The NPPSTATS_MEASURE flags that a figure is made from. */
NPPSTATS_API unsigned nppstats_figure_needs(NppStatsFigure figure);

/* With no samples, means are NaN and the other figures 0. */
NPPSTATS_API double nppstats_figure(const NppStatsTotals *totals, NppStatsFigure figure);

/* A count, sum or extreme of integer samples, exactly. False for any other figure, and for one
 * that is negative or past 64 bits. */
NPPSTATS_API bool nppstats_figure_whole(const NppStatsTotals *totals, NppStatsFigure figure,
                                        uint64_t *value);

/* The figure times 2^-scale, rounded once, half to even, and saturated to a signed integer of 32
 * or 64 `bits`. NaN gives 0. */
NPPSTATS_API int64_t nppstats_figure_scaled(const NppStatsTotals *totals, NppStatsFigure figure,
                                            int scale, unsigned bits);

/* The moments of one cell, as an area in its place would have them. */
NPPSTATS_API NppStatsTotals nppstats_cell_totals(const NppStatsCells *cells, size_t cell);

/* Writes what nppstats_figure() gives for the moments of each cell, but much sooner. */
NPPSTATS_API void nppstats_cell_figures(const NppStatsCells *cells, NppStatsFigure figure,
                                        double *figures);

/* In dB; infinite for equal images. */
NPPSTATS_API double nppstats_psnr(const NppStatsTotals *totals, double peak);

/* The same from many mean square errors, which may be NaN, to within 1e-13 dB but much sooner. */
NPPSTATS_API void nppstats_psnrs(const double *errors, size_t length, double peak, double *psnrs);

/* The SSIM of a whole NPPSTATS_MAP_SSIM, and that of each of its cells. NaN with no windows. */
NPPSTATS_API double nppstats_ssim(const NppStatsCells *cells);
NPPSTATS_API void nppstats_cell_ssims(const NppStatsCells *cells, double *ssims);

/* Of an NPPSTATS_MAP_MS_SSIM. NaN if a scale has no windows, and 0 if the images are more opposite
 * than alike at some scale. */
NPPSTATS_API double nppstats_ms_ssim(const NppStatsCells *scales);

/* Pools channels, areas or frames. */
NPPSTATS_API void nppstats_totals_add(NppStatsTotals *pool, const NppStatsTotals *part);

/* Writes bins + 1 levels from lower to upper. The first (upper - lower) % bins bins are one wider
 * than the rest. Needs bins > 0 and lower <= upper. */
NPPSTATS_API void nppstats_even_levels(unsigned bins, int32_t lower, int32_t upper,
                                       int32_t *levels);

/* Writes bins + 1 running totals: below[k] is the number of samples in the bins before k. Running
 * totals of several frames can be added entry by entry. */
NPPSTATS_API void nppstats_cumulate(const uint32_t *counts, size_t bins, uint64_t *below);

/* The samples in bins first <= k < end. Either may lie outside the histogram. */
NPPSTATS_API uint64_t nppstats_count_between(const uint64_t *below, size_t bins, int64_t first,
                                             int64_t end);

/* The lowest occupied bin whose cumulative count reaches `percent` of the samples; 0 if empty. */
NPPSTATS_API size_t nppstats_percentile(const uint64_t *below, size_t bins, unsigned percent);

#ifdef __cplusplus
}
#endif
