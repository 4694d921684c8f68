/* Results as lines of text. Numbers do not depend on the locale, and read back exactly. A time that
 * is not known is left out. */
#pragma once

#include "gst/results/record.h"

/* One line of strict JSON, in which a number that is not finite is null. */
void gst_npp_text_append_object(GString *text, const GstNppRecord *result);
/* The same, of a structure of numbers and texts. */
void gst_npp_text_append_json(GString *text, const GstStructure *result);

/* One row for the result, and one for each of its `regions`. A region's row repeats the result's
 * columns up to "region", which holds its name. `columns` ends with NULL. */
void gst_npp_text_append_csv(GString *text, const GstNppRecord *result, const char *const *columns);
