/* What the rest of the library needs of results.c. */
#pragma once

#include "core/figures.h"
#include "core/plan.h"

/* NULL for a figure that is not made from a single total. */
const Formula *nppstats_formula(NppStatsFigure figure);

/* Keeps the totals in `measure` and zeroes the others. */
void nppstats_totals_from_raw(NppStatsTotals *totals, const RawTotals *raw, const SampleType *type,
                              NppStatsMeasure measure);

/* Zeroes the totals that are not in `measure`. */
void nppstats_totals_keep(NppStatsTotals *totals, NppStatsMeasure measure);
