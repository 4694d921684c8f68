/* From the state of each block to the figures of a comparison. */
#pragma once

#include "gst/elements/watch/view/comparison.h"

/* Reads `states`, and sets `is_told`, the shares and `is_spoilt`. */
void watch_patches_weigh(WatchComparison *comparison, const WatchLook *look);
