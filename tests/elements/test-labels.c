/* What only an application can put in a log: a detector's labels, and changes while playing. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>

static char *new_log_path(const char *extension) {
  g_autofree char *pattern = g_strconcat("log é XXXXXX.", extension, NULL);
  char *path;
  g_close(g_file_open_tmp(pattern, &path, NULL), NULL);
  return path;
}

static void assert_log_matches(const char *path, const char *pattern) {
  g_autofree char *text = NULL;
  fail_unless(g_file_get_contents(path, &text, NULL, NULL));
  g_unlink(path);
  fail_unless(g_pattern_match_simple(pattern, text), "%s", text);
}

GST_START_TEST(labels_stay_text_and_unknown_times_are_left_out) {
  static const char *const labels[] = {"=1+1", " @SUM(A1)", "a,\"b\"\nc\\", "bad\xff"};
  static const char *const cases[][2] = {
      {"csv", "*\n,,,,0,*,system,'=1+1,0,*,system,' @SUM(A1),0,*,system,\"a,\"\"b\"\" c\\\",0,"
              "*,system,bad\xef\xbf\xbd,0,*"},
      {"jsonl", "{\"frame\":0,*\"name\":[\"=1+1\",\" @SUM(A1)\",\"a,\\\"b\\\"\\u000ac\\\\\","
                "\"bad\xef\xbf\xbd\"]*}}\n"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = new_log_path(cases[i][0]);
    g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum detections=true location=\"%s\"", path);
    feed_set_format(&rig->frames, "GRAY8", 4, 4);
    GstBuffer *frame = feed_flat_frame(&rig->frames, 1);
    for (size_t n = 0; n < G_N_ELEMENTS(labels); n++)
      gst_buffer_add_video_region_of_interest_meta(frame, labels[n], 0, 0, 1, 1);
    feed_push_as_is(&rig->frames, frame);
    assert_log_matches(path, cases[i][1]);
  }
}
GST_END_TEST

GST_START_TEST(a_new_location_takes_over_at_the_next_frame) {
  g_autofree char *first = new_log_path("jsonl");
  g_autofree char *second = new_log_path("csv");
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum location=\"%s\"", first);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_flat(&rig->frames, 7);
  g_object_set(rig->element, "location", second, NULL);
  feed_push_flat(&rig->frames, 9);
  feed_end(&rig->frames);
  assert_log_matches(first, "{*\"y-mean\":7}\n");
  assert_log_matches(second, "timestamp,*,y-mean\n40000000,*,16,144,9\n");
}
GST_END_TEST

GST_START_TEST(csv_keeps_its_columns_when_the_format_changes) {
  g_autofree char *path = new_log_path("csv");
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum location=\"%s\"", path);
  feed_set_format(&rig->frames, "NV12", 4, 4);
  feed_push_flat(&rig->frames, 1);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_flat(&rig->frames, 2);
  feed_set_format(&rig->frames, "RGB", 4, 4);
  fail_unless_equals_int(feed_push(&rig->frames, feed_flat_frame(&rig->frames, 3)), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, "*has no column for r-count*");
  assert_log_matches(path, "*,16,16,1,4,4,1,4,4,1\n*,16,32,2,,,,,,\n");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, labels_stay_text_and_unknown_times_are_left_out);
  add_on_every_path(tests, a_new_location_takes_over_at_the_next_frame);
  tcase_add_test(tests, csv_keeps_its_columns_when_the_format_changes);
}

RIG_MAIN("labels", add_tests)
