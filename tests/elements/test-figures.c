/* Frames whose figures can be worked out by hand. */
#include "tests/elements/rig.h"

#include <math.h>

static GstBuffer *gray_frame(gsize size, gsize offset, int stride, int width, int height) {
  guint8 *bytes = memset(g_malloc(size), 255, size);
  for (int y = 0; y < height; y++)
    memset(bytes + offset + (ptrdiff_t)y * stride, 10, width);
  GstBuffer *frame = gst_buffer_new_wrapped(bytes, size);
  gst_buffer_add_video_meta_full(frame, 0, GST_VIDEO_FORMAT_GRAY8, width, height, 1,
                                 (gsize[4]){offset}, (int[4]){stride});
  return frame;
}

GST_START_TEST(video_meta_strides_and_offsets_are_honoured) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  feed_set_format(&rig->frames, "GRAY8", 5, 3);
  assert_fields(rig_measure(rig, gray_frame(64, 7, 16, 5, 3)), "y-sum=150, y-mean=10, y-count=15");
  assert_fields(rig_measure(rig, gray_frame(15, 0, 5, 5, 3)), "y-sum=150");
  assert_fields(rig_measure(rig, gray_frame(64, 39, -16, 5, 3)), "y-sum=150");
}
GST_END_TEST

GST_START_TEST(white_4k_and_8k_frames_are_exact) {
  static const struct {
    const char *format;
    int width, height;
    guint white;
  } cases[] = {{"GRAY8", 4096, 2160, 255},
               {"GRAY8", 7680, 4320, 255},
               {"GRAY16_LE", 4096, 2160, 65535},
               {"GRAY16_LE", 7680, 4320, 65535}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "nppstats measure=sum+norm");
    feed_set_format(&rig->frames, cases[i].format, cases[i].width, cases[i].height);
    const GstStructure *result = rig_measure_flat(rig, cases[i].white);
    guint64 count = (guint64)cases[i].width * cases[i].height;
    guint64 white = cases[i].white;
    fail_unless_equals_uint64(whole(result, "y-sum"), count * white);
    fail_unless_equals_uint64(whole(result, "y-l1"), count * white);
    fail_unless(real(result, "y-l2") == sqrt((double)(count * white * white)));
    assert_fields(result, "y-inf=%u, y-rms=%u, y-stddev=0", cases[i].white, cases[i].white);
  }
}
GST_END_TEST

static GstBuffer *words(const guint16 *values, size_t count) {
  guint16 *data = g_new(guint16, count);
  for (size_t i = 0; i < count; i++)
    data[i] = GUINT16_TO_LE(values[i]);
  return gst_buffer_new_wrapped(data, 2 * count);
}

GST_START_TEST(p010_and_planar_10_bit_agree_and_keep_u_from_v) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  const char *expected = "y-mean=64, u-mean=100, v-mean=900, u-count=2";
  feed_set_format(&rig->frames, "P010_10LE", 4, 2);
  const guint16 high[] = {0x1000, 0x1000, 0x1000,   0x1000,   0x1000,   0x1000,
                          0x1000, 0x1000, 100 << 6, 900 << 6, 100 << 6, 900 << 6};
  assert_fields(rig_measure(rig, words(high, G_N_ELEMENTS(high))), "%s", expected);
  feed_set_format(&rig->frames, "I420_10LE", 4, 2);
  const guint16 low[] = {64, 64, 64, 64, 64, 64, 64, 64, 100, 100, 900, 900};
  assert_fields(rig_measure(rig, words(low, G_N_ELEMENTS(low))), "%s", expected);
}
GST_END_TEST

/* 1 inside the rectangle and 200 around it, in rows of 256. */
static GstBuffer *island(int left, int top, int width, int height) {
  guint8 *bytes = memset(g_malloc(256 * 128), 200, 256 * 128);
  for (int y = top; y < top + height; y++)
    memset(bytes + y * 256 + left, 1, width);
  return gst_buffer_new_wrapped(bytes, 256 * 128);
}

GST_START_TEST(roi_holds_exactly_its_pixels) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats roi=101,51,33,33");
  feed_set_format(&rig->frames, "GRAY8", 256, 128);
  assert_fields(rig_measure(rig, island(101, 51, 33, 33)), "y-count=1089, y-sum=1089, y-max=1");
  for (int x = 0; x <= 17; x++) {
    g_autofree char *roi = g_strdup_printf("%d,3,16,8", x);
    g_object_set(rig->element, "roi", roi, NULL);
    assert_fields(rig_measure(rig, island(x, 3, 16, 8)), "y-count=128, y-sum=128, y-max=1");
  }
}
GST_END_TEST

GST_START_TEST(roi_is_clipped_and_its_chroma_rounds_outward) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats roi=1,1,2,2");
  feed_set_format(&rig->frames, "NV12", 8, 8);
  assert_fields(rig_measure_flat(rig, 9), "y-count=4, u-count=4, v-count=4");
  g_object_set(rig->element, "roi", "-3,6,2147483647,100", NULL);
  assert_fields(rig_measure_flat(rig, 9), "y-count=16, u-count=4, width=8, height=8");
  g_object_set(rig->element, "roi", "8,0,4,4", NULL);
  assert_fields(rig_measure_flat(rig, 9), "y-count=0, y-sum=absent, y-mean=absent, y-min=absent, "
                                          "y-median=absent, y-histogram=absent, mae=absent");
}
GST_END_TEST

static const GstStructure *measure_ramp(Rig *rig) {
  feed_set_format(&rig->frames, "GRAY8", 256, 1);
  guint8 ramp[256];
  for (int value = 0; value < 256; value++)
    ramp[value] = value;
  return rig_measure(rig, gst_buffer_new_memdup(ramp, sizeof ramp));
}

GST_START_TEST(ramp_fills_even_and_uneven_bins) {
  g_autoptr(Rig) rig = rig_new(PATH, "npphist");
  g_autoptr(GString) ones = g_string_new("1");
  for (int bin = 1; bin < 256; bin++)
    g_string_append(ones, ",1");
  const char *percentiles = "y-p10=25, y-median=127, y-p90=230";
  assert_fields(measure_ramp(rig), "y-histogram=<%s>, lower=0, upper=256, levels=absent, %s",
                ones->str, percentiles);
  g_object_set(rig->element, "bins", 10, NULL);
  assert_fields(measure_ramp(rig),
                "y-histogram=<26,26,26,26,26,26,25,25,25,25>, y-outside=0, "
                "levels=<0,26,52,78,104,130,156,181,206,231,256>, %s",
                percentiles);
  g_object_set(rig->element, "bins", 256, "lower", 16, "upper", 20, NULL);
  assert_fields(measure_ramp(rig), "y-histogram=<1,1,1,1>, y-outside=252, lower=16, upper=20, %s",
                percentiles);
  g_object_set(rig->element, "levels", "<0,16,16,236,256>", NULL);
  assert_fields(measure_ramp(rig), "y-histogram=<16,0,220,20>, levels=<0,16,16,236,256>");
}
GST_END_TEST

GST_START_TEST(histogram_comes_as_bytes_or_not_at_all) {
  g_autoptr(Rig) rig = rig_new(PATH, "npphist levels=<0,2,260> histogram-format=bytes");
  GBytes *bytes = g_value_get_boxed(gst_structure_get_value(measure_ramp(rig), "y-histogram"));
  fail_unless_equals_int(g_bytes_get_size(bytes), 8);
  fail_unless(memcmp(g_bytes_get_data(bytes, NULL), "\2\0\0\0\376\0\0\0", 8) == 0);
  gst_util_set_object_arg(G_OBJECT(rig->element), "histogram-format", "none");
  assert_fields(measure_ramp(rig), "y-histogram=absent, y-median=127, y-outside=0");
}
GST_END_TEST

GST_START_TEST(a_difference_of_one_is_seen) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror");
  feed_set_format(&rig->frames, "I420", 33, 17);
  assert_fields(rig_measure_flat(rig, 127), "y-count=561, y-mae=absent, psnr=absent");
  assert_fields(rig_measure_flat(rig, 128), "y-diff-inf=1, y-diff-l1=561, v-diff-l1=153, mae=1");
  assert_fields(rig_measure_flat(rig, 128), "y-diff-inf=0, y-psnr=inf, psnr=inf");
}
GST_END_TEST

GST_START_TEST(psnr_takes_its_peak_from_the_depth) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror");
  feed_set_format(&rig->frames, "I420_10LE", 33, 17);
  assert_fields(rig_measure_flat(rig, 512), "psnr=absent");
  fail_unless(fabs(real(rig_measure_flat(rig, 513), "y-psnr") - 60.1975) < 5e-5);
}
GST_END_TEST

GST_START_TEST(reference_first_stays_the_first_frame) {
  g_autoptr(Rig) rig = rig_new(PATH, "npperror reference=first");
  feed_set_format(&rig->frames, "YUY2", 7, 3);
  rig_measure_flat(rig, 10);
  for (int step = 1; step < 5; step++)
    assert_fields(rig_measure_flat(rig, 10 + step), "y-mae=%d, v-mse=%d", step, step * step);
}
GST_END_TEST

GST_START_TEST(a_single_pixel_is_a_frame) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats");
  feed_set_format(&rig->frames, "NV12", 1, 1);
  rig_measure_flat(rig, 3);
  assert_fields(rig_measure_flat(rig, 7), "y-count=1, u-sum=7, v-l2=7, y-median=7, mse=16");
}
GST_END_TEST

GST_START_TEST(alpha_is_measured_only_when_named) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum");
  feed_set_format(&rig->frames, "BGRA", 1, 1);
  assert_fields(rig_measure(rig, gst_buffer_new_memdup("\1\2\3\4", 4)),
                "b-sum=1, g-sum=2, r-sum=3, a-sum=absent");
  g_object_set(rig->element, "components", " A , r", NULL);
  assert_fields(rig_measure(rig, gst_buffer_new_memdup("\1\2\3\4", 4)),
                "a-sum=4, r-sum=3, g-sum=absent, b-count=absent");
}
GST_END_TEST

GST_START_TEST(measure_picks_the_groups_of_fields) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats measure=sum+error");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  rig_measure_flat(rig, 1);
  assert_fields(rig_measure_flat(rig, 3),
                "y-mean=3, y-mae=2, y-l1=absent, y-min=absent, y-median=absent, lower=absent");
}
GST_END_TEST

GST_START_TEST(summary_pools_samples_rather_than_figures) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats bins=2");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  feed_push_flat(&rig->frames, 10);
  feed_push_flat(&rig->frames, 13);
  feed_set_format(&rig->frames, "GRAY8", 4, 2);
  feed_push_flat(&rig->frames, 200);
  feed_push_flat(&rig->frames, 200);
  const GstStructure *summary = rig_summary(rig);
  fail_unless(gst_structure_has_name(summary, "nppstats-summary"));
  assert_fields(summary, "frames=4, y-count=24, y-sum=3292, y-min=10, y-max=200, y-p10=10, "
                         "y-median=200, y-histogram=<8,16>, y-mae=1, y-mse=3, pairs=absent");
}
GST_END_TEST

GST_START_TEST(a_change_of_depth_starts_another_summary) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum post-messages=false");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  feed_push_flat(&rig->frames, 10);
  feed_set_format(&rig->frames, "GRAY16_LE", 4, 1);
  feed_push_flat(&rig->frames, 1000);
  feed_end(&rig->frames);
  assert_fields(rig_result(rig), "frames=1, y-mean=10");
  assert_fields(rig_result(rig), "frames=1, y-mean=1000");
}
GST_END_TEST

GST_START_TEST(summary_of_no_frames_has_no_figures) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  assert_fields(rig_summary(rig), "frames=0, y-count=absent, y-mean=absent");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, video_meta_strides_and_offsets_are_honoured);
  add_on_every_path(tests, white_4k_and_8k_frames_are_exact);
  add_on_every_path(tests, p010_and_planar_10_bit_agree_and_keep_u_from_v);
  add_on_every_path(tests, roi_holds_exactly_its_pixels);
  add_on_every_path(tests, roi_is_clipped_and_its_chroma_rounds_outward);
  add_on_every_path(tests, ramp_fills_even_and_uneven_bins);
  add_on_every_path(tests, histogram_comes_as_bytes_or_not_at_all);
  add_on_every_path(tests, a_difference_of_one_is_seen);
  add_on_every_path(tests, psnr_takes_its_peak_from_the_depth);
  add_on_every_path(tests, reference_first_stays_the_first_frame);
  add_on_every_path(tests, a_single_pixel_is_a_frame);
  add_on_every_path(tests, alpha_is_measured_only_when_named);
  add_on_every_path(tests, measure_picks_the_groups_of_fields);
  add_on_every_path(tests, summary_pools_samples_rather_than_figures);
  add_on_every_path(tests, a_change_of_depth_starts_another_summary);
  add_on_every_path(tests, summary_of_no_frames_has_no_figures);
}

RIG_MAIN("figures", add_tests)
