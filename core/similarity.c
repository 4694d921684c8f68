/* From the scores of windows to SSIM and MS-SSIM. */
#include "core/similarity.h"

#include <glib.h>

G_STATIC_ASSERT(NPPSTATS_MIN_SSIM_SIDE == WINDOW_SIDE);
G_STATIC_ASSERT(NPPSTATS_MIN_MS_SSIM_SIDE == GAUSSIAN_TAPS << LAST_SCALE);

/* NaN with no windows. A map has fewer than 2^32, so their scores stay below 2^59. */
static double mean_score(uint64_t scores, uint64_t windows) {
  int64_t ones = (int64_t)windows * NPPSTATS_SCORE_ONE;
  return windows ? (double)((int64_t)scores - ones) / (double)ones : NAN;
}

double nppstats_ssim(const NppStatsCells *cells) {
  g_return_val_if_fail(cells && cells->ssim, NAN);
  uint64_t scores = 0;
  uint64_t windows = 0;
  for (size_t cell = 0; cell < cells->n_cells; cell++) {
    scores += cells->ssim[cell];
    windows += cells->windows[cell];
  }
  return mean_score(scores, windows);
}

void nppstats_cell_ssims(const NppStatsCells *cells, double *ssims) {
  g_return_if_fail(cells && cells->ssim);
  for (size_t cell = 0; cell < cells->n_cells; cell++)
    ssims[cell] = mean_score(cells->ssim[cell], cells->windows[cell]);
}

double nppstats_ms_ssim(const NppStatsCells *scales) {
  /* From Wang, Simoncelli and Bovik, "Multiscale structural similarity for image quality
   * assessment", 2003. */
  static const double exponents[NPPSTATS_SCALES] = {0.0448, 0.2856, 0.3001, 0.2363, 0.1333};
  g_return_val_if_fail(scales && scales->structure, NAN);
  double product = 1;
  for (unsigned scale = 0; scale < NPPSTATS_SCALES; scale++) {
    uint64_t windows = scales->windows[scale];
    double likeness = mean_score(scales->contrast[scale], windows) *
                      mean_score(scales->structure[scale], windows) *
                      (scale == LAST_SCALE ? mean_score(scales->luminance[scale], windows) : 1);
    product *= pow(likeness < 0 ? 0 : likeness, exponents[scale]);
  }
  return product;
}
