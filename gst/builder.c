#include "gst/builder.h"

void gst_npp_builder_add_text(GstNppBuilder *builder, const char *name, const char *text) {
  GValue *value = gst_npp_builder_add(builder, name, (GValue){G_TYPE_STRING});
  g_value_set_interned_string(value, text);
}

/* Numbers and interned strings own nothing, so they can be overwritten and copied cheaply. */
static gboolean is_plain(const GValue *value) {
  return G_VALUE_TYPE(value) <= G_TYPE_STRING;
}

static gboolean fits_pattern(const GstNppBuilder *builder) {
  if (!builder->pattern || builder->pattern_length != builder->n_fields)
    return FALSE;
  for (guint i = 0; i < builder->n_fields; i++) {
    if (builder->fields[i].name != builder->pattern_names[i])
      return FALSE;
  }
  return TRUE;
}

static void make_pattern(GstNppBuilder *builder, const char *name) {
  gst_npp_builder_clear(builder);
  builder->pattern = gst_structure_new_empty(name);
  builder->pattern_length = builder->n_fields;
  for (guint i = 0; i < builder->n_fields; i++) {
    builder->pattern_names[i] = builder->fields[i].name;
    gst_structure_set_value(builder->pattern, builder->fields[i].name, &GST_NPP_INT(0));
  }
  /* The values stay where they are, now that no field is added. */
  for (guint i = 0; i < builder->n_fields; i++)
    builder->pattern_values[i] =
        (GValue *)gst_structure_get_value(builder->pattern, builder->fields[i].name);
}

GstStructure *gst_npp_builder_finish(GstNppBuilder *builder, const char *name) {
  if (!fits_pattern(builder))
    make_pattern(builder, name);
  for (guint i = 0; i < builder->n_fields; i++) {
    if (is_plain(&builder->fields[i].value))
      *builder->pattern_values[i] = builder->fields[i].value;
  }
  GstStructure *structure = gst_structure_copy(builder->pattern);
  for (guint i = 0; i < builder->n_fields; i++) {
    if (!is_plain(&builder->fields[i].value))
      gst_structure_take_value(structure, builder->fields[i].name, &builder->fields[i].value);
  }
  builder->n_fields = 0;
  return structure;
}

void gst_npp_builder_clear(GstNppBuilder *builder) {
  gst_clear_structure(&builder->pattern);
}
