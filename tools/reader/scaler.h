/* libswscale, set to give the same samples on every processor. */
#pragma once

#include "tools/reader/frame.h"

/* All that a conversion depends on. */
typedef struct {
  int width, height;
  enum AVPixelFormat format;
  enum AVColorRange range;
  enum AVColorSpace matrix;
} Shape;

Shape shape_of(const AVFrame *picture);
gboolean shape_equal(Shape a, Shape b);

/* Keeps its tables for as long as the shapes stay the same. All zero is a new one. */
typedef struct {
  struct SwsContext *context;
  Shape from, to;
  Stock downloads, results;
} Scaler;

/* Gives the frame the new shape, bicubically, and brings it off the GPU to do so. A matrix counts
 * only between YUV and RGB, where an untagged one is BT.601. */
gboolean scaler_convert(Scaler *scaler, Frame *frame, Shape to, GError **error);
/* The same samples in another layout. A frame on the GPU always leaves it. */
gboolean scaler_repack(Scaler *scaler, Frame *frame, enum AVPixelFormat format, GError **error);
void scaler_clear(Scaler *scaler);
