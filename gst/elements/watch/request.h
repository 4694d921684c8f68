/* What nppwatch asks of its meter. Each view of luma or of RGB has a picture, whose map has the
 * cells, and then images of edges, whose maps have the tiles. The survey comes last. Only the
 * pictures are measured in every frame. */
#pragma once

#include "gst/measure/frame.h"

extern const GstNppChoice watch_request_choice;

/* The component that the survey is of: luma, or else green. */
guint watch_request_find_surveyed(const GstNppGeometry *geometry);
