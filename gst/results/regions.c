#include "gst/results/regions.h"

#include "gst/results/similarity.h"
#include "gst/results/structure.h"
#include <math.h>

const char *const gst_npp_region_places[] = {"left", "top", "width", "height", NULL};
#define N_PLACES (G_N_ELEMENTS(gst_npp_region_places) - 1)

/* Each array of a map's moments, and the whole figure that it is. */
#define TOTAL(name, figure)                                                                        \
  { offsetof(NppStatsCells, name), figure }
static const struct {
  size_t offset;
  int figure;
} totals[] = {
    TOTAL(count, NPPSTATS_COUNT), TOTAL(sum, NPPSTATS_SUM),
    TOTAL(squares, -1),           TOTAL(min, NPPSTATS_MIN),
    TOTAL(max, NPPSTATS_MAX),     TOTAL(diff_sum, NPPSTATS_DIFF_L1),
    TOTAL(diff_squares, -1),      TOTAL(diff_max, NPPSTATS_DIFF_INF),
};
G_STATIC_ASSERT(offsetof(NppStatsCells, x_steps) - offsetof(NppStatsCells, count) ==
                G_N_ELEMENTS(totals) * sizeof(uint64_t *));

#define ARRAY(cells, total) G_STRUCT_MEMBER(const uint64_t *, cells, totals[total].offset)
/* The count and the two sums of differences, over all components. */
#define POOLED_TOTALS 3

static void add_places(GstNppRegions *regions, const GstNppFrame *frame, guint length) {
  GstNppRecord *record = &regions->record;
  const char **names = gst_npp_record_add_list(record, "name", G_TYPE_STRING, length, FALSE);
  record->fields[0].is_interned = length == frame->detections->len;
  GstNppField *fields =
      gst_npp_record_add_lists(record, N_PLACES, G_TYPE_INT, length, regions->is_packed);
  int *places[N_PLACES];
  for (guint i = 0; i < N_PLACES; i++) {
    fields[i].name = gst_npp_region_places[i];
    places[i] = (int *)(void *)fields[i].list.entries;
  }
  for (guint r = 0; r < length; r++) {
    const GstNppRegion *region = gst_npp_frame_region(frame, r);
    names[r] = region->name;
    places[0][r] = region->rectangle.x;
    places[1][r] = region->rectangle.y;
    places[2][r] = region->rectangle.width;
    places[3][r] = region->rectangle.height;
  }
  if (regions->is_packed)
    gst_npp_structure_lend(&record->fields[0], &record->fields[1]);
}

/* One component's totals for every region: the map's cells, and then the areas but for the roi. */
static NppStatsCells gather(const GstNppFrame *frame, guint component, size_t length,
                            uint64_t *scratch) {
  size_t n_mapped = frame->geometry->n_mapped;
  const NppStatsCells *map = n_mapped ? gst_npp_frame_cells(frame, component) : NULL;
  if (map && n_mapped == length)
    return *map;
  NppStatsCells areas = gst_npp_frame_area_totals(frame, component);
  NppStatsCells cells = {length};
  for (guint t = 0; t < G_N_ELEMENTS(totals); t++, scratch += length) {
    if (!map && ARRAY(&areas, t)) {
      ARRAY(&cells, t) = ARRAY(&areas, t) + 1;
    } else if (map && ARRAY(map, t)) {
      ARRAY(&cells, t) = memcpy(scratch, ARRAY(map, t), n_mapped * sizeof *scratch);
      memcpy(scratch + n_mapped, ARRAY(&areas, t) + 1, (length - n_mapped) * sizeof *scratch);
    }
  }
  return cells;
}

/* Without a comparison, which SSE2 cannot make of 64 bits. */
static gboolean has_empty_region(const NppStatsCells *cells) {
  uint64_t borrows = 0;
  for (size_t r = 0; r < cells->n_cells; r++)
    borrows |= cells->count[r] - 1;
  return borrows >> 63 != 0;
}

static void fill_column(GstNppField *field, const GstNppFigure *figure, guint depth,
                        const NppStatsCells *cells, gboolean has_empty) {
  double *reals = (double *)(void *)field->list.entries;
  if (figure->kind == GST_NPP_FIGURE_WHOLE) {
    guint total = 0;
    while (totals[total].figure != (int)figure->argument)
      total++;
    field->list.type = G_TYPE_UINT64;
    memcpy(field->list.entries, ARRAY(cells, total), cells->n_cells * sizeof(uint64_t));
  } else if (figure->kind == GST_NPP_FIGURE_PSNR) {
    nppstats_psnrs(reals - cells->n_cells, cells->n_cells, (1 << depth) - 1, reals);
  } else {
    nppstats_cell_figures(cells, figure->argument, reals);
    for (size_t r = 0; has_empty && r < cells->n_cells; r++)
      reals[r] = cells->count[r] ? reals[r] : NAN;
  }
}

/* The pooled column comes after those of the components, which weigh as they have samples. */
static void fill_ssims(GstNppRegions *regions, const GstNppFrame *frame,
                       const GstNppComponent *component, const NppStatsCells *cells,
                       double *ssims) {
  double *weighted = regions->weighted_ssims;
  if (!component) {
    for (size_t r = 0; r < cells->n_cells; r++)
      ssims[r] = weighted[r] / (double)cells->count[r];
    return;
  }
  guint index = component - frame->geometry->components;
  gst_npp_similarity_of_regions(frame, index, ssims);
  for (size_t r = 0; r < cells->n_cells; r++)
    weighted[r] = (index ? weighted[r] : 0) + ssims[r] * (double)cells->count[r];
}

/* A component's figures but for those of bins; or with no component, the pooled ones. */
static void add_columns(GstNppRegions *regions, const GstNppFrame *frame,
                        const GstNppComponent *component, const NppStatsCells *cells) {
  const GstNppFigure *figures[GST_NPP_MAX_FIGURES];
  guint count = 0;
  for (const GstNppFigure *const *next = regions->style.figures; *next; next++) {
    if ((*next)->group != GST_NPP_FIELDS_HIST && (component || (*next)->is_pooled) &&
        (!((*next)->group & GST_NPP_FIELDS_COMPARED) || frame->compared))
      figures[count++] = *next;
  }
  if (count == 0)
    return;
  GstNppField *fields = gst_npp_record_add_lists(&regions->record, count, G_TYPE_DOUBLE,
                                                 cells->n_cells, regions->is_packed);
  gboolean has_empty = has_empty_region(cells);
  for (guint f = 0; f < count; f++) {
    fields[f].name = component ? figures[f]->names[component->letter] : figures[f]->name;
    if (figures[f]->kind == GST_NPP_FIGURE_SIMILARITY)
      fill_ssims(regions, frame, component, cells, (double *)(void *)fields[f].list.entries);
    else
      fill_column(&fields[f], figures[f], regions->style.depth, cells, has_empty);
  }
}

/* These come last among a component's figures, and its regions are then all areas. */
static void add_columns_of_bins(GstNppRegions *regions, const GstNppFrame *frame, guint component,
                                guint length) {
  const GstNppStyle *style = &regions->style;
  const GstNppFigure *const *figures = style->figures;
  while (*figures && (*figures)->group != GST_NPP_FIELDS_HIST)
    figures++;
  gboolean is_narrow = style->histogram_format == GST_NPP_LIST_BYTES;
  guint64 *columns[GST_NPP_MAX_FIGURES];
  for (guint f = 0; figures[f]; f++) {
    gboolean is_histogram = figures[f]->kind == GST_NPP_FIGURE_HISTOGRAM;
    gboolean has_bytes = is_histogram && is_narrow;
    columns[f] = gst_npp_record_add_list(
        &regions->record, figures[f]->names[frame->geometry->components[component].letter],
        has_bytes ? G_TYPE_UINT : G_TYPE_UINT64, (gsize)length * (is_histogram ? style->bins : 1),
        has_bytes || regions->is_packed);
  }
  gsize row_bytes = style->bins * (is_narrow ? sizeof(guint32) : sizeof(guint64));
  for (guint r = 0; r < length; r++) {
    GstNppHistogram histogram;
    gst_npp_histogram_init(&histogram, style->depth, gst_npp_frame_bins(frame, component, 1 + r),
                           NULL);
    for (guint f = 0; figures[f]; f++) {
      if (figures[f]->kind == GST_NPP_FIGURE_HISTOGRAM)
        gst_npp_histogram_rebin(&histogram, style->levels, style->bins, style->bins_are_values,
                                is_narrow, (guint8 *)columns[f] + r * row_bytes);
      else
        columns[f][r] = gst_npp_figure_of_bins(figures[f], style, &histogram);
    }
  }
}

static void add_to_pool(uint64_t *pool, const NppStatsCells *cells) {
  size_t length = cells->n_cells;
  for (size_t r = 0; r < length; r++) {
    pool[r] += cells->count[r];
    pool[length + r] += cells->diff_sum[r];
    pool[2 * length + r] += cells->diff_squares[r];
  }
}

/* A GPU leaves the cells in no cache, as arrays too short for the processor to see coming. */
void gst_npp_regions_prefetch(const GstNppFrame *frame) {
  enum {
    MOST_CELLS = 256,
    CELLS_IN_A_LINE = 8
  };
  guint length = MIN(frame->geometry->n_mapped, MOST_CELLS);
  for (guint c = 0; length && c < frame->geometry->n_components; c++) {
    const NppStatsCells *cells = gst_npp_frame_cells(frame, c);
    for (guint t = 0; t < G_N_ELEMENTS(totals); t++) {
      for (guint r = 0; ARRAY(cells, t) && r < length; r += CELLS_IN_A_LINE)
        __builtin_prefetch(ARRAY(cells, t) + r, 0, 2);
    }
  }
}

void gst_npp_regions_describe(GstNppRegions *regions, const GstNppFrame *frame) {
  size_t length = gst_npp_frame_count_regions(frame);
  gst_npp_record_truncate(&regions->record, regions->has_fixed_places ? 1 + N_PLACES : 0);
  if (regions->record.n_fields == 0)
    add_places(regions, frame, length);
  if (regions->capacity < length) {
    regions->capacity = length;
    regions->scratch =
        g_renew(uint64_t, regions->scratch, (POOLED_TOTALS + G_N_ELEMENTS(totals)) * length);
    regions->weighted_ssims = g_renew(double, regions->weighted_ssims, length);
  }

  uint64_t *pool = regions->scratch;
  if (frame->compared)
    memset(pool, 0, POOLED_TOTALS * length * sizeof *pool);
  for (guint c = 0; c < frame->geometry->n_components; c++) {
    NppStatsCells cells = gather(frame, c, length, pool + POOLED_TOTALS * length);
    add_columns(regions, frame, &frame->geometry->components[c], &cells);
    if (regions->style.has_bins)
      add_columns_of_bins(regions, frame, c, length);
    if (frame->compared)
      add_to_pool(pool, &cells);
  }
  NppStatsCells pooled = {length, pool, .diff_sum = pool + length,
                          .diff_squares = pool + 2 * length};
  add_columns(regions, frame, NULL, &pooled);
}

void gst_npp_regions_clear(GstNppRegions *regions) {
  gst_npp_record_clear(&regions->record);
  g_free(regions->scratch);
  g_free(regions->weighted_ssims);
}
