/* Lays out a picture of results. */
#pragma once

#include "gst/elements/overlay/font.h"
#include "gst/elements/overlay/picture.h"

/* Kept from frame to frame. All zero at first. */
typedef struct {
  Font text, banner;
} Fonts;

/* `results` is laid out like GstNppStatsMeta's structure. `visible` is the part of the buffer that
 * their coordinates refer to. */
GArray *gst_npp_overlay_draw(const GstStructure *results, const GstVideoRectangle *visible,
                             Fonts *fonts);
