#include "tools/files/json.h"

#include <stdio.h>

#include "gst/results/text.h"

void json_add_array(GstStructure *object, const char *field) {
  GValue array = G_VALUE_INIT;
  gst_structure_take_value(object, field, g_value_init(&array, GST_TYPE_ARRAY));
}

/* In place, since a copy of the array for each entry would take quadratic time. */
static void append(GstStructure *object, const char *field, GValue *entry) {
  gst_value_array_append_and_take_value((GValue *)gst_structure_get_value(object, field), entry);
}

void json_append_object(GstStructure *object, const char *field, GstStructure *entry) {
  GValue value = G_VALUE_INIT;
  g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), entry);
  append(object, field, &value);
}

void json_append_text(GstStructure *object, const char *field, const char *entry) {
  GValue value = G_VALUE_INIT;
  g_value_set_string(g_value_init(&value, G_TYPE_STRING), entry);
  append(object, field, &value);
}

/* As the logs spell it: what stands between the name and the end in an object of one field. */
static void print_scalar(const GValue *value) {
  g_autoptr(GstStructure) object = gst_structure_new_empty("object");
  g_autoptr(GString) text = g_string_new(NULL);
  gst_structure_set_value(object, "x", value);
  gst_npp_text_append_json(text, object);
  const char *colon = strchr(text->str, ':');
  if (colon)
    printf("%.*s", (int)(strrchr(colon, '}') - colon - 1), colon + 1);
  else
    fputs("null", stdout);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a summary, which is four levels */
static void print_value(const GValue *value) {
  if (GST_VALUE_HOLDS_STRUCTURE(value)) {
    const GstStructure *object = gst_value_get_structure(value);
    putchar('{');
    for (int i = 0; i < gst_structure_n_fields(object); i++) {
      const char *name = gst_structure_nth_field_name(object, i);
      printf("%s\"%s\":", i ? "," : "", name);
      print_value(gst_structure_get_value(object, name));
    }
    putchar('}');
  } else if (GST_VALUE_HOLDS_ARRAY(value)) {
    putchar('[');
    for (guint i = 0; i < gst_value_array_get_size(value); i++) {
      fputs(i ? "," : "", stdout);
      print_value(gst_value_array_get_value(value, i));
    }
    putchar(']');
  } else {
    print_scalar(value);
  }
}

void json_print(const GstStructure *object) {
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_set_static_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), object);
  print_value(&value);
  putchar('\n');
}
