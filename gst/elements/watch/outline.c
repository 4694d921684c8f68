#include "gst/elements/watch/outline.h"

#include <math.h>

typedef struct {
  GstNppRectangle roi;
  int columns, rows;
  gboolean (*is_marked)(gconstpointer source, int column, int row);
  gconstpointer source;
} Grid;

void watch_outline_clear(WatchOutline *outline) {
  g_clear_pointer(&outline->excluded, g_array_unref);
  g_clear_pointer(&outline->lost, g_array_unref);
}

/* A run of cells lengthens the rectangle above it if that is as wide. `above` has the index of the
 * last rectangle that starts in each column, plus one. */
static void add_run(GArray *rectangles, const Grid *grid, int row, int first, int end,
                    guint *above) {
  int cell = row * grid->columns;
  GstNppRectangle run = gst_npp_rectangle_cell(grid->roi, grid->columns, grid->rows, cell + first);
  GstNppRectangle last =
      gst_npp_rectangle_cell(grid->roi, grid->columns, grid->rows, cell + end - 1);
  run.width = last.x + last.width - run.x;
  GstNppRectangle *upper =
      above[first] ? &g_array_index(rectangles, GstNppRectangle, above[first] - 1) : NULL;
  if (upper && upper->width == run.width && upper->y + upper->height == run.y)
    upper->height += run.height;
  else if (run.width > 0 && run.height > 0)
    above[first] = g_array_append_val(rectangles, run)->len;
}

static GArray *trace(Grid grid) {
  GArray *rectangles = g_array_new(FALSE, FALSE, sizeof(GstNppRectangle));
  guint above[WATCH_SURVEY_COLUMNS] = {0};
  for (int row = 0; row < grid.rows; row++) {
    for (int first = 0, end = 0; first < grid.columns; first = ++end) {
      while (end < grid.columns && grid.is_marked(grid.source, end, row))
        end++;
      if (end > first)
        add_run(rectangles, &grid, row, first, end, above);
    }
  }
  return rectangles;
}

static gboolean is_hole(gconstpointer survey, int column, int row) {
  return isnan(((const WatchSurvey *)survey)->means[row][column]);
}

static gboolean is_spoilt(gconstpointer comparison, int column, int row) {
  return ((const WatchComparison *)comparison)->is_spoilt[row * WATCH_BLOCK_COLUMNS + column];
}

void watch_outline_trace(WatchOutline *outline, GstNppRectangle roi, const WatchSurvey *survey,
                         const WatchComparison *comparison) {
  watch_outline_clear(outline);
  if (survey->has_holes)
    outline->excluded =
        trace((Grid){roi, WATCH_SURVEY_COLUMNS, WATCH_SURVEY_ROWS, is_hole, survey});
  if (comparison)
    outline->lost =
        trace((Grid){roi, WATCH_BLOCK_COLUMNS, WATCH_BLOCK_ROWS, is_spoilt, comparison});
}

static void add_rectangles(GstNppRecord *record, const char *name, gconstpointer rectangles,
                           gsize count, gboolean is_packed) {
  G_STATIC_ASSERT(sizeof(GstNppRectangle) == 4 * sizeof(int));
  if (count > 0)
    memcpy(gst_npp_record_add_list(record, name, G_TYPE_INT, 4 * count, is_packed), rectangles,
           count * sizeof(GstNppRectangle));
}

void watch_outline_report(const WatchOutline *outline, GstNppRectangle roi, GstNppRecord *record) {
  add_rectangles(record, "roi", &roi, 1, FALSE);
  /* A mask can have thousands. */
  if (outline->excluded)
    add_rectangles(record, "excluded", outline->excluded->data, outline->excluded->len, TRUE);
  if (outline->lost)
    add_rectangles(record, "lost", outline->lost->data, outline->lost->len, TRUE);
}
