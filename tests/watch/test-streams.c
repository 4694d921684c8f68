/* nppwatch through a stream's life: silence, pauses, flushes, new caps and odd timestamps. The
 * tests wait for events that must come, so a slow machine only makes them slower. */
#include "tests/watch/film.h"

#include <glib/gstdio.h>

#define SINK " ! fakesink sync=false async=false"
#define TIMEOUT (50 * GST_MSECOND)
#define HASTY "! nppwatch name=watch timeout=50000000"

static Picture black;

static void outwait_timeout(void) {
  g_usleep(4 * GST_TIME_AS_USECONDS(TIMEOUT));
}

static GstStructure *expect_event(Rig *rig, const char *name, const char *state) {
  GstStructure *event = rig_next_event(rig);
  g_assert_cmpstr(gst_structure_get_string(event, "event"), ==, name);
  g_assert_cmpstr(gst_structure_get_string(event, "state"), ==, state);
  return event;
}

static guint64 whole(const GstStructure *event, const char *field) {
  guint64 value = 0;
  g_assert_true(gst_structure_get_uint64(event, field, &value));
  return value;
}

static void expect_field(Rig *rig, const char *name, const char *state, const char *field,
                         guint64 value) {
  g_autoptr(GstStructure) event = expect_event(rig, name, state);
  g_assert_cmpuint(whole(event, field), ==, value);
}

static void expect_no_event(Rig *rig) {
  g_autofree char *story = rig_take_story(rig);
  g_assert_cmpstr(story, ==, "");
}

static void silence_ends_the_open_fault_and_lasts_until_the_next_buffer(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true ! nppwatch name=watch timeout=0" SINK);
  rig_show(rig, &black, 20);
  expect_field(rig, "black", "start", "timestamp", 0);
  g_object_set(rig->watch, "timeout", TIMEOUT, NULL);
  expect_field(rig, "black", "end", "timestamp", 2 * GST_SECOND);
  expect_field(rig, "no-signal", "start", "timestamp", 2 * GST_SECOND);
  outwait_timeout();
  g_object_set(rig->watch, "timeout", (guint64)0, NULL);
  rig->frames = 90;
  rig_show(rig, &black, 1);
  g_autoptr(GstStructure) end = expect_event(rig, "no-signal", "end");
  g_assert_cmpuint(whole(end, "timestamp"), ==, 9 * GST_SECOND);
  g_assert_cmpuint(whole(end, "duration"), >=, 5 * TIMEOUT);
  rig_finish(rig);
  expect_no_event(rig);
}

static void a_camera_that_never_sends_is_silent_until_the_end(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true " HASTY SINK);
  g_autoptr(GstStructure) start = expect_event(rig, "no-signal", "start");
  g_assert_cmpuint(whole(start, "timestamp"), ==, GST_CLOCK_TIME_NONE);
  g_assert_true(GST_CLOCK_TIME_IS_VALID(whole(start, "running-time")));
  rig_finish(rig);
  expect_field(rig, "no-signal", "end", "frame", 0);
  outwait_timeout();
  expect_no_event(rig);
}

static void a_source_that_has_not_connected_is_silent(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true" SINK " decodebin " HASTY SINK);
  expect_field(rig, "no-signal", "start", "frame", 0);
}

static void a_source_that_is_not_live_may_take_its_time(void) {
  g_autoptr(Rig) rig = rig_new(HASTY SINK);
  rig_show(rig, &black, 1);
  outwait_timeout();
  rig_finish(rig);
  expect_no_event(rig);
}

static void a_pause_is_no_silence(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true ! nppwatch name=watch timeout=0" SINK);
  gst_element_set_state(rig->pipeline, GST_STATE_PAUSED);
  g_object_set(rig->watch, "timeout", TIMEOUT, NULL);
  outwait_timeout();
  expect_no_event(rig);
  gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
  expect_field(rig, "no-signal", "start", "frame", 0);
}

static GstPadProbeReturn stall(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Rig *rig = data;
  g_object_set(rig->watch, "timeout", TIMEOUT, NULL);
  outwait_timeout();
  g_object_set(rig->watch, "timeout", (guint64)0, NULL);
  return GST_PAD_PROBE_OK;
}

static void a_stall_downstream_is_no_silence(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true ! nppwatch name=watch timeout=0" SINK);
  g_autoptr(GstPad) pad = gst_element_get_static_pad(rig->watch, "src");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, stall, rig, NULL);
  rig_show(rig, &black, 1);
  rig_finish(rig);
  expect_no_event(rig);
}

static guint count_watchdogs(void) {
  g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
  guint count = 0;
  for (const char *task; (task = g_dir_read_name(tasks));) {
    g_autofree char *path = g_build_filename("/proc/self/task", task, "comm", NULL);
    g_autofree char *name = NULL;
    count += g_file_get_contents(path, &name, NULL, NULL) && g_str_equal(name, "nppwatch\n");
  }
  return count;
}

static void stopping_ends_the_silence_and_its_thread(void) {
  g_autoptr(Rig) rig = rig_new("is-live=true ! nppwatch name=watch timeout=1000000" SINK);
  for (int cycle = 0; cycle < 20; cycle++) {
    gst_element_set_state(rig->pipeline, GST_STATE_PLAYING);
    expect_field(rig, "no-signal", "start", "frame", 0);
    g_assert_cmpuint(count_watchdogs(), >=, 1);
    gst_element_set_state(rig->pipeline, GST_STATE_READY);
    expect_field(rig, "no-signal", "end", "frame", 0);
  }
  /* The kernel lists a joined thread for a moment longer. */
  for (int tries = 0; tries < 100 && count_watchdogs() > 0; tries++)
    outwait_timeout();
  g_assert_cmpuint(count_watchdogs(), ==, 0);
}

static void a_flush_ends_the_open_fault_and_forgets_its_frames(void) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch" SINK);
  rig_show(rig, &black, 20);
  expect_field(rig, "black", "start", "stream-time", 0);
  gst_element_send_event(rig->pipeline, gst_event_new_flush_start());
  gst_element_send_event(rig->pipeline, gst_event_new_flush_stop(TRUE));
  expect_field(rig, "black", "end", "stream-time", 2 * GST_SECOND);
  rig_show(rig, &black, 19);
  rig_finish(rig);
  expect_no_event(rig);
}

static void a_new_size_starts_afresh_and_is_no_cut(void) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch" SINK);
  g_auto(Picture) white = picture_new(640, 480, 235);
  rig_show(rig, &black, 25);
  rig_show(rig, &white, 25);
  rig_finish(rig);
  g_autofree char *story = rig_take_story(rig);
  g_assert_cmpstr(story, ==, "+black@0.0 -black@2.5 +bright@2.5 -bright@5.0");
}

static void show_black_at(Rig *rig, GstClockTime first, gint64 step) {
  for (int i = 0; i < 30; i++) {
    GstBuffer *buffer = rig_make_buffer(rig, &black);
    GST_BUFFER_PTS(buffer) = first + i * step;
    GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_NONE;
    rig_push(rig, buffer);
  }
  rig_finish(rig);
}

static void useless_timestamps_give_way_to_the_frame_rate(void) {
  static const struct {
    GstClockTime first;
    gint64 step;
  } cases[] = {{GST_CLOCK_TIME_NONE, 0}, {GST_SECOND, 0}, {GST_SECOND, -GST_MSECOND}};
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new("! nppwatch name=watch" SINK);
    show_black_at(rig, cases[i].first, cases[i].step);
    expect_field(rig, "black", "start", "frame", 0);
    expect_field(rig, "black", "end", "duration", 3 * GST_SECOND);
  }
}

static void the_log_has_a_line_for_each_event(void) {
  g_autofree char *folder = g_dir_make_tmp("nppwatch-XXXXXX", NULL);
  g_autofree char *path = g_build_filename(folder, "events.csv", NULL);
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch location=\"%s\"" SINK, path);
  rig_show(rig, &black, 30);
  rig_finish(rig);
  gst_element_set_state(rig->pipeline, GST_STATE_NULL);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  g_assert_cmpuint(g_strv_length(lines), ==, 4);
  g_assert_true(g_str_has_prefix(lines[0], "event,state,region,timestamp,"));
  g_assert_true(g_str_has_prefix(lines[1], "black,start,,0,"));
  g_assert_true(g_str_has_prefix(lines[2], "black,end,,3000000000,"));
  g_remove(path);
  g_rmdir(folder);
}

#define ADD(name) g_test_add_func("/streams/" #name, name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  black = picture_new(64, 48, 16);
  ADD(silence_ends_the_open_fault_and_lasts_until_the_next_buffer);
  ADD(a_camera_that_never_sends_is_silent_until_the_end);
  ADD(a_source_that_has_not_connected_is_silent);
  ADD(a_source_that_is_not_live_may_take_its_time);
  ADD(a_pause_is_no_silence);
  ADD(a_stall_downstream_is_no_silence);
  ADD(stopping_ends_the_silence_and_its_thread);
  ADD(a_flush_ends_the_open_fault_and_forgets_its_frames);
  ADD(a_new_size_starts_afresh_and_is_no_cut);
  ADD(useless_timestamps_give_way_to_the_frame_rate);
  ADD(the_log_has_a_line_for_each_event);
  return g_test_run();
}
