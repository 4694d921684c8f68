/* A result as plain fields, from which its structure and its lines of text are each made. */
#pragma once

#include <gst/gst.h>
#include <stdbool.h>

#define GST_NPP_MAX_FIELDS 192

typedef struct {
  GType type; /* UINT64, UINT, INT, DOUBLE, BOOLEAN or STRING */
  guint8 *entries;
  gsize length;
} GstNppList;

/* Names and texts are borrowed. */
typedef struct {
  const char *name;
  /* A number or a text; a pointer to a record; the GBytes that a list lies in; or, with no type, a
   * field that this result lacks, which still has its column in a CSV log. */
  GValue value;
  GstNppList list;  /* without its type, the other members mean nothing */
  guint rank;       /* among the lists in its GBytes, which the first owns */
  bool is_packed;   /* a structure holds the list as its bytes, and not as an array */
  bool is_interned; /* of a list of texts: they are never freed, and need no copies */
  gpointer lent;    /* see gst_npp_structure_lend() */
} GstNppField;

/* All zero is empty. One that is used again keeps its pattern, which makes its structures sooner.
 */
typedef struct {
  GstNppField fields[GST_NPP_MAX_FIELDS];
  guint n_fields;
  guint n_lists; /* among them; most records have none, and need no search for them */
  GstStructure *pattern;
  const char *pattern_names[GST_NPP_MAX_FIELDS];
} GstNppRecord;

#define GST_NPP_ABSENT ((GValue)G_VALUE_INIT)
#define GST_NPP_WHOLE(number) ((GValue){G_TYPE_UINT64, {{.v_uint64 = (number)}}})
#define GST_NPP_REAL(number) ((GValue){G_TYPE_DOUBLE, {{.v_double = (number)}}})
#define GST_NPP_INT(number) ((GValue){G_TYPE_INT, {{.v_int = (number)}}})
#define GST_NPP_TEXT(text) ((GValue){G_TYPE_STRING, {{.v_pointer = (gpointer)(text)}}})
#define GST_NPP_TABLE(record) ((GValue){G_TYPE_POINTER, {{.v_pointer = (record)}}})

/* Word by word: a wider load of words that were just stored would wait for them to reach the cache.
 */
static inline void gst_npp_value_move(GValue *to, GValue from) {
  to->g_type = from.g_type;
  to->data[0].v_uint64 = from.data[0].v_uint64;
  to->data[1].v_uint64 = from.data[1].v_uint64;
}

static inline GstNppField *gst_npp_record_add(GstNppRecord *record, const char *name,
                                              GValue value) {
  g_assert(record->n_fields < GST_NPP_MAX_FIELDS);
  GstNppField *field = &record->fields[record->n_fields++];
  field->name = name;
  gst_npp_value_move(&field->value, value);
  field->list.type = G_TYPE_INVALID;
  return field;
}

/* Returns the entries, to be filled in. */
gpointer gst_npp_record_add_list(GstNppRecord *record, const char *name, GType entry_type,
                                 gsize length, gboolean is_packed);

/* Several in one allocation. Returns the first, for the caller to name them all. */
GstNppField *gst_npp_record_add_lists(GstNppRecord *record, guint count, GType entry_type,
                                      gsize length, gboolean is_packed);

/* Borrows the fields of a structure of numbers and texts. */
void gst_npp_record_add_structure(GstNppRecord *record, const GstStructure *structure);

/* The record in the field `regions`, or NULL. */
GstNppRecord *gst_npp_record_get_regions(const GstNppRecord *record);

/* Drops the fields past the first `length`. */
void gst_npp_record_truncate(GstNppRecord *record, guint length);
void gst_npp_record_clear(GstNppRecord *record);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GstNppRecord, gst_npp_record_clear)

static inline gsize gst_npp_entry_size(GType type) {
  return type == G_TYPE_UINT64 || type == G_TYPE_DOUBLE || type == G_TYPE_STRING ? 8 : 4;
}

static inline gsize gst_npp_list_size(GstNppList list) {
  return list.length * gst_npp_entry_size(list.type);
}

/* A text is borrowed. */
static inline void gst_npp_list_get(GstNppList list, gsize index, GValue *entry) {
  entry->g_type = list.type;
  entry->data[0].v_uint64 = entry->data[1].v_uint64 = 0;
  if (gst_npp_entry_size(list.type) == 8)
    memcpy(entry->data, list.entries + index * 8, 8);
  else
    memcpy(entry->data, list.entries + index * 4, 4);
}
