/* libFuzzer target for the properties that are typed as text. Whatever is accepted must keep the
 * promises that the rest of the plugin relies on. */
#include "gst/video/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const GstNppRectangle frame = {0, 0, 1919, 1081};

static void check_rectangle(GstNppRectangle rectangle) {
  g_assert_true(rectangle.width >= 0 && rectangle.height >= 0);
  g_autofree char *text =
      g_strdup_printf("%d,%d,%d,%d", rectangle.x, rectangle.y, rectangle.width, rectangle.height);
  GstNppRectangle again;
  g_assert_true(gst_npp_parse_rectangle(text, frame, &again, NULL));
  g_assert_cmpmem(&again, sizeof again, &rectangle, sizeof rectangle);
}

/* A refusal always says why, in text that can be shown. */
static gboolean is_accepted(gboolean outcome, GError **error) {
  g_assert_true(outcome ? !*error : *error && g_utf8_validate((*error)->message, -1, NULL));
  g_clear_error(error);
  return outcome;
}

static void fuzz_rectangles(const char *text, GError **error) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(GstNppRectangle));
  is_accepted(gst_npp_parse_rectangles(text, frame, list, error), error);
  for (guint i = 0; i < list->len; i++)
    check_rectangle(g_array_index(list, GstNppRectangle, i));
}

static void fuzz_regions(const char *text, GError **error) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(GstNppRegion));
  g_autoptr(GStringChunk) names = g_string_chunk_new(16);
  is_accepted(gst_npp_parse_regions(text, frame, list, names, error), error);
  for (guint i = 0; i < list->len; i++) {
    const GstNppRegion *region = &g_array_index(list, GstNppRegion, i);
    g_assert_true(*region->name && g_utf8_validate(region->name, -1, NULL));
    check_rectangle(region->rectangle);
  }
}

static void fuzz_levels(const char *text, GError **error) {
  g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(int32_t));
  if (is_accepted(gst_npp_parse_levels(text, list, error), error))
    g_assert_cmpuint(list->len, >=, 2);
  for (guint i = 1; i < list->len; i++)
    g_assert_cmpint(g_array_index(list, int32_t, i - 1), <=, g_array_index(list, int32_t, i));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
  GError *error = NULL;
  fuzz_rectangles(text, &error);
  fuzz_regions(text, &error);
  fuzz_levels(text, &error);
  int columns, rows;
  if (is_accepted(gst_npp_parse_grid(text, &columns, &rows, &error), &error))
    g_assert_true(columns > 0 && rows > 0 && columns * rows <= GST_NPP_MAX_CELLS);
  guint letters;
  if (is_accepted(gst_npp_parse_components(text, &letters, &error), &error))
    g_assert_true(letters > 0 && letters < 1u << GST_NPP_N_LETTERS);
  return 0;
}
