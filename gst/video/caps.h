/* Reads the caps of either input.
 *
 * Planar frames that GStreamer has no format for travel under a carrier: a planar format with the
 * same planes, colour family and bytes for each sample. Four more fields say what they really are:
 * `samples` (their name), `sample-depth`, `chroma-x-shift` and `chroma-y-shift`. */
#pragma once

#include "gst/video/formats.h"

#define GST_NPP_NVMM_FEATURE "memory:NVMM"
/* Among a GstVideoInfo's flags. Nothing about an NVMM buffer tells what it is, so this must. */
#define GST_NPP_VIDEO_FLAG_NVMM (1u << 30)

/* For a carrier, `finfo` has the frames' own name, depth and subsampling, and the carrier's
 * `format`. As with GStreamer's own, equal ones are the same pointer and last for ever. */
gboolean gst_npp_caps_read(const GstCaps *caps, GstVideoInfo *info, GError **error);

/* The same format with each value in the top bits of its sample. If that is another, its name ends
 * in _MSB. */
const GstVideoFormatInfo *gst_npp_caps_align_high(const GstVideoFormatInfo *format);

/* Whether the planes have other sizes than the caps' format gives them. */
gboolean gst_npp_caps_need_video_meta(const GstVideoInfo *info);

/* Whether they have the same format and size. */
static inline gboolean gst_npp_caps_are_alike(const GstVideoInfo *a, const GstVideoInfo *b) {
  return a->finfo == b->finfo && a->width == b->width && a->height == b->height;
}

static inline gboolean gst_npp_caps_are_nvmm(const GstVideoInfo *info) {
  return (info->flags & GST_NPP_VIDEO_FLAG_NVMM) != 0;
}

static inline gboolean gst_npp_caps_have_fields(const GstVideoInfo *info) {
  return GST_VIDEO_INFO_INTERLACE_MODE(info) == GST_VIDEO_INTERLACE_MODE_ALTERNATE;
}

GstNppParity gst_npp_caps_get_parity(const GstVideoInfo *info, const GstBuffer *buffer);

/* From one buffer to the next, by the frame rate; NONE without one. */
GstClockTime gst_npp_caps_get_period(const GstVideoInfo *info);
