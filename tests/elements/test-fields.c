/* interlace-mode=alternate: each buffer is a field, and coordinates are the whole frame's. */
#include "tests/elements/rig.h"

enum {
  TOP,
  BOTTOM
};

static void set_fields(Feed *feed, const char *format, int width, int height) {
  gst_video_info_set_interlaced_format(&feed->info, gst_video_format_from_string(format),
                                       GST_VIDEO_INTERLACE_MODE_ALTERNATE, width, height);
  feed->info.fps_n = 25;
  GstCaps *caps = gst_video_info_to_caps(&feed->info);
  if (g_str_equal(feed->path->memory, "cuda"))
    gst_caps_features_add(gst_caps_get_features(caps, 0), "memory:CUDAMemory");
  gst_harness_set_src_caps(feed->harness, caps);
}

/* Every luma sample is `level` plus its row in the whole frame. */
static GstBuffer *new_field(const Feed *feed, int parity, int level) {
  const GstVideoInfo *info = &feed->info;
  GstBuffer *field = feed_flat_frame(feed, level);
  for (int row = parity; row < info->height; row += 2)
    gst_buffer_memset(field, (gsize)(row / 2) * info->stride[0], level + row, info->width);
  GST_BUFFER_FLAG_SET(field, parity == TOP ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                                           : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
  gst_buffer_add_video_meta_full(field, 0, GST_VIDEO_INFO_FORMAT(info), info->width, info->height,
                                 GST_VIDEO_INFO_N_PLANES(info), (gsize *)info->offset,
                                 (int *)info->stride);
  GST_BUFFER_PTS(field) = feed->pushed * FRAME_DURATION / 2;
  return field;
}

static const GstStructure *measure_field(Rig *rig, int parity, int level) {
  return rig_measure(rig, new_field(&rig->frames, parity, level));
}

GST_START_TEST(a_field_differs_from_the_last_of_its_parity) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats");
  set_fields(&rig->frames, "I420", 8, 7);
  assert_fields(measure_field(rig, BOTTOM, 100), "height=7, y-count=24, y-mean=103, mae=absent");
  assert_fields(measure_field(rig, TOP, 0), "height=7, y-count=32, u-count=8, mae=absent");
  assert_fields(measure_field(rig, BOTTOM, 105), "mae=5");
  assert_fields(measure_field(rig, TOP, 2), "mae=2");
  assert_fields(measure_field(rig, TOP, 5), "mae=3");
  feed_set_format(&rig->frames, "I420", 8, 7);
  assert_fields(rig_measure_flat(rig, 0), "y-count=56, mae=absent");
}
GST_END_TEST

GST_START_TEST(rectangles_and_masks_keep_the_whole_frames_rows) {
  g_autoptr(Rig) rig =
      rig_new(PATH, "nppstats roi=0,3,4,6 exclude=0,6,8,2 regions=line=0,11,8,1;low=0,9,2,3");
  set_fields(&rig->frames, "NV12", 8, 12);
  /* Rows 4 and 8, which are the top field's 2 and 4, in its chroma rows 1 and 2. */
  const GstStructure *top = measure_field(rig, TOP, 0);
  assert_fields(top, "y-count=8, y-min=4, y-max=8, u-count=4");
  assert_fields(regions_of(top), "top=<11,9>, height=<1,3>, y-sum=<0,20>");
  /* Rows 3 and 5: the bottom field's 1 and 2, in its chroma rows 0 and 1. */
  const GstStructure *bottom = measure_field(rig, BOTTOM, 0);
  assert_fields(bottom, "y-count=8, y-min=3, y-max=5, u-count=4");
  assert_fields(regions_of(bottom), "top=<11,9>, height=<1,3>, y-sum=<88,40>");
}
GST_END_TEST

GST_START_TEST(a_crop_is_in_the_whole_frames_rows) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats exclude=0,0,4,1");
  set_fields(&rig->frames, "GRAY8", 4, 12);
  for (int parity = TOP; parity <= BOTTOM; parity++) {
    GstBuffer *field = new_field(&rig->frames, parity, 0);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(field);
    *crop = (GstVideoCropMeta){crop->meta, 0, 3, 4, 6};
    assert_fields(rig_measure(rig, field), parity == TOP ? "y-min=4, y-max=8" : "y-min=5, y-max=7");
  }
}
GST_END_TEST

GST_START_TEST(a_crop_too_low_for_two_fields_is_refused) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppwatch");
  set_fields(&rig->frames, "GRAY8", 4, 4);
  GstBuffer *field = new_field(&rig->frames, TOP, 0);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(field);
  *crop = (GstVideoCropMeta){crop->meta, 0, 3, 4, 1};
  feed_push(&rig->frames, field);
  rig_expect(rig, GST_MESSAGE_ERROR, "*one row high*");
}
GST_END_TEST

GST_START_TEST(a_video_meta_may_give_the_fields_height) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  set_fields(&rig->frames, "GRAY8", 4, 8);
  GstBuffer *field = new_field(&rig->frames, BOTTOM, 0);
  gst_buffer_get_video_meta(field)->height = 4;
  assert_fields(rig_measure(rig, field), "y-count=16, y-mean=4");
}
GST_END_TEST

GST_START_TEST(the_bottom_field_of_one_row_is_empty) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats exclude=0,0,1,1");
  set_fields(&rig->frames, "GRAY8", 4, 1);
  for (int n = 0; n < 4; n++)
    assert_fields(measure_field(rig, n % 2, 0), "y-count=%d", n % 2 ? 0 : 3);
}
GST_END_TEST

GST_START_TEST(fields_pair_with_fields_of_their_parity) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror");
  rig_link_references(rig, PATH);
  set_fields(&rig->frames, "GRAY8", 4, 8);
  set_fields(&rig->references, "GRAY8", 4, 8);
  feed_push(&rig->references, new_field(&rig->references, TOP, 10));
  assert_fields(measure_field(rig, TOP, 11), "mae=1");
  /* The references lose a field. */
  rig->references.pushed++;
  feed_push(&rig->references, new_field(&rig->references, TOP, 10));
  assert_fields(measure_field(rig, BOTTOM, 0), "mae=absent");
  assert_fields(measure_field(rig, TOP, 13), "mae=3");
  feed_push(&rig->references, new_field(&rig->references, TOP, 10));
  feed_push(&rig->frames, new_field(&rig->frames, BOTTOM, 10));
  rig_expect(rig, GST_MESSAGE_ERROR, "*is a bottom field, but its reference is a top field*");
}
GST_END_TEST

/* The lower half is black, the upper is not, and the two fields differ as a fine pattern does. */
static void push_scene(Rig *rig, int parity) {
  GstBuffer *field = new_field(&rig->frames, parity, parity == TOP ? 60 : 130);
  gst_buffer_memset(field, rig->frames.info.size / 2, 0, rig->frames.info.size / 2);
  fail_unless_equals_int(feed_push(&rig->frames, field), GST_FLOW_OK);
}

GST_START_TEST(nppwatch_judges_fields_in_the_whole_frames_coordinates) {
  static const char *const cases[][2] = {{"0,48,64,48", "black"}, {"0,0,64,48", "frozen"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig =
        rig_new(PATH,
                "nppwatch min-duration=400000000 covered-threshold=0 blur-threshold=0 roi=%s "
                "regions=foot=0,90,64,6 exclude=0,0,4,96",
                cases[i][0]);
    set_fields(&rig->frames, "GRAY8", 64, 96);
    for (int n = 0; n < 200; n++)
      push_scene(rig, n % 2);
    feed_end(&rig->frames);
    assert_fields(rig_result(rig), "event=%s, state=start", cases[i][1]);
    assert_fields(rig_result(rig), "event=%s, state=end", cases[i][1]);
    assert_fields(rig_result(rig), "frames=100");
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, a_field_differs_from_the_last_of_its_parity);
  add_on_every_path(tests, rectangles_and_masks_keep_the_whole_frames_rows);
  add_on_every_path(tests, a_crop_is_in_the_whole_frames_rows);
  tcase_add_test(tests, a_crop_too_low_for_two_fields_is_refused);
  add_on_every_path(tests, a_video_meta_may_give_the_fields_height);
  add_on_every_path(tests, the_bottom_field_of_one_row_is_empty);
  add_on_every_path(tests, fields_pair_with_fields_of_their_parity);
  add_on_every_path(tests, nppwatch_judges_fields_in_the_whole_frames_coordinates);
}

RIG_MAIN("fields", add_tests)
