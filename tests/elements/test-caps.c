/* What the caps can say beyond a format and a size. */
#include "tests/elements/rig.h"

#define YUV411 "samples=yuv411p, sample-depth=8, chroma-x-shift=2, chroma-y-shift=0"
#define NO_SHIFTS "chroma-x-shift=0, chroma-y-shift=0"

static GstBuffer *with_video_meta(const Feed *feed, GstBuffer *frame) {
  gst_buffer_add_video_meta(frame, 0, GST_VIDEO_INFO_FORMAT(&feed->info), feed->info.width,
                            feed->info.height);
  return frame;
}

GST_START_TEST(bad_samples_are_refused_on_both_pads) {
  static const struct {
    const char *format, *fields, *error;
  } cases[] = {
      {"GRAY8", "sample-depth=8, " NO_SHIFTS, "*samples must be a string*"},
      {"GRAY8", "samples=gray, " NO_SHIFTS, "*sample-depth must be*"},
      {"GRAY8", "samples=gray, sample-depth=10, " NO_SHIFTS, "*sample-depth*from 8 to 8"},
      {"GRAY16_LE", "samples=gray, sample-depth=8, " NO_SHIFTS, "*sample-depth*from 9 to 16"},
      {"GRAY16_LE", "samples=gray, sample-depth=17, " NO_SHIFTS, "*sample-depth*from 9 to 16"},
      {"NV12", YUV411, "*needs a planar format*NV12*"},
      {"GBR", YUV411, "*chroma-x-shift*from 0 to 0"},
      {"Y444", YUV411 ", chroma-y-shift=3", "*chroma-y-shift*from 0 to 2"},
  };
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH_CPU, "npperror");
    rig_link_references(rig, PATH_CPU);
    Feed *feed = i % 2 ? &rig->references : &rig->frames;
    feed_set_format(feed, cases[i / 2].format, 8, 4);
    feed_add_to_caps(feed, "%s", cases[i / 2].fields);
    rig_expect(rig, GST_MESSAGE_ERROR, cases[i / 2].error);
  }
}
GST_END_TEST

GST_START_TEST(planes_of_other_sizes_than_the_carriers_need_a_video_meta) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum");
  feed_set_format(&rig->frames, "Y444", 8, 4);
  feed_add_to_caps(&rig->frames, YUV411);
  feed_push(&rig->frames, feed_flat_frame(&rig->frames, 1));
  rig_expect(rig, GST_MESSAGE_ERROR, "*yuv411p has no video meta*");
}
GST_END_TEST

GST_START_TEST(carried_frames_pair_only_with_the_same_samples) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror");
  rig_link_references(rig, PATH);
  Feed *feeds[] = {&rig->frames, &rig->references};
  for (int i = 0; i < 2; i++) {
    feed_set_format(feeds[i], "GRAY16_LE", 8, 4);
    feed_add_to_caps(feeds[i], "samples=gray10le, sample-depth=10, " NO_SHIFTS);
  }
  feed_push_flat(&rig->references, 0);
  assert_fields(rig_measure_flat(rig, 1023), "format=gray10le, psnr=0");
  feed_add_to_caps(&rig->references, "samples=gray12le, sample-depth=12, " NO_SHIFTS);
  feed_push_flat(&rig->references, 0);
  feed_push(&rig->frames, feed_flat_frame(&rig->frames, 0));
  rig_expect(rig, GST_MESSAGE_ERROR, "*frame is gray10le*reference is gray12le*");
}
GST_END_TEST

GST_START_TEST(a_crop_that_moves_by_half_a_chroma_sample_covers_one_more) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  feed_set_format(&rig->frames, "Y444", 16, 1);
  feed_add_to_caps(&rig->frames, YUV411);
  for (guint x = 0; x <= 4; x += 2) {
    GstBuffer *frame = with_video_meta(&rig->frames, feed_flat_frame(&rig->frames, 1));
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
    *crop = (GstVideoCropMeta){crop->meta, x, 0, 8, 1};
    assert_fields(rig_measure(rig, frame), "y-count=8, u-count=%d", x == 2 ? 3 : 2);
  }
}
GST_END_TEST

GST_START_TEST(frames_with_an_overlay_composition_pass_with_their_feature) {
  static const char *const memories[] = {"memory:SystemMemory, ", "", "memory:CUDAMemory, "};
  gboolean is_cuda = g_str_equal(paths[PATH].memory, "cuda");
  for (int i = is_cuda ? 2 : 0; i < (is_cuda ? 3 : 2); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "npperror");
    rig_link_references(rig, PATH);
    g_autofree char *text = g_strdup_printf(
        "video/x-raw(%smeta:GstVideoOverlayComposition), format=NV12, width=8, height=4, "
        "framerate=25/1",
        memories[i]);
    g_autoptr(GstCaps) caps = gst_caps_from_string(text);
    Feed *feeds[] = {&rig->frames, &rig->references};
    for (int f = 0; f < 2; f++) {
      fail_unless(gst_video_info_from_caps(&feeds[f]->info, caps));
      gst_harness_set_src_caps(feeds[f]->harness, gst_caps_ref(caps));
    }
    feed_push_flat(&rig->references, 2);
    assert_fields(rig_measure_flat(rig, 7), "mae=5");
    g_autoptr(GstCaps) passed = gst_pad_get_current_caps(rig->frames.harness->sinkpad);
    fail_unless(gst_caps_is_equal(passed, caps));
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, frames_with_an_overlay_composition_pass_with_their_feature);
  tcase_add_test(tests, bad_samples_are_refused_on_both_pads);
  tcase_add_test(tests, planes_of_other_sizes_than_the_carriers_need_a_video_meta);
  add_on_every_path(tests, carried_frames_pair_only_with_the_same_samples);
  add_on_every_path(tests, a_crop_that_moves_by_half_a_chroma_sample_covers_one_more);
}

RIG_MAIN("caps", add_tests)
