/* Turns a request's areas and maps into tasks, and the tasks' raw results back into theirs. */
#pragma once

#include "core/backend.h"

typedef struct {
  const SampleType *type;
  size_t bin_offset[NPPSTATS_MAX_CHANNELS + 1];
  GArray *tasks, *images, *areas, *totals, *maps;
  GArray *zeros; /* the cell totals of maps that have no pixels */
} Layout;

void nppstats_layout_init(Layout *layout);
void nppstats_layout_clear(Layout *layout);

/* Completes a plan that nppstats_check() started. The layout owns its tasks. */
gboolean nppstats_layout_plan(Layout *layout, Plan *plan, GError **error);

void nppstats_layout_collect(Layout *layout, const RawResults *results);

/* NULL where the request had no such image, area or channel. */
const NppStatsTotals *nppstats_layout_totals(const Layout *layout, size_t image, size_t area,
                                             unsigned channel);
const uint32_t *nppstats_layout_bins(const Layout *layout, const uint32_t *bins, size_t image,
                                     size_t area, unsigned channel);
const NppStatsCells *nppstats_layout_cells(const Layout *layout, size_t image, size_t map,
                                           unsigned channel);
