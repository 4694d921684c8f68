/* Turns a request's areas and maps into tasks, and the tasks' raw results back into theirs. */
#pragma once

#include "core/backend.h"

typedef struct {
  const SampleType *type;
  size_t bin_offset[NPPSTATS_MAX_CHANNELS + 1];
  NppStatsMeasure measure;
  GArray *tasks, *images, *areas, *maps;
  GArray *zeros; /* the cell totals of maps that have no pixels */
  RawResults raw;
  size_t n_collected; /* images */
  /* The raw totals in the caller's two forms, each filled in only as it is asked for. */
  GArray *totals, *columns;
} Layout;

void nppstats_layout_init(Layout *layout);
void nppstats_layout_clear(Layout *layout);

/* Completes a plan that nppstats_check() started. The layout owns its tasks. */
gboolean nppstats_layout_plan(Layout *layout, Plan *plan, GError **error);

/* How many tasks the first images have, or ALL_TASKS if there are no others. */
size_t nppstats_layout_count_tasks(const Layout *layout, size_t n_images);

/* Once the backend has filled in `raw` for that many. It may be called again for more. */
void nppstats_layout_collect(Layout *layout, size_t n_images);

/* NULL where the request had no such area or channel, or no such image has been collected. */
const NppStatsTotals *nppstats_layout_totals(const Layout *layout, size_t image, size_t area,
                                             unsigned channel);
NppStatsCells nppstats_layout_columns(const Layout *layout, size_t image, unsigned channel);
const uint32_t *nppstats_layout_bins(const Layout *layout, size_t image, size_t area,
                                     unsigned channel);
const NppStatsCells *nppstats_layout_cells(const Layout *layout, size_t image, size_t map,
                                           unsigned channel);
