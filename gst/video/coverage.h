/* Finds where the `roi`, `regions`, `exclude` and `mask` do not suit the frame, as after a camera
 * has changed its resolution. None of that stops the video. */
#pragma once

#include "gst/video/mask.h"

/* The text of one warning that tells all of it, or NULL if they suit the frame. */
char *gst_npp_coverage_check(const GstNppScope *scope, const GstNppGeometry *geometry,
                             const GstNppMask *mask);
