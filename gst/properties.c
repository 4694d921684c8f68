#include "gst/properties.h"

#include "gst/base.h"
#include "gst/parse.h"

/* A change while playing takes effect at the next frame. */
#define LIVE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)
#define STOPPED (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY)

static const GEnumValue backends[] = {
    {NPPSTATS_BACKEND_AUTO, "CUDA for frames that a usable GPU reads quickly, else the CPU",
     "auto"},
    {NPPSTATS_BACKEND_CPU, "The CPU", "cpu"},
    {NPPSTATS_BACKEND_CUDA, "CUDA, or an error that says why not", "cuda"},
    {0},
};

static const GEnumValue histogram_formats[] = {
    {GST_NPP_HISTOGRAM_ARRAY, "A GstValueArray of counts", "array"},
    {GST_NPP_HISTOGRAM_BYTES, "A GBytes of little-endian 32-bit counts", "bytes"},
    {GST_NPP_HISTOGRAM_NONE, "Percentiles only", "none"},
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

/* Registration cannot race: the base class's class_init makes the defaults, and so every type. */
static GType enum_type(const char *name, const GEnumValue *values) {
  GType type = g_type_from_name(name);
  return type ? type : g_enum_register_static(name, values);
}

static GType flags_type(const char *name, const GFlagsValue *values) {
  GType type = g_type_from_name(name);
  return type ? type : g_flags_register_static(name, values);
}

static GParamSpec *new_place_property(GstNppProperty id) {
  switch (id) {
  case GST_NPP_PROP_COMPONENTS:
    return g_param_spec_string(
        "components", "Components",
        "The components to measure, such as \"y\" or \"r,g,b,a\"; unset for all but alpha", NULL,
        LIVE);
  case GST_NPP_PROP_ROI:
    return g_param_spec_string(
        "roi", "Region of interest",
        "The rectangle to measure, as \"x,y,w,h\" in luma pixels; unset for the whole frame", NULL,
        LIVE);
  case GST_NPP_PROP_EXCLUDE:
    return g_param_spec_string("exclude", "Exclude",
                               "Rectangles to leave out of every figure, as \"x,y,w,h;...\"", NULL,
                               LIVE);
  case GST_NPP_PROP_MASK:
    return g_param_spec_string("mask", "Mask",
                               "A PNG file, scaled to the frame, whose black pixels are left out",
                               NULL, LIVE);
  case GST_NPP_PROP_REGIONS:
    return g_param_spec_string(
        "regions", "Regions",
        "Named rectangles that get figures of their own, as \"door=x,y,w,h;road=x,y,w,h\"", NULL,
        LIVE);
  case GST_NPP_PROP_GRID:
    return g_param_spec_string("grid", "Grid",
                               "Divide the roi into regions, columns by rows, such as \"16x9\"",
                               NULL, LIVE);
  default:
    return g_param_spec_boolean("detections", "Detections",
                                "Measure each frame's detector boxes as regions", FALSE, LIVE);
  }
}

static GParamSpec *new_histogram_property(GstNppProperty id) {
  switch (id) {
  case GST_NPP_PROP_BINS:
    return g_param_spec_uint("bins", "Bins",
                             "Bins between lower and upper; at most one for each code value", 1,
                             GST_NPP_MAX_BINS, 256, LIVE);
  case GST_NPP_PROP_LOWER:
    return g_param_spec_int("lower", "Lower", "The lowest code value of the first bin", 0, G_MAXINT,
                            0, LIVE);
  case GST_NPP_PROP_UPPER:
    return g_param_spec_int("upper", "Upper",
                            "The code value after the last bin; 0 for the format's whole range", 0,
                            G_MAXINT, 0, LIVE);
  case GST_NPP_PROP_LEVELS:
    return g_param_spec_string(
        "levels", "Levels",
        "Bin edges in place of bins, lower and upper, such as \"<0,16,236,256>\"", NULL, LIVE);
  case GST_NPP_PROP_HISTOGRAM_FORMAT:
    return g_param_spec_enum("histogram-format", "Histogram format", "How results hold the counts",
                             enum_type("GstNppHistogramFormat", histogram_formats),
                             GST_NPP_HISTOGRAM_ARRAY, LIVE);
  default:
    return g_param_spec_boolean("region-histograms", "Region histograms",
                                "Give each region a histogram and percentiles too", FALSE, LIVE);
  }
}

GParamSpec *gst_npp_property_new(GstNppProperty id) {
  switch (id) {
  case GST_NPP_PROP_BACKEND:
    return g_param_spec_enum("backend", "Backend", "Where frames are measured",
                             enum_type("GstNppBackend", backends), NPPSTATS_BACKEND_AUTO, LIVE);
  case GST_NPP_PROP_CUDA_DEVICE_ID:
    return g_param_spec_int("cuda-device-id", "CUDA device ID",
                            "The GPU for frames in system memory; -1 for the pipeline's own", -1,
                            G_MAXINT, -1, STOPPED);
  case GST_NPP_PROP_POST_MESSAGES:
    return g_param_spec_boolean(
        "post-messages", "Post messages",
        "Post each result as an element message; turn this off if nothing reads the bus", TRUE,
        LIVE);
  case GST_NPP_PROP_ATTACH_META:
    return g_param_spec_boolean("attach-meta", "Attach meta",
                                "Attach each result to its frame in a GstNppStatsMeta", FALSE,
                                LIVE);
  case GST_NPP_PROP_INTERVAL:
    return g_param_spec_uint64("interval", "Interval",
                               "Nanoseconds between measured frames; 0 measures every frame", 0,
                               G_MAXINT64, 0, LIVE);
  case GST_NPP_PROP_LOCATION:
    return g_param_spec_string("location", "Location",
                               "A file to log results to: NAME.jsonl (JSON Lines) or NAME.csv",
                               NULL, LIVE);
  case GST_NPP_PROP_APPEND:
    return g_param_spec_boolean("append", "Append",
                                "Add to an existing log instead of replacing it", TRUE, LIVE);
  case GST_NPP_PROP_MAX_IN_FLIGHT:
    return g_param_spec_uint(
        "max-in-flight", "Maximum in flight",
        "Frames on the GPU at once when upstream is seekable and not live; 0 for automatic", 0,
        GST_NPP_MAX_IN_FLIGHT, 0, LIVE);
  case GST_NPP_PROP_REFERENCE:
    return g_param_spec_enum(
        "reference", "Reference", "What a frame is compared with while the ref pad is not linked",
        enum_type("GstNppReference", references), GST_NPP_REFERENCE_PREVIOUS, LIVE);
  case GST_NPP_PROP_PAIRING:
    return g_param_spec_enum("pairing", "Pairing", "Which frame of the ref pad a frame pairs with",
                             enum_type("GstNppPairing", pairings), GST_NPP_PAIRING_TIME, LIVE);
  case GST_NPP_PROP_REF_TIMEOUT:
    return g_param_spec_uint64(
        "ref-timeout", "Reference timeout",
        "Nanoseconds that one input waits for the other while that holds up a live or common "
        "source; a frame waits six times as long otherwise",
        0, 24 * 3600 * GST_SECOND, 5 * GST_SECOND, LIVE);
  case GST_NPP_PROP_MEASURE:
    return g_param_spec_flags(
        "measure", "Measure", "The statistics to gather", flags_type("GstNppMeasure", measures),
        GST_NPP_FIELDS_SUM | GST_NPP_FIELDS_NORM | GST_NPP_FIELDS_HIST | GST_NPP_FIELDS_ERROR,
        LIVE);
  default:
    return id < GST_NPP_PROP_BINS ? new_place_property(id) : new_histogram_property(id);
  }
}

static gpointer make_defaults(gpointer unused) {
  static GstNppProperties defaults;
  for (GstNppProperty id = GST_NPP_PROP_BACKEND; id < GST_NPP_N_PROPS; id++) {
    g_autoptr(GParamSpec) spec = g_param_spec_ref_sink(gst_npp_property_new(id));
    g_param_value_set_default(spec, g_value_init(&defaults.values[id], spec->value_type));
  }
  return &defaults;
}

const GstNppProperties *gst_npp_properties_defaults(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_defaults, NULL);
}

void gst_npp_properties_copy(GstNppProperties *to, const GstNppProperties *from) {
  for (GstNppProperty id = GST_NPP_PROP_BACKEND; id < GST_NPP_N_PROPS; id++) {
    to->values[id] = (GValue)G_VALUE_INIT;
    gst_value_init_and_copy(&to->values[id], &from->values[id]);
  }
}

void gst_npp_properties_clear(GstNppProperties *properties) {
  for (GstNppProperty id = GST_NPP_PROP_BACKEND; id < GST_NPP_N_PROPS; id++)
    g_value_unset(&properties->values[id]);
}
