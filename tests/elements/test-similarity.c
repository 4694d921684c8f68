/* Similarity on every path, of flat frames, whose SSIM is known on paper. */
#include "tests/elements/rig.h"

#include <math.h>

/* With no variance only the means count. 416 is FFmpeg's constant for sums of 64 samples. */
static double flat_ssim(double a, double b) {
  return (2 * 64 * a * 64 * b + 416) / (64 * a * 64 * a + 64 * b * 64 * b + 416);
}

#define assert_near(got, want) fail_unless(fabs((got) - (want)) < 1e-6, "%f is not %f", got, want)

static double of_region(const GstStructure *result, const char *name, guint region) {
  const GValue *column = gst_structure_get_value(regions_of(result), name);
  return g_value_get_double(gst_value_array_get_value(column, region));
}

GST_START_TEST(each_frames_detections_follow_the_cells_and_regions) {
  g_autoptr(Rig) rig = rig_new(
      PATH, "npperror similarity=ssim+ms-ssim detections=true grid=2x1 regions=dot=0,0,7,7");
  feed_set_format(&rig->frames, "NV12", 64, 48);
  static const guint values[] = {10, 50, 200, 100};
  for (guint boxes = 4, i = 0; boxes-- > 0; i++) {
    GstBuffer *frame = feed_flat_frame(&rig->frames, values[i]);
    for (guint box = 0; box < boxes; box++)
      gst_buffer_add_video_region_of_interest_meta(frame, "car", 5, 3, box ? 9 : 30, 20);
    feed_push(&rig->frames, frame);
  }
  assert_fields(regions_of(rig_result(rig)), "y-ssim=absent, ssim=absent");
  const GstStructure *two = rig_result(rig);
  assert_near(of_region(two, "ssim", 1), flat_ssim(10, 50));
  fail_unless(isnan(of_region(two, "y-ssim", 2)));
  assert_near(of_region(two, "ssim", 3), flat_ssim(10, 50));
  /* The narrow box has windows of luma only. */
  assert_near(of_region(two, "y-ssim", 4), flat_ssim(10, 50));
  fail_unless(isnan(of_region(two, "u-ssim", 4)) && isnan(of_region(two, "ssim", 4)));
  assert_near(of_region(rig_result(rig), "v-ssim", 3), flat_ssim(50, 200));
  assert_near(real(rig_result(rig), "ssim"), flat_ssim(200, 100));
  assert_near(real(rig_summary(rig), "ssim"),
              (flat_ssim(10, 50) + flat_ssim(50, 200) + flat_ssim(200, 100)) / 3);
}
GST_END_TEST

GST_START_TEST(it_can_be_turned_on_while_playing) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror");
  feed_set_format(&rig->frames, "GRAY8", 176, 176);
  rig_measure_flat(rig, 30);
  assert_fields(rig_measure_flat(rig, 40), "y-mae=10, ssim=absent, ms-ssim=absent");
  gst_util_set_object_arg(G_OBJECT(rig->element), "similarity", "ssim+ms-ssim");
  feed_push_flat(&rig->frames, 80);
  assert_fields(rig_next_summary(rig), "frames=2, ssim=absent");
  const GstStructure *result = rig_result(rig);
  assert_near(real(result, "ssim"), flat_ssim(40, 80));
  /* Only the luminance of the last scale differs from 1. */
  assert_near(real(result, "ms-ssim"),
              pow((2 * 40 * 80 + 6.5025) / (40 * 40 + 80 * 80 + 6.5025), 0.1333));
}
GST_END_TEST

GST_START_TEST(an_odd_crop_is_measured_inside_its_edges) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror similarity=ssim grid=2x2 regions=all=0,0,99,99");
  feed_set_format(&rig->frames, "I420", 64, 64);
  for (guint value = 60; value <= 120; value += 60) {
    GstBuffer *frame = feed_flat_frame(&rig->frames, value);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
    crop->x = crop->y = 3;
    crop->width = crop->height = 61;
    feed_push(&rig->frames, frame);
  }
  rig_result(rig);
  const GstStructure *result = rig_result(rig);
  for (guint region = 0; region < 5; region++)
    assert_near(of_region(result, "ssim", region), flat_ssim(60, 120));
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, each_frames_detections_follow_the_cells_and_regions);
  add_on_every_path(tests, it_can_be_turned_on_while_playing);
  add_on_every_path(tests, an_odd_crop_is_measured_inside_its_edges);
}

RIG_MAIN("similarity", add_tests)
