/* Bad input and the limits: each gets an error that names the cause. */
#include "tests/elements/rig.h"

GST_START_TEST(a_malformed_property_stops_the_start) {
  static const char *const cases[][2] = {
      {"roi=1,2,3", "Bad roi: \"1,2,3\" is not x,y,width,height*"},
      {"roi=1,2,3,-4", "Bad roi*"},
      {"roi=1,2,3,4,5", "Bad roi*"},
      {"roi=1.5,2,3,4", "Bad roi*"},
      {"roi=1,2,3,99999999999", "Bad roi*"},
      {"exclude=0,0,1,1;oops", "Bad exclude: \"oops\"*"},
      {"regions=0,0,1,1", "Bad regions*name=x,y*"},
      {"regions=\"=0,0,1,1\"", "Bad regions*name=x,y*"},
      {"regions=\"a=0,0,1,1;a=1,1,1,1\"", "Bad regions: \"a\"*only one region"},
      {"grid=16", "Bad grid*16x9*"},
      {"grid=0x9", "Bad grid*"},
      {"grid=100000x100000", "Bad grid: the limit is 65536 cells"},
      {"grid=65537x1", "Bad grid: the limit is 65536 cells"},
      {"levels=<5>", "Bad levels*two or more*"},
      {"levels=<0,9,8>", "Bad levels: 8 follows 9*"},
      {"levels=<0,9", "Bad levels*"},
      {"components=luma", "Bad components: \"luma\"*"},
      {"components=y,", "Bad components*"},
      {"location=/nonexistent/log.csv", "Could not open the log /nonexistent/log.csv: *"},
      {"location=video.mp4", "Bad location: video.mp4*.jsonl*.csv"},
      {"backend=cuda cuda-device-id=99", "backend=cuda needs a usable GPU: ?*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new_stopped("nppstats %s", cases[i][0]);
    fail_unless_equals_int(gst_element_set_state(rig->element, GST_STATE_PAUSED),
                           GST_STATE_CHANGE_FAILURE);
    rig_expect(rig, GST_MESSAGE_ERROR, cases[i][1]);
  }
}
GST_END_TEST

GST_START_TEST(without_a_gpu_auto_is_quiet_and_cuda_says_why) {
  g_autoptr(Rig) quiet = rig_new_stopped("videotestsrc num-buffers=2 ! nppsum ! fakesink");
  gst_element_set_state(quiet->element, GST_STATE_PLAYING);
  g_autoptr(GstMessage) first =
      gst_bus_timed_pop_filtered(quiet->bus, PATIENCE, GST_MESSAGE_WARNING | GST_MESSAGE_ELEMENT);
  assert_fields(gst_message_get_structure(first), "backend=cpu, memory=system");

  g_autoptr(Rig) strict = rig_new_stopped("nppsum backend=cuda");
  gst_element_set_state(strict->element, GST_STATE_PAUSED);
  rig_expect(strict, GST_MESSAGE_ERROR, "backend=cuda needs a usable GPU: ?*");
}
GST_END_TEST

GST_START_TEST(properties_may_be_typed_loosely) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppstats");
  g_object_set(rig->element, "roi", " 0, 0 ,8,\t8\r\n", "grid", "2 X 1", "exclude", " ", "levels",
               "[ 0, 5 ,256 ]", "components", "Y", "regions",
               "\xef\xbb\xbf front door = 0,0,1,2;\r\n\r\nPortão=0,0,3,1;", NULL);
  feed_set_format(&rig->frames, "I420", 16, 16);
  const GstStructure *result = rig_measure_flat(rig, 7);
  assert_fields(result, "y-histogram=<0,64>");
  assert_fields(regions_of(result),
                "name=<r0c0,r0c1,\"front door\",\"Portão\">, y-count=<32,32,2,3>");
}
GST_END_TEST

static void expect_refusal(Rig *rig, GstBuffer *frame, const char *pattern) {
  fail_unless_equals_int(feed_push(&rig->frames, frame), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, pattern);
}

GST_START_TEST(a_setting_that_does_not_suit_the_video_fails_its_first_frame) {
  static const char *const cases[][3] = {
      {"components=r", "NV12", "Bad components: NV12 video has no component \"r\""},
      {"lower=256", "NV12", "Bad lower: 256 is not below the upper level, 256"},
      {"lower=9 upper=5", "NV12", "Bad lower*"},
      {"mask=/nonexistent.png", "NV12", "Could not read the mask /nonexistent.png*"},
      {"grid=128x64 regions=\"a=0,0,1,1\" region-histograms=true components=y", "NV12",
       "*8193 cells, regions and detections, and with region-histograms the limit is 8192"},
      {"grid=64x64 region-histograms=true", "P016_LE",
       "Bad region-histograms: 4096 regions*limit*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "nppstats %s", cases[i][0]);
    feed_set_format(&rig->frames, cases[i][1], 64, 64);
    expect_refusal(rig, feed_flat_frame(&rig->frames, 0), cases[i][2]);
  }
}
GST_END_TEST

GST_START_TEST(frames_before_a_malformed_change_are_not_lost) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_flat(&rig->frames, 1);
  feed_push_flat(&rig->frames, 2);
  g_object_set(rig->element, "roi", "everything", NULL);
  fail_unless_equals_int(feed_push(&rig->frames, feed_flat_frame(&rig->frames, 3)), GST_FLOW_ERROR);
  assert_fields(rig_result(rig), "y-mean=1");
  assert_fields(rig_result(rig), "y-mean=2");
  rig_expect(rig, GST_MESSAGE_ERROR, "Bad roi: \"everything\"*");
  fail_unless_equals_int(gst_harness_buffers_received(rig->frames.harness), 2);
}
GST_END_TEST

GST_START_TEST(a_short_buffer_is_refused) {
  /* Short of the last byte, of a whole plane, and of all but a byte. */
  static const gsize sizes[] = {95, 64, 1};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
    feed_set_format(&rig->frames, "NV12", 8, 8);
    expect_refusal(rig, gst_buffer_new_wrapped(g_malloc0(sizes[i]), sizes[i]),
                   "A buffer of * bytes is too short for its NV12 frame of 8x8");
  }
}
GST_END_TEST

GST_START_TEST(metas_that_do_not_fit_the_buffer_are_refused) {
  static const struct {
    GstVideoFormat format;
    int height, stride;
    guint crop_x;
    const char *pattern;
  } cases[] = {
      {GST_VIDEO_FORMAT_GRAY8, 8, 9, 0, "*too short*"},
      {GST_VIDEO_FORMAT_GRAY8, 8, -8, 0, "*too short*"},
      {GST_VIDEO_FORMAT_GRAY8, 8, 4, 0, "*stride of 4 bytes is shorter than a row*"},
      {GST_VIDEO_FORMAT_GRAY8, 4, 8, 0, "*meta says GRAY8 8x4, but its caps say GRAY8 8x8"},
      {GST_VIDEO_FORMAT_RGB, 8, 8, 0, "*meta says RGB 8x8*"},
      {GST_VIDEO_FORMAT_GRAY8, 8, 8, G_MAXUINT, "*crop meta*not inside its 8x8 frame"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
    feed_set_format(&rig->frames, "GRAY8", 8, 8);
    GstBuffer *frame = feed_flat_frame(&rig->frames, 0);
    GstVideoMeta *meta = gst_buffer_add_video_meta(frame, 0, cases[i].format, 8, cases[i].height);
    meta->stride[0] = cases[i].stride;
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
    *crop = (GstVideoCropMeta){crop->meta, cases[i].crop_x, 0, 8, 8};
    expect_refusal(rig, frame, cases[i].pattern);
  }
}
GST_END_TEST

GST_START_TEST(unsupported_formats_and_sizes_fail_negotiation) {
  static const char *const cases[] = {"format=RGB16,width=8", "format=v210,width=8",
                                      "format=Y410,width=8", "format=GRAY8,width=32769"};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum");
    g_autofree char *caps = g_strdup_printf("video/x-raw,%s,height=8", cases[i]);
    gst_harness_set_src_caps_str(rig->frames.harness, caps);
    fail_unless_equals_int(feed_push(&rig->frames, gst_buffer_new_allocate(NULL, 1 << 20, NULL)),
                           GST_FLOW_NOT_NEGOTIATED);
  }
}
GST_END_TEST

GST_START_TEST(a_source_with_a_choice_gives_the_named_components) {
  g_autoptr(Rig) rig =
      rig_new_stopped("videotestsrc num-buffers=1 ! nppsum components=y ! fakesink "
                      "videotestsrc num-buffers=1 ! nppsum components=r,a ! fakesink");
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  assert_fields(rig_next_summary(rig), "frames=1");
  assert_fields(rig_next_summary(rig), "frames=1");
}
GST_END_TEST

GST_START_TEST(lists_past_their_limits_are_refused) {
  static const char *const cases[][3] = {{"exclude", "0,0,1,1;", "*limit is 8192 rectangles"},
                                         {"levels", "1,", "*limit is 65536 bins"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (int n = 0; n < 1000000; n++)
      g_string_append(list, cases[i][1]);
    g_autoptr(Rig) rig = rig_new_stopped("nppstats");
    g_object_set(rig->element, cases[i][0], list->str, NULL);
    gst_element_set_state(rig->element, GST_STATE_PAUSED);
    rig_expect(rig, GST_MESSAGE_ERROR, cases[i][2]);
  }
}
GST_END_TEST

GST_START_TEST(too_many_detections_are_refused) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum grid=2x2 regions=\"a=0,0,1,1\" detections=true");
  feed_set_format(&rig->frames, "GRAY8", 8, 8);
  GstBuffer *frame = feed_flat_frame(&rig->frames, 0);
  for (int i = 0; i < 8192; i++)
    gst_buffer_add_video_region_of_interest_meta(frame, "car", 0, 0, 1, 1);
  expect_refusal(rig, frame, "*8193 regions and detections, and the limit is 8192");
}
GST_END_TEST

GST_START_TEST(every_property_is_explained) {
  static const char *const names[] = {"nppsum", "nppnorm", "npphist", "npperror", "nppstats"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(Rig) rig = rig_new_stopped("%s", names[i]);
    guint count;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(rig->element), &count);
    fail_unless(count >= 18);
    for (guint n = 0; n < count; n++) {
      fail_unless(strlen(g_param_spec_get_blurb(specs[n])) > 20, "%s", specs[n]->name);
      g_auto(GValue) value = G_VALUE_INIT;
      g_object_get_property(G_OBJECT(rig->element), specs[n]->name, &value);
      fail_unless(g_param_value_defaults(specs[n], &value) || g_str_equal(specs[n]->name, "name"));
    }
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, a_malformed_property_stops_the_start);
  if (!g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS) && paths_present() == 1)
    tcase_add_test(tests, without_a_gpu_auto_is_quiet_and_cuda_says_why);
  tcase_add_test(tests, properties_may_be_typed_loosely);
  add_on_every_path(tests, a_setting_that_does_not_suit_the_video_fails_its_first_frame);
  add_on_every_path(tests, frames_before_a_malformed_change_are_not_lost);
  add_on_every_path(tests, a_short_buffer_is_refused);
  add_on_every_path(tests, metas_that_do_not_fit_the_buffer_are_refused);
  tcase_add_test(tests, unsupported_formats_and_sizes_fail_negotiation);
  tcase_add_test(tests, a_source_with_a_choice_gives_the_named_components);
  tcase_add_test(tests, lists_past_their_limits_are_refused);
  add_on_every_path(tests, too_many_detections_are_refused);
  tcase_add_test(tests, every_property_is_explained);
}

RIG_MAIN("refusals", add_tests)
