/* Cuts the rectangle of one task into blocks, and takes each block through the kernels. */
#pragma once

#include "cpu/histogram.h"

typedef struct {
  const Kernels *kernels;
  Histogram *histogram;
  const Buffer *map_scratch; /* MAPS_IN_A_SWEEP of them */
  const Plan *plan;
  const SampleType *type;
  /* The plan's results. */
  RawTotals *totals;
  uint32_t *bins;
  uint64_t *cell_totals;

  /* Of the current image. */
  Format format;
  Block image;
  bool is_too_narrow; /* for a vector to be loaded from one of its rows */
} Runner;

void nppstats_set_image(Runner *runner, const NppStatsImage *image);

/* One task at a time, in one part if the image is too narrow. Beginning returns false if it has
 * left the whole task to the reference. `top` counts from the task's first row. */
bool nppstats_task_begin(const Runner *runner, const Task *task);
void nppstats_task_add_rows(const Runner *runner, const Task *task, size_t top, size_t height);
void nppstats_task_end(const Runner *runner, const Task *task);

/* For tasks without bins, of which several may be under way. */
void nppstats_start_totals(const Runner *runner, RawTotals *totals);
void nppstats_run_blocks(const Runner *runner, const Block *whole, NppStatsMeasure measure,
                         RawTotals *totals);
