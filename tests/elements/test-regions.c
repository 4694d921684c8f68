/* Regions, detections and masks. Their pixels are also checked at random, in test-random.c. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>
#include <png.h>
#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

GST_START_TEST(an_empty_region_has_zeros_and_nans) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats regions=\"in=0,0,2,2;out=50,50,4,4\"");
  feed_set_format(&rig->frames, "GRAY8", 8, 8);
  assert_fields(regions_of(rig_measure_flat(rig, 1)), "y-mean=<1.0,nan>, y-mae=absent");
  assert_fields(regions_of(rig_measure_flat(rig, 3)),
                "name=<in,out>, y-count=<4,0>, y-sum=<12,0>, y-min=<3,0>, y-l2=<6.0,nan>, "
                "y-diff-inf=<2,0>, mse=<4.0,nan>, y-histogram=absent, y-median=absent");
}
GST_END_TEST

GST_START_TEST(percentages_hold_at_every_size) {
  g_autoptr(Rig) rig =
      rig_new(PATH, "nppsum roi=\"25%%,0,75 %%,100%%\" exclude=\"0,0,100%%,12.5%%\" "
                    "regions=\"a=0,50%%,33.3%%,50%%;b=33.3%%,4,66.7%%,2\"");
  feed_set_format(&rig->frames, "GRAY8", 40, 16);
  const GstStructure *result = rig_measure_flat(rig, 1);
  assert_fields(result, "y-count=420");
  assert_fields(regions_of(result), "left=<0,13>, top=<8,4>, width=<13,27>, height=<8,2>");
  feed_set_format(&rig->frames, "GRAY8", 80, 32);
  result = rig_measure_flat(rig, 1);
  assert_fields(result, "y-count=1680");
  assert_fields(regions_of(result), "name=<a,b>, left=<0,27>, top=<16,4>, width=<27,53>");
}
GST_END_TEST

GST_START_TEST(region_histograms_lie_end_to_end_in_bytes_too) {
  g_autoptr(Rig) rig =
      rig_new(PATH, "npphist grid=2x1 bins=2 region-histograms=true histogram-format=bytes");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  const GstStructure *regions =
      regions_of(rig_measure(rig, gst_buffer_new_memdup("\0\0\0\377", 4)));
  GBytes *bytes = g_value_get_boxed(gst_structure_get_value(regions, "y-histogram"));
  fail_unless_equals_int(g_bytes_get_size(bytes), 16);
  fail_unless(memcmp(g_bytes_get_data(bytes, NULL), "\2\0\0\0\0\0\0\0\1\0\0\0\1\0\0\0", 16) == 0);
  assert_fields(regions, "y-p90=<0,255>");
}
GST_END_TEST

GST_START_TEST(the_most_regions_each_get_their_own_pixel) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum grid=256x256");
  feed_set_format(&rig->frames, "GRAY16_LE", 256, 256);
  static guint16 pixels[65536];
  for (guint i = 0; i < G_N_ELEMENTS(pixels); i++)
    pixels[i] = GUINT16_TO_LE(i);
  const GstStructure *result = rig_measure(rig, gst_buffer_new_memdup(pixels, sizeof pixels));
  assert_fields(result, "y-mean=32767.5");
  const GValue *sums = gst_structure_get_value(regions_of(result), "y-sum");
  fail_unless_equals_int(gst_value_array_get_size(sums), 65536);
  for (guint i = 0; i < G_N_ELEMENTS(pixels); i++)
    g_assert_cmpuint(g_value_get_uint64(gst_value_array_get_value(sums, i)), ==, i);
}
GST_END_TEST

static void assert_bytes(const GstStructure *regions, const char *column, gconstpointer expected,
                         gsize size) {
  g_autoptr(GBytes) bytes = NULL;
  fail_unless(gst_structure_get(regions, column, G_TYPE_BYTES, &bytes, NULL), "%s", column);
  g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), expected, size);
}

#define ASSERT_BYTES(regions, column, type, ...)                                                   \
  assert_bytes(regions, column, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

GST_START_TEST(numeric_columns_can_be_bytes) {
  g_autoptr(Rig) rig = rig_new(
      PATH, "nppstats region-format=bytes grid=2x1 regions=\"end=3,0,1,1\" detections=true");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  rig_measure_flat(rig, 0);
  GstBuffer *frame = gst_buffer_new_memdup("\1\2\3\7", 4);
  gst_buffer_add_video_region_of_interest_meta(frame, "car", 1, 0, 2, 1);
  const GstStructure *regions = regions_of(rig_measure(rig, frame));
  assert_fields(regions, "name=<r0c0,r0c1,end,car>");
  ASSERT_BYTES(regions, "left", gint32, 0, 2, 3, 1);
  ASSERT_BYTES(regions, "y-sum", guint64, 3, 10, 7, 5);
  ASSERT_BYTES(regions, "y-mean", double, 1.5, 5, 7, 2.5);
  ASSERT_BYTES(regions, "mse", double, 2.5, 29, 49, 6.5);
}
GST_END_TEST

GST_START_TEST(a_region_histogram_in_bytes_keeps_the_type_of_its_counts) {
  g_autoptr(Rig) rig =
      rig_new(PATH, "npphist grid=2x1 bins=2 region-histograms=true region-format=bytes");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  const GstStructure *regions =
      regions_of(rig_measure(rig, gst_buffer_new_memdup("\0\0\0\377", 4)));
  ASSERT_BYTES(regions, "y-histogram", guint64, 2, 0, 1, 1);
  ASSERT_BYTES(regions, "y-p90", guint64, 0, 255);
}
GST_END_TEST

GST_START_TEST(the_motion_of_nppwatch_can_be_bytes) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppwatch region-format=bytes grid=2x1 attach-meta=true");
  feed_set_format(&rig->frames, "GRAY8", 16, 12);
  for (int n = 0; n < 2; n++) {
    feed_push_flat(&rig->frames, 99);
    g_autoptr(GstBuffer) frame = gst_harness_pull(rig->frames.harness);
    g_autoptr(GstStructure) result = NULL;
    gst_structure_get(
        gst_custom_meta_get_structure(gst_buffer_get_custom_meta(frame, "GstNppStatsMeta")),
        GST_OBJECT_NAME(rig->element), GST_TYPE_STRUCTURE, &result, NULL);
    assert_fields(regions_of(result), "name=<r0c0,r0c1>, moving=<false,false>");
    ASSERT_BYTES(regions_of(result), "motion", double, 0, 0);
  }
}
GST_END_TEST

GST_START_TEST(names_beside_bytes_outlive_their_grid_and_their_element) {
  Rig *rig = rig_new(PATH, "nppsum region-format=bytes grid=2x1 attach-meta=true");
  feed_set_format(&rig->frames, "GRAY8", 4, 2);
  feed_push_flat(&rig->frames, 1);
  g_object_set(rig->element, "grid", "1x2", NULL);
  feed_push_flat(&rig->frames, 1);
  g_autoptr(GstMessage) first = gst_bus_timed_pop_filtered(rig->bus, PATIENCE, GST_MESSAGE_ELEMENT);
  g_autoptr(GstStructure) copy = gst_structure_copy(rig_result(rig));
  rig_free(rig);
  assert_fields(regions_of(gst_message_get_structure(first)), "name=<r0c0,r0c1>");
  assert_fields(regions_of(copy), "name=<r0c0,r1c0>");
}
GST_END_TEST

GST_START_TEST(labels_beside_bytes_outlive_the_next_frame_and_their_element) {
  Rig *rig = rig_new(PATH, "nppsum region-format=bytes detections=true");
  feed_set_format(&rig->frames, "GRAY8", 4, 2);
  static const char *const labels[][2] = {{"car", "van"}, {"cat", "cat"}};
  for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
    GstBuffer *frame = feed_flat_frame(&rig->frames, 3);
    gst_buffer_add_video_region_of_interest_meta(frame, labels[i][0], 0, 0, 1, 1);
    gst_buffer_add_video_region_of_interest_meta(frame, labels[i][1], 0, 0, 2, 2);
    feed_push(&rig->frames, frame);
  }
  g_autoptr(GstMessage) first = gst_bus_timed_pop_filtered(rig->bus, PATIENCE, GST_MESSAGE_ELEMENT);
  g_autoptr(GstStructure) copy = gst_structure_copy(rig_result(rig));
  rig_free(rig);
  assert_fields(regions_of(gst_message_get_structure(first)), "name=<car,van>");
  assert_fields(regions_of(copy), "name=<cat,cat>");
  ASSERT_BYTES(regions_of(copy), "y-sum", guint64, 3, 12);
}
GST_END_TEST

GST_START_TEST(each_frame_has_its_own_detections) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum detections=true");
  feed_set_format(&rig->frames, "GRAY8", 8, 8);
  for (guint boxes = 3; boxes-- > 0;) {
    GstBuffer *frame = feed_flat_frame(&rig->frames, 1);
    for (guint i = 0; i < boxes; i++)
      gst_buffer_add_video_region_of_interest_meta(frame, i ? "car" : "person", 6, 0, 4, boxes + i);
    feed_push(&rig->frames, frame);
  }
  assert_fields(regions_of(rig_result(rig)), "name=<person,car>, width=<2,2>, y-sum=<4,6>");
  assert_fields(regions_of(rig_result(rig)), "name=<person>, y-sum=<2>");
  assert_fields(rig_result(rig), "regions=absent, y-sum=64");
}
GST_END_TEST

#ifdef HAVE_GST_ANALYTICS
GST_START_TEST(analytics_objects_are_detections) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum detections=true");
  feed_set_format(&rig->frames, "GRAY8", 8, 8);
  GstBuffer *frame = feed_flat_frame(&rig->frames, 1);
  GstAnalyticsRelationMeta *relations = gst_buffer_add_analytics_relation_meta(frame);
  gst_analytics_relation_meta_add_one_cls_mtd(relations, 1, g_quark_from_string("day"),
                                              &(GstAnalyticsClsMtd){0});
  gst_analytics_relation_meta_add_od_mtd(relations, g_quark_from_string("dog"), -1, 2, 4, 5, 1,
                                         &(GstAnalyticsODMtd){0});
  assert_fields(regions_of(rig_measure(rig, frame)), "name=<dog>, top=<2>, y-sum=<15>");
}
GST_END_TEST
#endif

GST_START_TEST(geometry_changes_between_frames) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats");
  feed_set_format(&rig->frames, "GRAY8", 8, 8);
  static const char *const steps[][3] = {
      {"roi", "0,0,4,4", "y-count=16, regions=absent"},
      {"exclude", "0,0,1,4", "y-count=12, y-diff-l1=12"},
      {"exclude", "0,0,2,4", "y-count=8, y-diff-l1=8"},
      {"roi", NULL, "y-count=56, y-diff-l1=56"},
      {"exclude", NULL, "y-count=64, y-diff-l1=64"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_object_set(rig->element, steps[i][0], steps[i][1], NULL);
    feed_push_flat(&rig->frames, i);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
    assert_fields(rig_result(rig), "%s", steps[i][2]);
}
GST_END_TEST

static char *write_png(png_uint_32 format, int width, int height, const void *pixels) {
  char *path;
  g_close(g_file_open_tmp("mask é XXXXXX.png", &path, NULL), NULL);
  png_image png = {.version = PNG_IMAGE_VERSION, width, height, format};
  fail_unless(png_image_write_to_file(&png, path, 0, pixels, 0, NULL));
  return path;
}

GST_START_TEST(black_pixels_of_a_mask_are_left_out) {
  /* Each keeps the second pixel of the first row, and the first of the second. */
  static const guint8 gray[8] = {0, 1, 0, 0, 255, 0, 0, 0};
  static const guint16 deep[8] = {0, 65535, 0, 0, 3000, 0, 0, 0};
  static const guint8 colour[8][3] = {[1] = {0, 0, 9}, [4] = {200, 0, 0}};
  static const guint8 layer[8][2] = {{0, 255}, {0, 0},   {0, 255}, {0, 255},
                                     {0, 0},   {0, 255}, {0, 255}, {0, 255}};
  const struct {
    png_uint_32 format;
    const void *pixels;
  } masks[] = {{PNG_FORMAT_GRAY, gray},
               {PNG_FORMAT_LINEAR_Y, deep},
               {PNG_FORMAT_RGB, colour},
               {PNG_FORMAT_GA, layer}};
  for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
    g_autofree char *path = write_png(masks[i].format, 4, 2, masks[i].pixels);
    g_autoptr(Rig) rig = rig_new(PATH, "nppstats grid=2x1 bins=2 mask=\"%s\"", path);
    feed_set_format(&rig->frames, "NV12", 4, 2);
    rig_measure_flat(rig, 0);
    g_unlink(path);
    const GstStructure *result =
        rig_measure(rig, gst_buffer_new_memdup("\1\2\3\4\5\6\7\10\12\24\36\50", 12));
    assert_fields(result, "y-count=2, y-sum=7, y-min=2, y-histogram=<2,0>, y-diff-inf=5, "
                          "u-count=1, u-sum=10, v-sum=20");
    assert_fields(regions_of(result), "y-sum=<7,0>, v-count=<1,0>");
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, an_empty_region_has_zeros_and_nans);
  add_on_every_path(tests, percentages_hold_at_every_size);
  add_on_every_path(tests, region_histograms_lie_end_to_end_in_bytes_too);
  add_on_every_path(tests, the_most_regions_each_get_their_own_pixel);
  add_on_every_path(tests, numeric_columns_can_be_bytes);
  add_on_every_path(tests, a_region_histogram_in_bytes_keeps_the_type_of_its_counts);
  add_on_every_path(tests, the_motion_of_nppwatch_can_be_bytes);
  add_on_every_path(tests, names_beside_bytes_outlive_their_grid_and_their_element);
  add_on_every_path(tests, labels_beside_bytes_outlive_the_next_frame_and_their_element);
  add_on_every_path(tests, each_frame_has_its_own_detections);
#ifdef HAVE_GST_ANALYTICS
  add_on_every_path(tests, analytics_objects_are_detections);
#endif
  add_on_every_path(tests, geometry_changes_between_frames);
  add_on_every_path(tests, black_pixels_of_a_mask_are_left_out);
}

RIG_MAIN("regions", add_tests)
