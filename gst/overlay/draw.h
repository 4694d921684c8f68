/* Pictures of results. Each part has a rectangle of its own, so that blending skips the rest. */
#pragma once

#include <gst/video/video.h>

/* `results` is laid out like GstNppStatsMeta's structure. `visible` is the part of the buffer that
 * their coordinates refer to. Returns NULL where there is nothing to draw. */
GstVideoOverlayComposition *gst_npp_overlay_draw(const GstStructure *results,
                                                 const GstVideoRectangle *visible);
