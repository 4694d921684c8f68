/* Runs a plan's tasks, in an order that reads each row from memory as seldom as it can. */
#pragma once

#include "cpu/histogram.h"

/* Kept from one plan to the next. All zero at first. */
typedef struct {
  Histogram histogram;
  Buffer maps[MAPS_IN_A_SWEEP];
} Scratch;

void nppstats_scratch_clear(Scratch *scratch);
gboolean nppstats_scratch_prepare(Scratch *scratch, const Plan *plan, GError **error);

/* Without `kernels`, runs the reference. The results are the plan's, and the bins arrive zeroed. */
void nppstats_run_tasks(const Kernels *kernels, Scratch *scratch, const Plan *plan,
                        RawTotals *totals, uint32_t *bins, uint64_t *cell_totals);
