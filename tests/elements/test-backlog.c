/* What happens to messages that nobody reads. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>
#include <gst/app/gstappsink.h>

/* A message holds 65536 GValues of 24 bytes, so 64 MB are 41 messages. */
#define LARGE "npphist bins=65536"
#define FITTING 41
#define FRAMES 60

static Rig *large_rig(const char *properties) {
  Rig *rig = rig_new(PATH_CPU, LARGE " %s", properties);
  feed_set_format(&rig->frames, "GRAY16_LE", 4, 4);
  return rig;
}

static void push_frames(Rig *rig) {
  for (int n = 0; n < FRAMES; n++)
    feed_push_flat(&rig->frames, n);
}

/* Empties the bus, and returns how many results it held. */
static guint read_bus(Rig *rig, guint expected_warnings) {
  guint results = 0, warnings = 0;
  for (GstMessage *message; (message = gst_bus_pop(rig->bus)); gst_message_unref(message)) {
    results += GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT;
    warnings += GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING;
  }
  fail_unless_equals_int(warnings, expected_warnings);
  return results;
}

GST_START_TEST(unread_messages_are_bounded_and_counted_with_one_warning) {
  g_autoptr(Rig) rig = large_rig("");
  push_frames(rig);
  fail_unless_equals_int(read_bus(rig, 1), FITTING);
  assert_fields(rig_measure_flat(rig, 0), "frame=%d, skipped=%d", FRAMES, FRAMES - FITTING);
  assert_fields(rig_measure_flat(rig, 0), "skipped=absent");
  push_frames(rig);
  fail_unless_equals_int(read_bus(rig, 0), FITTING);
}
GST_END_TEST

GST_START_TEST(the_log_the_meta_and_the_summary_lose_nothing) {
  g_autofree char *path = NULL;
  g_close(g_file_open_tmp("XXXXXX.jsonl", &path, NULL), NULL);
  g_autofree char *properties = g_strdup_printf("attach-meta=true location=\"%s\"", path);
  g_autoptr(Rig) rig = large_rig(properties);
  for (int n = 0; n < FRAMES; n++) {
    feed_push_flat(&rig->frames, n);
    g_autoptr(GstBuffer) frame = gst_harness_pull(rig->frames.harness);
    fail_unless(gst_buffer_get_custom_meta(frame, "GstNppStatsMeta") != NULL);
  }
  assert_fields(rig_summary(rig), "frames=%d, y-count=%d, skipped=%d", FRAMES, 16 * FRAMES,
                FRAMES - FITTING);
  g_autofree char *log = NULL;
  fail_unless(g_file_get_contents(path, &log, NULL, NULL));
  g_unlink(path);
  guint lines = 0;
  for (const char *c = log; *c; c++)
    lines += *c == '\n';
  fail_unless_equals_int(lines, FRAMES);
}
GST_END_TEST

GST_START_TEST(a_reader_that_lags_and_keeps_its_messages_gets_them_all) {
  g_autoptr(Rig) rig = large_rig("");
  feed_push_flat(&rig->frames, 0);
  for (int n = 0; n < FRAMES; n++) {
    feed_push_flat(&rig->frames, 0);
    assert_fields(rig_result(rig), "frame=%d, skipped=absent", n);
  }
}
GST_END_TEST

static GstBusSyncReply count_and_drop(GstBus *bus, GstMessage *message, gpointer count) {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ELEMENT)
    return GST_BUS_PASS;
  ++*(guint *)count;
  gst_message_unref(message);
  return GST_BUS_DROP;
}

GST_START_TEST(a_sync_handler_gets_them_all_while_other_messages_stay_unread) {
  guint count = 0;
  g_autoptr(Rig) rig = large_rig("");
  gst_bus_set_sync_handler(rig->bus, count_and_drop, &count, NULL);
  fail_unless(gst_bus_have_pending(rig->bus));
  push_frames(rig);
  fail_unless_equals_int(count, FRAMES);
}
GST_END_TEST

GST_START_TEST(only_a_seekable_source_with_an_end_is_not_bounded) {
  static const struct {
    const char *source;
    guint results, warnings;
  } cases[] = {
      {"videotestsrc num-buffers=" G_STRINGIFY(FRAMES), FRAMES, 0},
      {"videotestsrc is-live=true num-buffers=" G_STRINGIFY(FRAMES), FITTING, 1},
      {"videotestsrc ! identity eos-after=" G_STRINGIFY(FRAMES), FITTING, 1},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig =
        rig_new_stopped("%s ! video/x-raw,format=GRAY16_LE,width=4,height=4,framerate=1000/1 ! "
                        "( " LARGE " backend=cpu ) ! appsink name=sink sync=false",
                        cases[i].source);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->element), "sink");
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
    for (GstSample *sample; (sample = gst_app_sink_pull_sample(GST_APP_SINK(sink)));)
      gst_sample_unref(sample);
    fail_unless_equals_int(read_bus(rig, cases[i].warnings), cases[i].results + 1);
  }
}
GST_END_TEST

GST_START_TEST(messages_may_outlive_their_element) {
  Rig *rig = large_rig("");
  feed_push_flat(&rig->frames, 0);
  g_autoptr(GstMessage) message = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ELEMENT);
  gst_clear_object(&GST_MESSAGE_SRC(message));
  rig_free(rig);
  assert_fields(gst_message_get_structure(message), "y-count=16");
}
GST_END_TEST

/* With no hold, motion starts in 512 cells at a frame of new noise, and ends at a repeat. */
static void push_noise(Rig *rig, guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  guint8 *pixels = g_malloc(128 * 256);
  for (guint i = 0; i < 128 * 256; i++)
    pixels[i] = i < 128 * 64 ? g_rand_int(random) : i * 37 % 251;
  feed_push(&rig->frames, gst_buffer_new_wrapped(pixels, 128 * 256));
}

/* Checks that each region's starts and ends take turns, and returns the sum of `skipped`. */
static guint64 follow_motion(Rig *rig, GHashTable *moving) {
  guint64 skipped = 0;
  for (GstMessage *message; (message = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ELEMENT));
       gst_message_unref(message)) {
    const GstStructure *event = gst_message_get_structure(message);
    skipped += gst_structure_has_field(event, "skipped") ? whole(event, "skipped") : 0;
    const char *region = gst_structure_get_string(event, "region");
    if (!region)
      continue;
    gboolean is_start = g_str_equal(gst_structure_get_string(event, "state"), "start");
    g_assert_true(is_start ? g_hash_table_add(moving, g_strdup(region))
                           : g_hash_table_remove(moving, region));
  }
  return skipped;
}

GST_START_TEST(an_event_is_posted_whole_or_not_at_all) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppwatch grid=32x64 motion-hold=0");
  g_autoptr(GHashTable) moving = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  feed_set_format(&rig->frames, "GRAY8", 128, 256);
  guint32 seed = 0;
  guint64 skipped = 0;
  /* The bus is read for the first time in the middle of a motion. */
  for (int round = 0; round < 120; round++) {
    for (int n = 0; n < 8; n++) {
      push_noise(rig, n < 4 ? ++seed : seed);
      if (round == 118 && n == 3)
        skipped += follow_motion(rig, moving);
    }
  }
  feed_end(&rig->frames);
  skipped += follow_motion(rig, moving);
  fail_unless(skipped > 0);
  fail_unless_equals_int(g_hash_table_size(moving), 0);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, unread_messages_are_bounded_and_counted_with_one_warning);
  tcase_add_test(tests, the_log_the_meta_and_the_summary_lose_nothing);
  tcase_add_test(tests, a_reader_that_lags_and_keeps_its_messages_gets_them_all);
  tcase_add_test(tests, a_sync_handler_gets_them_all_while_other_messages_stay_unread);
  tcase_add_test(tests, only_a_seekable_source_with_an_end_is_not_bounded);
  tcase_add_test(tests, messages_may_outlive_their_element);
  tcase_add_test(tests, an_event_is_posted_whole_or_not_at_all);
}

RIG_MAIN("backlog", add_tests)
