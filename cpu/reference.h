/* The definition of every total, one sample at a time. All other kernels are tested against it. */
#pragma once

#include "core/plan.h"
#include "core/raw.h"

/* `totals` and `bins` are the task's own. The bins arrive zeroed. */
void nppstats_reference_run(const Plan *plan, const Task *task, RawTotals *totals, uint32_t *bins);

/* For a task with a map. `cell_totals` are the plan's. */
void nppstats_reference_map(const Plan *plan, const Task *task, uint64_t *cell_totals);
