#include "gst/settings.h"

#include "gst/failure.h"
#include "gst/parse.h"

/* Two frames behind the one being submitted hide the GPU's latency; more gain nothing. */
#define AUTOMATIC_IN_FLIGHT 3

/* NULL for a property that is unset or blank. */
static const char *text_of(const GValue *value) {
  const char *text = g_value_get_string(value);
  return text && text[strspn(text, " \t\r\n")] ? text : NULL;
}

static gboolean parse_text(GstNppSettings *settings, GstNppProperty id, const char *text,
                           GError **error) {
  switch (id) {
  case GST_NPP_PROP_COMPONENTS:
    return gst_npp_parse_components(text, &settings->letters, error);
  case GST_NPP_PROP_ROI:
    return gst_npp_parse_rectangle(text, &settings->roi, error);
  case GST_NPP_PROP_EXCLUDE:
    return gst_npp_parse_rectangles(text, settings->exclude, error);
  case GST_NPP_PROP_REGIONS:
    return gst_npp_parse_regions(text, settings->regions, settings->region_names, error);
  case GST_NPP_PROP_GRID:
    return gst_npp_parse_grid(text, &settings->grid_columns, &settings->grid_rows, error);
  case GST_NPP_PROP_LEVELS:
    return gst_npp_parse_levels(text, settings->levels, error);
  default:
    return TRUE;
  }
}

static gboolean parse_texts(GstNppSettings *settings, const GValue *values, GError **error) {
  for (GstNppProperty id = GST_NPP_PROP_BACKEND; id < GST_NPP_N_PROPS; id++) {
    const char *text = G_VALUE_HOLDS_STRING(&values[id]) ? text_of(&values[id]) : NULL;
    if (text && !parse_text(settings, id, text, error)) {
      g_autoptr(GParamSpec) spec = g_param_spec_ref_sink(gst_npp_property_new(id));
      g_prefix_error(error, "Bad %s: ", spec->name);
      return FALSE;
    }
  }
  guint n_regions = settings->regions->len + settings->grid_columns * settings->grid_rows;
  return n_regions <= GST_NPP_MAX_REGIONS ||
         GST_NPP_BAD_SETTING(error, "regions and grid make %u regions, and the limit is %d",
                             n_regions, GST_NPP_MAX_REGIONS);
}

GstNppSettings *gst_npp_settings_new(const GstNppProperties *properties, GstNppFields fields,
                                     GError **error) {
  const GValue *values = properties->values;
  guint measure = g_value_get_flags(&values[GST_NPP_PROP_MEASURE]);
  guint max_in_flight = g_value_get_uint(&values[GST_NPP_PROP_MAX_IN_FLIGHT]);
  g_autoptr(GstNppSettings) settings = g_new(GstNppSettings, 1);
  *settings = (GstNppSettings){
      .backend = g_value_get_enum(&values[GST_NPP_PROP_BACKEND]),
      .post_messages = g_value_get_boolean(&values[GST_NPP_PROP_POST_MESSAGES]),
      .attach_meta = g_value_get_boolean(&values[GST_NPP_PROP_ATTACH_META]),
      .interval = g_value_get_uint64(&values[GST_NPP_PROP_INTERVAL]),
      .max_in_flight = max_in_flight ? max_in_flight : AUTOMATIC_IN_FLIGHT,
      .location = g_strdup(text_of(&values[GST_NPP_PROP_LOCATION])),
      .append = g_value_get_boolean(&values[GST_NPP_PROP_APPEND]),
      .fields = fields & (measure | (measure & GST_NPP_FIELDS_NORM ? GST_NPP_FIELDS_SPREAD : 0)),
      .roi = GST_NPP_WHOLE_FRAME,
      .exclude = g_array_new(FALSE, FALSE, sizeof(GstNppRectangle)),
      .mask = g_strdup(text_of(&values[GST_NPP_PROP_MASK])),
      .regions = g_array_new(FALSE, FALSE, sizeof(GstNppRegion)),
      .region_names = g_string_chunk_new(256),
      .detections = g_value_get_boolean(&values[GST_NPP_PROP_DETECTIONS]),
      .bins = (int)g_value_get_uint(&values[GST_NPP_PROP_BINS]),
      .lower = g_value_get_int(&values[GST_NPP_PROP_LOWER]),
      .upper = g_value_get_int(&values[GST_NPP_PROP_UPPER]),
      .levels = g_array_new(FALSE, FALSE, sizeof(int32_t)),
      .histogram_format = g_value_get_enum(&values[GST_NPP_PROP_HISTOGRAM_FORMAT]),
      .region_histograms = g_value_get_boolean(&values[GST_NPP_PROP_REGION_HISTOGRAMS]),
      .reference = g_value_get_enum(&values[GST_NPP_PROP_REFERENCE]),
      .pairing = g_value_get_enum(&values[GST_NPP_PROP_PAIRING]),
      .ref_timeout = g_value_get_uint64(&values[GST_NPP_PROP_REF_TIMEOUT]),
  };
  return parse_texts(settings, values, error) ? g_steal_pointer(&settings) : NULL;
}

void gst_npp_settings_free(GstNppSettings *settings) {
  g_free(settings->location);
  g_array_unref(settings->exclude);
  g_free(settings->mask);
  g_array_unref(settings->regions);
  g_string_chunk_free(settings->region_names);
  g_array_unref(settings->levels);
  g_free(settings);
}
