/* The bins of one task after another. Large tasks count every value in tables, and share those out
 * among the bins at the end. Small ones look up each sample's bin. So do floats, whose tables have
 * an entry for each bin. */
#pragma once

#include "cpu/kernels.h"
#include "cpu/levels.h"

typedef struct {
  Levels levels[NPPSTATS_MAX_CHANNELS];
  Buffer memory;
  Table tables[NPPSTATS_MAX_CHANNELS];

  /* Of the current task. */
  bool uses_tables;
  uint32_t *bins[NPPSTATS_MAX_CHANNELS];
} Histogram;

void nppstats_histogram_clear(Histogram *self);

/* Once for each plan that has bins. */
gboolean nppstats_histogram_prepare(Histogram *self, const Plan *plan, GError **error);

/* `bins` are the task's own, and arrive zeroed. */
void nppstats_histogram_begin(Histogram *self, const Plan *plan, const Format *format,
                              size_t pixels, uint32_t *bins);
void nppstats_histogram_add(Histogram *self, const Kernels *kernels, const Format *format,
                            const Block *block);
void nppstats_histogram_end(Histogram *self, const Format *format);
