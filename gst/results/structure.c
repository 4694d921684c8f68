/* Setting a field searches those before it, so sixty fields cost more than a GPU takes to measure
 * the frame. A structure is therefore a copy of a pattern with the right names, filled in order. */
#include "gst/results/structure.h"

#define FIELD_NAME_BYTES 16
#define STRING_BYTES 32

#if GST_CHECK_VERSION(1, 26, 0)
typedef const GstIdStr *FieldName;
#define fill_in_order gst_structure_map_in_place_id_str
#else
typedef GQuark FieldName;
#define fill_in_order gst_structure_map_in_place
#endif

static gboolean is_present(const GstNppField *field) {
  return G_VALUE_TYPE(&field->value) != G_TYPE_INVALID;
}

/* GStreamer keeps the first two members of its arrays those of a GArray, for callers that peek.
 * Appending checks types for 12 ns an entry on Zen 5, where this takes 1: for three histograms,
 * more than the GPU takes to measure the frame. */
static GValue new_array(const GstNppField *field) {
  const GstNppList list = field->list;
  GValue array = G_VALUE_INIT;
  GArray *entries = g_value_peek_pointer(gst_value_array_init(&array, list.length));
  GValue *values = (void *)entries->data;
  for (gsize i = 0; i < list.length; i++)
    gst_npp_list_get(list, i, &values[i]);
  for (gsize i = 0; list.type == G_TYPE_STRING && i < list.length; i++) {
    if (field->is_interned)
      values[i].data[1].v_uint = G_VALUE_NOCOPY_CONTENTS | G_VALUE_INTERNED_STRING;
    else
      values[i].data[0].v_pointer = g_strdup(values[i].data[0].v_pointer);
  }
  entries->len = list.length;
  return array;
}

static void set_list(GValue *value, const GstNppField *field) {
  gsize size = gst_npp_list_size(field->list);
  if (field->lent)
    *value = (GValue){GST_TYPE_ARRAY, {{.v_pointer = field->lent}, {G_VALUE_NOCOPY_CONTENTS}}};
  else if (field->is_packed)
    value->data[0].v_pointer =
        g_bytes_new_from_bytes(field->value.data[0].v_pointer, field->rank * size, size);
  else
    *value = new_array(field);
}

/* The pattern's values own nothing. */
static gboolean fill_field(FieldName name, GValue *value, gpointer data) {
  const GstNppField **next = data;
  while (!is_present(*next))
    (*next)++;
  const GstNppField *field = (*next)++;
  gpointer content = field->value.data[0].v_pointer;
  *value = field->value;
  if (field->list.type)
    set_list(value, field);
  else if (G_VALUE_TYPE(value) == G_TYPE_POINTER)
    *value =
        (GValue){GST_TYPE_STRUCTURE, {{.v_pointer = gst_npp_structure_new(content, field->name)}}};
  else if (G_VALUE_TYPE(value) == G_TYPE_STRING)
    value->data[0].v_pointer = g_strdup(content);
  return TRUE;
}

static gboolean fits_pattern(const GstNppRecord *record) {
  int length = 0;
  for (guint i = 0; i < record->n_fields; i++) {
    if (is_present(&record->fields[i]) && record->fields[i].name != record->pattern_names[length++])
      return FALSE;
  }
  return record->pattern && gst_structure_n_fields(record->pattern) == length;
}

static void make_pattern(GstNppRecord *record, const char *name) {
  gst_structure_take(&record->pattern, gst_structure_new_empty(name));
  for (guint i = 0, length = 0; i < record->n_fields; i++) {
    if (!is_present(&record->fields[i]))
      continue;
    record->pattern_names[length++] = record->fields[i].name;
    gst_structure_set_value(record->pattern, record->fields[i].name, &GST_NPP_INT(0));
  }
}

GstStructure *gst_npp_structure_new(GstNppRecord *record, const char *name) {
  if (!fits_pattern(record))
    make_pattern(record, name);
  GstStructure *structure = gst_structure_copy(record->pattern);
  const GstNppField *next = record->fields;
  fill_in_order(structure, fill_field, (gpointer)&next);
  return structure;
}

static gsize weigh_fields(const GstNppRecord *record) {
  gsize bytes = record->n_fields * (FIELD_NAME_BYTES + sizeof(GValue));
  const GstNppField *end = record->fields + (record->n_lists ? record->n_fields : 0);
  for (const GstNppField *field = record->fields; field < end; field++) {
    if (field->list.type && field->is_packed)
      bytes += gst_npp_list_size(field->list);
    else if (field->list.type && (!field->lent || field->is_interned))
      bytes += field->list.length *
               (sizeof(GValue) + (field->list.type == G_TYPE_STRING ? STRING_BYTES : 0));
  }
  return bytes;
}

gsize gst_npp_structure_weigh(const GstNppRecord *record) {
  const GstNppRecord *regions = gst_npp_record_get_regions(record);
  return weigh_fields(record) + (regions ? weigh_fields(regions) : 0);
}

typedef struct {
  GValue array;
  GBytes *bytes;
  gboolean is_interned;
} Loan;

static void end_loan(gpointer data) {
  g_autofree Loan *loan = data;
  /* Such entries own nothing, and need not be unset one by one. */
  if (loan->is_interned)
    ((GArray *)g_value_peek_pointer(&loan->array))->len = 0;
  g_value_unset(&loan->array);
  g_bytes_unref(loan->bytes);
}

/* An array has no reference count, and its copies are deep. */
void gst_npp_structure_lend(GstNppField *texts, GstNppField *keeper) {
  Loan *loan = g_new(Loan, 1);
  *loan = (Loan){new_array(texts), keeper->value.data[0].v_pointer, texts->is_interned};
  texts->lent = g_value_peek_pointer(&loan->array);
  gsize size;
  gconstpointer entries = g_bytes_get_data(loan->bytes, &size);
  keeper->value.data[0].v_pointer = g_bytes_new_with_free_func(entries, size, end_loan, loan);
}
