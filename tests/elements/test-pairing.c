/* The ref pad: which frames pair, and that no arrangement hangs. */
#include "tests/elements/rig.h"

#define SOURCE                                                                                     \
  "videotestsrc pattern=ball num-buffers=%d ! video/x-raw,format=I420,width=64,height=48"
#define SHORT_TIMEOUT "ref-timeout=300000000"
/* For waits of six timeouts that are meant to run out. */
#define SHORTER_TIMEOUT "ref-timeout=50000000"
/* Long enough for a thread to have reached its wait; a test passes either way. */
#define SETTLE_MICROSECONDS 50000

/* Of a 29.97 fps source, whose frame n has the value n. */
typedef struct {
  guint count, step;
  guint dropped;         /* a frame that is missing; 0 for none */
  GstClockTime rounding; /* of timestamps, as in Matroska; 0 for none */
  GstClockTime offset;
  Feed *feed;
} Clip;

static gpointer play(gpointer data) {
  const Clip *clip = data;
  GstClockTime unit = MAX(clip->rounding, 1);
  for (guint n = 0; n < clip->count; n += clip->step) {
    if (n && n == clip->dropped)
      continue;
    GstBuffer *frame = feed_flat_frame(clip->feed, n);
    GstClockTime time = gst_util_uint64_scale(n, 1001 * GST_SECOND, 30000);
    GST_BUFFER_PTS(frame) = (time + unit / 2) / unit * unit + clip->offset;
    GST_BUFFER_DURATION(frame) = clip->step * 33366666 / unit * unit;
    feed_push(clip->feed, frame);
  }
  gst_harness_push_event(clip->feed->harness, gst_event_new_eos());
  return NULL;
}

static Rig *paired_rig(int path, int reference_path, const char *properties) {
  Rig *rig = rig_new(path, "npperror %s", properties);
  rig_link_references(rig, reference_path);
  feed_set_format(&rig->frames, "NV12", 6, 4);
  feed_set_format(&rig->references, "NV12", 6, 4);
  return rig;
}

static const GstStructure *compare(Rig *rig, Clip frames, Clip references) {
  frames.feed = &rig->frames;
  references.feed = &rig->references;
  GThread *thread = g_thread_new("references", play, &references);
  play(&frames);
  g_thread_join(thread);
  return rig_next_summary(rig);
}

GST_START_TEST(frames_pair_with_their_own_references) {
  static const struct {
    Clip frames, references;
    guint pairs, unpaired, references_unpaired;
  } cases[] = {
      {{120, 1, .rounding = GST_MSECOND}, {120, 1}, 120, 0, 0},
      {{120, 2}, {120, 1}, 60, 0, 60},
      {{120, 1}, {120, 2}, 60, 60, 0},
      {{60, 1}, {120, 1}, 60, 0, 60},
      {{120, 1}, {60, 1}, 60, 60, 0},
      {{120, 1, .dropped = 50}, {120, 1}, 119, 0, 1},
      {{120, 1}, {120, 1, .dropped = 50}, 119, 1, 0},
      {{120, 1, .offset = 16 * GST_MSECOND}, {120, 1}, 120, 0, 0},
      {{120, 1}, {120, 1, .offset = 16 * GST_MSECOND}, 120, 0, 0},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = paired_rig(PATH, PATH, "");
    assert_fields(compare(rig, cases[i].frames, cases[i].references),
                  "pairs=%u, unpaired=%u, ref-unpaired=%u, mse=0, psnr=inf", cases[i].pairs,
                  cases[i].unpaired, cases[i].references_unpaired);
  }
}
GST_END_TEST

GST_START_TEST(pairing_by_index_ignores_time) {
  g_autoptr(Rig) rig = paired_rig(PATH, PATH, "pairing=index");
  assert_fields(compare(rig, (Clip){20, 1, .offset = 99 * GST_SECOND}, (Clip){30, 1}),
                "pairs=20, ref-unpaired=10, mse=0");
}
GST_END_TEST

GST_START_TEST(the_inputs_may_be_in_different_memory) {
  for (int reference_path = 0; reference_path < paths_present(); reference_path++) {
    g_autoptr(Rig) rig = paired_rig(PATH, reference_path, "");
    for (guint error = 1; error <= 3; error += 2) {
      feed_push_flat(&rig->references, 10);
      assert_fields(rig_measure_flat(rig, 10 + error), "y-mae=%u, v-diff-inf=%u, ref-timestamp=%u",
                    error, error, error / 2 * 40000000);
    }
    feed_end(&rig->references);
    /* Of the mean MSE, 5, not the mean of the PSNRs. */
    assert_fields(rig_summary(rig), "psnr=41.141103565318915");
  }
}
GST_END_TEST

GST_START_TEST(an_unpaired_frame_is_not_compared_with_the_previous) {
  g_autoptr(Rig) rig = paired_rig(PATH, PATH, "");
  feed_push_flat(&rig->references, 1);
  feed_end(&rig->references);
  assert_fields(rig_measure_flat(rig, 2), "mae=1");
  assert_fields(rig_measure_flat(rig, 3), "mae=absent, ref-timestamp=absent, y-count=24");
}
GST_END_TEST

GST_START_TEST(frames_between_intervals_use_up_their_references) {
  g_autoptr(Rig) rig = paired_rig(PATH, PATH, "interval=1000000000");
  assert_fields(compare(rig, (Clip){120, 1}, (Clip){120, 1}),
                "frames=4, pairs=4, unpaired=0, ref-unpaired=0, mse=0");
}
GST_END_TEST

GST_START_TEST(a_still_picture_pairs_with_every_frame) {
  static const GstClockTime timestamps[] = {0, 77 * GST_SECOND, GST_CLOCK_TIME_NONE};
  for (size_t i = 0; i < G_N_ELEMENTS(timestamps); i++) {
    g_autoptr(Rig) rig = paired_rig(PATH, PATH_CPU, "");
    rig->references.info.fps_n = 0;
    gst_harness_set_src_caps(rig->references.harness, path_caps(paths, &rig->references.info));
    GThread *thread = g_thread_new("frames", play, &(Clip){5, 1, .feed = &rig->frames});
    GstBuffer *picture = feed_flat_frame(&rig->references, 10);
    GST_BUFFER_PTS(picture) = timestamps[i];
    feed_push_as_is(&rig->references, picture);
    g_usleep(SETTLE_MICROSECONDS);
    feed_end(&rig->references);
    g_thread_join(thread);
    assert_fields(rig_next_summary(rig), "pairs=5, unpaired=0, ref-unpaired=0, mae=8");
    feed_flush(&rig->frames);
    assert_fields(rig_measure_flat(rig, 13), "mae=3");
  }
}
GST_END_TEST

GST_START_TEST(a_mismatch_names_both_inputs) {
  static const struct {
    const char *format;
    int width;
  } cases[] = {{"NV12", 8}, {"I420", 6}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = paired_rig(PATH, PATH, "");
    feed_set_format(&rig->references, cases[i].format, cases[i].width, 4);
    feed_push_flat(&rig->references, 0);
    fail_unless_equals_int(feed_push(&rig->frames, feed_flat_frame(&rig->frames, 0)),
                           GST_FLOW_ERROR);
    g_autofree char *pattern = g_strdup_printf("*frame is NV12 6x4*reference is %s %dx4*",
                                               cases[i].format, cases[i].width);
    rig_expect(rig, GST_MESSAGE_ERROR, pattern);
  }
}
GST_END_TEST

GST_START_TEST(nothing_from_the_ref_pad_goes_downstream) {
  g_autoptr(Rig) rig = paired_rig(PATH_CPU, PATH_CPU, "");
  guint events = gst_harness_events_received(rig->frames.harness);
  feed_set_format(&rig->references, "RGB", 2, 2);
  feed_flush(&rig->references);
  feed_end(&rig->references);
  fail_unless_equals_int(gst_harness_events_received(rig->frames.harness), events);
}
GST_END_TEST

GST_START_TEST(missing_timestamps_get_a_warning) {
  g_autoptr(Rig) rig = paired_rig(PATH_CPU, PATH_CPU, "");
  feed_push_as_is(&rig->references, feed_flat_frame(&rig->references, 0));
  feed_push_as_is(&rig->frames, feed_flat_frame(&rig->frames, 0));
  rig_expect(rig, GST_MESSAGE_WARNING, "*no timestamps*pairing=index");
  assert_fields(rig_result(rig), "mae=absent");
}
GST_END_TEST

GST_START_TEST(a_gap_on_one_input_does_not_hold_up_the_other) {
  g_autoptr(Rig) rig = paired_rig(PATH_CPU, PATH_CPU, "ref-timeout=3600000000000");
  gst_harness_push_event(rig->references.harness, gst_event_new_gap(0, FRAME_DURATION));
  assert_fields(rig_measure_flat(rig, 0), "mae=absent");
  gst_harness_push_event(rig->frames.harness, gst_event_new_gap(0, 20 * FRAME_DURATION));
  for (guint n = 0; n <= 20; n++)
    feed_push_flat(&rig->references, n);
  rig->frames.pushed = 20;
  assert_fields(rig_measure_flat(rig, 20), "mae=0");
}
GST_END_TEST

static gpointer push_frame(gpointer data) {
  Feed *feed = data;
  return GINT_TO_POINTER(feed_push(feed, feed_flat_frame(feed, 0)));
}

static gpointer push_until_refused(gpointer feed) {
  gpointer flow;
  while (GPOINTER_TO_INT(flow = push_frame(feed)) == GST_FLOW_OK)
    ;
  return flow;
}

GST_START_TEST(every_wait_ends_on_a_flush_a_release_or_a_stop) {
  for (int i = 0; i < 6; i++) {
    g_autoptr(Rig) rig = paired_rig(PATH, PATH, "ref-timeout=3600000000000");
    gboolean frames_wait = i % 2;
    Feed *waiter = frames_wait ? &rig->frames : &rig->references;
    GThread *thread = g_thread_new("waiter", frames_wait ? push_frame : push_until_refused, waiter);
    g_usleep(SETTLE_MICROSECONDS);
    g_autoptr(GstPad) pad = gst_pad_get_peer(rig->references.harness->srcpad);
    if (i / 2 == 0)
      gst_pad_push_event(waiter->harness->srcpad, gst_event_new_flush_start());
    else if (i / 2 == 1)
      gst_element_set_state(rig->element, GST_STATE_READY);
    else
      gst_element_release_request_pad(rig->element, pad);
    GstFlowReturn flow = GPOINTER_TO_INT(g_thread_join(thread));
    /* With the pad gone, a frame carries on without a reference. */
    fail_unless(i / 2 < 2 ? flow == GST_FLOW_FLUSHING : (flow == GST_FLOW_OK) == frames_wait);
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
  }
}
GST_END_TEST

static Rig *run(int path, const char *properties, const char *rest) {
  Rig *rig = rig_new_stopped("npperror name=e backend=%s %s ! fakesink %s", paths[path].backend,
                             properties, rest);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  return rig;
}

#define RUN(rig, path, properties, ...)                                                            \
  g_autofree char *rest = g_strdup_printf(__VA_ARGS__);                                            \
  g_autoptr(Rig)(rig) = run(path, properties, rest)

GST_START_TEST(a_tee_without_queues_pairs_if_the_reference_comes_first) {
  RUN(rig, PATH, "", SOURCE " ! tee name=t t.src_0 ! e.ref t.src_1 ! e.sink", 20);
  assert_fields(rig_next_summary(rig), "pairs=20, mse=0");
}
GST_END_TEST

GST_START_TEST(a_tee_without_queues_warns_if_the_frame_comes_first) {
  RUN(rig, PATH, SHORTER_TIMEOUT, SOURCE " ! tee name=t t.src_0 ! e.sink t.src_1 ! e.ref", 20);
  rig_expect(rig, GST_MESSAGE_WARNING, "*put a queue before the sink pad*");
  assert_fields(rig_next_summary(rig), "pairs=0, unpaired=20");
}
GST_END_TEST

/* Holds 50 frames, as an encoder and a decoder do. */
#define DELAY "queue max-size-time=0 min-threshold-buffers=50"

GST_START_TEST(too_short_a_queue_before_ref_gets_a_warning) {
  RUN(rig, PATH, SHORTER_TIMEOUT,
      SOURCE " ! tee name=t t. ! " DELAY " ! e.sink t. ! queue max-size-buffers=5 ! e.ref", 120);
  rig_expect(rig, GST_MESSAGE_WARNING, "*Put a queue before the ref pad*");
  assert_fields(rig_next_summary(rig), "frames=120");
}
GST_END_TEST

GST_START_TEST(too_short_a_queue_gets_a_warning_before_the_frames_have_started) {
  RUN(rig, PATH_CPU, SHORTER_TIMEOUT,
      SOURCE " ! tee name=t t. ! " DELAY
             " ! decodebin ! e.sink t. ! queue max-size-buffers=5 ! e.ref",
      120);
  rig_expect(rig, GST_MESSAGE_WARNING, "*Put a queue before the ref pad*");
  assert_fields(rig_next_summary(rig), "frames=120");
}
GST_END_TEST

GST_START_TEST(too_short_a_queue_gets_a_warning_behind_a_muxer_too) {
  RUN(rig, PATH_CPU, SHORTER_TIMEOUT,
      SOURCE " ! tee name=t t. ! m.video_0 matroskamux name=m ! matroskademux ! videorate "
             "drop-only=true max-rate=1 ! queue"
             " ! e.sink t. ! queue max-size-buffers=12 ! e.ref",
      120);
  rig_expect(rig, GST_MESSAGE_WARNING, "*Put a queue before the ref pad*");
  assert_fields(rig_next_summary(rig), "frames=4");
}
GST_END_TEST

static GstPadProbeReturn stall_once(GstPad *pad, GstPadProbeInfo *info, gpointer frame) {
  if (GST_BUFFER_OFFSET(GST_PAD_PROBE_INFO_BUFFER(info)) == GPOINTER_TO_UINT(frame))
    g_usleep(G_USEC_PER_SEC * 3 / 2);
  return GST_PAD_PROBE_OK;
}

GST_START_TEST(references_outwait_a_separate_source_and_a_stall_downstream) {
  static const char *const cases[][2] = {
      {SOURCE " ! e.sink videotestsrc pattern=ball num-buffers=20 ! "
              "video/x-raw,format=I420,width=64,height=48 ! e.ref",
       "sink"},
      {SOURCE " ! tee name=t t. ! queue ! e.sink t. ! queue ! e.ref", "src"},
  };
  g_autofree char *inputs = g_strdup_printf(cases[__i__][0], 20);
  g_autoptr(Rig) rig =
      rig_new_stopped("npperror name=e backend=cpu ref-timeout=200000000 ! fakesink %s", inputs);
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(rig->element), "e");
  g_autoptr(GstPad) own = gst_element_get_static_pad(element, cases[__i__][1]);
  g_autoptr(GstPad) pad = GST_PAD_IS_SINK(own) ? gst_pad_get_peer(own) : gst_object_ref(own);
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, stall_once, GUINT_TO_POINTER(3), NULL);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      rig->bus, PATIENCE, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
  fail_unless_equals_int(GST_MESSAGE_TYPE(end), GST_MESSAGE_EOS);
}
GST_END_TEST

GST_START_TEST(pairs_resume_after_an_outage_of_the_common_source) {
  g_autoptr(Rig) rig =
      rig_new_stopped("npperror name=e backend=cpu ref-timeout=100000000 ! fakesink " SOURCE
                      " ! tee name=t t. ! queue max-size-time=0 ! e.ref t. ! " DELAY " ! e.sink",
                      300);
  g_autoptr(GstElement) tee = gst_bin_get_by_name(GST_BIN(rig->element), "t");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(tee, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, stall_once, GUINT_TO_POINTER(60), NULL);
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  /* Of the 50 that wait during the outage, 32 are kept. */
  fail_unless(whole(rig_next_summary(rig), "pairs") >= 280);
}
GST_END_TEST

GST_START_TEST(live_references_from_the_frames_own_source_are_all_kept) {
  RUN(rig, PATH_CPU, "",
      "videotestsrc is-live=true pattern=ball num-buffers=%d ! "
      "video/x-raw,width=64,height=48,framerate=200/1 ! "
      "tee name=t t. ! queue max-size-time=0 ! e.ref t. ! " DELAY " ! e.sink",
      70);
  assert_fields(rig_next_summary(rig), "pairs=70, mse=0");
}
GST_END_TEST

GST_START_TEST(a_deep_queue_pairs_every_frame_however_slow_the_other_branch) {
  static const char *const pads[] = {"sink", "ref"};
  for (int slow = 0; slow < 2; slow++) {
    RUN(rig, PATH_CPU, SHORT_TIMEOUT,
        SOURCE " ! tee name=t t. ! queue max-size-time=0 ! e.%s "
               "t. ! identity sleep-time=10000 ! " DELAY " ! e.%s",
        70, pads[!slow], pads[slow]);
    assert_fields(rig_next_summary(rig), "pairs=70, mse=0");
  }
}
GST_END_TEST

GST_START_TEST(endless_references_do_not_hold_back_the_end) {
  static const char *const kinds[] = {"", "is-live=true"};
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    RUN(rig, PATH_CPU, "pairing=index " SHORT_TIMEOUT,
        SOURCE " ! e.sink videotestsrc %s ! video/x-raw,format=I420,width=64,height=48 ! e.ref", 3,
        kinds[i]);
    assert_fields(rig_next_summary(rig), "frames=3");
  }
}
GST_END_TEST

GST_START_TEST(live_references_lose_their_oldest_instead_of_blocking) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "npperror");
  /* A harness says that it is live. */
  rig->references = (Feed){gst_harness_new_with_element(rig->element, "ref", NULL), paths};
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_set_format(&rig->references, "GRAY8", 4, 4);
  for (guint n = 0; n < 100; n++)
    feed_push_flat(&rig->references, n);
  assert_fields(rig_measure_flat(rig, 0), "mae=absent");
  rig->frames.pushed = 90;
  assert_fields(rig_measure_flat(rig, 90), "mae=0");
  assert_fields(rig_summary(rig), "pairs=1, unpaired=1, ref-unpaired=99");
}
GST_END_TEST

typedef struct {
  Feed *feed;
  int is_done;
} Trickle;

static gpointer trickle(gpointer data) {
  Trickle *source = data;
  for (; !g_atomic_int_get(&source->is_done); g_usleep(10000))
    feed_push_flat(source->feed, 0);
  return NULL;
}

GST_START_TEST(live_frames_stop_waiting_for_references_that_are_far_behind) {
  g_autoptr(Rig) rig = rig_new_stopped("npperror backend=cpu " SHORT_TIMEOUT);
  rig->frames = (Feed){gst_harness_new_with_element(rig->element, "sink", "src"), paths};
  rig->references = (Feed){gst_harness_new_with_element(rig->element, "ref", NULL), paths};
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_set_format(&rig->references, "GRAY8", 4, 4);
  Trickle source = {&rig->references};
  GThread *thread = g_thread_new("references", trickle, &source);
  rig->frames.pushed = 2000;
  for (int n = 0; n < 5; n++, g_usleep(SETTLE_MICROSECONDS))
    feed_push_flat(&rig->frames, 0);
  g_atomic_int_set(&source.is_done, TRUE);
  g_thread_join(thread);
  rig_expect(rig, GST_MESSAGE_WARNING, "*more than ref-timeout behind*");
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_WARNING), 0);

  /* Once the references have caught up, a frame waits for its own again. */
  g_object_set(rig->element, "ref-timeout", PATIENCE, NULL);
  rig->references.pushed = rig->frames.pushed - 1;
  feed_push_flat(&rig->references, 0);
  thread = g_thread_new("frames", push_frame, &rig->frames);
  g_usleep(SETTLE_MICROSECONDS);
  feed_push_flat(&rig->references, 6);
  g_thread_join(thread);
  assert_fields(rig_result(rig), "mae=6");
}
GST_END_TEST

GST_START_TEST(a_flushing_seek_moves_both_inputs) {
  static const char *const sources[] = {
      SOURCE
      " ! e.sink videotestsrc pattern=ball ! video/x-raw,format=I420,width=64,height=48 ! e.ref",
      SOURCE " ! tee name=t t. ! queue ! e.sink t. ! queue ! e.ref",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
    RUN(rig, PATH, "post-messages=false", sources[i], -1);
    for (int second = 9; second >= 0; second--) {
      gst_element_get_state(rig->element, NULL, NULL, PATIENCE);
      fail_unless(gst_element_seek(rig->element, 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   GST_SEEK_TYPE_SET, second * GST_SECOND, GST_SEEK_TYPE_SET,
                                   (second ? 9999 : 1) * GST_SECOND));
    }
    const GstStructure *summary = rig_next_summary(rig);
    assert_fields(summary, "mse=0");
    fail_unless(whole(summary, "pairs") >= 40);
  }
}
GST_END_TEST

static gboolean refuse_seeks(GstPad *pad, GstObject *parent, GstEvent *taken) {
  g_autoptr(GstEvent) event = taken;
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK)
    gst_event_parse_seek(event, NULL, NULL, pad->eventdata, NULL, NULL, NULL, NULL);
  return FALSE;
}

GST_START_TEST(references_get_an_exact_seek_and_stop_pairing_if_they_refuse_it) {
  g_autoptr(Rig) rig = paired_rig(PATH_CPU, PATH_CPU, "");
  GstSeekFlags flags = 0;
  gst_pad_set_event_function_full(rig->references.harness->srcpad, refuse_seeks, &flags, NULL);
  feed_push_flat(&rig->references, 1);
  fail_unless(gst_harness_push_upstream_event(
      rig->frames.harness,
      gst_event_new_seek(1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_KEY_UNIT,
                         GST_SEEK_TYPE_SET, GST_SECOND, GST_SEEK_TYPE_NONE, 0)));
  fail_unless_equals_int(flags, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
  rig_expect(rig, GST_MESSAGE_WARNING, "*could not follow a seek*");
  feed_flush(&rig->frames);
  assert_fields(rig_measure_flat(rig, 9), "mae=absent");
}
GST_END_TEST

GST_START_TEST(frames_wait_for_a_pad_that_is_linked_late) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "npperror ref-timeout=3600000000000");
  /* As gst-launch does when a demuxer has no pads yet. */
  g_autoptr(GstPad) pad = gst_element_request_pad_simple(rig->element, "ref");
  gst_element_release_request_pad(rig->element, pad);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  GThread *thread = g_thread_new("frames", push_frame, &rig->frames);
  g_usleep(SETTLE_MICROSECONDS);
  rig_link_references(rig, PATH_CPU);
  feed_set_format(&rig->references, "GRAY8", 4, 4);
  feed_push_flat(&rig->references, 6);
  g_thread_join(thread);
  assert_fields(rig_result(rig), "mae=6");
}
GST_END_TEST

GST_START_TEST(a_pad_that_is_never_linked_gets_a_warning) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "npperror ref-timeout=0");
  gst_object_unref(gst_element_request_pad_simple(rig->element, "ref"));
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_flat(&rig->frames, 1);
  feed_push_flat(&rig->frames, 3);
  rig_expect(rig, GST_MESSAGE_WARNING, "*requested but not linked*");
  assert_fields(rig_summary(rig), "mae=2, pairs=absent");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  int backends = MIN(paths_present(), 2);
  add_on_every_path(tests, frames_pair_with_their_own_references);
  add_on_every_path(tests, pairing_by_index_ignores_time);
  add_on_every_path(tests, the_inputs_may_be_in_different_memory);
  add_on_every_path(tests, an_unpaired_frame_is_not_compared_with_the_previous);
  add_on_every_path(tests, frames_between_intervals_use_up_their_references);
  add_on_every_path(tests, a_still_picture_pairs_with_every_frame);
  add_on_every_path(tests, a_mismatch_names_both_inputs);
  tcase_add_test(tests, nothing_from_the_ref_pad_goes_downstream);
  tcase_add_test(tests, missing_timestamps_get_a_warning);
  tcase_add_test(tests, a_gap_on_one_input_does_not_hold_up_the_other);
  add_on_every_path(tests, every_wait_ends_on_a_flush_a_release_or_a_stop);
  tcase_add_loop_test(tests, a_tee_without_queues_pairs_if_the_reference_comes_first, 0, backends);
  tcase_add_loop_test(tests, a_tee_without_queues_warns_if_the_frame_comes_first, 0, backends);
  tcase_add_loop_test(tests, too_short_a_queue_before_ref_gets_a_warning, 0, backends);
  tcase_add_test(tests, too_short_a_queue_gets_a_warning_before_the_frames_have_started);
  tcase_add_test(tests, too_short_a_queue_gets_a_warning_behind_a_muxer_too);
  tcase_add_loop_test(tests, references_outwait_a_separate_source_and_a_stall_downstream, 0, 2);
  tcase_add_test(tests, pairs_resume_after_an_outage_of_the_common_source);
  tcase_add_test(tests, live_references_from_the_frames_own_source_are_all_kept);
  tcase_add_test(tests, a_deep_queue_pairs_every_frame_however_slow_the_other_branch);
  tcase_add_test(tests, endless_references_do_not_hold_back_the_end);
  tcase_add_test(tests, live_frames_stop_waiting_for_references_that_are_far_behind);
  tcase_add_test(tests, live_references_lose_their_oldest_instead_of_blocking);
  tcase_add_loop_test(tests, a_flushing_seek_moves_both_inputs, 0, backends);
  tcase_add_test(tests, references_get_an_exact_seek_and_stop_pairing_if_they_refuse_it);
  tcase_add_test(tests, frames_wait_for_a_pad_that_is_linked_late);
  tcase_add_test(tests, a_pad_that_is_never_linked_gets_a_warning);
}

RIG_MAIN("pairing", add_tests)
