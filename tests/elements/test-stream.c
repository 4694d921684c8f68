/* Times, events, meta and buffers on their way through. */
#include "tests/elements/rig.h"

#include <gst/app/app.h>

static Rig *gray_rig(int path, const char *description) {
  Rig *rig = rig_new(path, "%s", description);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  return rig;
}

static GstBuffer *frame_at(Rig *rig, guint value, GstClockTime timestamp) {
  GstBuffer *frame = feed_flat_frame(&rig->frames, value);
  GST_BUFFER_PTS(frame) = timestamp;
  GST_BUFFER_DURATION(frame) = FRAME_DURATION;
  return path_place(rig->frames.path, frame, &rig->frames.info);
}

static const GstStructure *meta_of(GstBuffer *buffer, const char *element) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstNppStatsMeta");
  fail_unless(meta != NULL);
  const GValue *value = gst_structure_get_value(gst_custom_meta_get_structure(meta), element);
  fail_unless(value != NULL);
  return gst_value_get_structure(value);
}

GST_START_TEST(the_same_buffers_pass_in_order) {
  g_autoptr(Rig) rig = gray_rig(PATH, "nppstats");
  GstBuffer *frames[8];
  for (guint i = 0; i < G_N_ELEMENTS(frames); i++) {
    frames[i] = frame_at(rig, i, i * FRAME_DURATION);
    if (i == 4)
      GST_BUFFER_FLAG_SET(frames[i], GST_BUFFER_FLAG_DISCONT);
    feed_push_as_is(&rig->frames, gst_buffer_ref(frames[i]));
  }
  for (guint i = 0; i < G_N_ELEMENTS(frames); i++) {
    g_autoptr(GstBuffer) input = frames[i];
    g_autoptr(GstBuffer) output = gst_harness_pull(rig->frames.harness);
    fail_unless(output == input);
    fail_unless_equals_int(GST_BUFFER_IS_DISCONT(output), i == 4);
    guint8 pixels[16];
    fail_unless(gst_buffer_memcmp(output, 0, memset(pixels, (int)i, 16), 16) == 0);
    assert_fields(rig_result(rig), "frame=%u, y-mean=%u", i, i);
  }
}
GST_END_TEST

GST_START_TEST(times_are_those_of_the_frames_own_segment) {
  g_autoptr(Rig) rig = gray_rig(PATH, "nppsum");
  feed_push_as_is(&rig->frames, frame_at(rig, 0, 500));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = 1000;
  segment.time = 50;
  segment.base = 7;
  gst_harness_push_event(rig->frames.harness, gst_event_new_segment(&segment));
  feed_push_as_is(&rig->frames, frame_at(rig, 0, 1200));
  assert_fields(rig_result(rig), "timestamp=500, stream-time=500, running-time=500");
  assert_fields(rig_result(rig), "timestamp=1200, stream-time=250, running-time=207, frame=1, "
                                 "duration=40000000, format=GRAY8, width=4, height=4");
}
GST_END_TEST

GST_START_TEST(frames_without_timestamps_are_all_measured) {
  g_autoptr(Rig) rig = gray_rig(PATH, "npperror interval=1000000000");
  feed_push_as_is(&rig->frames, frame_at(rig, 1, GST_CLOCK_TIME_NONE));
  feed_push_as_is(&rig->frames, frame_at(rig, 4, GST_CLOCK_TIME_NONE));
  fail_unless_equals_uint64(whole(rig_result(rig), "running-time"), GST_CLOCK_TIME_NONE);
  assert_fields(rig_result(rig), "frame=1, mae=3");
}
GST_END_TEST

GST_START_TEST(interval_compares_measured_frames_and_passes_the_rest) {
  g_autoptr(Rig) rig = gray_rig(PATH, "npperror interval=100000000");
  for (guint i = 0; i < 10; i++)
    feed_push_as_is(&rig->frames, frame_at(rig, i, i * 33333333));
  assert_fields(rig_result(rig), "frame=0");
  for (guint i = 3; i < 10; i += 3)
    assert_fields(rig_result(rig), "frame=%u, mae=3", i);
  assert_fields(rig_summary(rig), "frames=4");
  for (guint i = 0; i < 10; i++) {
    g_autoptr(GstBuffer) output = gst_harness_pull(rig->frames.harness);
    fail_unless_equals_uint64(GST_BUFFER_PTS(output), i * 33333333);
  }
}
GST_END_TEST

GST_START_TEST(reverse_playback_is_measured_by_running_time) {
  g_autoptr(Rig) rig = gray_rig(PATH, "npperror interval=80000000");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.rate = -1;
  segment.stop = 5 * FRAME_DURATION;
  gst_harness_push_event(rig->frames.harness, gst_event_new_segment(&segment));
  for (guint i = 5; i-- > 0;)
    feed_push_as_is(&rig->frames, frame_at(rig, i, i * FRAME_DURATION));
  assert_fields(rig_result(rig), "stream-time=160000000, running-time=40000000");
  assert_fields(rig_result(rig), "stream-time=80000000, running-time=120000000, mae=2");
  assert_fields(rig_summary(rig), "frames=3");
}
GST_END_TEST

GST_START_TEST(a_gap_follows_the_frames_before_it_and_keeps_previous) {
  g_autoptr(Rig) rig = gray_rig(PATH, "npperror");
  feed_push_flat(&rig->frames, 1);
  feed_push_flat(&rig->frames, 2);
  gst_harness_push_event(rig->frames.harness, gst_event_new_gap(2 * FRAME_DURATION, GST_SECOND));
  fail_unless_equals_int(gst_harness_buffers_received(rig->frames.harness), 2);
  rig_count(rig, GST_MESSAGE_ELEMENT);
  assert_fields(rig_measure(rig, frame_at(rig, 7, 2 * GST_SECOND)), "mae=5, frame=2");
}
GST_END_TEST

GST_START_TEST(a_flush_a_new_stream_and_new_caps_clear_the_reference) {
  static const char *const elements[] = {"npperror", "npperror reference=first"};
  for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
    g_autoptr(Rig) rig = rig_new(PATH, "%s", elements[i]);
    feed_set_format(&rig->frames, "NV12", 3840, 2160);
    rig_measure_flat(rig, 1);
    assert_fields(rig_measure_flat(rig, 2), "mae=1, y-count=8294400");
    feed_set_format(&rig->frames, "NV12", 320, 240);
    assert_fields(rig_measure_flat(rig, 3), "mae=absent, y-count=76800, width=320");
    assert_fields(rig_measure_flat(rig, 5), "mae=2");
    feed_set_format(&rig->frames, "NV21", 320, 240);
    assert_fields(rig_measure_flat(rig, 6), "mae=absent");
    feed_flush(&rig->frames);
    assert_fields(rig_measure_flat(rig, 7), "mae=absent");
    gst_harness_push_event(rig->frames.harness, gst_event_new_stream_start("another"));
    assert_fields(rig_measure_flat(rig, 8), "mae=absent");
    rig->frames.info.fps_n = 50;
    gst_harness_set_src_caps(rig->frames.harness, path_caps(&paths[PATH], &rig->frames.info));
    assert_fields(rig_measure_flat(rig, 11), "mae=3, frame=7");
  }
}
GST_END_TEST

GST_START_TEST(a_moving_crop_keeps_previous_and_a_resized_one_clears_it) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppstats");
  feed_set_format(&rig->frames, "GRAY8", 4, 1);
  static const struct {
    guint x, width;
    const char *expected;
  } crops[] = {
      {0, 2, "y-sum=3, width=2"}, {1, 2, "y-sum=6, mae=1.5"}, {1, 3, "y-sum=14, mae=absent"}};
  for (size_t i = 0; i < G_N_ELEMENTS(crops); i++) {
    GstBuffer *frame = gst_buffer_new_memdup("\1\2\4\10", 4);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
    *crop = (GstVideoCropMeta){crop->meta, crops[i].x, 0, crops[i].width, 1};
    assert_fields(rig_measure(rig, frame), "%s", crops[i].expected);
  }
}
GST_END_TEST

GST_START_TEST(a_flushing_seek_starts_afresh_at_its_position) {
  g_autoptr(Rig) rig = rig_new_stopped(
      "videotestsrc pattern=ball ! video/x-raw,format=I420,width=64,height=48,framerate=25/1 ! "
      "npperror backend=%s ! fakesink",
      paths[PATH].backend);
  gst_element_set_state(rig->element, GST_STATE_PAUSED);
  gst_element_get_state(rig->element, NULL, NULL, PATIENCE);
  fail_unless(gst_element_seek(rig->element, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, GST_SECOND, GST_SEEK_TYPE_SET, 2 * GST_SECOND));
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  const GstStructure *result;
  while (whole(result = rig_result(rig), "timestamp") < GST_SECOND)
    ;
  assert_fields(result, "stream-time=1000000000, running-time=0, mae=absent");
  fail_unless(real(rig_result(rig), "mae") > 0);
}
GST_END_TEST

static gboolean accept_seek(GstAppSrc *source, guint64 offset, gpointer unused) {
  return TRUE;
}

GST_START_TEST(pushing_one_frame_and_pulling_one_never_hangs) {
  const Path *path = &paths[PATH];
  for (int is_seekable = 0; is_seekable < 2; is_seekable++) {
    g_autoptr(Rig) rig = rig_new_stopped(
        "appsrc name=in format=time stream-type=%s ! nppsum name=sum backend=%s attach-meta=true ! "
        "npperror name=error backend=%s attach-meta=true ! appsink name=out sync=false",
        is_seekable ? "seekable" : "stream", path->backend, path->backend);
    g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(rig->element), "in");
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->element), "out");
    g_signal_connect(source, "seek-data", G_CALLBACK(accept_seek), NULL);
    rig->frames.path = path;
    gst_video_info_set_format(&rig->frames.info, GST_VIDEO_FORMAT_NV12, 33, 17);
    g_autoptr(GstCaps) caps = path_caps(path, &rig->frames.info);
    gst_app_src_set_caps(GST_APP_SRC(source), caps);
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
    for (guint i = 0; i < 10; i++) {
      gst_app_src_push_buffer(GST_APP_SRC(source), frame_at(rig, i * i, i * FRAME_DURATION));
      g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), PATIENCE);
      fail_unless(sample != NULL);
      GstBuffer *output = gst_sample_get_buffer(sample);
      assert_fields(meta_of(output, "sum"), "frame=%u, y-mean=%u, memory=%s", i, i * i,
                    path->memory);
      if (i > 0)
        assert_fields(meta_of(output, "error"), "frame=%u, mae=%u", i, 2 * i - 1);
    }
  }
}
GST_END_TEST

GST_START_TEST(meta_equals_the_message_and_leaves_a_shared_buffer_alone) {
  g_autoptr(Rig) rig = gray_rig(PATH, "nppstats name=all attach-meta=true grid=2x2");
  g_autoptr(GstBuffer) input = frame_at(rig, 9, 0);
  feed_push_as_is(&rig->frames, gst_buffer_ref(input));
  g_autoptr(GstBuffer) output = gst_harness_pull(rig->frames.harness);
  fail_unless(gst_structure_is_equal(meta_of(output, "all"), rig_result(rig)));
  fail_unless(gst_buffer_peek_memory(output, 0) == gst_buffer_peek_memory(input, 0));
  fail_unless(gst_buffer_get_custom_meta(input, "GstNppStatsMeta") == NULL);
}
GST_END_TEST

GST_START_TEST(meta_survives_converting_and_scaling) {
  g_autoptr(Rig) rig = rig_new_stopped(
      "videotestsrc num-buffers=1 pattern=white ! video/x-raw,format=I420 ! "
      "nppsum name=sum attach-meta=true post-messages=false ! videoconvert ! videoscale ! "
      "video/x-raw,format=RGB,width=10,height=10 ! appsink name=out");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->element), "out");
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), PATIENCE);
  assert_fields(meta_of(gst_sample_get_buffer(sample), "sum"), "y-mean=235, format=I420");
  assert_fields(rig_result(rig), "frames=1");
}
GST_END_TEST

GST_START_TEST(meta_on_a_shared_buffer_lets_its_pool_reuse_it) {
  g_autoptr(Rig) rig = gray_rig(PATH_CPU, "nppsum attach-meta=true");
  g_autoptr(GstBufferPool) pool = gst_buffer_pool_new();
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, NULL, 16, 1, 1);
  gst_buffer_pool_set_config(pool, config);
  gst_buffer_pool_set_active(pool, TRUE);
  GQuark mark = g_quark_from_static_string("used");
  for (guint i = 0; i < 5; i++) {
    GstBuffer *frame;
    gst_buffer_pool_acquire_buffer(pool, &frame, NULL);
    fail_unless_equals_int(gst_mini_object_get_qdata(GST_MINI_OBJECT(frame), mark) != NULL, i > 0);
    gst_mini_object_set_qdata(GST_MINI_OBJECT(frame), mark, pool, NULL);
    gst_buffer_memset(frame, 0, 0, 16);
    feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
    gst_buffer_unref(frame);
    gst_buffer_unref(gst_harness_pull(rig->frames.harness));
  }
  gst_buffer_pool_set_active(pool, FALSE);
}
GST_END_TEST

GST_START_TEST(previous_is_a_private_copy) {
  g_autoptr(Rig) rig = gray_rig(PATH, "npperror");
  rig_measure_flat(rig, 1);
  g_autoptr(GstBuffer) output = gst_harness_pull(rig->frames.harness);
  fail_unless(gst_buffer_is_writable(output) && gst_buffer_is_all_memory_writable(output));
  gst_buffer_memset(output, 0, 99, 16);
  assert_fields(rig_measure_flat(rig, 3), "mae=2");
}
GST_END_TEST

/* As an element that draws on the frames does. */
static GstPadProbeReturn paint_over(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
  info->data = gst_buffer_make_writable(info->data);
  gst_buffer_memset(info->data, 0, 255, gst_buffer_get_size(info->data));
  return GST_PAD_PROBE_OK;
}

GST_START_TEST(frames_side_by_side_are_compared_with_the_one_before) {
  g_autoptr(GRand) random = g_rand_new_with_seed(__i__);
  g_autoptr(Rig) rig = rig_new(PATH_CPU_IN_FLIGHT, "npperror max-in-flight=%d", __i__);
  GstHarness *harness = rig->frames.harness;
  gst_pad_add_probe(harness->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, paint_over, NULL, NULL);
  feed_set_format(&rig->frames, "NV12", 322, 182);
  int values[60];
  guint in_flight = 0;
  /* Keeps the element from pushing them out while this thread is slow. */
  GST_PAD_STREAM_LOCK(GST_PAD_PEER(harness->srcpad));
  for (guint n = 0; n < G_N_ELEMENTS(values); n++) {
    feed_push_flat(&rig->frames, values[n] = g_rand_int_range(random, 0, 255));
    in_flight = MIN(in_flight + 1, (guint)__i__ - 1);
    if (g_rand_int_range(random, 0, 8) == 0) {
      g_autoptr(GstQuery) drain = gst_query_new_drain();
      gst_pad_peer_query(harness->srcpad, drain);
      in_flight = 0;
    }
    g_assert_cmpuint(gst_harness_buffers_received(harness), ==, n + 1 - in_flight);
  }
  GST_PAD_STREAM_UNLOCK(GST_PAD_PEER(harness->srcpad));
  assert_fields(rig_result(rig), "mae=absent");
  for (guint n = 1; n < G_N_ELEMENTS(values); n++)
    assert_fields(rig_result(rig), "frame=%u, mae=%d", n, ABS(values[n] - values[n - 1]));
}
GST_END_TEST

static void add_tests(TCase *tests) {
  add_on_every_path(tests, the_same_buffers_pass_in_order);
  add_on_every_path(tests, times_are_those_of_the_frames_own_segment);
  add_on_every_path(tests, frames_without_timestamps_are_all_measured);
  add_on_every_path(tests, interval_compares_measured_frames_and_passes_the_rest);
  add_on_every_path(tests, reverse_playback_is_measured_by_running_time);
  add_on_every_path(tests, a_gap_follows_the_frames_before_it_and_keeps_previous);
  add_on_every_path(tests, a_flush_a_new_stream_and_new_caps_clear_the_reference);
  add_on_every_path(tests, a_moving_crop_keeps_previous_and_a_resized_one_clears_it);
  add_on_every_path(tests, a_flushing_seek_starts_afresh_at_its_position);
  add_on_every_path(tests, pushing_one_frame_and_pulling_one_never_hangs);
  add_on_every_path(tests, meta_equals_the_message_and_leaves_a_shared_buffer_alone);
  tcase_add_test(tests, meta_survives_converting_and_scaling);
  tcase_add_test(tests, meta_on_a_shared_buffer_lets_its_pool_reuse_it);
  add_on_every_path(tests, previous_is_a_private_copy);
  tcase_add_loop_test(tests, frames_side_by_side_are_compared_with_the_one_before, 1, 7);
}

RIG_MAIN("stream", add_tests)
