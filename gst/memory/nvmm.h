/* DeepStream's NVMM. Such a buffer holds no pixels, but a list of surfaces that point to them. */
#pragma once

#include "gst/memory/input.h"

/* NULL in a build without DeepStream. */
const GstNppImporter *gst_npp_nvmm_get_importer(void);

/* Appends a GstNppInput for each frame, all but its visible rectangle. */
gboolean gst_npp_nvmm_list(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                           GError **error);
