#include "gst/results/record.h"

/* Lists are handed out as they lie in memory, and a text's pointer is as wide as a double. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(char *) == sizeof(guint64));

gpointer gst_npp_record_add_list(GstNppRecord *record, const char *name, GType entry_type,
                                 gsize length, gboolean is_packed) {
  gpointer entries = g_malloc_n(length, gst_npp_entry_size(entry_type));
  GBytes *bytes = g_bytes_new_take(entries, length * gst_npp_entry_size(entry_type));
  GstNppField *field =
      gst_npp_record_add(record, name, (GValue){G_TYPE_BYTES, {{.v_pointer = bytes}}});
  field->entry_type = entry_type;
  field->is_packed = is_packed;
  return entries;
}

GstNppList gst_npp_field_get_list(const GstNppField *field) {
  gsize size;
  const guint8 *entries = g_bytes_get_data(field->value.data[0].v_pointer, &size);
  return (GstNppList){field->entry_type, entries, size / gst_npp_entry_size(field->entry_type)};
}

void gst_npp_record_add_structure(GstNppRecord *record, const GstStructure *structure) {
  for (int i = 0; i < gst_structure_n_fields(structure); i++) {
    const char *name = gst_structure_nth_field_name(structure, i);
    gst_npp_record_add(record, name, *gst_structure_get_value(structure, name));
  }
}

GstNppRecord *gst_npp_record_get_regions(const GstNppRecord *record) {
  for (guint i = record->n_fields; i-- > 0;) {
    if (G_VALUE_TYPE(&record->fields[i].value) == G_TYPE_POINTER)
      return g_value_get_pointer(&record->fields[i].value);
  }
  return NULL;
}

void gst_npp_record_truncate(GstNppRecord *record, guint length) {
  while (record->n_fields > length) {
    GstNppField *field = &record->fields[--record->n_fields];
    if (field->entry_type)
      g_bytes_unref(field->value.data[0].v_pointer);
  }
}

void gst_npp_record_clear(GstNppRecord *record) {
  gst_npp_record_truncate(record, 0);
  gst_clear_structure(&record->pattern);
}
