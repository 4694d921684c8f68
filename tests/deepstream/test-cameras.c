/* nppwatch on batches. */
#include "tests/deepstream/support.h"
#include <glib/gstdio.h>
#include <gst-nvevent.h>

#define PERIOD (200 * GST_MSECOND)
#define WIDTH 384
#define HEIGHT 216
#define BLACK (-1)

/* Boxes of random brightness under fresh noise. */
static GstBuffer *film(int scene, guint index) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  g_autoptr(GRand) random = g_rand_new_with_seed(scene);
  guint8 boxes[HEIGHT / 8][WIDTH / 8];
  for (gsize i = 0; i < sizeof boxes; i++)
    ((guint8 *)boxes)[i] = scene == BLACK ? 0 : g_rand_int_range(random, 40, 200);
  guint8 *bytes = g_malloc(info.size);
  guint32 noise = index;
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    noise = noise * 1664525 + 1013904223;
    bytes[i] = boxes[i / WIDTH / 8][i % WIDTH / 8] + (noise >> 29);
  }
  g_autoptr(GstBuffer) frame = gst_buffer_new_wrapped(bytes, info.size);
  GST_BUFFER_PTS(frame) = index * PERIOD;
  return mux_upload(frame, &info, NVBUF_MEM_CUDA_DEVICE);
}

/* Sources 0 and 1 show these scenes. */
static void show(Rig *rig, int first, int second, guint seconds) {
  for (guint i = 0; i < seconds * GST_SECOND / PERIOD; i++) {
    guint index = rig->frames.pushed;
    GstBuffer *batch = mux_new_batch(2, index * PERIOD);
    mux_add(batch, 0, film(first, index));
    mux_add(batch, 1, film(second, index));
    nvmm_push(&rig->frames, batch);
    gst_buffer_unref(gst_harness_pull(rig->frames.harness));
  }
}

#define WATCH "nppwatch ignore=cut+motion "

GST_START_TEST(a_fault_is_of_its_own_source_and_ends_with_it) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0");
  show(rig, 1, 2, 2);
  show(rig, 1, BLACK, 4);
  assert_fields(rig_result(rig), "event=black, state=start, source-id=1, frame=10, timestamp=2e9");
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_pad_deleted(1));
  assert_fields(rig_result(rig), "event=black, state=end, source-id=1");
  assert_fields(rig_result(rig), "frames=30, source-id=1");
  assert_fields(rig_summary(rig), "frames=30, source-id=0");
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
}
GST_END_TEST

static void remove_folder(const char *folder) {
  g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
  for (const char *name; (name = g_dir_read_name(files));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_unlink(path);
  }
  g_rmdir(folder);
}

GST_START_TEST(each_source_keeps_its_own_view_across_a_restart) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  Rig *rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0 view-location=%s/view", folder);
  show(rig, 1, 2, 14);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
  rig_free(rig);

  rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0 view-location=%s/view", folder);
  show(rig, 1, 1, 10);
  assert_fields(rig_result(rig), "event=moved, state=start, source-id=1");
  g_signal_emit_by_name(rig->element, "accept-source-view", 0U);
  show(rig, 1, 1, 2);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
  g_signal_emit_by_name(rig->element, "accept-source-view", 1U);
  show(rig, 1, 1, 2);
  assert_fields(rig_result(rig), "event=moved, state=end, source-id=1, reason=relearned");
  rig_free(rig);
  remove_folder(folder);
}
GST_END_TEST

static GstPadProbeReturn answer_live(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  GstQuery *query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_LATENCY)
    return GST_PAD_PROBE_OK;
  gst_query_set_latency(query, TRUE, 0, GST_CLOCK_TIME_NONE);
  return GST_PAD_PROBE_HANDLED;
}

/* Source 0 may fall silent too on a slow machine, so only the other's events count. */
static const GstStructure *pop_event_of_second(Rig *rig) {
  for (GstMessage *message; (message = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ELEMENT));) {
    g_ptr_array_add(rig->results, message);
    guint source_id = 0;
    fail_unless(
        gst_structure_get_uint(gst_message_get_structure(message), "source-id", &source_id));
    if (source_id == 1)
      return gst_message_get_structure(message);
  }
  return NULL;
}

static Rig *start_live(void) {
  Rig *rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0");
  gst_pad_add_probe(rig->element->sinkpads->data, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM, answer_live,
                    NULL, NULL);
  show(rig, 1, 2, 1);
  return rig;
}

static GstPadProbeReturn stall(GstPad *pad, GstPadProbeInfo *info, gpointer element) {
  g_object_set(element, "timeout", 50 * GST_MSECOND, NULL);
  g_usleep(300000);
  g_object_set(element, "timeout", 1000 * GST_SECOND, NULL);
  return GST_PAD_PROBE_REMOVE;
}

GST_START_TEST(a_batch_that_is_stuck_downstream_silences_no_source) {
  g_autoptr(Rig) rig = start_live();
  gst_pad_add_probe(rig->element->srcpads->data, GST_PAD_PROBE_TYPE_BUFFER, stall, rig->element,
                    NULL);
  show(rig, 1, 2, 1);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
}
GST_END_TEST

GST_START_TEST(one_source_falls_silent_while_another_goes_on) {
  g_autoptr(Rig) rig = start_live();
  g_object_set(rig->element, "timeout", 300 * GST_MSECOND, NULL);
  const GstStructure *event = NULL;
  for (guint index = 5; !(event = pop_event_of_second(rig)); index++) {
    g_assert_cmpuint(index, <, 5000);
    GstBuffer *batch = mux_new_batch(2, 0);
    mux_add(batch, 0, film(1, index));
    nvmm_push(&rig->frames, batch);
    gst_buffer_unref(gst_harness_pull(rig->frames.harness));
    g_usleep(10000);
  }
  assert_fields(event, "event=no-signal, state=start, frame=5");
  show(rig, 1, 2, 1);
  assert_fields(pop_event_of_second(rig), "event=no-signal, state=end, frame=5");
}
GST_END_TEST

GST_START_TEST(a_csv_log_without_a_column_for_the_source_is_refused) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "events.csv", NULL);
  Rig *rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0 location=%s", path);
  show(rig, 1, BLACK, 4);
  rig_free(rig);
  g_autofree char *log = NULL;
  fail_unless(g_file_get_contents(path, &log, NULL, NULL));
  fail_unless(g_pattern_match_simple("*,source-id,surface-index\nblack,start,*,1,\n*", log), "%s",
              log);

  fail_unless(g_file_set_contents(path, log, strstr(log, ",match") - log, NULL));
  rig = nvmm_rig_new(BATCH_CAPS, WATCH "timeout=0 location=%s", path);
  GstBuffer *batch = mux_new_batch(2, 0);
  mux_add(batch, 0, film(1, 0));
  fail_unless_equals_int(feed_push_as_is(&rig->frames, batch), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, "*has no column for source-id*");
  rig_free(rig);
  remove_folder(folder);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, a_fault_is_of_its_own_source_and_ends_with_it);
  tcase_add_test(tests, each_source_keeps_its_own_view_across_a_restart);
  tcase_add_test(tests, a_batch_that_is_stuck_downstream_silences_no_source);
  tcase_add_test(tests, one_source_falls_silent_while_another_goes_on);
  tcase_add_test(tests, a_csv_log_without_a_column_for_the_source_is_refused);
}

NVMM_MAIN("cameras", add_tests)
