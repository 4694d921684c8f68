#include "gst/elements/gate/grid.h"

#include "gst/elements/motion/luma.h"
#include "gst/elements/motion/ticks.h"

/* A cell is this many units wide and tall, and one row in each unit is read. The largest unit makes
 * it 16 by 24 pixels, so that a person 48 pixels tall spans a whole one from top to bottom. */
#define CELL_WIDTH 4
#define CELL_HEIGHT 6
#define LARGEST_UNIT 4
/* Things are smaller in a small frame. Its unit is its shorter side over this, but at least 2. */
#define UNITS_IN_A_FRAME 120
/* A small roi has smaller cells still, since exposure is told from what most of them do. */
#define LEAST_CELLS 64
/* A line of text is no taller than one of this many parts of the frame. */
#define TEXT_LINES 15

static int choose_unit(const GstNppGeometry *geometry) {
  GstNppRectangle roi = geometry->roi;
  int side = MIN(geometry->visible.width, geometry->visible.height);
  int unit = CLAMP(side / UNITS_IN_A_FRAME, 2, LARGEST_UNIT);
  while (unit > 1 &&
         roi.width / (CELL_WIDTH * unit) * (roi.height / (CELL_HEIGHT * unit)) < LEAST_CELLS)
    unit--;
  return unit;
}

GateGrid gate_grid_of(const GstNppGeometry *geometry) {
  const NppStatsMap *map = &geometry->images[0].map;
  return (GateGrid){geometry->roi, geometry->visible.height, (int)map->columns, (int)map->rows};
}

/* No view of luma or of RGB is subsampled. A field holds every other row, and may have none of a
 * roi that is one row tall. */
static void plan(GstNppGeometry *geometry) {
  GstNppRectangle roi = geometry->roi;
  int unit = choose_unit(geometry);
  GstNppSampling sampling = {gst_npp_rectangle_in_field(roi, geometry->parity),
                             geometry->parity == GST_NPP_ALL_ROWS ? unit : MAX(unit / 2, 1)};
  if (sampling.window.height == 0)
    sampling.window = (GstNppRectangle){roi.x, MAX(sampling.window.y - 1, 0), roi.width, 1};
  for (guint view = 0; view < geometry->n_views; view++) {
    /* An image with no areas would be measured whole, so it gets an empty one. */
    *gst_npp_geometry_add_image(geometry, view, sampling, 1) = (NppStatsArea){0};
    GstNppImage *image = &geometry->images[view];
    image->map = (NppStatsMap){NPPSTATS_MAP_MOMENTS, MAX(roi.width / (CELL_WIDTH * unit), 1),
                               MAX(roi.height / (CELL_HEIGHT * unit), 1),
                               .width = image->shape.width, .height = image->shape.height};
    image->shape.maps = &image->map;
    image->shape.n_maps = 1;
  }
}

const GstNppChoice gate_grid_choice = {
    .measure = NPPSTATS_MEASURE_SUM,
    .unwanted = MOTION_NOT_LUMA,
    .needs_pixels = TRUE,
    .has_only_maps = TRUE,
    .plan = plan,
};

/* Rounded towards the roi's top, and not limited to the roi. */
static int row_at(const GateGrid *grid, int y) {
  return (int)((gint64)(y - grid->roi.y) * grid->rows / grid->roi.height);
}

GatePage gate_grid_find_page(const GateGrid *grid) {
  int margin = grid->frame_height / MOTION_MARGIN_BANDS;
  int text_rows = row_at(grid, grid->roi.y + grid->frame_height / TEXT_LINES) + 1;
  return (GatePage){row_at(grid, margin), row_at(grid, grid->frame_height - margin - 1) + 1,
                    MAX(text_rows, 2)};
}

GstNppRectangle gate_grid_locate(const GateGrid *grid, GateBox box) {
  GstNppRectangle first = gst_npp_rectangle_cell(grid->roi, grid->columns, grid->rows,
                                                 box.top * grid->columns + box.left);
  GstNppRectangle last = gst_npp_rectangle_cell(grid->roi, grid->columns, grid->rows,
                                                (box.bottom - 1) * grid->columns + box.right - 1);
  return (GstNppRectangle){first.x, first.y, last.x + last.width - first.x,
                           last.y + last.height - first.y};
}
