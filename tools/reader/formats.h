/* FFmpeg's pixel formats, and how the elements get to see each without a copy. */
#pragma once

#include <gst/video/video.h>

#include "tools/reader/frame.h"

typedef enum {
  FAMILY_GRAY,
  FAMILY_YUV,
  FAMILY_RGB,
} Family;

/* What a format holds, however it is laid out. */
typedef struct {
  Family family;
  int depth;
  int x_shift, y_shift; /* log2 of the chroma subsampling */
  gboolean has_alpha;
} Samples;

Samples format_get_samples(enum AVPixelFormat format);

/* The format with a plane for each component that holds these samples whole, in no more room than
 * it must. */
enum AVPixelFormat format_find_planar(Samples samples);

/* GStreamer's format of the same layout, or UNKNOWN. */
GstVideoFormat format_to_gstreamer(enum AVPixelFormat format);
gboolean format_is_measurable(enum AVPixelFormat format);

/* As results give it: GStreamer's name, or else FFmpeg's. */
const char *format_get_name(enum AVPixelFormat format);

GstCaps *format_make_caps(const Frame *frame, AVRational rate);
/* Of those caps, or any others of raw video. NONE if FFmpeg has no such layout. */
enum AVPixelFormat format_from_caps(const GstCaps *caps);
/* Shares the frame's pixels. */
GstBuffer *format_make_buffer(const Frame *frame);
