#include "cpu/levels.h"

#include "cpu/tuning.h"

#include <math.h>

static void read_levels(double *levels, int32_t *scratch, NppStatsType type,
                        const NppStatsBins *bins) {
  const int32_t *integers = bins->levels.data;
  const float *floats = type == NPPSTATS_F32 ? bins->levels.data : NULL;
  if (!integers) {
    nppstats_even_levels(bins->count, bins->lower, bins->upper, scratch);
    integers = scratch;
  }
  for (size_t k = 0; k <= bins->count; k++)
    levels[k] = floats ? (double)floats[k] : (double)integers[k];
}

/* The cells span the inner levels, since the outer ones are often far away or infinite. Where they
 * still have no finite span, all fall in one cell and are searched by halves. */
static void build_guide(Levels *self, uint32_t *guide, size_t cells) {
  self->origin = self->levels[1];
  double span = self->levels[self->count - 1] - self->origin;
  self->scale = span > 0 && isfinite(span) ? (double)cells / span : 0;
  self->last_cell = (double)cells - 1;

  size_t cell = 0;
  for (size_t bin = 0; bin < self->count; bin++) {
    size_t last = bin + 1 < self->count ? levels_cell(self, self->levels[bin + 1]) : cells;
    while (cell <= last)
      guide[cell++] = bin;
  }
}

gboolean nppstats_levels_prepare(Levels *self, NppStatsType type, const NppStatsBins *bins,
                                 GError **error) {
  *self = (Levels){bins->count, bins->lower, bins->upper, .memory = self->memory};
  if (!bins->levels.data && (int64_t)bins->upper - bins->lower == bins->count)
    return TRUE;

  size_t n_levels = self->count + 1;
  size_t cells = MIN(self->count * GUIDE_CELLS_PER_BIN, GUIDE_MOST_CELLS);
  size_t bytes = n_levels * sizeof(double) + MAX(n_levels, cells + 1) * sizeof(uint32_t);
  if (!nppstats_buffer_reserve(&self->memory, bytes, error))
    return FALSE;
  double *levels = self->memory.data;
  void *guide = levels + n_levels;
  read_levels(levels, guide, type, bins);
  self->levels = levels;
  self->guide = guide;
  self->lowest = levels[0];
  self->highest = levels[self->count];
  build_guide(self, guide, cells);
  return TRUE;
}
