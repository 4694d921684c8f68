/* Expected figures, worked out pixel by pixel from what the format's own unpack function reads. */
#pragma once

#include <gst/video/video.h>

/* Random bytes, with a random offset and padding for each plane. */
GstBuffer *oracle_random_frame(GRand *random, const GstVideoInfo *info);

/* Code values for each pixel, in GStreamer's order of components. */
typedef struct {
  const GstVideoFormatInfo *format;
  int width, height;
  guint16 (*pixels)[4];
} Unpacked;

Unpacked oracle_unpack(GstBuffer *frame, const GstVideoInfo *info);

/* Random values in a planar format that may be an altered copy of GStreamer's. Each plane has a
 * memory of its own, which ends with its last sample. */
GstBuffer *oracle_random_planes(GRand *random, const GstVideoFormatInfo *format, int width,
                                int height, Unpacked *unpacked);

typedef struct {
  const Unpacked *frame, *reference; /* the reference may be NULL */
  GstVideoRectangle crop;
  const GstVideoRectangle *excluded;
  guint n_excluded;
  const char *letters; /* a letter, or a space if not measured, for each component */
  const int *levels;
  guint bins;
} Question;

/* The fields for a rectangle, each named as in a result. */
GstStructure *oracle_answer(const Question *question, GstVideoRectangle rectangle);
