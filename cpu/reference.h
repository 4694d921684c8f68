/* The definition of every total, one sample at a time. All other kernels are tested against it. */
#pragma once

#include "core/plan.h"
#include "core/raw.h"

/* `totals` and `bins` are the task's own. The bins arrive zeroed. */
void nppstats_reference_run(const Plan *plan, const Task *task, RawTotals *totals, uint32_t *bins);

/* For a task with a map. `cell_totals` are the plan's. */
void nppstats_reference_map(const Plan *plan, const Task *task, uint64_t *cell_totals);

/* Of the image's pixels or its reference. NaN for a sample that is masked or outside the map. */
double nppstats_reference_sample(const NppStatsRequest *request, const Task *map,
                                 const NppStatsRows *rows, size_t x, size_t y, unsigned channel);

/* Adds the windows of one channel of a map to that channel's arrays. */
typedef void ReferenceWindows(const NppStatsRequest *request, const Task *task, unsigned channel,
                              uint64_t *totals);
ReferenceWindows nppstats_reference_ssim, nppstats_reference_ms_ssim;
