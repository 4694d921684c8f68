#include "gst/video/parse.h"

#include "gst/failure.h"
#include <math.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ITEM_SEPARATORS ";\r\n"
#define QUOTED_CHARACTERS 60

static gboolean refuse(const char *text, const char *expected, GError **error) {
  g_autofree char *start = g_strndup(text, QUOTED_CHARACTERS);
  g_autofree char *quoted = g_utf8_make_valid(start, -1);
  return GST_NPP_BAD_SETTING(error, "\"%s\" is not %s", quoted, expected);
}

static void skip_spaces(const char **text) {
  while (g_ascii_isspace(**text))
    (*text)++;
}

/* Each take_ function moves past what it finds and the spaces around it. */
static gboolean take_word(const char **text, const char *word) {
  skip_spaces(text);
  if (g_ascii_strncasecmp(*text, word, strlen(word)) != 0)
    return FALSE;
  *text += strlen(word);
  skip_spaces(text);
  return TRUE;
}

static gboolean take_integer(const char **text, int minimum, int *value) {
  char *end;
  gint64 number = g_ascii_strtoll(*text, &end, 10);
  if (end == *text || number < minimum || number > G_MAXINT)
    return FALSE;
  *value = (int)number;
  *text = end;
  skip_spaces(text);
  return TRUE;
}

/* The next item of a list that is not blank, or NULL. */
static char *take_item(const char **text) {
  if (g_str_has_prefix(*text, BYTE_ORDER_MARK))
    *text += strlen(BYTE_ORDER_MARK);
  while (**text == ';' || g_ascii_isspace(**text))
    (*text)++;
  size_t length = strcspn(*text, ITEM_SEPARATORS);
  char *item = length ? g_strndup(*text, length) : NULL;
  *text += length;
  return item;
}

/* Whole pixels, or a percentage of `whole` of them. */
static gboolean take_pixels(const char **text, int minimum, int whole, double *pixels) {
  const char *rest = *text;
  skip_spaces(&rest);
  char *end;
  double percent = g_ascii_strtod(rest, &end);
  gboolean is_decimal = end > rest && end <= rest + strspn(rest, "0123456789.");
  rest = end;
  if (is_decimal && take_word(&rest, "%")) {
    *text = rest;
    *pixels = percent * whole / 100;
    return percent <= 100;
  }
  int number = 0;
  gboolean is_found = take_integer(text, minimum, &number);
  *pixels = number;
  return is_found;
}

/* Edges are rounded, not lengths, so that rectangles which touch still do at any size. */
static int round_length(double start, double length) {
  return (int)MIN(floor(start + length + 0.5) - floor(start + 0.5), G_MAXINT);
}

gboolean gst_npp_parse_rectangle(const char *text, GstNppRectangle frame,
                                 GstNppRectangle *rectangle, GError **error) {
  const char *rest = text;
  double x, y, width, height;
  if (!take_pixels(&rest, G_MININT, frame.width, &x) || !take_word(&rest, ",") ||
      !take_pixels(&rest, G_MININT, frame.height, &y) || !take_word(&rest, ",") ||
      !take_pixels(&rest, 0, frame.width, &width) || !take_word(&rest, ",") ||
      !take_pixels(&rest, 0, frame.height, &height) || *rest)
    return refuse(text,
                  "x,y,width,height in whole pixels or up to 100%, such as \"0,0,640,360\" or "
                  "\"0,0,50%,12.5%\"",
                  error);
  *rectangle = (GstNppRectangle){(int)floor(x + 0.5), (int)floor(y + 0.5), round_length(x, width),
                                 round_length(y, height)};
  return TRUE;
}

static gboolean check_room(const GArray *list, GError **error) {
  return list->len < GST_NPP_MAX_REGIONS ||
         GST_NPP_BAD_SETTING(error, "the limit is %d rectangles", GST_NPP_MAX_REGIONS);
}

gboolean gst_npp_parse_rectangles(const char *text, GstNppRectangle frame, GArray *rectangles,
                                  GError **error) {
  for (;;) {
    g_autofree char *item = take_item(&text);
    if (!item)
      return TRUE;
    GstNppRectangle rectangle;
    if (!check_room(rectangles, error) || !gst_npp_parse_rectangle(item, frame, &rectangle, error))
      return FALSE;
    g_array_append_val(rectangles, rectangle);
  }
}

static gboolean parse_region(char *item, GstNppRectangle frame, GstNppRegion *region,
                             GError **error) {
  char *equals = strchr(item, '=');
  if (!equals || equals == item || !g_utf8_validate(item, -1, NULL))
    return refuse(item, "name=x,y,width,height in UTF-8, such as \"door=0,0,64,128\"", error);
  *equals = '\0';
  region->name = g_strchomp(item);
  return gst_npp_parse_rectangle(equals + 1, frame, &region->rectangle, error);
}

gboolean gst_npp_parse_regions(const char *text, GstNppRectangle frame, GArray *regions,
                               GStringChunk *names, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (;;) {
    g_autofree char *item = take_item(&text);
    if (!item)
      return TRUE;
    GstNppRegion region;
    if (!check_room(regions, error) || !parse_region(item, frame, &region, error))
      return FALSE;
    char *name = g_string_chunk_insert_const(names, region.name);
    if (!g_hash_table_add(seen, name))
      return refuse(name, "a name of only one region", error);
    region.name = name;
    g_array_append_val(regions, region);
  }
}

gboolean gst_npp_parse_grid(const char *text, int *columns, int *rows, GError **error) {
  const char *rest = text;
  if (!take_integer(&rest, 1, columns) || !(take_word(&rest, "x") || take_word(&rest, "×")) ||
      !take_integer(&rest, 1, rows) || *rest)
    return refuse(text, "columns by rows, such as \"16x9\"", error);
  return (gint64)*columns * *rows <= GST_NPP_MAX_CELLS ||
         GST_NPP_BAD_SETTING(error, "the limit is %d cells", GST_NPP_MAX_CELLS);
}

static gboolean refuse_levels(const char *text, GError **error) {
  return refuse(text, "a list of two or more whole numbers, such as \"<0,16,236,256>\"", error);
}

gboolean gst_npp_parse_levels(const char *text, GArray *levels, GError **error) {
  const char *rest = text;
  const char *closing = "";
  if (take_word(&rest, "<"))
    closing = ">";
  else if (take_word(&rest, "["))
    closing = "]";

  int previous = G_MININT;
  do {
    int level;
    if (!take_integer(&rest, G_MININT, &level))
      return refuse_levels(text, error);
    if (level < previous)
      return GST_NPP_BAD_SETTING(error, "%d follows %d, and levels must not descend", level,
                                 previous);
    if (levels->len > GST_NPP_MAX_BINS)
      return GST_NPP_BAD_SETTING(error, "the limit is %d bins", GST_NPP_MAX_BINS);
    g_array_append_val(levels, level);
    previous = level;
  } while (take_word(&rest, ","));
  return (take_word(&rest, closing) && !*rest && levels->len >= 2) || refuse_levels(text, error);
}

gboolean gst_npp_parse_components(const char *text, guint *letters, GError **error) {
  *letters = 0;
  const char *rest = text;
  do {
    skip_spaces(&rest);
    const char *letter = *rest ? strchr(GST_NPP_LETTERS, g_ascii_tolower(*rest++)) : NULL;
    if (!letter)
      break;
    *letters |= 1u << (strlen(GST_NPP_LETTERS) - strlen(letter));
    skip_spaces(&rest);
    if (!*rest)
      return TRUE;
  } while (take_word(&rest, ","));
  return refuse(text, "a list of y, u, v, r, g, b and a, such as \"y,u\"", error);
}
