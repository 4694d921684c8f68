#include "gst/report.h"

#include "gst/failure.h"
#include "gst/parse.h"

static const char *const backend_names[] = {
    [NPPSTATS_BACKEND_CPU] = "cpu",
    [NPPSTATS_BACKEND_CUDA] = "cuda",
};

static const char *const memory_names[] = {
    [NPPSTATS_MEMORY_HOST] = "system",
    [NPPSTATS_MEMORY_PINNED] = "pinned",
    [NPPSTATS_MEMORY_DEVICE] = "cuda",
};

static gboolean choose_levels(GstNppStyle *style, const GstNppSettings *settings, GError **error) {
  if (settings->levels->len) {
    style->bins = settings->levels->len - 1;
    style->levels = g_memdup2(settings->levels->data, settings->levels->len * sizeof(int32_t));
    return TRUE;
  }
  int upper = settings->upper ? settings->upper : 1 << style->depth;
  if (upper <= settings->lower)
    return GST_NPP_BAD_SETTING(error, "Bad lower: %d is not below the upper level, %d",
                               settings->lower, upper);
  style->bins = MIN(settings->bins, upper - settings->lower);
  int32_t *levels = g_new(int32_t, style->bins + 1);
  nppstats_even_levels(style->bins, settings->lower, upper, levels);
  style->levels = levels;
  return TRUE;
}

static gboolean has_uneven_bins(const GstNppStyle *style) {
  const int32_t *levels = style->levels;
  for (guint bin = 1; bin < style->bins; bin++) {
    if ((gint64)levels[bin + 1] - levels[bin] != (gint64)levels[1] - levels[0])
      return TRUE;
  }
  return FALSE;
}

GstNppReport *gst_npp_report_new(const GstNppSettings *settings, const GstNppGeometry *geometry,
                                 GError **error) {
  GstNppStyle style = {geometry->format.depth, .histogram_format = settings->histogram_format};
  gst_npp_style_choose(&style, settings->fields, geometry->choice.measure);
  if (style.has_bins && !choose_levels(&style, settings, error))
    return NULL;

  GstNppReport *report = g_new0(GstNppReport, 1);
  report->style = style;
  report->region_style = style;
  gst_npp_style_choose(&report->region_style, settings->fields, geometry->choice.region_measure);
  report->has_uneven_bins = has_uneven_bins(&style);
  report->n_components = geometry->n_components;
  for (guint c = 0; c < geometry->n_components && style.has_bins; c++) {
    report->below[c] = g_new(uint64_t, (1 << style.depth) + 1);
    if (report->region_style.has_bins)
      report->region_below[c] = g_new(uint64_t, (1 << style.depth) + 1);
  }
  return report;
}

void gst_npp_report_free(GstNppReport *report) {
  g_free((gpointer)report->style.levels);
  for (guint c = 0; c < GST_NPP_MAX_COMPONENTS; c++) {
    g_free(report->below[c]);
    g_free(report->region_below[c]);
  }
  gst_npp_builder_clear(&report->builder);
  gst_npp_builder_clear(&report->region_builder);
  g_free(report);
}

gboolean gst_npp_report_check_size(const GstNppReport *report, guint n_regions, GError **error) {
  if (n_regions > GST_NPP_MAX_REGIONS)
    return GST_NPP_BAD_SETTING(error, "A frame has %u regions and detections, and the limit is %d",
                               n_regions, GST_NPP_MAX_REGIONS);
  /* Percentiles need a count for every code value, however few the bins. */
  guint length = MAX(report->style.bins, 1u << report->style.depth);
  if (report->region_style.has_bins &&
      (guint64)n_regions * report->n_components * length > GST_NPP_MAX_HISTOGRAM_ENTRIES)
    return GST_NPP_BAD_SETTING(error,
                               "Bad region-histograms: %u regions of %u components with %u counts "
                               "each are past the limit of %d counts",
                               n_regions, report->n_components, length,
                               GST_NPP_MAX_HISTOGRAM_ENTRIES);
  return TRUE;
}

static void read_area(const GstNppFrame *frame, guint area, uint64_t *const *below,
                      GstNppSource *sources) {
  for (guint c = 0; c < frame->n_components; c++) {
    const NppStatsTotals *totals = gst_npp_frame_totals(frame, c, area);
    sources[c] = (GstNppSource){frame->components[c].letter, totals,
                                frame->compared ? totals : NULL, below[c]};
    if (below[c])
      nppstats_cumulate(gst_npp_frame_bins(frame, c, area), (size_t)1 << frame->format->depth,
                        below[c]);
  }
}

void gst_npp_report_read(GstNppReport *report, const GstNppFrame *frame) {
  read_area(frame, 0, report->below, report->sources);
}

static void add_levels(const GstNppReport *report, GstNppBuilder *builder) {
  const GstNppStyle *style = &report->style;
  if (!style->has_bins)
    return;
  gst_npp_builder_add(builder, "lower", GST_NPP_INT(style->levels[0]));
  gst_npp_builder_add(builder, "upper", GST_NPP_INT(style->levels[style->bins]));
  if (!report->has_uneven_bins)
    return;
  GValue *levels = gst_npp_builder_add(builder, "levels", (GValue)G_VALUE_INIT);
  gst_value_array_init(levels, style->bins + 1);
  for (guint i = 0; i <= style->bins; i++)
    gst_value_array_append_and_take_value(levels, &GST_NPP_INT(style->levels[i]));
}

static GValue describe_regions(GstNppReport *report, const GstNppFrame *frame) {
  for (guint r = 0; r < frame->n_regions; r++) {
    const GstNppRegion *region = &frame->regions[r];
    GstNppTable table = {&report->region_builder, frame->n_regions, r};
    GValue name = {G_TYPE_STRING};
    g_value_take_string(&name, g_utf8_make_valid(region->name, -1));
    gst_npp_table_put(&table, "name", name);
    gst_npp_table_put(&table, "left", GST_NPP_INT(region->rectangle.x));
    gst_npp_table_put(&table, "top", GST_NPP_INT(region->rectangle.y));
    gst_npp_table_put(&table, "width", GST_NPP_INT(region->rectangle.width));
    gst_npp_table_put(&table, "height", GST_NPP_INT(region->rectangle.height));
    GstNppSource sources[GST_NPP_MAX_COMPONENTS];
    read_area(frame, 1 + r, report->region_below, sources);
    gst_npp_figures_put(&table, &report->region_style, sources, frame->n_components);
  }
  GValue regions = {GST_TYPE_STRUCTURE};
  g_value_take_boxed(&regions, gst_npp_builder_finish(&report->region_builder, "regions"));
  return regions;
}

GstStructure *gst_npp_report_describe(GstNppReport *report, const GstNppFrame *frame,
                                      const char *name) {
  GstNppBuilder *builder = &report->builder;
  gst_npp_builder_add(builder, "timestamp", GST_NPP_WHOLE(frame->timestamp));
  gst_npp_builder_add(builder, "stream-time", GST_NPP_WHOLE(frame->stream_time));
  gst_npp_builder_add(builder, "running-time", GST_NPP_WHOLE(frame->running_time));
  gst_npp_builder_add(builder, "duration", GST_NPP_WHOLE(frame->duration));
  if (frame->paired)
    gst_npp_builder_add(builder, "ref-timestamp", GST_NPP_WHOLE(frame->ref_timestamp));
  gst_npp_builder_add(builder, "frame", GST_NPP_WHOLE(frame->index));
  gst_npp_builder_add_text(builder, "format", frame->format->info->name);
  gst_npp_builder_add(builder, "width", GST_NPP_INT(frame->width));
  gst_npp_builder_add(builder, "height", GST_NPP_INT(frame->height));
  gst_npp_builder_add_text(builder, "backend", backend_names[frame->backend]);
  gst_npp_builder_add_text(builder, "memory", memory_names[frame->memory]);
  add_levels(report, builder);
  gst_npp_figures_put(&(GstNppTable){builder}, &report->style, report->sources,
                      frame->n_components);
  if (frame->n_regions)
    gst_npp_builder_add(builder, "regions", describe_regions(report, frame));
  return gst_npp_builder_finish(builder, name);
}

static void add_names(GPtrArray *columns, const char *const *names) {
  for (; *names; names++)
    g_ptr_array_add(columns, (gpointer)*names);
}

#define ADD_NAMES(columns, ...) add_names(columns, (const char *const[]){__VA_ARGS__, NULL})

GPtrArray *gst_npp_report_list_columns(const GstNppReport *report, const GstNppGeometry *geometry) {
  GPtrArray *columns = g_ptr_array_new();
  ADD_NAMES(columns, "timestamp", "stream-time", "running-time", "duration");
  if (geometry->choice.measure & NPPSTATS_MEASURE_DIFF)
    ADD_NAMES(columns, "ref-timestamp");
  ADD_NAMES(columns, "frame", "format", "backend", "memory");
  if (report->style.has_bins)
    ADD_NAMES(columns, "lower", "upper", "levels");
  ADD_NAMES(columns, "region", "left", "top", "width", "height");
  gst_npp_figures_list(&report->style, geometry->components, geometry->n_components, columns);
  g_ptr_array_add(columns, NULL);
  return columns;
}

void gst_npp_report_summarize(const GstNppReport *report, const GstNppSummary *summary,
                              GstNppBuilder *builder) {
  GstNppSource sources[GST_NPP_N_LETTERS];
  guint n_sources = gst_npp_summary_get_sources(summary, sources);
  add_levels(report, builder);
  gst_npp_figures_put(&(GstNppTable){builder}, &report->style, sources, n_sources);
}
