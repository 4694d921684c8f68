/* What compare draws. The ladder's outputs have a plot. */
#pragma once

#include "tools/files/ladder.h"

/* Before any result, so that the curves are in the order of the rungs. */
void ladder_plot_begin(const Ladder *ladder);
/* Any result of the rung's npperror. */
void ladder_plot_result(const Rung *rung, const GstStructure *result);
/* A frame of the reference that has no partner. */
void ladder_plot_missing(const Rung *rung, const Frame *reference);
/* The pooled scores. */
void ladder_plot_finish(const Ladder *ladder);
