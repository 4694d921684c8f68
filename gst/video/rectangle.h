/* Places in a frame, and the properties that name them. */
#pragma once

#include "gst/video/formats.h"

/* In luma pixels of the visible frame. */
typedef struct {
  int x, y, width, height;
} GstNppRectangle;

typedef struct {
  const char *name; /* valid UTF-8 */
  GstNppRectangle rectangle;
} GstNppRegion;

/* The roi where none is set. */
#define GST_NPP_WHOLE_FRAME ((GstNppRectangle){0, 0, G_MAXINT, G_MAXINT})

#define GST_NPP_MAX_CELLS 65536
/* Regions that are measured as areas, which a grid's cells mostly are not; and the rectangles of
 * `exclude`. */
#define GST_NPP_MAX_REGIONS 8192

/* What the user wants measured, whatever the frame. */
typedef struct {
  guint letters; /* 0 for the element's choice */
  GstNppRectangle roi;
  GArray *exclude; /* GstNppRectangle */
  char *mask;
  GArray *regions;             /* GstNppRegion */
  int grid_columns, grid_rows; /* 0 for no grid */
  gboolean detections;
} GstNppScope;

static inline GstNppRectangle gst_npp_rectangle_clip(GstNppRectangle rectangle, int width,
                                                     int height) {
  int left = CLAMP(rectangle.x, 0, width);
  int top = CLAMP(rectangle.y, 0, height);
  int right = (int)CLAMP((gint64)rectangle.x + rectangle.width, left, width);
  int bottom = (int)CLAMP((gint64)rectangle.y + rectangle.height, top, height);
  return (GstNppRectangle){left, top, right - left, bottom - top};
}

/* The part of a rectangle that a buffer holds, in the buffer's own rows. y is not negative. */
static inline GstNppRectangle gst_npp_rectangle_in_field(GstNppRectangle rectangle,
                                                         GstNppParity parity) {
  if (parity == GST_NPP_ALL_ROWS)
    return rectangle;
  int rounding = parity == GST_NPP_TOP_FIELD;
  int top = (rectangle.y + rounding) / 2;
  int bottom = (rectangle.y + rectangle.height + rounding) / 2;
  return (GstNppRectangle){rectangle.x, top, rectangle.width, bottom - top};
}

/* One cell of a grid, counted row by row, and cut as a map cuts it. */
static inline GstNppRectangle gst_npp_rectangle_cell(GstNppRectangle whole, int columns, int rows,
                                                     int cell) {
  gint64 column = cell % columns, row = cell / columns;
  int left = (int)(whole.width * column / columns);
  int top = (int)(whole.height * row / rows);
  return (GstNppRectangle){whole.x + left, whole.y + top,
                           (int)(whole.width * (column + 1) / columns) - left,
                           (int)(whole.height * (row + 1) / rows) - top};
}
