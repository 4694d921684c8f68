/* Builds a GstStructure quickly, when it has the same fields as the last one.
 *
 * Setting a field searches those before it, so sixty fields cost more than a GPU takes to measure
 * the frame. The builder writes the values into the structure it built last, and copies that. */
#pragma once

#include <gst/gst.h>

/* A summary can have all seven components. */
#define GST_NPP_MAX_FIELDS 192

typedef struct {
  const char *name;
  GValue value;
} GstNppField;

/* All zero is an empty builder. */
typedef struct {
  GstNppField fields[GST_NPP_MAX_FIELDS];
  guint n_fields;

  GstStructure *pattern;
  const char *pattern_names[GST_NPP_MAX_FIELDS];
  GValue *pattern_values[GST_NPP_MAX_FIELDS];
  guint pattern_length;
} GstNppBuilder;

/* g_value_init() and a setter cost several times as much, for each of thousands of entries. */
#define GST_NPP_WHOLE(number) ((GValue){G_TYPE_UINT64, {{.v_uint64 = (number)}}})
#define GST_NPP_REAL(number) ((GValue){G_TYPE_DOUBLE, {{.v_double = (number)}}})
#define GST_NPP_INT(number) ((GValue){G_TYPE_INT, {{.v_int = (number)}}})

/* Takes the value. The name, and a value that is a string, are never freed. */
static inline GValue *gst_npp_builder_add(GstNppBuilder *builder, const char *name, GValue value) {
  g_assert(builder->n_fields < GST_NPP_MAX_FIELDS);
  builder->fields[builder->n_fields] = (GstNppField){name, value};
  return &builder->fields[builder->n_fields++].value;
}

void gst_npp_builder_add_text(GstNppBuilder *builder, const char *name, const char *text);

/* Returns the fields added since the last call. One builder always takes the same name. */
GstStructure *gst_npp_builder_finish(GstNppBuilder *builder, const char *name);
void gst_npp_builder_clear(GstNppBuilder *builder);
