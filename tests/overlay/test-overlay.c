/* nppoverlay, judged by the pixels that come out. */
#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#define GRAY 100

typedef struct {
  GstHarness *harness;
  GstVideoInfo info;
  guint frames;
} Stage;

static void stage_clear(Stage *stage) {
  gst_harness_teardown(stage->harness);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stage, stage_clear)

static Stage stage_new(const char *elements, GstVideoFormat format, int width, int height) {
  Stage stage = {gst_harness_new_parse(elements)};
  gst_video_info_set_format(&stage.info, format, width, height);
  gst_harness_set_src_caps(stage.harness, gst_video_info_to_caps(&stage.info));
  return stage;
}

/* Every byte is `value`. Ten frames make a second. */
static GstBuffer *make_frame(Stage *stage, guint8 value) {
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, stage->info.size, NULL);
  gst_buffer_memset(buffer, 0, value, stage->info.size);
  GST_BUFFER_DURATION(buffer) = GST_SECOND / 10;
  GST_BUFFER_PTS(buffer) = stage->frames++ * GST_BUFFER_DURATION(buffer);
  return buffer;
}

static GstBuffer *play(Stage *stage, guint8 value) {
  GstBuffer *output = gst_harness_push_and_pull(stage->harness, make_frame(stage, value));
  g_assert_nonnull(output);
  return output;
}

/* The bytes of the first plane that are no longer `value`, in a rectangle of pixels. */
static guint count_drawn(Stage *stage, GstBuffer *buffer, guint8 value, GstVideoRectangle box) {
  GstMapInfo map;
  g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
  int pixel = GST_VIDEO_INFO_COMP_PSTRIDE(&stage->info, 0);
  guint count = 0;
  for (int y = box.y; y < box.y + box.h; y++) {
    for (int x = box.x * pixel; x < (box.x + box.w) * pixel; x++)
      count += map.data[y * stage->info.stride[0] + x] != value;
  }
  gst_buffer_unmap(buffer, &map);
  return count;
}

#define DRAWN(stage, buffer, ...) count_drawn(stage, buffer, GRAY, (GstVideoRectangle){__VA_ARGS__})

static guint8 byte_at(Stage *stage, GstBuffer *buffer, int x, int y, int channel) {
  guint8 value = 0;
  int pixel = GST_VIDEO_INFO_COMP_PSTRIDE(&stage->info, 0);
  gst_buffer_extract(buffer, y * stage->info.stride[0] + x * pixel + channel, &value, 1);
  return value;
}

static void without_meta_the_video_is_untouched(void) {
  g_auto(Stage) stage = stage_new("nppoverlay", GST_VIDEO_FORMAT_I420, 640, 360);
  g_autoptr(GstBuffer) output = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, output, 0, 0, 640, 360), ==, 0);
}

/* The plot is 160 pixels wide from x = 13, so value v of 256 stands at 13 + v * 160 / 256. */
static void a_histogram_peaks_at_the_frames_value_with_no_setting(void) {
  static const char *const pipelines[] = {"npphist ! nppoverlay",
                                          "npphist histogram-format=bytes ! queue ! nppoverlay"};
  for (guint i = 0; i < G_N_ELEMENTS(pipelines); i++) {
    g_auto(Stage) stage = stage_new(pipelines[i], GST_VIDEO_FORMAT_GRAY8, 640, 360);
    for (int value = 32; value < 256; value += 64) {
      g_autoptr(GstBuffer) output = play(&stage, value);
      for (int x = 13; x < 173; x++)
        g_assert_cmpint(byte_at(&stage, output, x, 70, 0) > 150, ==, x == 13 + value * 160 / 256);
    }
  }
}

static void the_panel_grows_with_the_frame_and_leaves_the_rest(void) {
  for (int scale = 1; scale <= 6; scale += 5) {
    g_auto(Stage) stage =
        stage_new("nppsum ! nppoverlay", GST_VIDEO_FORMAT_NV12, 640 * scale, 360 * scale);
    g_autoptr(GstBuffer) output = play(&stage, GRAY);
    g_assert_cmpuint(DRAWN(&stage, output, 177 * scale, 8 * scale, scale, 20), ==, 20 * scale);
    g_assert_cmpuint(DRAWN(&stage, output, 178 * scale, 0, 462 * scale, 360 * scale), ==, 0);
  }
}

static void every_depth_is_drawn_on(void) {
  static const GstVideoFormat formats[] = {GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_YUY2,
                                           GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_GRAY16_LE};
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_auto(Stage) stage = stage_new("nppstats ! nppoverlay", formats[i], 640, 360);
    g_autoptr(GstBuffer) output = play(&stage, 192);
    g_assert_cmpuint(count_drawn(&stage, output, 192, (GstVideoRectangle){8, 8, 170, 2}), >=, 340);
  }
}

static void a_region_is_outlined_inside_its_rectangle(void) {
  g_auto(Stage) stage = stage_new("nppsum regions=door=301,151,100,120 ! nppoverlay",
                                  GST_VIDEO_FORMAT_GRAY8, 640, 360);
  g_autoptr(GstBuffer) output = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, output, 301, 151, 100, 1), ==, 100);
  g_assert_cmpuint(DRAWN(&stage, output, 400, 151, 1, 120), ==, 120);
  g_assert_cmpuint(DRAWN(&stage, output, 305, 155, 90, 90), ==, 0);
  g_assert_cmpuint(DRAWN(&stage, output, 200, 0, 440, 360), ==,
                   DRAWN(&stage, output, 301, 151, 100, 120));
}

static void the_roi_is_outlined_and_what_is_excluded_is_tinted(void) {
  g_auto(Stage) stage = stage_new("nppwatch roi=200,120,384,216 exclude=300,150,40,60 ! nppoverlay",
                                  GST_VIDEO_FORMAT_GRAY8, 640, 360);
  g_autoptr(GstBuffer) output = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, output, 200, 120, 384, 1), ==, 384);
  g_assert_cmpuint(DRAWN(&stage, output, 300, 150, 40, 60), ==, 40 * 60);
  g_assert_cmpuint(DRAWN(&stage, output, 210, 130, 360, 170), ==, 40 * 60);
}

static void the_part_of_the_view_that_is_lost_is_tinted(void) {
  g_auto(Stage) stage = stage_new("nppwatch ! nppoverlay", GST_VIDEO_FORMAT_GRAY8, 640, 360);
  g_autoptr(GstBuffer) output = NULL;
  for (int frame = 0; frame < 110; frame++) {
    GstBuffer *input = make_frame(&stage, GRAY);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int spot = 0; spot < 6000; spot++) {
      int x = g_rand_int_range(random, 0, 630);
      int y = g_rand_int_range(random, 0, 352);
      for (int row = y; row < y + 8 && (frame < 100 || x < 310); row++)
        gst_buffer_memset(input, row * 640 + x, 40 + spot % 160, 10);
    }
    gst_clear_buffer(&output);
    output = gst_harness_push_and_pull(stage.harness, input);
    if (frame == 99)
      g_assert_cmpuint(DRAWN(&stage, output, 400, 100, 240, 260), <, 240 * 260);
  }
  g_assert_cmpuint(DRAWN(&stage, output, 400, 100, 240, 260), ==, 240 * 260);
}

static guint label_area(const char *label) {
  g_auto(Stage) stage =
      stage_new("nppsum detections=true ! nppoverlay", GST_VIDEO_FORMAT_GRAY8, 640, 360);
  GstBuffer *input = make_frame(&stage, GRAY);
  gst_buffer_add_video_region_of_interest_meta(input, label, 300, 100, 300, 100);
  gst_buffer_add_video_region_of_interest_meta(input, "next", 300, 250, 300, 100);
  g_autoptr(GstBuffer) output = gst_harness_push_and_pull(stage.harness, input);
  g_assert_cmpuint(DRAWN(&stage, output, 300, 250, 300, 1), ==, 300);
  return DRAWN(&stage, output, 303, 186, 294, 11);
}

static void a_name_is_plain_text(void) {
  g_assert_cmpuint(label_area("<b>a</b>"), >, 2 * label_area("a"));
  g_assert_cmpuint(label_area("%s%n\xff\n&"), >, label_area("a"));
}

static void an_open_event_is_a_red_banner(void) {
  g_auto(Stage) stage =
      stage_new("nppwatch min-duration=200000000 ! nppoverlay", GST_VIDEO_FORMAT_RGB, 640, 360);
  g_autoptr(GstBuffer) before = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, before, 320, 0, 320, 360), ==, 0);
  g_autoptr(GstBuffer) during = play(&stage, GRAY);
  g_assert_cmpuint(byte_at(&stage, during, 630, 10, 0), >, 180);
  g_assert_cmpuint(byte_at(&stage, during, 630, 10, 1), <, 50);
}

static void a_region_turns_amber_while_it_has_motion(void) {
  g_auto(Stage) stage = stage_new("nppwatch regions=door=300,150,100,100 ! nppoverlay",
                                  GST_VIDEO_FORMAT_RGB, 640, 360);
  for (int frame = 0; frame < 2; frame++) {
    GstBuffer *input = make_frame(&stage, GRAY);
    int top = 160 + 40 * frame;
    gst_buffer_memset(input, top * stage.info.stride[0], 255, 30 * stage.info.stride[0]);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(stage.harness, input);
    gboolean is_warm = byte_at(&stage, output, 350, 150, 0) > byte_at(&stage, output, 350, 150, 2);
    g_assert_cmpint(is_warm, ==, frame);
  }
}

static void unmeasured_frames_show_the_last_result_until_a_flush(void) {
  g_auto(Stage) stage =
      stage_new("nppsum interval=1000000000 ! nppoverlay", GST_VIDEO_FORMAT_GRAY8, 640, 360);
  g_autoptr(GstBuffer) measured = play(&stage, GRAY);
  g_autoptr(GstBuffer) unmeasured = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, unmeasured, 0, 0, 640, 360), >, 0);

  g_auto(Stage) alone = stage_new("nppoverlay", GST_VIDEO_FORMAT_GRAY8, 640, 360);
  gst_buffer_unref(gst_harness_push_and_pull(alone.harness, gst_buffer_copy_deep(measured)));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(alone.harness, gst_event_new_flush_start());
  gst_harness_push_event(alone.harness, gst_event_new_flush_stop(TRUE));
  gst_harness_push_event(alone.harness, gst_event_new_segment(&segment));
  g_autoptr(GstBuffer) after = play(&alone, GRAY);
  g_assert_cmpuint(DRAWN(&alone, after, 0, 0, 640, 360), ==, 0);
}

static Stage attaching_stage_new(const char *elements, const GstVideoInfo *info) {
  Stage stage = {gst_harness_new_parse(elements), *info};
  gst_harness_add_propose_allocation_meta(stage.harness,
                                          GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
  gst_harness_set_src_caps(stage.harness, gst_video_info_to_caps(&stage.info));
  return stage;
}

static void the_picture_is_attached_where_downstream_takes_it(void) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_I420, 640, 360);
  g_auto(Stage) stage = attaching_stage_new("npphist ! nppoverlay", &info);
  g_autoptr(GstBuffer) output = play(&stage, GRAY);
  g_assert_cmpuint(DRAWN(&stage, output, 0, 0, 640, 360), ==, 0);
  GstVideoOverlayCompositionMeta *meta = gst_buffer_get_video_overlay_composition_meta(output);
  g_assert_nonnull(meta);
  g_assert_cmpuint(gst_video_overlay_composition_n_rectangles(meta->overlay), ==, 1);
}

static GstVideoOverlayRectangle *attached_rectangle(GstBuffer *buffer, guint index) {
  GstVideoOverlayCompositionMeta *meta = gst_buffer_get_video_overlay_composition_meta(buffer);
  return gst_video_overlay_composition_get_rectangle(meta->overlay, index);
}

/* A sink uploads a rectangle again only when it is a new one. */
static void only_the_parts_that_changed_are_attached_anew(void) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 640, 360);
  g_auto(Stage) stage = attaching_stage_new("nppsum grid=4x3 ! nppoverlay", &info);
  g_autoptr(GstBuffer) dark = play(&stage, 20);
  g_autoptr(GstBuffer) light = play(&stage, 200);
  g_assert_true(attached_rectangle(dark, 0) == attached_rectangle(light, 0));
  g_assert_true(attached_rectangle(dark, 1) != attached_rectangle(light, 1));
}

/* Room for an unpacked row of the frames below. */
#define ROW_SAMPLES (4 * 320)

/* Opaque, and with a different level in each component. */
static GstBuffer *make_tinted_frame(const GstVideoInfo *info) {
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, info->size, NULL);
  gst_buffer_memset(buffer, 0, 0, info->size);
  int sample_bytes = info->finfo->bits > 8 ? 2 : 1;
  _Alignas(guint16) guint8 row[2 * ROW_SAMPLES];
  for (gsize i = 0; i < sizeof row; i++)
    row[i] = (guint8[]){255, 100, 60, 170}[i / sample_bytes % 4];
  GstVideoFrame frame;
  g_assert_true(gst_video_frame_map(&frame, info, buffer, GST_MAP_WRITE));
  for (int y = 0; y < info->height; y++)
    info->finfo->pack_func(info->finfo, 0, row, 0, frame.data, frame.info.stride, 0, y,
                           info->width);
  gst_video_frame_unmap(&frame);
  GST_BUFFER_PTS(buffer) = 0;
  return buffer;
}

/* In 255ths of the full range. */
static int largest_difference(const GstVideoFrame frames[2]) {
  const GstVideoInfo *info = &frames[0].info;
  gboolean has_words = info->finfo->bits > 8;
  const int samples = ROW_SAMPLES;
  guint16 words[2 * ROW_SAMPLES] = {0};
  const guint8 *bytes = (guint8 *)words;
  int largest = 0;
  for (int y = 0; y < info->height; y++) {
    for (int i = 0; i < 2; i++)
      info->finfo->unpack_func(info->finfo, 0, words + i * samples, frames[i].data,
                               frames[i].info.stride, 0, y, info->width);
    for (int i = 0; i < 4 * info->width; i++) {
      int difference =
          has_words ? (words[i] - words[samples + i]) / 256 : bytes[i] - bytes[2 * samples + i];
      largest = MAX(largest, ABS(difference));
    }
  }
  return largest;
}

static void compare_painted_with_blended(GstVideoFormat format) {
  const char *elements = "nppstats name=stats regions=door=201,51,100,120 ! nppoverlay";
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, 302, 182);
  /* GStreamer's blending knows no other. */
  if (!GST_VIDEO_INFO_IS_RGB(&info))
    gst_video_colorimetry_from_string(&info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
  g_auto(Stage) painting = {gst_harness_new_parse(elements)};
  gst_harness_set_src_caps(painting.harness, gst_video_info_to_caps(&info));
  g_auto(Stage) attaching = attaching_stage_new(elements, &info);
  g_autoptr(GstBuffer) painted =
      gst_harness_push_and_pull(painting.harness, make_tinted_frame(&info));
  g_autoptr(GstBuffer) bare =
      gst_harness_push_and_pull(attaching.harness, make_tinted_frame(&info));
  g_autoptr(GstBuffer) blended = make_tinted_frame(&info);

  GstVideoFrame frames[2];
  g_assert_true(gst_video_frame_map(&frames[0], &info, painted, GST_MAP_READ));
  g_assert_true(gst_video_frame_map(&frames[1], &info, blended, GST_MAP_READWRITE));
  g_assert_cmpint(largest_difference(frames), >, 50);
  gst_video_overlay_composition_blend(gst_buffer_get_video_overlay_composition_meta(bare)->overlay,
                                      &frames[1]);
  g_test_message("%s differs by %d", info.finfo->name, largest_difference(frames));
  g_assert_cmpint(largest_difference(frames), <=, 4);
  gst_video_frame_unmap(&frames[0]);
  gst_video_frame_unmap(&frames[1]);
}

static void painting_gives_what_gstreamer_blends_from_the_attached_picture(void) {
  g_auto(GStrv) names =
      g_strsplit("I420 YV12 NV12 NV21 Y42B Y444 A420 YUY2 UYVY AYUV RGB BGRx ARGB GBR P010_10LE "
                 "P016_BE I420_10LE I422_12BE RGBA64_LE",
                 " ", -1);
  for (char **name = names; *name; name++)
    compare_painted_with_blended(gst_video_format_from_string(*name));
}

/* BT.601 at full range puts the cyan of (0.3, 0.85, 0.95) at a luma of 0.697. */
static void colours_follow_the_frames_matrix_and_range(void) {
  g_auto(Stage) stage = {gst_harness_new_parse("nppsum regions=a=300,150,100,100 ! nppoverlay")};
  gst_video_info_set_format(&stage.info, GST_VIDEO_FORMAT_I420, 640, 360);
  gst_video_colorimetry_from_string(&stage.info.colorimetry, "1:4:7:1");
  gst_harness_set_src_caps(stage.harness, gst_video_info_to_caps(&stage.info));
  g_autoptr(GstBuffer) output = play(&stage, GRAY);
  g_assert_cmpuint(byte_at(&stage, output, 350, 150, 0), ==, 178);
}

static void a_format_that_is_not_measured_is_drawn_on_too(void) {
  g_auto(Stage) stage =
      stage_new("nppsum ! videoconvert ! video/x-raw,format=RGB16 ! nppoverlay ! videoconvert ! "
                "capsfilter caps=video/x-raw,format=RGB",
                GST_VIDEO_FORMAT_RGB, 640, 360);
  g_autoptr(GstBuffer) output = play(&stage, 255);
  g_assert_cmpuint(byte_at(&stage, output, 9, 9, 0), <, 100);
  g_assert_cmpuint(byte_at(&stage, output, 300, 9, 0), ==, 255);
}

static void a_frame_smaller_than_the_panel_passes(void) {
  for (int size = 1; size < 40; size += 16) {
    g_auto(Stage) stage = stage_new("nppstats grid=3x3 ! nppwatch min-duration=0 ! nppoverlay",
                                    GST_VIDEO_FORMAT_I420, size, size);
    g_autoptr(GstBuffer) output = play(&stage, GRAY);
    g_assert_cmpuint(gst_buffer_get_size(output), ==, stage.info.size);
  }
}

static void the_measuring_elements_load_without_cairo(void) {
  if (!g_test_subprocess()) {
    g_test_trap_subprocess(NULL, 0, 0);
    g_test_trap_assert_passed();
    return;
  }
  g_auto(Stage) stage = stage_new("nppstats ! nppwatch", GST_VIDEO_FORMAT_I420, 64, 64);
  gst_buffer_unref(play(&stage, GRAY));
  g_autofree char *maps = NULL;
  g_assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
  g_assert_nonnull(strstr(maps, "libgstnppstats"));
  g_assert_null(strstr(maps, "libcairo"));
}

#define ADD(name) g_test_add_func("/overlay/" #name, name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  ADD(without_meta_the_video_is_untouched);
  ADD(a_histogram_peaks_at_the_frames_value_with_no_setting);
  ADD(the_panel_grows_with_the_frame_and_leaves_the_rest);
  ADD(every_depth_is_drawn_on);
  ADD(a_region_is_outlined_inside_its_rectangle);
  ADD(the_roi_is_outlined_and_what_is_excluded_is_tinted);
  ADD(the_part_of_the_view_that_is_lost_is_tinted);
  ADD(a_name_is_plain_text);
  ADD(an_open_event_is_a_red_banner);
  ADD(a_region_turns_amber_while_it_has_motion);
  ADD(unmeasured_frames_show_the_last_result_until_a_flush);
  ADD(the_picture_is_attached_where_downstream_takes_it);
  ADD(only_the_parts_that_changed_are_attached_anew);
  ADD(painting_gives_what_gstreamer_blends_from_the_attached_picture);
  ADD(colours_follow_the_frames_matrix_and_range);
  ADD(a_format_that_is_not_measured_is_drawn_on_too);
  ADD(a_frame_smaller_than_the_panel_passes);
  ADD(the_measuring_elements_load_without_cairo);
  return g_test_run();
}
