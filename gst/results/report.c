#include "gst/results/report.h"

#include "gst/failure.h"
#include "gst/results/origin.h"
#include "gst/results/regions.h"
#include "gst/results/similarity.h"

struct GstNppReport {
  GstNppFields fields;
  GstNppStyle style;
  int32_t *levels;
  gboolean has_uneven_bins;
  GstNppRecord record;
  GstNppRegions regions;
};

/* Also sets the style's number of bins. */
static int32_t *choose_levels(GstNppStyle *style, const GstNppReportSettings *settings,
                              GError **error) {
  if (settings->levels->len) {
    style->bins = settings->levels->len - 1;
    return g_memdup2(settings->levels->data, settings->levels->len * sizeof(int32_t));
  }
  int upper = settings->upper ? settings->upper : 1 << style->depth;
  if (upper <= settings->lower) {
    (void)GST_NPP_BAD_SETTING(error, "Bad lower: %d is not below the upper level, %d",
                              settings->lower, upper);
    return NULL;
  }
  style->bins = MIN(settings->bins, upper - settings->lower);
  int32_t *levels = g_new(int32_t, style->bins + 1);
  nppstats_even_levels(style->bins, settings->lower, upper, levels);
  return levels;
}

static gboolean has_uneven_bins(const GstNppStyle *style) {
  const int32_t *levels = style->levels;
  for (guint bin = 1; bin < style->bins; bin++) {
    if ((gint64)levels[bin + 1] - levels[bin] != (gint64)levels[1] - levels[0])
      return TRUE;
  }
  return FALSE;
}

GstNppReport *gst_npp_report_new(const GstNppReportSettings *settings,
                                 const GstNppGeometry *geometry, gboolean has_detections,
                                 GError **error) {
  GstNppStyle style = {geometry->format.depth, .histogram_format = settings->histogram_format};
  if (!geometry->choice.has_only_maps)
    gst_npp_style_choose(&style, settings->fields, geometry->choice.measure);
  int32_t *levels = NULL;
  if (style.has_bins && !(levels = choose_levels(&style, settings, error)))
    return NULL;
  style.levels = levels;
  gboolean is_uneven = levels && has_uneven_bins(&style);
  style.bins_are_values =
      levels && !is_uneven && levels[0] == 0 && levels[1] == 1 && style.bins <= 1u << style.depth;

  GstNppReport *report = g_new0(GstNppReport, 1);
  report->fields = settings->fields;
  report->levels = levels;
  report->style = report->regions.style = style;
  report->has_uneven_bins = is_uneven;
  gst_npp_style_choose(&report->regions.style, settings->fields & ~GST_NPP_FIELDS_MS_SSIM,
                       geometry->choice.region_measure);
  report->regions.is_packed = settings->region_format == GST_NPP_LIST_BYTES;
  report->regions.has_fixed_places = !has_detections;
  return report;
}

void gst_npp_report_free(GstNppReport *report) {
  gst_npp_record_clear(&report->record);
  gst_npp_regions_clear(&report->regions);
  g_free(report->levels);
  g_free(report);
}

static guint read_roi(const GstNppFrame *frame, GstNppSource *sources) {
  const GstNppGeometry *geometry = frame->geometry;
  for (guint c = 0; c < geometry->n_components; c++) {
    const NppStatsTotals *totals = gst_npp_frame_totals(frame, c, 0);
    sources[c] = (GstNppSource){geometry->components[c].letter, totals,
                                frame->compared ? totals : NULL, gst_npp_frame_bins(frame, c, 0)};
  }
  return geometry->n_components;
}

static void add_levels(const GstNppReport *report, GstNppRecord *record) {
  const GstNppStyle *style = &report->style;
  if (!style->has_bins)
    return;
  gst_npp_record_add(record, "lower", GST_NPP_INT(style->levels[0]));
  gst_npp_record_add(record, "upper", GST_NPP_INT(style->levels[style->bins]));
  if (report->has_uneven_bins)
    memcpy(gst_npp_record_add_list(record, "levels", G_TYPE_INT, style->bins + 1, FALSE),
           style->levels, (style->bins + 1) * sizeof *style->levels);
  else
    gst_npp_record_add(record, "levels", GST_NPP_ABSENT);
}

static void add_heading(const GstNppReport *report, const GstNppFrame *frame,
                        GstNppRecord *record) {
  const GstNppGeometry *geometry = frame->geometry;
  gst_npp_record_add_origin(record, frame->origin);
  gst_npp_record_add(record, "timestamp", GST_NPP_WHOLE(frame->times.timestamp));
  gst_npp_record_add(record, "stream-time", GST_NPP_WHOLE(frame->times.stream_time));
  gst_npp_record_add(record, "running-time", GST_NPP_WHOLE(frame->times.running_time));
  gst_npp_record_add(record, "duration", GST_NPP_WHOLE(frame->times.duration));
  if (frame->paired || (geometry->choice.measure & NPPSTATS_MEASURE_DIFF))
    gst_npp_record_add(record, "ref-timestamp",
                       frame->paired ? GST_NPP_WHOLE(frame->ref_timestamp) : GST_NPP_ABSENT);
  gst_npp_record_add(record, "frame", GST_NPP_WHOLE(frame->times.index));
  gst_npp_record_add(record, "format", GST_NPP_TEXT(geometry->format.info->name));
  gst_npp_record_add(record, "width", GST_NPP_INT(geometry->visible.width));
  gst_npp_record_add(record, "height", GST_NPP_INT(geometry->visible.height));
  gst_npp_record_add(record, "backend",
                     GST_NPP_TEXT(frame->backend == NPPSTATS_BACKEND_CUDA ? "cuda" : "cpu"));
  gst_npp_record_add(record, "memory", GST_NPP_TEXT(frame->memory));
  add_levels(report, record);
}

GstNppRecord *gst_npp_report_describe(GstNppReport *report, const GstNppFrame *frame) {
  GstNppRecord *record = &report->record;
  GstNppSource sources[GST_NPP_MAX_COMPONENTS];
  gst_npp_regions_prefetch(frame);
  gst_npp_record_truncate(record, 0);
  add_heading(report, frame, record);
  const GstNppSimilarity similarity = gst_npp_similarity_of_roi(frame);
  gst_npp_figures_add(record, &report->style, sources, read_roi(frame, sources), &similarity);
  if (gst_npp_frame_count_regions(frame)) {
    gst_npp_regions_describe(&report->regions, frame);
    gst_npp_record_add(record, "regions", GST_NPP_TABLE(&report->regions.record));
  }
  return record;
}

/* From the result of a frame with no samples. Its size shares the columns of the regions' sizes. */
GPtrArray *gst_npp_report_list_columns(const GstNppReport *report, const GstNppGeometry *geometry,
                                       GstNppOrigin origin) {
  GPtrArray *columns = g_ptr_array_new();
  g_auto(GstNppRecord) blank = {0};
  add_heading(report, &(GstNppFrame){.origin = origin, .geometry = geometry}, &blank);
  for (guint i = 0; i < blank.n_fields; i++) {
    if (!g_strv_contains(gst_npp_region_places, blank.fields[i].name))
      g_ptr_array_add(columns, (gpointer)blank.fields[i].name);
  }
  gst_npp_record_truncate(&blank, 0);
  gst_npp_record_add(&blank, "region", GST_NPP_ABSENT);
  for (const char *const *place = gst_npp_region_places; *place; place++)
    gst_npp_record_add(&blank, *place, GST_NPP_ABSENT);
  GstNppSource sources[GST_NPP_MAX_COMPONENTS];
  for (guint c = 0; c < geometry->n_components; c++)
    sources[c] = (GstNppSource){geometry->components[c].letter};
  gst_npp_figures_add(&blank, &report->style, sources, geometry->n_components, NULL);
  for (guint i = 0; i < blank.n_fields; i++)
    g_ptr_array_add(columns, (gpointer)blank.fields[i].name);
  g_ptr_array_add(columns, NULL);
  return columns;
}

gboolean gst_npp_report_pools_with(const GstNppReport *report, const GstNppReport *other) {
  return report->style.depth == other->style.depth && report->fields == other->fields;
}

void gst_npp_report_pool(const GstNppFrame *frame, GstNppSummary *summary) {
  GstNppSource sources[GST_NPP_MAX_COMPONENTS];
  gst_npp_summary_add(summary, sources, read_roi(frame, sources), frame->geometry->format.depth);
  if (frame->geometry->choice.similarity)
    gst_npp_summary_add_similarity(summary, gst_npp_similarity_of_roi(frame));
  summary->pairs += frame->paired;
  summary->unpaired += frame->has_partner && !frame->paired;
}

void gst_npp_report_summarize(const GstNppReport *report, const GstNppSummary *summary,
                              GstNppRecord *record) {
  add_levels(report, record);
  gst_npp_summary_describe(summary, &report->style, record);
}
