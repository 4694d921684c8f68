/* A record as the GstStructure of a message or a meta. */
#pragma once

#include "gst/results/record.h"

/* One record always takes the same name. */
GstStructure *gst_npp_structure_new(GstNppRecord *record, const char *name);

/* Roughly what that takes on the heap. */
gsize gst_npp_structure_weigh(const GstNppRecord *record);

/* Has the structures of a record share one array of `texts`, a list that is complete. The bytes
 * of `keeper`, the first packed list of its allocation, keep that array alive. */
void gst_npp_structure_lend(GstNppField *texts, GstNppField *keeper);
