/* Checks a request's maps, plans them, and says where their results are. */
#pragma once

#include "core/plan.h"

gboolean nppstats_check_maps(const NppStatsRequest *request, const NppStatsImage *image,
                             GError **error);

/* Fills in `planned`, and takes its room among the plan's cell totals. Returns its task, which may
 * be empty. */
Task nppstats_plan_map(Plan *plan, const NppStatsImage *image, const NppStatsMap *map,
                       MapPlan *planned);

/* The member of `cells` for one of an operation's words. */
const uint64_t **nppstats_cell_array(NppStatsCells *cells, NppStatsMapOperation operation,
                                     unsigned word);

/* Points `cells` at a channel's arrays among the plan's cell `totals`. */
void nppstats_find_cells(const MapPlan *map, const uint64_t *totals, unsigned channel,
                         NppStatsCells *cells);
