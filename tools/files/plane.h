/* Single samples of a planar picture, for the little that compare does to pixels itself. */
#pragma once

#include "tools/reader/formats.h"

typedef struct {
  guint8 *data;
  ptrdiff_t stride;
  int width, height;
  int bytes; /* of a sample: 1 or 2 */
} Plane;

static inline Plane plane_of(const AVFrame *picture, int plane) {
  Samples samples = format_get_samples(picture->format);
  gboolean is_chroma = plane == 1 || plane == 2;
  return (Plane){picture->data[plane], picture->linesize[plane],
                 AV_CEIL_RSHIFT(picture->width, is_chroma ? samples.x_shift : 0),
                 AV_CEIL_RSHIFT(picture->height, is_chroma ? samples.y_shift : 0),
                 samples.depth > 8 ? 2 : 1};
}

static inline int plane_get(Plane plane, int x, int y) {
  const guint8 *row = plane.data + y * plane.stride;
  return plane.bytes == 1 ? row[x] : ((const guint16 *)row)[x];
}

static inline void plane_set(Plane plane, int x, int y, int value) {
  guint8 *row = plane.data + y * plane.stride;
  if (plane.bytes == 1)
    row[x] = value;
  else
    ((guint16 *)row)[x] = value;
}

/* The planar format for the colours of this one. Alpha is not compared. */
static inline enum AVPixelFormat planar_of(enum AVPixelFormat format) {
  Samples samples = format_get_samples(format);
  samples.has_alpha = FALSE;
  return format_find_planar(samples);
}
