/* What the rest of the library needs of results.c. */
#pragma once

#include "core/figures.h"
#include "core/plan.h"

/* NULL for a figure that is not made from a single total. */
const Formula *nppstats_formula(NppStatsFigure figure);

/* Keeps the totals in `measure` and zeroes the others. */
void nppstats_totals_from_raw(NppStatsTotals *totals, const RawTotals *raw, const SampleType *type,
                              NppStatsMeasure measure);

/* The other way, for the totals of no more than one image, which fit 64 bits. */
void nppstats_totals_to_raw(const NppStatsTotals *totals, NppStatsMeasure measure, RawTotals *raw);
