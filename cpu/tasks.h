/* Cuts a plan's tasks into blocks, and takes each block through the kernels. */
#pragma once

#include "cpu/histogram.h"

/* Without `kernels`, runs the reference. The results are the plan's, and the bins arrive zeroed. */
void nppstats_run_tasks(const Kernels *kernels, Histogram *histogram, const Plan *plan,
                        RawTotals *totals, uint32_t *bins, uint64_t *cell_totals);
