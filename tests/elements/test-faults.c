/* What the elements ask of the driver, and what they do when it fails. On the stand-in driver. */
#include "tests/elements/rig.h"
#include "tests/fake-cuda/fake-cuda.h"

#define FRAMES 6

typedef struct {
  guint results, warnings, errors;
  gboolean names_the_call;
} Outcome;

static void note_message(Outcome *outcome, GstMessage *message, const char *call) {
  const GstStructure *structure = gst_message_get_structure(message);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT) {
    guint n = outcome->results++;
    assert_fields(structure, "frame=%u, y-sum=%u, y-median=%u", n, 12 * n * n, n * n);
    if (n > 0)
      assert_fields(structure, "mae=%u", 2 * n - 1);
    return;
  }
  *(GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR ? &outcome->errors : &outcome->warnings) += 1;
  const GError *error = g_value_get_boxed(gst_structure_get_value(structure, "gerror"));
  outcome->names_the_call = call && strstr(error->message, call);
}

/* Returns FALSE once `nth` is past the last call. */
static gboolean run_failing(int path, long nth, gboolean lasting, Outcome *outcome) {
  g_autoptr(Rig) rig = rig_new(path, "nppstats backend=auto exclude=0,0,4,1");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  GstBuffer *frames[FRAMES];
  for (guint n = 0; n < FRAMES; n++) {
    frames[n] = path_place(&paths[path], feed_flat_frame(&rig->frames, n * n), &rig->frames.info);
    gpu_upload(frames[n]);
  }
  fake_cuda_fail(nth, CUDA_ERROR_OUT_OF_MEMORY, lasting);
  for (guint n = 0; n < FRAMES; n++)
    feed_push_as_is(&rig->frames, gst_buffer_ref(frames[n]));
  g_autoptr(GstQuery) drain = gst_query_new_drain();
  gst_pad_peer_query(rig->frames.harness->srcpad, drain);
  const char *call = fake_cuda_failed_call();
  fake_cuda_fail(0, CUDA_SUCCESS, false);

  GstMessageType types = GST_MESSAGE_ELEMENT | GST_MESSAGE_WARNING | GST_MESSAGE_ERROR;
  for (GstMessage *message; (message = gst_bus_pop_filtered(rig->bus, types));) {
    note_message(outcome, message, call);
    gst_message_unref(message);
  }
  fail_unless_equals_int(gst_harness_buffers_received(rig->frames.harness), outcome->results);
  for (guint n = 0; n < FRAMES; n++)
    gst_buffer_unref(frames[n]);
  return call != NULL;
}

GST_START_TEST(each_failing_call_is_a_fallback_or_an_error_and_never_a_wrong_number) {
  int path = __i__ % 2 ? PATH_CUDA_PINNED : PATH_CUDA_IN_FLIGHT;
  gboolean lasting = __i__ / 2;
  run_failing(path, 0, FALSE, &(Outcome){0});
  long objects = fake_cuda_live_objects();
  guint fallbacks = 0, failures = 0;
  Outcome outcome = {0};
  for (long nth = 1; run_failing(path, nth, lasting, &outcome); nth++, outcome = (Outcome){0}) {
    fail_unless(outcome.warnings <= 1 && outcome.errors <= 1, "call %ld", nth);
    fail_unless(outcome.errors || outcome.results == FRAMES, "call %ld", nth);
    fail_unless(lasting || outcome.names_the_call || !(outcome.warnings || outcome.errors),
                "call %ld", nth);
    fallbacks += outcome.warnings;
    failures += outcome.errors && !outcome.warnings;
    /* What is in a lost context cannot be freed, and goes with it. */
    fail_unless(lasting || fake_cuda_live_objects() == objects, "call %ld", nth);
  }
  fail_unless(fallbacks >= 3 && failures >= FRAMES - 1);
}
GST_END_TEST

GST_START_TEST(auto_warns_once_of_a_gpu_that_cannot_be_used) {
  g_autoptr(Rig) rig =
      rig_new_stopped("videotestsrc num-buffers=5 ! nppsum cuda-device-id=7 ! fakesink");
  gst_element_set_state(rig->element, GST_STATE_PLAYING);
  rig_expect(rig, GST_MESSAGE_WARNING, "Measuring on the CPU, because the GPU is unusable: *");
  assert_fields(rig_result(rig), "backend=cpu, frame=0");
  g_autoptr(GstMessage) next =
      gst_bus_timed_pop_filtered(rig->bus, PATIENCE, GST_MESSAGE_WARNING | GST_MESSAGE_EOS);
  fail_unless_equals_int(GST_MESSAGE_TYPE(next), GST_MESSAGE_EOS);
}
GST_END_TEST

GST_START_TEST(a_cuda_frame_costs_one_launch_and_no_allocation_or_copy) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA, "nppstats grid=4x4 exclude=0,0,9,9");
  feed_set_format(&rig->frames, "I420", 1920, 1080);
  g_autoptr(GstBuffer) frame =
      path_place(&paths[PATH_CUDA], feed_flat_frame(&rig->frames, 1), &rig->frames.info);
  size_t bytes = fake_cuda_device_bytes();
  for (int n = 0; n < 3; n++)
    feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
  fail_unless(fake_cuda_device_bytes() - bytes <= 64 << 20);

  static const struct {
    const char *name;
    long each;
  } calls[] = {{"cuLaunchKernelEx", 1}, {"cuStreamWaitEvent", 1}, {"cuMemAlloc", 0},
               {"cuMemHostAlloc", 0},   {"cuMemcpy2DAsync", 0},   {"cuMemcpyAsync", 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
    long before = fake_cuda_calls(calls[i].name);
    feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
    fail_unless(fake_cuda_calls(calls[i].name) - before == calls[i].each, "%s", calls[i].name);
  }
}
GST_END_TEST

GST_START_TEST(only_the_planes_that_are_measured_are_uploaded) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_SYSTEM, "nppsum components=u");
  feed_set_format(&rig->frames, "I420", 256, 256);
  size_t before = fake_cuda_uploaded_bytes();
  assert_fields(rig_measure_flat(rig, 1), "u-sum=16384");
  fail_unless_equals_int(fake_cuda_uploaded_bytes() - before, 128 * 128);
}
GST_END_TEST

GST_START_TEST(a_still_picture_is_uploaded_once_and_goes_with_its_pad) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA, "npperror");
  rig_link_references(rig, PATH_CPU);
  feed_set_format(&rig->frames, "GRAY8", 64, 64);
  rig->references.info = rig->frames.info;
  rig->references.info.fps_n = 0;
  gst_harness_set_src_caps(rig->references.harness, path_caps(paths, &rig->references.info));
  feed_push_flat(&rig->references, 1);
  feed_end(&rig->references);
  g_autoptr(GstBuffer) frame =
      path_place(&paths[PATH_CUDA], feed_flat_frame(&rig->frames, 5), &rig->frames.info);
  gpu_upload(frame);
  size_t before = fake_cuda_uploaded_bytes();
  for (int n = 0; n < 5; n++) {
    feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
    assert_fields(rig_result(rig), "mae=4");
  }
  fail_unless_equals_int(fake_cuda_uploaded_bytes() - before, 64 * 64);
  gst_element_release_request_pad(rig->element, GST_PAD_PEER(rig->references.harness->srcpad));
  assert_fields(rig_measure_flat(rig, 6), "mae=absent");
  assert_fields(rig_measure_flat(rig, 8), "mae=2");
}
GST_END_TEST

GST_START_TEST(a_frame_in_flight_cannot_be_written) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_PINNED, "nppsum");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  for (int n = 0; n < 2; n++)
    rig_measure_flat(rig, 0);
  g_autoptr(GstBuffer) frame =
      path_place(&paths[PATH_CUDA_PINNED], feed_flat_frame(&rig->frames, 5), &rig->frames.info);
  fake_cuda_hold(true);
  feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
  gboolean is_writable = gst_buffer_is_writable(frame);
  fake_cuda_hold(false);
  fail_if(is_writable);
  assert_fields(rig_result(rig), "y-mean=5");
}
GST_END_TEST

GST_START_TEST(a_pool_that_runs_out_of_pinned_memory_changes_the_backend_once) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_PINNED, "npperror backend=auto");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  g_autoptr(GstCaps) caps = path_caps(paths, &rig->frames.info);
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  fail_unless(gst_pad_peer_query(rig->frames.harness->srcpad, query));
  g_autoptr(GstBufferPool) pool = NULL;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
  fail_unless(gst_buffer_pool_set_active(pool, TRUE));
  GstBuffer *frames[3];
  for (guint n = 0; n < G_N_ELEMENTS(frames); n++) {
    fake_cuda_fail(n == 1, CUDA_ERROR_OUT_OF_MEMORY, false);
    fail_unless_equals_int(gst_buffer_pool_acquire_buffer(pool, &frames[n], NULL), GST_FLOW_OK);
    gst_buffer_memset(frames[n], 0, n, 16);
    feed_push_as_is(&rig->frames, gst_buffer_ref(frames[n]));
    assert_fields(rig_result(rig), n ? "backend=cpu, mae=1" : "backend=cuda, memory=pinned");
  }
  feed_push_as_is(&rig->frames, gst_buffer_ref(frames[0]));
  assert_fields(rig_result(rig), "backend=cpu, memory=system, mae=2");
  for (guint n = 0; n < G_N_ELEMENTS(frames); n++)
    gst_buffer_unref(frames[n]);
  gst_buffer_pool_set_active(pool, FALSE);
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, a_pool_that_runs_out_of_pinned_memory_changes_the_backend_once);
  tcase_add_loop_test(tests, each_failing_call_is_a_fallback_or_an_error_and_never_a_wrong_number,
                      0, 4);
  tcase_add_test(tests, auto_warns_once_of_a_gpu_that_cannot_be_used);
  tcase_add_test(tests, a_cuda_frame_costs_one_launch_and_no_allocation_or_copy);
  tcase_add_test(tests, only_the_planes_that_are_measured_are_uploaded);
  tcase_add_test(tests, a_still_picture_is_uploaded_once_and_goes_with_its_pad);
  tcase_add_test(tests, a_frame_in_flight_cannot_be_written);
}

RIG_MAIN("faults", add_tests)
