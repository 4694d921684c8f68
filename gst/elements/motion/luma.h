/* From code values to luma as a share of the nominal range: 0 is black and 1 is white at every bit
 * depth, in limited and in full range. */
#pragma once

#include "gst/measure/frame.h"

/* What an element that sees only luma leaves out of its GstNppChoice. */
#define MOTION_NOT_LUMA (1U << GST_NPP_U | 1U << GST_NPP_V | 1U << GST_NPP_A)

typedef struct {
  double black, range; /* code values */
} MotionLuma;

/* GStreamer gives gray and RGB a full range unless the caps say otherwise. */
static inline MotionLuma motion_luma_of(const GstNppFrame *frame) {
  guint depth = frame->geometry->format.depth;
  GstVideoColorRange range = frame->info->colorimetry.range;
  if (range == GST_VIDEO_COLOR_RANGE_16_235 ||
      (range == GST_VIDEO_COLOR_RANGE_UNKNOWN && GST_VIDEO_INFO_IS_YUV(frame->info)))
    return (MotionLuma){16 << (depth - 8), 219 << (depth - 8)};
  return (MotionLuma){0, (1 << depth) - 1};
}

/* What a code value of a component adds. RGB is weighted as BT.709 weights it for luma. That is
 * exact for a mean, and at most too high for other figures. */
static inline double motion_luma_scale(MotionLuma luma, const GstNppFrame *frame, guint component) {
  static const double weights[GST_NPP_N_LETTERS] = {
      [GST_NPP_Y] = 1, [GST_NPP_R] = 0.2126, [GST_NPP_G] = 0.7152, [GST_NPP_B] = 0.0722};
  return weights[frame->geometry->components[component].letter] / luma.range;
}
