#include "gst/results/text.h"

#include "gst/results/digits.h"
#include <math.h>

typedef struct {
  char separator;
  const char *infinity, *not_a_number;
  void (*append_string)(GString *text, const char *string);
} Dialect;

static void append_json_string(GString *text, const char *string) {
  g_autofree char *valid = g_utf8_make_valid(string, -1);
  g_string_append_c(text, '"');
  for (const char *c = valid; *c; c++) {
    if (*c == '"' || *c == '\\')
      g_string_append_c(text, '\\');
    if ((guchar)*c < ' ')
      g_string_append_printf(text, "\\u%04x", *c);
    else
      g_string_append_c(text, *c);
  }
  g_string_append_c(text, '"');
}

/* An apostrophe stops a spreadsheet from running a label as a formula. Control characters become
 * spaces, so that a row is a line. */
static void append_csv_string(GString *text, const char *string) {
  g_autofree char *valid = g_utf8_make_valid(string, -1);
  for (char *c = valid; *c; c++) {
    if (g_ascii_iscntrl(*c))
      *c = ' ';
  }
  char first = valid[strspn(valid, " ")];
  gboolean is_quoted = strpbrk(valid, "\",;") != NULL;
  g_string_append(text, is_quoted ? "\"" : "");
  g_string_append(text, first && strchr("=+-@", first) ? "'" : "");
  for (const char *c = valid; *c; c++) {
    if (*c == '"')
      g_string_append_c(text, '"');
    g_string_append_c(text, *c);
  }
  g_string_append(text, is_quoted ? "\"" : "");
}

static const Dialect json = {',', "null", "null", append_json_string};
static const Dialect csv = {' ', "inf", "", append_csv_string};

/* Where a number can be written at the end of the text, until end_at() says how far. */
static char *make_room(GString *text) {
  gsize length = text->len;
  if (text->allocated_len - length <= 1 + G_ASCII_DTOSTR_BUF_SIZE)
    g_string_truncate(g_string_set_size(text, length + 1 + G_ASCII_DTOSTR_BUF_SIZE), length);
  return text->str + length;
}

static void end_at(GString *text, char *end) {
  *end = '\0';
  text->len = end - text->str;
}

static void append_whole(GString *text, guint64 number) {
  end_at(text, gst_npp_digits_write_whole(make_room(text), number));
}

static void append_scalar(GString *text, const GValue *value, const Dialect *dialect) {
  switch (G_VALUE_TYPE(value)) {
  case G_TYPE_UINT64:
    append_whole(text, value->data[0].v_uint64);
    break;
  case G_TYPE_UINT:
    append_whole(text, value->data[0].v_uint);
    break;
  case G_TYPE_INT:
    if (value->data[0].v_int < 0)
      g_string_append_c(text, '-');
    append_whole(text, ABS((gint64)value->data[0].v_int));
    break;
  case G_TYPE_DOUBLE:
    if (isfinite(value->data[0].v_double))
      end_at(text, gst_npp_digits_write_real(make_room(text), value->data[0].v_double));
    else
      g_string_append(text,
                      isnan(value->data[0].v_double) ? dialect->not_a_number : dialect->infinity);
    break;
  case G_TYPE_STRING:
    dialect->append_string(text, value->data[0].v_pointer);
    break;
  default: {
    /* Other integers and booleans, which GStreamer spells as JSON does. */
    g_autofree char *serialized = gst_value_serialize(value);
    g_string_append(text, serialized);
  }
  }
}

static void append_entries(GString *text, GstNppList list, gsize first, gsize end,
                           const Dialect *dialect) {
  for (gsize i = first; i < end; i++) {
    GValue entry;
    gst_npp_list_get(list, i, &entry);
    if (i > first)
      g_string_append_c(text, dialect->separator);
    append_scalar(text, &entry, dialect);
  }
}

static gboolean is_absent(const GstNppField *field) {
  return !field || G_VALUE_TYPE(&field->value) == G_TYPE_INVALID ||
         (G_VALUE_TYPE(&field->value) == G_TYPE_UINT64 &&
          field->value.data[0].v_uint64 == GST_CLOCK_TIME_NONE);
}

static void append_field(GString *text, const GstNppField *field, const Dialect *dialect) {
  if (field->list.type)
    append_entries(text, field->list, 0, field->list.length, dialect);
  else
    append_scalar(text, &field->value, dialect);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the result, which is two levels */
static void append_object(GString *text, const GstNppRecord *record) {
  g_string_append_c(text, '{');
  gsize start = text->len;
  for (const GstNppField *field = record->fields; field < record->fields + record->n_fields;
       field++) {
    if (is_absent(field))
      continue;
    if (text->len > start)
      g_string_append_c(text, ',');
    g_string_append_c(text, '"');
    g_string_append(text, field->name);
    g_string_append_c(text, '"');
    g_string_append_c(text, ':');
    if (G_VALUE_TYPE(&field->value) == G_TYPE_POINTER) {
      append_object(text, g_value_get_pointer(&field->value));
    } else if (field->list.type) {
      append_field(g_string_append_c(text, '['), field, &json);
      g_string_append_c(text, ']');
    } else {
      append_field(text, field, &json);
    }
  }
  g_string_append_c(text, '}');
}

void gst_npp_text_append_object(GString *text, const GstNppRecord *result) {
  append_object(text, result);
  g_string_append_c(text, '\n');
}

void gst_npp_text_append_json(GString *text, const GstStructure *result) {
  g_auto(GstNppRecord) record = {0};
  gst_npp_record_add_structure(&record, result);
  gst_npp_text_append_object(text, &record);
}

/* Columns mostly come in the fields' order, so the search goes on from the last that was found. */
static const GstNppField *find_field(const GstNppRecord *record, const char *name, guint *next) {
  for (guint i = 0, at = *next; i < record->n_fields; i++, at++) {
    at = at < record->n_fields ? at : 0;
    if (record->fields[at].name[0] == name[0] && strcmp(record->fields[at].name, name) == 0) {
      *next = at + 1;
      return &record->fields[at];
    }
  }
  return NULL;
}

/* `start` is the part of the result's own row that comes before `columns`. */
static void append_region_rows(GString *text, const GstNppRecord *regions, const char *start,
                               const char *const *columns) {
  guint n_columns = g_strv_length((char **)columns);
  GstNppList *lists = g_new0(GstNppList, n_columns);
  for (guint c = 0, next = 0; c < n_columns; c++) {
    const GstNppField *field = find_field(regions, c == 0 ? "name" : columns[c], &next);
    if (field)
      lists[c] = field->list;
  }
  gsize rows = lists[0].length;
  for (gsize row = 0; row < rows; row++) {
    g_string_append(text, start);
    for (guint c = 0; c < n_columns; c++) {
      gsize length = lists[c].length / rows;
      append_entries(text, lists[c], row * length, (row + 1) * length, &csv);
      g_string_append_c(text, columns[c + 1] ? ',' : '\n');
    }
  }
  g_free(lists);
}

void gst_npp_text_append_csv(GString *text, const GstNppRecord *result,
                             const char *const *columns) {
  const GstNppRecord *regions = gst_npp_record_get_regions(result);
  const char *const *region_columns = NULL;
  g_autofree char *start = NULL;
  gsize row = text->len;
  guint next = 0;
  for (const char *const *column = columns; *column; column++) {
    if (regions && !start && g_str_equal(*column, "region")) {
      region_columns = column;
      start = g_strdup(text->str + row);
    }
    const GstNppField *field = find_field(result, *column, &next);
    if (!is_absent(field))
      append_field(text, field, &csv);
    g_string_append_c(text, column[1] ? ',' : '\n');
  }
  if (region_columns)
    append_region_rows(text, regions, start, region_columns);
}
