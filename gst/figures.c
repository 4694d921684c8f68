#include "gst/figures.h"

#include <math.h>

typedef enum {
  WHOLE, /* a double only past 64 bits, which takes months of pooled frames */
  REAL,
  PSNR,
  PERCENTILE,
  OUTSIDE,
  HISTOGRAM,
} Kind;

typedef struct {
  const char *names[GST_NPP_N_LETTERS];
  const char *name;   /* without a component */
  GstNppFields group; /* 0 for always */
  Kind kind;
  unsigned argument;  /* an NppStatsFigure, or the percentage */
  gboolean is_pooled; /* also given over all components */
} Figure;

#define NAMED(name)                                                                                \
  {"y-" name, "u-" name, "v-" name, "r-" name, "g-" name, "b-" name, "a-" name}, name

static const Figure figures[] = {
    {NAMED("count"), 0, WHOLE, NPPSTATS_COUNT},
    {NAMED("sum"), GST_NPP_FIELDS_SUM, WHOLE, NPPSTATS_SUM},
    {NAMED("mean"), GST_NPP_FIELDS_SUM, REAL, NPPSTATS_MEAN},
    {NAMED("min"), GST_NPP_FIELDS_SPREAD, WHOLE, NPPSTATS_MIN},
    {NAMED("max"), GST_NPP_FIELDS_SPREAD, WHOLE, NPPSTATS_MAX},
    {NAMED("stddev"), GST_NPP_FIELDS_SPREAD, REAL, NPPSTATS_STDDEV},
    /* Code values are never negative, so L1 is their sum and Inf their maximum. */
    {NAMED("l1"), GST_NPP_FIELDS_NORM, WHOLE, NPPSTATS_SUM},
    {NAMED("l2"), GST_NPP_FIELDS_NORM, REAL, NPPSTATS_L2},
    {NAMED("inf"), GST_NPP_FIELDS_NORM, WHOLE, NPPSTATS_MAX},
    {NAMED("rms"), GST_NPP_FIELDS_NORM, REAL, NPPSTATS_RMS},
    {NAMED("mae"), GST_NPP_FIELDS_ERROR, REAL, NPPSTATS_MAE, TRUE},
    {NAMED("mse"), GST_NPP_FIELDS_ERROR, REAL, NPPSTATS_MSE, TRUE},
    {NAMED("psnr"), GST_NPP_FIELDS_ERROR, PSNR, NPPSTATS_MSE, TRUE},
    {NAMED("diff-l1"), GST_NPP_FIELDS_ERROR, WHOLE, NPPSTATS_DIFF_L1},
    {NAMED("diff-l2"), GST_NPP_FIELDS_ERROR, REAL, NPPSTATS_DIFF_L2},
    {NAMED("diff-inf"), GST_NPP_FIELDS_ERROR, WHOLE, NPPSTATS_DIFF_INF},
    {NAMED("p10"), GST_NPP_FIELDS_HIST, PERCENTILE, 10},
    {NAMED("median"), GST_NPP_FIELDS_HIST, PERCENTILE, 50},
    {NAMED("p90"), GST_NPP_FIELDS_HIST, PERCENTILE, 90},
    {NAMED("outside"), GST_NPP_FIELDS_HIST, OUTSIDE},
    {NAMED("histogram"), GST_NPP_FIELDS_HIST, HISTOGRAM},
};

#define FOR_EACH_FIGURE(figure)                                                                    \
  for (const Figure *(figure) = figures; (figure) < figures + G_N_ELEMENTS(figures); (figure)++)

static NppStatsMeasure needs(const Figure *figure) {
  return figure->group == GST_NPP_FIELDS_HIST ? NPPSTATS_MEASURE_BINS
                                              : nppstats_figure_needs(figure->argument);
}

NppStatsMeasure gst_npp_figures_need(GstNppFields fields) {
  NppStatsMeasure measure = 0;
  FOR_EACH_FIGURE(figure) {
    if (figure->group & fields)
      measure |= needs(figure);
  }
  return measure;
}

void gst_npp_style_choose(GstNppStyle *style, GstNppFields fields, NppStatsMeasure measure) {
  style->has_bins = (fields & GST_NPP_FIELDS_HIST) && (measure & NPPSTATS_MEASURE_BINS);
  style->fields = fields;
  style->figures = 0;
  FOR_EACH_FIGURE(figure) {
    if (!(figure->group & ~fields) && !(needs(figure) & ~measure) &&
        (figure->kind != HISTOGRAM || style->histogram_format != GST_NPP_HISTOGRAM_NONE))
      style->figures |= G_GUINT64_CONSTANT(1) << (figure - figures);
  }
}

static gboolean is_chosen(const GstNppStyle *style, const Figure *figure) {
  return (style->figures >> (figure - figures) & 1) != 0;
}

static GValue new_array(guint length) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, length);
  return array;
}

/* The field that the next value goes in, or NULL if this is the first row. */
static GValue *next_column(GstNppTable *table) {
  guint column = table->column++;
  return table->rows && column < table->builder->n_fields ? &table->builder->fields[column].value
                                                          : NULL;
}

void gst_npp_table_put(GstNppTable *table, const char *name, GValue value) {
  if (!table->rows) {
    gst_npp_builder_add(table->builder, name, value);
    return;
  }
  GValue *array = next_column(table);
  if (!array)
    array = gst_npp_builder_add(table->builder, name, new_array(table->rows));
  gst_value_array_append_and_take_value(array, &value);
}

static uint64_t count_between(const GstNppStyle *style, const uint64_t *below, guint first,
                              guint end) {
  return nppstats_count_between(below, (size_t)1 << style->depth, style->levels[first],
                                style->levels[end]);
}

static void put_histogram_array(GstNppTable *table, const GstNppStyle *style, const char *name,
                                const uint64_t *below) {
  GValue *array = next_column(table);
  if (!array)
    array = gst_npp_builder_add(table->builder, name, new_array(MAX(table->rows, 1) * style->bins));
  for (guint bin = 0; bin < style->bins; bin++)
    gst_value_array_append_and_take_value(
        array, &GST_NPP_WHOLE(count_between(style, below, bin, bin + 1)));
}

/* The rows are written into the GBytes before anyone else has seen it. */
static void put_histogram_bytes(GstNppTable *table, const GstNppStyle *style, const char *name,
                                const uint64_t *below) {
  GValue *value = next_column(table);
  if (!value) {
    size_t size = (size_t)MAX(table->rows, 1) * style->bins * sizeof(guint32);
    value = gst_npp_builder_add(table->builder, name, (GValue){G_TYPE_BYTES});
    g_value_take_boxed(value, g_bytes_new_take(g_malloc(size), size));
  }
  guint32 *counts = (guint32 *)g_bytes_get_data(g_value_get_boxed(value), NULL);
  counts += (size_t)table->row * style->bins;
  for (guint bin = 0; bin < style->bins; bin++)
    counts[bin] = GUINT32_TO_LE(count_between(style, below, bin, bin + 1));
}

/* A frame's counts always do; a stream's may not. */
static gboolean counts_fit_32_bits(const GstNppStyle *style, const uint64_t *below) {
  if (count_between(style, below, 0, style->bins) <= G_MAXUINT32)
    return TRUE;
  for (guint bin = 0; bin < style->bins; bin++) {
    if (count_between(style, below, bin, bin + 1) > G_MAXUINT32)
      return FALSE;
  }
  return TRUE;
}

static GValue compute(const Figure *figure, const GstNppStyle *style, const NppStatsTotals *totals,
                      const uint64_t *below) {
  size_t values = (size_t)1 << style->depth;
  uint64_t whole;
  switch (figure->kind) {
  case PERCENTILE:
    return GST_NPP_WHOLE(nppstats_percentile(below, values, figure->argument));
  case OUTSIDE:
    return GST_NPP_WHOLE(totals->count - count_between(style, below, 0, style->bins));
  case PSNR:
    return GST_NPP_REAL(nppstats_psnr(totals, (double)(values - 1)));
  default:
    if (figure->kind == WHOLE && nppstats_figure_whole(totals, figure->argument, &whole))
      return GST_NPP_WHOLE(whole);
    return GST_NPP_REAL(totals->count ? nppstats_figure(totals, figure->argument) : NAN);
  }
}

static gboolean has_figures(const GstNppTable *table, const NppStatsTotals *totals) {
  return totals && (totals->count || table->rows);
}

static void put_component(GstNppTable *table, const GstNppStyle *style,
                          const GstNppSource *source) {
  FOR_EACH_FIGURE(figure) {
    const NppStatsTotals *totals =
        figure->group == GST_NPP_FIELDS_ERROR ? source->differences : source->values;
    if (!is_chosen(style, figure) || (figure->group && !has_figures(table, totals)))
      continue;
    const char *name = figure->names[source->letter];
    if (figure->kind != HISTOGRAM)
      gst_npp_table_put(table, name, compute(figure, style, totals, source->below));
    else if (style->histogram_format == GST_NPP_HISTOGRAM_BYTES &&
             counts_fit_32_bits(style, source->below))
      put_histogram_bytes(table, style, name, source->below);
    else
      put_histogram_array(table, style, name, source->below);
  }
}

void gst_npp_figures_put(GstNppTable *table, const GstNppStyle *style, const GstNppSource *sources,
                         guint n_sources) {
  NppStatsTotals pool = {0};
  const NppStatsTotals *differences = NULL;
  for (guint i = 0; i < n_sources; i++) {
    put_component(table, style, &sources[i]);
    if (sources[i].differences) {
      nppstats_totals_add(&pool, sources[i].differences);
      differences = &pool;
    }
  }
  if (!has_figures(table, differences))
    return;
  FOR_EACH_FIGURE(figure) {
    if (figure->is_pooled && is_chosen(style, figure))
      gst_npp_table_put(table, figure->name, compute(figure, style, differences, NULL));
  }
}

void gst_npp_figures_list(const GstNppStyle *style, const GstNppComponent *components,
                          guint n_components, GPtrArray *names) {
  for (guint c = 0; c < n_components; c++) {
    FOR_EACH_FIGURE(figure) {
      if (is_chosen(style, figure))
        g_ptr_array_add(names, (gpointer)figure->names[components[c].letter]);
    }
  }
  FOR_EACH_FIGURE(figure) {
    if (figure->is_pooled && is_chosen(style, figure))
      g_ptr_array_add(names, (gpointer)figure->name);
  }
}
