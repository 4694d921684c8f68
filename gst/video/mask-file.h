/* Reads the PNG of the `mask` property. */
#pragma once

#include "gst/video/mask.h"

/* Stretches the picture over the first `width` columns of the mask's first plane, zeroes what lies
 * under black, and notes the picture's own size. Holds one row of the picture at a time. */
gboolean gst_npp_mask_file_apply(GstNppMask *mask, size_t width, const char *path, GError **error);
