#include "gst/base/settings.h"

#include "gst/failure.h"
#include "gst/video/parse.h"

/* Two frames behind the one being submitted hide the GPU's latency; more gain nothing. */
#define AUTOMATIC_IN_FLIGHT 3

static const GEnumValue backends[] = {
    {NPPSTATS_BACKEND_AUTO, "CUDA for frames that a usable GPU reads quickly, else the CPU",
     "auto"},
    {NPPSTATS_BACKEND_CPU, "The CPU", "cpu"},
    {NPPSTATS_BACKEND_CUDA, "CUDA, or an error that says why not", "cuda"},
    {0},
};

static const GEnumValue histogram_formats[] = {
    {GST_NPP_LIST_ARRAY, "A GstValueArray of counts", "array"},
    {GST_NPP_LIST_BYTES, "A GBytes of little-endian 32-bit counts", "bytes"},
    {GST_NPP_LIST_NONE, "Percentiles only", "none"},
    {0},
};

static const GEnumValue region_formats[] = {
    {GST_NPP_LIST_ARRAY, "A GstValueArray", "array"},
    {GST_NPP_LIST_BYTES, "A GBytes of little-endian values", "bytes"},
    {0},
};

static const GEnumValue references[] = {
    {GST_NPP_REFERENCE_PREVIOUS, "The last measured frame", "previous"},
    {GST_NPP_REFERENCE_FIRST, "The first measured frame", "first"},
    {0},
};

static const GEnumValue pairings[] = {
    {GST_NPP_PAIRING_TIME, "The reference nearest in running time", "time"},
    {GST_NPP_PAIRING_INDEX, "The nth frame with the nth reference", "index"},
    {0},
};

static const GFlagsValue measures[] = {
    {GST_NPP_FIELDS_SUM, "Sum and mean", "sum"},
    {GST_NPP_FIELDS_NORM, "Norms, minimum, maximum and standard deviation", "norm"},
    {GST_NPP_FIELDS_HIST, "Histogram and percentiles", "hist"},
    {GST_NPP_FIELDS_ERROR, "Differences from the reference", "error"},
    {0},
};

static const GFlagsValue similarities[] = {
    {GST_NPP_SSIM, "SSIM of each component, as FFmpeg's filter has it", "ssim"},
    {GST_NPP_MS_SSIM, "MS-SSIM of luma, as libvmaf has it", "ms-ssim"},
    {0},
};

const GstNppSettings gst_npp_default_settings = {
    .report = {GST_NPP_FIELDS_SUM | GST_NPP_FIELDS_NORM | GST_NPP_FIELDS_HIST |
                   GST_NPP_FIELDS_ERROR,
               .bins = 256},
    .device = -1,
    .post_messages = TRUE,
    .append = TRUE,
    .ref_timeout = 5 * GST_SECOND,
};

#define AT(member) G_STRUCT_OFFSET(GstNppSettings, member)

const GstNppProperty gst_npp_settings_table[] = {
    {"backend", "Backend", G_TYPE_ENUM, AT(meter.backend), "Where frames are measured",
     .type_name = "GstNppBackend", backends},
    {"cuda-device-id", "CUDA device ID", G_TYPE_INT, AT(device),
     "The GPU for frames in system memory; -1 for the pipeline's own", -1, G_MAXINT,
     .needs_stop = TRUE},
    {"post-messages", "Post messages", G_TYPE_BOOLEAN, AT(post_messages),
     "Post each result as an element message; turn this off if nothing reads the bus"},
    {"attach-meta", "Attach meta", G_TYPE_BOOLEAN, AT(attach_meta),
     "Attach each result to its frame in a GstNppStatsMeta"},
    {"interval", "Interval", G_TYPE_UINT64, AT(interval),
     "Nanoseconds between measured frames; 0 measures every frame", 0, G_MAXINT64},
    {"roi", "Region of interest", G_TYPE_STRING, AT(typed.roi),
     "The rectangle to measure, as \"x,y,w,h\" in luma pixels or percent; unset for the whole "
     "frame"},
    {"exclude", "Exclude", G_TYPE_STRING, AT(typed.exclude),
     "Rectangles to leave out of every figure, as \"x,y,w,h;...\""},
    {"mask", "Mask", G_TYPE_STRING, AT(meter.scope.mask),
     "A PNG file, scaled to the frame, whose black pixels are left out"},
    {"regions", "Regions", G_TYPE_STRING, AT(typed.regions),
     "Named rectangles that get figures of their own, as \"door=x,y,w,h;road=x,y,w,h\""},
    {"grid", "Grid", G_TYPE_STRING, AT(typed.grid),
     "Divide the roi into regions, columns by rows, such as \"16x9\""},
    {"region-format", "Region format", G_TYPE_ENUM, AT(report.region_format),
     "How results hold each numeric column of the regions", .type_name = "GstNppRegionFormat",
     region_formats},
    {"location", "Location", G_TYPE_STRING, AT(location),
     "A file to log results to: NAME.jsonl (JSON Lines) or NAME.csv"},
    {"append", "Append", G_TYPE_BOOLEAN, AT(append),
     "Add to an existing log instead of replacing it"},
    {"max-in-flight", "Maximum in flight", G_TYPE_UINT, AT(meter.max_in_flight),
     "Frames measured at once when upstream is seekable and not live; 0 for automatic", 0,
     GST_NPP_MAX_IN_FLIGHT},

    {"components", "Components", G_TYPE_STRING, AT(typed.components),
     "The components to measure, such as \"y\" or \"r,g,b,a\"; unset for all but alpha"},
    {"detections", "Detections", G_TYPE_BOOLEAN, AT(meter.scope.detections),
     "Measure each frame's detector boxes as regions"},

    {"bins", "Bins", G_TYPE_UINT, AT(report.bins),
     "Bins between lower and upper; at most one for each code value", 1, GST_NPP_MAX_BINS},
    {"lower", "Lower", G_TYPE_INT, AT(report.lower), "The lowest code value of the first bin", 0,
     G_MAXINT},
    {"upper", "Upper", G_TYPE_INT, AT(report.upper),
     "The code value after the last bin; 0 for the format's whole range", 0, G_MAXINT},
    {"levels", "Levels", G_TYPE_STRING, AT(typed.levels),
     "Bin edges in place of bins, lower and upper, such as \"<0,16,236,256>\""},
    {"histogram-format", "Histogram format", G_TYPE_ENUM, AT(report.histogram_format),
     "How results hold the counts", .type_name = "GstNppHistogramFormat", histogram_formats},
    {"region-histograms", "Region histograms", G_TYPE_BOOLEAN, AT(region_histograms),
     "Give each region a histogram and percentiles too"},

    {"reference", "Reference", G_TYPE_ENUM, AT(meter.reference),
     "What a frame is compared with while the ref pad is not linked",
     .type_name = "GstNppReference", references},
    {"pairing", "Pairing", G_TYPE_ENUM, AT(pairing),
     "Which frame of the ref pad a frame pairs with", .type_name = "GstNppPairing", pairings},
    {"ref-timeout", "Reference timeout", G_TYPE_UINT64, AT(ref_timeout),
     "Nanoseconds that a live frame waits for its reference; other waits are six times as long", 0,
     24 * 3600 * GST_SECOND},
    {"similarity", "Similarity", G_TYPE_FLAGS, AT(similarity),
     "Measures of structural similarity to the reference", .type_name = "GstNppSimilarityFlags",
     similarities},

    {"measure", "Measure", G_TYPE_FLAGS, AT(report.fields), "The statistics to gather",
     .type_name = "GstNppMeasure", measures},
};

#define N_PROPERTIES G_N_ELEMENTS(gst_npp_settings_table)

void gst_npp_settings_install(GObjectClass *klass, GstNppFields fields) {
  /* The table's groups, each by its first property. */
  const struct {
    const char *first;
    gboolean is_wanted;
  } groups[] = {
      {"backend", fields == 0},
      {"components", fields != 0},
      {"bins", (fields & GST_NPP_FIELDS_HIST) != 0},
      {"reference", (fields & GST_NPP_FIELDS_ERROR) != 0},
      {"measure", (fields & (fields - 1)) != 0},
  };
  for (guint i = 0, group = 0; i < N_PROPERTIES; i++) {
    group += group + 1 < G_N_ELEMENTS(groups) &&
             g_str_equal(gst_npp_settings_table[i].name, groups[group + 1].first);
    if (groups[group].is_wanted)
      gst_npp_property_install(klass, gst_npp_settings_table, i, &gst_npp_default_settings);
  }
}

/* NULL for a property of another type. */
static char **text_of(GstNppSettings *settings, guint index) {
  const GstNppProperty *property = &gst_npp_settings_table[index];
  return property->type == G_TYPE_STRING ? G_STRUCT_MEMBER_P(settings, property->offset) : NULL;
}

GstNppSettings *gst_npp_settings_copy(const GstNppSettings *settings) {
  GstNppSettings *copy = g_memdup2(settings, sizeof *settings);
  for (guint i = 0; i < N_PROPERTIES; i++) {
    char **text = text_of(copy, i);
    if (text && *text)
      *text = (*text)[strspn(*text, " \t\r\n")] ? g_strdup(*text) : NULL;
  }
  copy->meter.scope.exclude = g_array_new(FALSE, FALSE, sizeof(GstNppRectangle));
  copy->meter.scope.regions = g_array_new(FALSE, FALSE, sizeof(GstNppRegion));
  copy->report.levels = g_array_new(FALSE, FALSE, sizeof(int32_t));
  copy->region_names = g_string_chunk_new(256);
  return copy;
}

void gst_npp_settings_free(GstNppSettings *settings) {
  for (guint i = 0; i < N_PROPERTIES; i++) {
    if (text_of(settings, i))
      g_free(*text_of(settings, i));
  }
  g_array_unref(settings->meter.scope.exclude);
  g_array_unref(settings->meter.scope.regions);
  g_array_unref(settings->report.levels);
  g_string_chunk_free(settings->region_names);
  g_free(settings);
}

/* These two return the name of a property that is malformed, or NULL. */
static const char *parse_rectangles(GstNppSettings *settings, GstNppRectangle frame,
                                    GError **error) {
  GstNppScope *scope = &settings->meter.scope;
  const char *text;
  scope->roi = GST_NPP_WHOLE_FRAME;
  g_array_set_size(scope->exclude, 0);
  g_array_set_size(scope->regions, 0);
  if ((text = settings->typed.roi) && !gst_npp_parse_rectangle(text, frame, &scope->roi, error))
    return "roi";
  if ((text = settings->typed.exclude) &&
      !gst_npp_parse_rectangles(text, frame, scope->exclude, error))
    return "exclude";
  if ((text = settings->typed.regions) &&
      !gst_npp_parse_regions(text, frame, scope->regions, settings->region_names, error))
    return "regions";
  return NULL;
}

static const char *parse_texts(GstNppSettings *settings, GError **error) {
  GstNppScope *scope = &settings->meter.scope;
  const char *text = parse_rectangles(settings, (GstNppRectangle){0}, error);
  if (text)
    return text;
  if ((text = settings->typed.grid) &&
      !gst_npp_parse_grid(text, &scope->grid_columns, &scope->grid_rows, error))
    return "grid";
  if ((text = settings->typed.components) &&
      !gst_npp_parse_components(text, &scope->letters, error))
    return "components";
  if ((text = settings->typed.levels) &&
      !gst_npp_parse_levels(text, settings->report.levels, error))
    return "levels";
  return NULL;
}

static GstNppChoice choose(const GstNppSettings *settings) {
  const GstNppReportSettings *report = &settings->report;
  NppStatsMeasure measure = gst_npp_figures_need(report->fields);
  int even_bins = CLAMP(report->upper - report->lower, 0, report->bins);
  return (GstNppChoice){measure,
                        measure & ~(settings->region_histograms ? 0 : NPPSTATS_MEASURE_BINS),
                        .unwanted = 1u << GST_NPP_A,
                        .bins = report->levels->len ? report->levels->len - 1 : (guint)even_bins,
                        .similarity = settings->similarity};
}

gboolean gst_npp_settings_parse(GstNppSettings *settings, GstNppFields fields,
                                const GstNppChoice *choice, GError **error) {
  const char *malformed = parse_texts(settings, error);
  if (malformed) {
    g_prefix_error(error, "Bad %s: ", malformed);
    return FALSE;
  }
  if (choice && choice->has_only_maps && (settings->typed.regions || settings->typed.grid))
    return GST_NPP_BAD_SETTING(error, "Bad %s: this element takes only roi, exclude and mask",
                               settings->typed.regions ? "regions" : "grid");
  GstNppFields picked = settings->report.fields;
  settings->report.fields =
      fields & (picked | (picked & GST_NPP_FIELDS_NORM ? GST_NPP_FIELDS_SPREAD : 0));
  settings->report.fields |= (settings->similarity & GST_NPP_SSIM ? GST_NPP_FIELDS_SSIM : 0) |
                             (settings->similarity & GST_NPP_MS_SSIM ? GST_NPP_FIELDS_MS_SSIM : 0);
  settings->meter.choice = choice ? *choice : choose(settings);
  settings->is_in_flight_automatic = settings->meter.max_in_flight == 0;
  if (settings->is_in_flight_automatic)
    settings->meter.max_in_flight = AUTOMATIC_IN_FLIGHT;
  return TRUE;
}

void gst_npp_settings_fit(GstNppSettings *settings, GstNppRectangle frame) {
  parse_rectangles(settings, frame, NULL);
}
