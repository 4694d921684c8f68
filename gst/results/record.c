#include "gst/results/record.h"

/* Lists are handed out as they lie in memory, and a text's pointer is as wide as a double. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN && sizeof(char *) == sizeof(guint64));

GstNppField *gst_npp_record_add_lists(GstNppRecord *record, guint count, GType entry_type,
                                      gsize length, gboolean is_packed) {
  gsize size = length * gst_npp_entry_size(entry_type);
  guint8 *entries = g_malloc_n(count, size);
  GValue bytes = {G_TYPE_BYTES, {{.v_pointer = g_bytes_new_take(entries, count * size)}}};
  for (guint rank = 0; rank < count; rank++) {
    GstNppField *field = gst_npp_record_add(record, NULL, bytes);
    field->list = (GstNppList){entry_type, rank ? entries + rank * size : entries, length};
    field->rank = rank;
    field->is_packed = is_packed;
    field->is_interned = FALSE;
    field->lent = NULL;
  }
  record->n_lists += count;
  return &record->fields[record->n_fields - count];
}

gpointer gst_npp_record_add_list(GstNppRecord *record, const char *name, GType entry_type,
                                 gsize length, gboolean is_packed) {
  GstNppField *field = gst_npp_record_add_lists(record, 1, entry_type, length, is_packed);
  field->name = name;
  return field->list.entries;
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
  while (record->n_lists && record->n_fields > length) {
    GstNppField *field = &record->fields[--record->n_fields];
    record->n_lists -= field->list.type != G_TYPE_INVALID;
    if (field->list.type && field->rank == 0)
      g_bytes_unref(field->value.data[0].v_pointer);
  }
  record->n_fields = MIN(record->n_fields, length);
}

void gst_npp_record_clear(GstNppRecord *record) {
  gst_npp_record_truncate(record, 0);
  gst_clear_structure(&record->pattern);
}
