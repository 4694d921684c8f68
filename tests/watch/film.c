#include "tests/watch/film.h"

#include <gst/app/app.h>
#include <nppstats/nppstats.h>
#include <string.h>

#define PATIENCE_SECONDS 120

Picture picture_new(int width, int height, guint8 value) {
  Picture picture = {width, height, g_malloc((gsize)width * height)};
  picture_fill(&picture, 0, 0, width, height, value);
  return picture;
}

void picture_clear(Picture *picture) {
  g_clear_pointer(&picture->luma, g_free);
}

static gsize size_of(const Picture *picture) {
  return (gsize)picture->width * picture->height;
}

void picture_fill(Picture *picture, int x, int y, int width, int height, guint8 value) {
  for (int row = y; row < MIN(y + height, picture->height); row++)
    memset(picture->luma + row * picture->width + x, value, MIN(width, picture->width - x));
}

void picture_draw_scene(Picture *picture, guint32 seed, int level, int contrast) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  for (int y = 0; y < picture->height; y++)
    picture_fill(picture, 0, y, picture->width, 1, level + contrast * y / picture->height / 2);
  for (int box = 0; box < 60; box++) {
    int x = g_rand_int_range(random, 0, picture->width);
    int y = g_rand_int_range(random, 0, picture->height);
    int size = g_rand_int_range(random, 2, picture->height / 3);
    picture_fill(picture, x, y, size, size, level + g_rand_int_range(random, -contrast, contrast));
  }
}

void picture_add_noise(Picture *picture, guint32 seed, int amplitude) {
  guint64 state = seed * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
  for (gsize i = 0; i < size_of(picture); i++) {
    state = state * G_GUINT64_CONSTANT(6364136223846793005) + 1;
    int value = picture->luma[i] + (int)((state >> 32) * (2 * amplitude + 1) >> 32) - amplitude;
    picture->luma[i] = CLAMP(value, 0, 255);
  }
}

static void average_line(guint8 *line, int length, int step, int radius) {
  g_autofree int *below = g_new0(int, length + 1);
  for (int i = 0; i < length; i++)
    below[i + 1] = below[i] + line[i * step];
  for (int i = 0; i < length; i++) {
    int first = MAX(i - radius, 0);
    int count = MIN(i + radius + 1, length) - first;
    line[i * step] = (below[first + count] - below[first] + count / 2) / count;
  }
}

void picture_blur(Picture *picture, int radius) {
  for (int pass = 0; pass < 3; pass++) {
    for (int y = 0; y < picture->height; y++)
      average_line(picture->luma + y * picture->width, picture->width, 1, radius);
    for (int x = 0; x < picture->width; x++)
      average_line(picture->luma + x, picture->height, picture->width, radius);
  }
}

void picture_put_in_bars(Picture *picture, Bars bars, guint32 seed) {
  g_auto(Picture) whole = *picture;
  *picture = picture_new(whole.width, whole.height, bars.level);
  picture_add_noise(picture, seed, bars.noise);
  int left = (whole.width - bars.width) / 2;
  int top = (whole.height - bars.height) / 2;
  for (int y = 0; y < bars.height; y++) {
    const guint8 *row = whole.luma + y * whole.height / bars.height * whole.width;
    for (int x = 0; x < bars.width; x++)
      picture->luma[(top + y) * whole.width + left + x] = row[x * whole.width / bars.width];
  }
}

/* ---- The pipeline ---- */

static GstBusSyncReply collect(GstBus *bus, GstMessage *message, gpointer events) {
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    g_error("%s", gst_structure_to_string(gst_message_get_structure(message)));
  if (gst_message_has_name(message, "nppwatch"))
    g_async_queue_push(events, gst_structure_copy(gst_message_get_structure(message)));
  return GST_BUS_PASS;
}

Rig *rig_new(const char *elements, ...) {
  va_list arguments;
  va_start(arguments, elements);
  g_autofree char *rest = g_strdup_vprintf(elements, arguments);
  va_end(arguments);
  g_test_message("%s", rest);
  g_autofree char *description =
      g_strconcat("appsrc name=source format=time block=true ", rest, NULL);

  g_autoptr(GError) error = NULL;
  Rig *rig = g_new0(Rig, 1);
  rig->pipeline = gst_parse_launch(description, &error);
  g_assert_no_error(error);
  rig->source = gst_bin_get_by_name(GST_BIN(rig->pipeline), "source");
  rig->watch = gst_bin_get_by_name(GST_BIN(rig->pipeline), "watch");
  rig->events = g_async_queue_new_full((GDestroyNotify)gst_structure_free);
  gst_bus_set_sync_handler(GST_ELEMENT_BUS(rig->pipeline), collect, rig->events, NULL);
  gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
  return rig;
}

void rig_free(Rig *rig) {
  gst_element_set_state(rig->pipeline, GST_STATE_NULL);
  gst_object_unref(rig->source);
  gst_object_unref(rig->watch);
  gst_object_unref(rig->pipeline);
  g_async_queue_unref(rig->events);
  g_free(rig);
}

GstBuffer *rig_make_buffer(Rig *rig, const Picture *picture) {
  g_autoptr(GstCaps) caps = gst_caps_new_simple(
      "video/x-raw", "format", G_TYPE_STRING, "I420", "width", G_TYPE_INT, picture->width, "height",
      G_TYPE_INT, picture->height, "framerate", GST_TYPE_FRACTION, FILM_RATE, 1, NULL);
  gst_app_src_set_caps(GST_APP_SRC(rig->source), caps);
  gsize size = size_of(picture);
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, size * 3 / 2, NULL);
  gst_buffer_fill(buffer, 0, picture->luma, size);
  gst_buffer_memset(buffer, size, 128, size / 2);
  GST_BUFFER_DURATION(buffer) = GST_SECOND / FILM_RATE;
  GST_BUFFER_PTS(buffer) = rig->frames++ * GST_BUFFER_DURATION(buffer);
  return buffer;
}

void rig_push(Rig *rig, GstBuffer *buffer) {
  g_assert_cmpint(gst_app_src_push_buffer(GST_APP_SRC(rig->source), buffer), ==, GST_FLOW_OK);
}

void rig_show(Rig *rig, const Picture *picture, int frames) {
  for (int i = 0; i < frames; i++)
    rig_push(rig, rig_make_buffer(rig, picture));
}

GstStructure *rig_next_event(Rig *rig) {
  GstStructure *event = g_async_queue_timeout_pop(rig->events, PATIENCE_SECONDS * G_USEC_PER_SEC);
  g_assert_nonnull(event);
  return event;
}

void rig_finish(Rig *rig) {
  gst_app_src_end_of_stream(GST_APP_SRC(rig->source));
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(rig->pipeline), PATIENCE_SECONDS * GST_SECOND, GST_MESSAGE_EOS);
  g_assert_nonnull(end);
}

char *rig_take_story(Rig *rig) {
  GString *story = g_string_new("");
  while (g_async_queue_length(rig->events) > 0) {
    g_autoptr(GstStructure) event = rig_next_event(rig);
    const char *region = gst_structure_get_string(event, "region");
    gboolean is_start = g_str_equal(gst_structure_get_string(event, "state"), "start");
    guint64 time = 0;
    g_assert_true(gst_structure_get_uint64(event, "stream-time", &time));
    g_string_append_printf(story, "%s%c%s%s%s@%.1f", story->len ? " " : "", is_start ? '+' : '-',
                           gst_structure_get_string(event, "event"), region ? ":" : "",
                           region ? region : "", (double)time / GST_SECOND);
  }
  return g_string_free(story, FALSE);
}

void rig_expect_story(Rig *rig, const char *expected) {
  rig_finish(rig);
  g_autofree char *story = rig_take_story(rig);
  g_assert_cmpstr(story, ==, expected);
}

const GstStructure *result_of(GstSample *sample) {
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), "GstNppStatsMeta");
  return gst_value_get_structure(
      gst_structure_get_value(gst_custom_meta_get_structure(meta), "watch"));
}

double figure_of(const GstStructure *structure, const char *field) {
  double value = 0;
  g_assert_true(gst_structure_get_double(structure, field, &value));
  return value;
}

/* ---- Faults ---- */

static void blacken(Picture *picture, int frame) {
  memset(picture->luma, 16, size_of(picture));
}

static void overexpose(Picture *picture, int frame) {
  for (gsize i = 0; i < size_of(picture); i++)
    picture->luma[i] = MIN(picture->luma[i] * 6, 235);
}

static void cover(Picture *picture, int frame) {
  for (gsize i = 0; i < size_of(picture); i++)
    picture->luma[i] = 55 + picture->luma[i] / 40;
  picture_add_noise(picture, frame, 3);
}

static void defocus(Picture *picture, int frame) {
  picture_blur(picture, 6);
  picture_add_noise(picture, frame, 1);
}

static const struct {
  const char *name;
  int first, end;
  void (*spoil)(Picture *picture, int frame); /* NULL holds the first frame */
} spans[] = {
    {"black", 30, 60, blacken},       {"frozen", 90, 120},
    {"bright", 150, 180, overexpose}, {"covered", 210, 240, cover},
    {"blurred", 270, 300, defocus},   {"frozen", 380, FAULTY_FILM_FRAMES},
};

static void draw_faulty(Picture *picture, int frame, FilmFunc film, gpointer data) {
  for (guint i = 0; i < G_N_ELEMENTS(spans); i++) {
    if (frame < spans[i].first || frame >= spans[i].end)
      continue;
    film(picture, spans[i].spoil ? frame : spans[i].first, data);
    if (spans[i].spoil)
      spans[i].spoil(picture, frame);
    return;
  }
  film(picture, frame, data);
}

void rig_check_faults(Rig *rig, int width, int height, FilmFunc film, gpointer data,
                      gboolean with_clock) {
  g_auto(Picture) picture = picture_new(width, height, 0);
  for (int frame = 0; frame < FAULTY_FILM_FRAMES; frame++) {
    draw_faulty(&picture, frame, film, data);
    for (int bit = 0; with_clock && bit < 12; bit++)
      picture_fill(&picture, 8 * bit, 0, 8, 16, (frame >> bit) & 1 ? 235 : 16);
    rig_show(rig, &picture, 1);
  }
  rig_finish(rig);

  g_autofree char *story = rig_take_story(rig);
  g_test_message("%s", story);
  g_auto(GStrv) events = g_strsplit(story, " ", -1);
  guint seen = 0;
  for (char **event = events; *event; event++) {
    if (g_str_has_prefix(*event, "+cut@"))
      continue;
    g_assert_cmpuint(seen, <, 2 * G_N_ELEMENTS(spans));
    g_autofree char *expected = g_strdup_printf("%c%s", "+-"[seen % 2], spans[seen / 2].name);
    g_auto(GStrv) parts = g_strsplit(*event, "@", 2);
    g_assert_cmpstr(parts[0], ==, expected);
    double frame = seen % 2 ? spans[seen / 2].end : spans[seen / 2].first;
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(parts[1], NULL), frame / FILM_RATE, 0.301);
    seen++;
  }
  g_assert_cmpuint(seen, ==, 2 * G_N_ELEMENTS(spans));
}

const char *const *film_backends(void) {
  static const char *const backends[] = {"cuda", "cpu", NULL};
  g_autoptr(GError) error = NULL;
  g_autoptr(NppStatsEngine) engine =
      nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CUDA}, &error);
  if (g_strcmp0(g_getenv("NPPSTATS_TEST_REQUIRE_GPU"), "1") == 0)
    g_assert_no_error(error);
  return engine ? backends : backends + 1;
}

void film_add_test(const char *name, GTestDataFunc test, const char *backend) {
  g_autofree char *path = g_strdup_printf("/%s/%s", backend, name);
  g_test_add_data_func(path, backend, test);
}
