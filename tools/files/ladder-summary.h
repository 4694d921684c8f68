/* What compare prints when it has measured. */
#pragma once

#include "tools/files/ladder.h"

/* One video in full, or a table of several. */
void ladder_summary_print(const Ladder *ladder);

/* For JSON: the reference, and a rung. */
GstStructure *ladder_summary_describe(const Ladder *ladder);
GstStructure *ladder_summary_describe_rung(const Rung *rung);

/* Why the rung has no "ssim" or "ms-ssim" though that was measured; NULL if it has. */
const char *ladder_summary_explain_absence(const Rung *rung, const char *figure);
