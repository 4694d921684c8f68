/* Finds the bin of a value among one channel's levels. */
#pragma once

#include "core/plan.h"
#include "cpu/buffer.h"

typedef struct {
  size_t count;
  double lowest, highest; /* the first level and the last */

  /* NULL where every bin is one integer wide. */
  const double *levels;
  /* Values are scaled, in order, into cells. Cell k's have the bins guide[k] to guide[k + 1], which
   * are usually the same. */
  const uint32_t *guide;
  double origin, scale, last_cell;

  Buffer memory;
} Levels;

gboolean nppstats_levels_prepare(Levels *self, NppStatsType type, const NppStatsBins *bins,
                                 GError **error);

static inline size_t levels_cell(const Levels *self, double value) {
  double cell = (value - self->origin) * self->scale;
  cell = cell > 0 ? cell : 0;
  return (uint32_t)MIN(cell, self->last_cell);
}

/* Adds `times` samples of the value to their bin, if they have one. */
static inline void levels_count(const Levels *self, double value, uint32_t times, uint32_t *bins) {
  if (!(value >= self->lowest && value < self->highest))
    return;
  if (!self->levels) {
    bins[(uint32_t)(value - self->lowest)] += times;
    return;
  }
  size_t cell = levels_cell(self, value);
  size_t bin = self->guide[cell];
  for (size_t after = self->guide[cell + 1] - bin; after > 1;) {
    size_t half = (after + 1) / 2;
    bin += self->levels[bin + half] <= value ? half : 0;
    after -= half;
  }
  bins[bin + (self->levels[bin + 1] <= value)] += times;
}
