/* What nppgate does to a stream: which frames pass, their metas, gaps, events and messages. */
#include "tests/gate/stand.h"

#include <math.h>

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

#define WIDTH 320
#define HEIGHT 240
#define RATE 10
#define STEP (GST_SECOND / RATE)
#define WALKER_Y 100

static Stand new_stand(int path, const char *properties) {
  return stand_new(path, properties, WIDTH, HEIGHT, RATE, 1);
}

/* In a script, '.' is the empty scene, and a digit a walker who stands at that place. */
static Shot shoot(Stand *stand, char scripted) {
  Shot shot = stand_shoot(stand);
  if (scripted != '.')
    shot_draw_walker(shot, 20 + 30 * (scripted - '0'), WALKER_Y, 90);
  return shot;
}

/* In a story, '-' is a frame that did not come out, 'M' one with areas, 'd' one that is flagged as
 * droppable, and 'o' any other. */
static char tell(const Stand *stand) {
  if (!stand->out)
    return '-';
  if (GST_BUFFER_FLAG_IS_SET(stand->out, GST_BUFFER_FLAG_DROPPABLE))
    return 'd';
  return stand_count_areas(stand) ? 'M' : 'o';
}

typedef GstBuffer *(*Edit)(Stand *stand, GstBuffer *frame);

static void play_edited(Stand *stand, Edit edit, const char *script, const char *expected) {
  g_autoptr(GString) story = g_string_new("");
  for (; *script; script++) {
    GstBuffer *frame = stand_wrap(stand, shoot(stand, *script));
    stand_push(stand, edit ? edit(stand, frame) : frame);
    g_string_append_c(story, tell(stand));
  }
  fail_unless_equals_string(story->str, expected);
}

static void play(Stand *stand, const char *script, const char *expected) {
  play_edited(stand, NULL, script, expected);
}

/* ---- Which frames pass ---- */

#define BRIEF "motion-hold=300000000 max-interval=1000000000"
#define SCRIPT "............1233333333333333333"
#define STORY_ "o---------o-MMMMM---------o----"

GST_START_TEST(motion_passes_at_once_and_is_held_and_one_frame_passes_in_each_interval) {
  g_auto(Stand) stand = new_stand(PATH, BRIEF);
  play(&stand, SCRIPT, STORY_);
  assert_fields(rig_result(stand.rig), "event=motion, state=start, frame=12, "
                                       "stream-time=1200000000, duration=absent, source-id=absent");
  assert_fields(rig_result(stand.rig), "event=motion, state=end, frame=15, "
                                       "stream-time=1500000000, duration=300000000, motion=absent");
  assert_fields(rig_summary(stand.rig), "frames=31, passed=8, y-count=absent");
}
GST_END_TEST;

GST_START_TEST(without_drop_frames_are_only_marked) {
  g_auto(Stand) stand = new_stand(PATH, BRIEF " drop=false");
  play(&stand, SCRIPT, "odddddddddodMMMMMdddddddddodddd");
  for (GstEvent *event; (event = gst_harness_try_pull_event(stand.rig->frames.harness));) {
    fail_if(GST_EVENT_TYPE(event) == GST_EVENT_GAP);
    gst_event_unref(event);
  }
}
GST_END_TEST;

GST_START_TEST(properties_change_while_playing) {
  g_auto(Stand) stand = new_stand(PATH, "motion-hold=0 max-interval=0 motion-threshold=1");
  play(&stand, "..11111", "o------");
  g_object_set(stand.rig->element, "motion-threshold", 0.02, NULL);
  play(&stand, "2222222", "M------");
  g_object_set(stand.rig->element, "drop", FALSE, "max-interval", 2 * STEP, NULL);
  play(&stand, "2222", "odod");
}
GST_END_TEST;

GST_START_TEST(frames_that_interval_leaves_out_go_by_the_last) {
  g_auto(Stand) stand = new_stand(PATH, "interval=300000000 motion-hold=0 max-interval=400000000");
  play(&stand, ".......111111111", "o---o---oMMM---o");
}
GST_END_TEST;

static GstBuffer *drop_times(Stand *stand, GstBuffer *frame) {
  GST_BUFFER_PTS(frame) = GST_BUFFER_DURATION(frame) = GST_CLOCK_TIME_NONE;
  return frame;
}

static GstBuffer *stop_time(Stand *stand, GstBuffer *frame) {
  GST_BUFFER_PTS(frame) = 0;
  return frame;
}

GST_START_TEST(the_frame_rate_stands_in_for_timestamps_that_are_missing_or_stand_still) {
  g_auto(Stand) stand = new_stand(PATH_CPU, BRIEF);
  stand.rig->frames.info.fps_n = RATE;
  gst_harness_set_src_caps(stand.rig->frames.harness,
                           gst_video_info_to_caps(&stand.rig->frames.info));
  play_edited(&stand, __i__ ? stop_time : drop_times, SCRIPT, STORY_);
}
GST_END_TEST;

static GstBuffer *make_field(Stand *stand, GstBuffer *frame) {
  gst_buffer_set_size(frame, WIDTH * HEIGHT / 2);
  GST_BUFFER_FLAG_SET(frame, stand->index % 2 ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                                              : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
  return frame;
}

/* Each field is the upper half of a shot, so the walker is twice as far down in the frame. */
GST_START_TEST(fields_pass_in_pairs) {
  g_auto(Stand) stand = new_stand(PATH_CPU, "motion-hold=0 max-interval=500000000");
  gst_harness_set_src_caps_str(stand.rig->frames.harness,
                               "video/x-raw(format:Interlaced), format=GRAY8, width=320, "
                               "height=240, interlace-mode=alternate, framerate=5/1");
  play_edited(&stand, make_field, "..........11", "oo----oo--MM");
  fail_unless(stand_cover(&stand, 50, HEIGHT - WALKER_HEIGHT) > 0.9);
}
GST_END_TEST;

/* ---- Gaps and breaks ---- */

GST_START_TEST(each_dropped_frame_is_a_gap_and_the_next_frame_a_discontinuity) {
  g_auto(Stand) stand = new_stand(PATH, "");
  play(&stand, "...1", "o--M");
  fail_unless(GST_BUFFER_IS_DISCONT(stand.out));
  play(&stand, "2", "M");
  fail_if(GST_BUFFER_IS_DISCONT(stand.out));
  guint64 gaps = 0;
  for (GstEvent *event; (event = gst_harness_try_pull_event(stand.rig->frames.harness));) {
    GstClockTime timestamp, duration;
    if (GST_EVENT_TYPE(event) == GST_EVENT_GAP) {
      gst_event_parse_gap(event, &timestamp, &duration);
      gaps++;
      fail_unless_equals_uint64(timestamp, gaps * STEP);
      fail_unless_equals_uint64(duration, STEP);
    }
    gst_event_unref(event);
  }
  fail_unless_equals_uint64(gaps, 2);
}
GST_END_TEST;

GST_START_TEST(after_a_seek_the_first_frame_passes_and_motion_has_ended) {
  g_auto(Stand) stand = new_stand(PATH, "");
  play(&stand, "..11", "o-MM");
  feed_flush(&stand.rig->frames);
  assert_fields(rig_result(stand.rig), "state=start, frame=2");
  assert_fields(rig_result(stand.rig), "state=end, frame=3");
  stand.index = 0;
  play(&stand, "5556", "o--M");
}
GST_END_TEST;

GST_START_TEST(motion_ends_with_the_stream) {
  g_auto(Stand) stand = new_stand(PATH_CPU, "");
  play(&stand, ".1", "oM");
  if (__i__)
    feed_end(&stand.rig->frames);
  else
    gst_element_set_state(stand.rig->element, GST_STATE_READY);
  assert_fields(rig_result(stand.rig), "state=start");
  assert_fields(rig_result(stand.rig), "state=end, duration=100000000");
}
GST_END_TEST;

GST_START_TEST(another_size_or_roi_or_mask_is_no_motion) {
  g_auto(Stand) stand = new_stand(PATH, "");
  play(&stand, "...", "o--");
  g_object_set(stand.rig->element, "roi", "10,20,300,200", NULL);
  play(&stand, "...", "o--");
  g_object_set(stand.rig->element, "exclude", "0,0,101,99", NULL);
  play(&stand, "...", "o--");
  g_object_set(stand.rig->element, "exclude", "200,100,50,50", NULL);
  play(&stand, "...", "o--");
  scene_clear(&stand.scene);
  stand.scene = scene_new(400, 300, 2);
  feed_set_format(&stand.rig->frames, "GRAY8", 400, 300);
  play(&stand, "...1", "o--M");
}
GST_END_TEST;

/* A mixer or a muxer waits for all its inputs, so without gaps the queues would fill and the tee
 * would stall. */
GST_START_TEST(a_mixer_goes_on_through_a_still_scene) {
  g_autoptr(Rig) rig = rig_new_stopped(
      "videotestsrc pattern=smpte75 num-buffers=60 ! video/x-raw,format=I420,width=64,height=48 ! "
      "tee name=t ! queue max-size-buffers=2 ! nppgate backend=cpu max-interval=0 ! "
      "compositor name=mixer ! fakesink t. ! queue max-size-buffers=2 ! mixer.");
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  assert_fields(rig_next_summary(rig), "frames=60, passed=1");
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(rig->bus, PATIENCE, GST_MESSAGE_EOS);
  fail_unless(end != NULL);
}
GST_END_TEST;

/* ---- Where it looks ---- */

GST_START_TEST(only_the_roi_counts_and_areas_stay_inside_it) {
  g_auto(Stand) stand = new_stand(PATH, "roi=165,90,100,70 motion-hold=0");
  play(&stand, ".1235", "o---M");
  fail_unless_equals_float(stand_cover(&stand, 170, WALKER_Y), 1);
  fail_unless_equals_float(stand_cover(&stand, 165 - WALKER_WIDTH, WALKER_Y), 0);
  fail_unless_equals_float(stand_cover(&stand, 170, 90 - WALKER_HEIGHT), 0);
}
GST_END_TEST;

GST_START_TEST(what_is_excluded_does_not_count_but_what_is_next_to_it_does) {
  g_auto(Stand) stand = new_stand(PATH, "exclude=0,0,139,100% motion-hold=0");
  play(&stand, ".1234", "o---M");
  fail_unless_equals_float(stand_cover(&stand, 140, WALKER_Y), 1);
}
GST_END_TEST;

GST_START_TEST(regions_are_refused) {
  g_autoptr(Rig) rig = rig_new_stopped("nppgate regions=door=0,0,10,10");
  fail_unless(gst_element_set_state(rig->element, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE);
  rig_expect(rig, GST_MESSAGE_ERROR, "Bad regions: *only roi, exclude and mask");
}
GST_END_TEST;

static GstBuffer *crop(Stand *stand, GstBuffer *frame) {
  gst_buffer_add_video_meta(frame, 0, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta(frame);
  meta->x = 130;
  meta->y = 60;
  meta->width = 180;
  meta->height = 160;
  return frame;
}

GST_START_TEST(areas_are_in_the_pixels_of_the_cropped_frame) {
  g_auto(Stand) stand = new_stand(PATH, "motion-hold=0");
  play_edited(&stand, crop, ".127", "o--M");
  fail_unless_equals_float(stand_cover(&stand, 230 - 130, WALKER_Y - 60), 1);
}
GST_END_TEST;

static GstBuffer *convert(Stand *stand, GstBuffer *taken) {
  g_autoptr(GstBuffer) gray = taken;
  const GstVideoInfo *info = &stand->rig->frames.info;
  GstVideoInfo gray_info = *info;
  gst_video_info_set_format(&gray_info, GST_VIDEO_FORMAT_GRAY8, WIDTH, HEIGHT);
  gray_info.fps_n = info->fps_n;
  GstBuffer *frame = gst_buffer_new_allocate(NULL, info->size, NULL);
  gst_buffer_copy_into(frame, gray, GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  GstVideoFrame from, to;
  fail_unless(gst_video_frame_map(&from, &gray_info, gray, GST_MAP_READ));
  fail_unless(gst_video_frame_map(&to, info, frame, GST_MAP_WRITE));
  GstVideoConverter *converter = gst_video_converter_new(&gray_info, info, NULL);
  gst_video_converter_frame(converter, &from, &to);
  gst_video_converter_free(converter);
  gst_video_frame_unmap(&from);
  gst_video_frame_unmap(&to);
  return frame;
}

GST_START_TEST(formats_decide_alike) {
  static const char *const formats[] = {"NV12", "P010_10LE", "YUY2", "RGB", "BGRx", "GBR"};
  for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_auto(Stand) stand = new_stand(PATH, "motion-hold=0");
    feed_set_format(&stand.rig->frames, formats[i], WIDTH, HEIGHT);
    play_edited(&stand, convert, "..1111", "o-M---");
  }
}
GST_END_TEST;

/* ---- Metas ---- */

static const GstStructure *result_of(GstBuffer *frame, const char *element) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(frame, "GstNppStatsMeta");
  fail_unless(meta != NULL);
  return gst_value_get_structure(
      gst_structure_get_value(gst_custom_meta_get_structure(meta), element));
}

static void assert_one_region(const GstStructure *result,
                              const GstVideoRegionOfInterestMeta *area) {
  assert_fields(regions_of(result), "name=<motion>, left=<%u>, top=<%u>, width=<%u>, height=<%u>",
                area->x, area->y, area->w, area->h);
}

GST_START_TEST(every_meta_has_the_same_area_and_a_later_element_measures_it_once) {
  g_auto(Stand) stand = new_stand(PATH, "name=gate attach-meta=true");
  play(&stand, ".", "o");
  assert_fields(result_of(stand.out, "gate"), "verdict=refresh, motion=0, regions=absent");
  play(&stand, "3", "M");
  const GstVideoRegionOfInterestMeta *area =
      gst_buffer_get_video_region_of_interest_meta_id(stand.out, 0);
  fail_unless_equals_string(g_quark_to_string(area->roi_type), "motion");
  assert_fields(result_of(stand.out, "gate"), "verdict=motion");
  fail_unless(fabs(real(result_of(stand.out, "gate"), "motion") - 90.0 / 255) < 0.01);
  assert_one_region(result_of(stand.out, "gate"), area);

#ifdef HAVE_GST_ANALYTICS
  GstAnalyticsRelationMeta *relations = gst_buffer_get_analytics_relation_meta(stand.out);
  fail_unless_equals_int(gst_analytics_relation_get_length(relations), 1);
  GstAnalyticsODMtd object;
  int x, y, width, height;
  float confidence;
  fail_unless(gst_analytics_relation_meta_get_od_mtd(relations, 0, &object));
  fail_unless(gst_analytics_od_mtd_get_location(&object, &x, &y, &width, &height, &confidence));
  fail_unless(x == (int)area->x && y == (int)area->y);
  fail_unless(width == (int)area->w && height == (int)area->h);
#endif

  g_autoptr(Rig) later = rig_new(PATH, "nppsum detections=true");
  feed_set_format(&later->frames, "GRAY8", WIDTH, HEIGHT);
  feed_push_as_is(&later->frames, gst_buffer_ref(stand.out));
  assert_one_region(rig_result(later), area);
  play(&stand, "3", "M");
  assert_fields(result_of(stand.out, "gate"), "verdict=hold, motion=0");
}
GST_END_TEST;

GST_START_TEST(a_frame_that_another_branch_holds_is_left_as_it_was) {
  g_auto(Stand) stand = new_stand(PATH_CPU, "");
  play(&stand, "..", "o-");
  g_autoptr(GstBuffer) shared = stand_wrap(&stand, shoot(&stand, '1'));
  fail_unless(stand_push(&stand, gst_buffer_ref(shared)));
  fail_unless_equals_int(stand_count_areas(&stand), 1);
  fail_unless(gst_buffer_peek_memory(stand.out, 0) == gst_buffer_peek_memory(shared, 0));
  fail_if(gst_buffer_get_meta(shared, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
  fail_if(GST_BUFFER_IS_DISCONT(shared));
}
GST_END_TEST;

/* ---- Every backend, at any size ---- */

/* Returns every frame's verdict, figure and areas. */
static char *play_at_random(int path, guint32 seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  int width = 4 * g_rand_int_range(random, 1, seed % 3 ? 200 : 8);
  int height = g_rand_int_range(random, 1, seed % 3 ? 600 : 30);
  int left = g_rand_int_range(random, 0, (width + 1) / 2);
  int top = g_rand_int_range(random, 0, (height + 1) / 2);
  g_autofree char *properties =
      g_strdup_printf("name=gate attach-meta=true drop=false roi=%d,%d,%d,%d %s", left, top,
                      width - left, height - top, seed % 2 ? "exclude=60%,60%,21%,17%" : "");
  g_auto(Stand) stand = stand_new(path, properties, width, height, 10, seed);
  GString *story = g_string_new("");
  while (stand.index < 12) {
    Shot shot = scene_shoot(&stand.scene, 1 + 0.01 * stand.index, 4);
    shot_draw_walker(shot, left + 5 * stand.index, (top + height) / 2 - 20, 60);
    fail_unless(stand_show(&stand, shot));
    g_autoptr(GstStructure) result = gst_structure_copy(result_of(stand.out, "gate"));
    gst_structure_remove_fields(result, "backend", "memory", NULL);
    g_autofree char *text = gst_structure_to_string(result);
    g_string_append(story, text);
    fail_if(stand_measure_areas(&stand) > (width - left) * (height - top));
  }
  fail_unless(width < 100 || height < 100 || strstr(story->str, "regions"));
  return g_string_free(story, FALSE);
}

GST_START_TEST(every_backend_decides_alike) {
  for (guint32 seed = 0; seed < 18; seed++) {
    g_autofree char *expected = play_at_random(PATH_CPU, seed);
    g_autofree char *story = play_at_random(PATH, seed);
    fail_unless(g_str_equal(story, expected), "Seed %u", seed);
  }
}
GST_END_TEST;

static void add_tests(TCase *tests) {
  add_on_every_path(tests, motion_passes_at_once_and_is_held_and_one_frame_passes_in_each_interval);
  add_on_every_path(tests, without_drop_frames_are_only_marked);
  add_on_every_path(tests, properties_change_while_playing);
  add_on_every_path(tests, frames_that_interval_leaves_out_go_by_the_last);
  tcase_add_loop_test(
      tests, the_frame_rate_stands_in_for_timestamps_that_are_missing_or_stand_still, 0, 2);
  tcase_add_test(tests, fields_pass_in_pairs);
  add_on_every_path(tests, each_dropped_frame_is_a_gap_and_the_next_frame_a_discontinuity);
  add_on_every_path(tests, after_a_seek_the_first_frame_passes_and_motion_has_ended);
  tcase_add_loop_test(tests, motion_ends_with_the_stream, 0, 2);
  add_on_every_path(tests, another_size_or_roi_or_mask_is_no_motion);
  tcase_add_test(tests, a_mixer_goes_on_through_a_still_scene);
  add_on_every_path(tests, only_the_roi_counts_and_areas_stay_inside_it);
  add_on_every_path(tests, what_is_excluded_does_not_count_but_what_is_next_to_it_does);
  add_on_every_path(tests, areas_are_in_the_pixels_of_the_cropped_frame);
  tcase_add_test(tests, regions_are_refused);
  add_on_every_path(tests, formats_decide_alike);
  add_on_every_path(tests, every_meta_has_the_same_area_and_a_later_element_measures_it_once);
  tcase_add_test(tests, a_frame_that_another_branch_holds_is_left_as_it_was);
  add_on_every_path(tests, every_backend_decides_alike);
}

RIG_MAIN("gate-stream", add_tests)
