/* A picture as a list of marks, each one colour over a rectangle of pixels. Painting them touches
 * only the pixels that change, where blending an image would convert whole rows of the frame. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  float red, green, blue;
} Colour;

typedef struct {
  GstVideoRectangle box;
  GstVideoRectangle clip; /* nothing outside it is painted */
  Colour colour;
  float opacity;
  /* NULL for a solid mark, or an atomic GRcBox with a byte for each pixel of the box, from 0 to
   * 255. */
  guint8 *coverage;
} Mark;

/* Marks that lie close together, and so share a rectangle of a composition. */
typedef struct {
  GstVideoRectangle box;
  GArray *marks;                   /* from the bottom to the top */
  GstVideoOverlayRectangle *image; /* made when first asked for */
} Layer;

/* A picture is an array of Layers, from the bottom to the top. */
GArray *gst_npp_picture_new(void);
void gst_npp_picture_add_layer(GArray *picture, GstVideoRectangle box);
/* Adds to the top layer, and takes a reference to the coverage. */
void gst_npp_picture_add_mark(GArray *picture, Mark mark);

/* Takes over the images of the layers that have not changed, as those of a grid seldom do. */
void gst_npp_picture_inherit(GArray *picture, GArray *previous);

/* NULL for a picture with no layers. */
GstVideoOverlayComposition *gst_npp_picture_to_composition(GArray *picture);
