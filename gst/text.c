#include "gst/text.h"

#include <math.h>

/* A number, a text or a flat list of them, with the list's entries `first` up to `end`. */
typedef struct {
  const GValue *value;
  guint first, end;
} Slice;

typedef struct {
  const char *separator;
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

static const Dialect json = {",", "null", "null", append_json_string};
static const Dialect csv = {" ", "inf", "", append_csv_string};

/* A histogram has hundreds of these, and printf takes ten times as long. */
static void append_whole(GString *text, guint64 number) {
  char digits[20];
  char *first = digits + sizeof digits;
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  g_string_append_len(text, first, digits + sizeof digits - first);
}

static void append_real(GString *text, double number, const Dialect *dialect) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (isfinite(number))
    g_string_append(text, g_ascii_dtostr(digits, sizeof digits, number));
  else
    g_string_append(text, isnan(number) ? dialect->not_a_number : dialect->infinity);
}

static void append_scalar(GString *text, const GValue *value, const Dialect *dialect) {
  switch (G_VALUE_TYPE(value)) {
  case G_TYPE_UINT64:
    append_whole(text, g_value_get_uint64(value));
    break;
  case G_TYPE_INT:
    g_string_append(text, g_value_get_int(value) < 0 ? "-" : "");
    append_whole(text, ABS((gint64)g_value_get_int(value)));
    break;
  case G_TYPE_DOUBLE:
    append_real(text, g_value_get_double(value), dialect);
    break;
  case G_TYPE_STRING:
    dialect->append_string(text, g_value_get_string(value));
    break;
  default: {
    /* Other integers and booleans, which GStreamer spells as JSON does. */
    g_autofree char *serialized = gst_value_serialize(value);
    g_string_append(text, serialized);
  }
  }
}

static gboolean is_list(const GValue *value) {
  return G_VALUE_TYPE(value) == GST_TYPE_ARRAY || G_VALUE_TYPE(value) == G_TYPE_BYTES;
}

static Slice whole_list(const GValue *value) {
  return (Slice){value, 0,
                 G_VALUE_TYPE(value) == G_TYPE_BYTES
                     ? g_bytes_get_size(g_value_get_boxed(value)) / sizeof(guint32)
                     : gst_value_array_get_size(value)};
}

static void append_entries(GString *text, Slice slice, const Dialect *dialect) {
  const guint32 *counts = G_VALUE_TYPE(slice.value) == G_TYPE_BYTES
                              ? g_bytes_get_data(g_value_get_boxed(slice.value), NULL)
                              : NULL;
  for (guint i = slice.first; i < slice.end; i++) {
    if (i > slice.first)
      g_string_append_c(text, *dialect->separator);
    if (counts)
      append_whole(text, GUINT32_FROM_LE(counts[i]));
    else
      append_scalar(text, gst_value_array_get_value(slice.value, i), dialect);
  }
}

static gboolean is_absent(const GValue *value) {
  return !value ||
         (G_VALUE_TYPE(value) == G_TYPE_UINT64 && g_value_get_uint64(value) == GST_CLOCK_TIME_NONE);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the result, which is two levels */
static void append_object(GString *text, const GstStructure *structure) {
  g_string_append_c(text, '{');
  gsize start = text->len;
  for (int i = 0; i < gst_structure_n_fields(structure); i++) {
    const char *name = gst_structure_nth_field_name(structure, i);
    const GValue *value = gst_structure_get_value(structure, name);
    if (is_absent(value))
      continue;
    g_string_append(text, text->len > start ? ",\"" : "\"");
    g_string_append(text, name);
    g_string_append(text, "\":");
    if (G_VALUE_TYPE(value) == GST_TYPE_STRUCTURE) {
      append_object(text, gst_value_get_structure(value));
    } else if (is_list(value)) {
      g_string_append_c(text, '[');
      append_entries(text, whole_list(value), &json);
      g_string_append_c(text, ']');
    } else {
      append_scalar(text, value, &json);
    }
  }
  g_string_append_c(text, '}');
}

void gst_npp_text_append_json(GString *text, const GstStructure *result) {
  append_object(text, result);
  g_string_append_c(text, '\n');
}

/* `start` is the part of the result's own row that comes before `columns`. */
static void append_region_rows(GString *text, const GstStructure *regions, const char *start,
                               const char *const *columns) {
  guint n_columns = g_strv_length((char **)columns);
  const GValue **lists = g_new(const GValue *, n_columns);
  for (guint c = 0; c < n_columns; c++)
    lists[c] = gst_structure_get_value(regions, c == 0 ? "name" : columns[c]);
  guint rows = gst_value_array_get_size(gst_structure_get_value(regions, "name"));
  for (guint row = 0; row < rows; row++) {
    g_string_append(text, start);
    for (guint c = 0; c < n_columns; c++) {
      guint length = lists[c] ? whole_list(lists[c]).end / rows : 0;
      if (length)
        append_entries(text, (Slice){lists[c], row * length, (row + 1) * length}, &csv);
      g_string_append_c(text, columns[c + 1] ? ',' : '\n');
    }
  }
  g_free(lists);
}

void gst_npp_text_append_csv(GString *text, const GstStructure *result,
                             const char *const *columns) {
  const GValue *regions = gst_structure_get_value(result, "regions");
  const char *const *region_columns = NULL;
  g_autofree char *start = NULL;
  gsize row = text->len;
  for (const char *const *column = columns; *column; column++) {
    if (regions && !start && g_str_equal(*column, "region")) {
      region_columns = column;
      start = g_strdup(text->str + row);
    }
    const GValue *value = gst_structure_get_value(result, *column);
    if (value && is_list(value))
      append_entries(text, whole_list(value), &csv);
    else if (!is_absent(value))
      append_scalar(text, value, &csv);
    g_string_append_c(text, column[1] ? ',' : '\n');
  }
  if (region_columns)
    append_region_rows(text, gst_value_get_structure(regions), start, region_columns);
}
