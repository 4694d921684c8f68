/* What nppgate asks of its meter: the sums of small cells of luma, from every few rows of the roi.
 * It needs no previous frame. */
#pragma once

#include "gst/elements/gate/clock.h"
#include "gst/measure/frame.h"

extern const GstNppChoice gate_grid_choice;

/* Where the cells of a geometry lie. It has no padding, so its bytes can be compared. */
typedef struct {
  GstNppRectangle roi;
  int frame_height;
  int columns, rows;
} GateGrid;

GateGrid gate_grid_of(const GstNppGeometry *geometry);
GatePage gate_grid_find_page(const GateGrid *grid);
/* In luma pixels of the visible frame. */
GstNppRectangle gate_grid_locate(const GateGrid *grid, GateBox box);
