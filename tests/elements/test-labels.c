/* What only an application can put in a log: a detector's labels, and changes while playing. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>
#include <unistd.h>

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

static Rig *rig_with_one_row(const char *path) {
  Rig *rig = rig_new(PATH_CPU, "nppsum append=false location=\"%s\"", path);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_flat(&rig->frames, 7);
  return rig;
}

GST_START_TEST(an_emptied_csv_gets_a_new_header) {
  g_autofree char *path = new_log_path("csv");
  g_autoptr(Rig) rig = rig_with_one_row(path);
  fail_unless_equals_int(truncate(path, 0), 0);
  feed_push_flat(&rig->frames, 8);
  feed_push_flat(&rig->frames, 9);
  assert_log_matches(path, "timestamp,*,y-mean\n40000000,*,8\n80000000,*,9\n");
}
GST_END_TEST

GST_START_TEST(the_same_location_reopens_a_renamed_log) {
  g_autofree char *path = new_log_path("csv");
  g_autofree char *rotated = new_log_path("1");
  g_autoptr(Rig) rig = rig_with_one_row(path);
  fail_unless_equals_int(g_rename(path, rotated), 0);
  g_object_set(rig->element, "location", path, NULL);
  feed_push_flat(&rig->frames, 8);
  assert_log_matches(rotated, "timestamp,*,y-mean\n0,*,7\n");
  assert_log_matches(path, "timestamp,*,y-mean\n40000000,*,8\n");
}
GST_END_TEST

GST_START_TEST(any_name_of_the_open_log_keeps_it_whole) {
  g_autofree char *path = new_log_path("csv");
  g_autofree char *other_name = g_strconcat("/.", path, NULL);
  g_autoptr(Rig) rig = rig_with_one_row(path);
  g_object_set(rig->element, "location", path, NULL);
  feed_push_flat(&rig->frames, 8);
  g_object_set(rig->element, "location", other_name, NULL);
  feed_push_flat(&rig->frames, 9);
  assert_log_matches(path, "timestamp,*,y-mean\n0,*,7\n40000000,*,8\n80000000,*,9\n");
}
GST_END_TEST

GST_START_TEST(a_log_that_is_the_mask_is_refused_before_it_is_opened) {
  g_autofree char *mask = new_log_path("png");
  g_autofree char *path = g_strconcat(mask, ".jsonl", NULL);
  fail_unless(g_file_set_contents(mask, "picture", -1, NULL));
  fail_unless_equals_int(link(mask, path), 0);
  g_autoptr(Rig) rig =
      rig_new_stopped("nppsum append=false mask=\"%s\" location=\"%s\"", mask, path);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  g_unlink(path);
  assert_log_matches(mask, "picture");
  rig_expect(rig, GST_MESSAGE_ERROR, "Bad location: *same file as the mask*");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, an_emptied_csv_gets_a_new_header);
  tcase_add_test(tests, the_same_location_reopens_a_renamed_log);
  tcase_add_test(tests, any_name_of_the_open_log_keeps_it_whole);
  tcase_add_test(tests, a_log_that_is_the_mask_is_refused_before_it_is_opened);
  tcase_add_test(tests, labels_stay_text_and_unknown_times_are_left_out);
  add_on_every_path(tests, a_new_location_takes_over_at_the_next_frame);
  tcase_add_test(tests, csv_keeps_its_columns_when_the_format_changes);
}

RIG_MAIN("labels", add_tests)
