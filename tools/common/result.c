#include "tools/common/result.h"

#include <math.h>

#include "gst/results/meta.h"

double result_figure(const GstStructure *result, char letter, const char *figure) {
  char field[32];
  g_snprintf(field, sizeof field, "%c-%s", letter, figure);
  const GValue *value = gst_structure_get_value(result, letter ? field : figure);
  GValue number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  return value && g_value_transform(value, &number) ? g_value_get_double(&number) : NAN;
}

GstClockTime result_time(const GstStructure *result, const char *field) {
  GstClockTime time = GST_CLOCK_TIME_NONE;
  gst_structure_get_clock_time(result, field, &time);
  return time;
}

const char *result_region(const GstStructure *event) {
  return gst_structure_get_string(event, "region");
}

gboolean result_is_start(const GstStructure *event) {
  return g_strcmp0(gst_structure_get_string(event, "state"), "start") == 0;
}

void result_override(GstStructure *structure, const GstStructure *with) {
  for (int i = 0; i < gst_structure_n_fields(with); i++) {
    const char *name = gst_structure_nth_field_name(with, i);
    gst_structure_set_value(structure, name, gst_structure_get_value(with, name));
  }
}

const GstStructure *result_find_attached(GstBuffer *buffer, GstElement *element) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_NPP_META_NAME);
  const GValue *result =
      meta ? gst_structure_get_value(gst_custom_meta_get_structure(meta), GST_OBJECT_NAME(element))
           : NULL;
  return result ? gst_value_get_structure(result) : NULL;
}
