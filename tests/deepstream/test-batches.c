/* The statistics of batches. */
#include "tests/deepstream/support.h"
#include "tests/elements/oracle.h"
#include <glib/gstdio.h>
#include <gst-nvevent.h>
#include <stdbool.h>

/* ---- Random batches, against each source alone ---- */

#define SOURCES 5
#define CAPACITY 8

static const char *const elements[] = {
    "nppstats",
    "nppstats detections=true measure=sum+error similarity=ssim grid=2x2",
    "nppstats grid=4x3 roi=10%,10%,80%,70% exclude=0,0,30%,30% histogram-format=none",
    "npperror reference=first regions=door=2,2,20,10",
    "npperror interval=100000000 detections=true",
    "npphist region-histograms=true detections=true bins=8",
};

typedef struct {
  GRand *random;
  Rig *rig, *alone[SOURCES];
  NvBufSurfaceMemType memory;
  GQueue expected; /* results of the rigs `alone`, and after each its source */
} Trial;

static guint id_of(guint source) {
  return 1000 * source + 3;
}

static void choose_video(Trial *trial, Feed *feed) {
  const char *format = mux_get_format(g_rand_int_range(trial->random, 0, 4) % 3);
  feed_set_format(feed, format, 2 * g_rand_int_range(trial->random, 12, 150),
                  2 * g_rand_int_range(trial->random, 8, 40));
}

static void add_boxes(Trial *trial, NvDsFrameMeta *meta, GstBuffer *frame) {
  for (int count = g_rand_int_range(trial->random, 0, 4); count > 0; count--) {
    int box[4];
    for (int i = 0; i < 4; i++)
      box[i] = g_rand_int_range(trial->random, i < 2 ? -5 : 0, 40);
    mux_add_object(meta, count % 2 ? "car" : "", count,
                   (NvBbox_Coords){(float)box[0], (float)box[1], (float)box[2], (float)box[3]});
  }
  for (const GList *each = meta->obj_meta_list; each; each = each->next) {
    const NvDsObjectMeta *object = each->data;
    const NvOSD_RectParams *box = &object->rect_params;
    gst_buffer_add_video_region_of_interest_meta(frame, object->class_id == 2 ? "2" : "car",
                                                 (int)box->left, (int)box->top, (int)box->width,
                                                 (int)box->height);
  }
}

static void note_results(Trial *trial, guint source) {
  Rig *alone = trial->alone[source];
  for (GstMessage *message; (message = gst_bus_pop_filtered(alone->bus, GST_MESSAGE_ELEMENT));) {
    g_ptr_array_add(alone->results, message);
    g_queue_push_tail(&trial->expected, (gpointer)gst_message_get_structure(message));
    g_queue_push_tail(&trial->expected, GUINT_TO_POINTER(source));
  }
}

static void add_frame(Trial *trial, GstBuffer *batch, guint source) {
  Feed *feed = &trial->alone[source]->frames;
  if (!feed->info.finfo || g_rand_int_range(trial->random, 0, 12) == 0)
    choose_video(trial, feed);
  GstBuffer *frame = oracle_random_frame(trial->random, &feed->info);
  GST_BUFFER_PTS(frame) = feed->pushed * (source + 2) * 15 * GST_MSECOND;
  add_boxes(trial, mux_add(batch, id_of(source), mux_upload(frame, &feed->info, trial->memory)),
            frame);
  nvmm_push(feed, frame);
  note_results(trial, source);
}

/* A summary may overtake the frames of other sources. */
static void check_results(Trial *trial) {
  while (trial->expected.length) {
    const GstStructure *result = rig_result(trial->rig);
    guint id = 0;
    fail_unless(gst_structure_get_uint(result, "source-id", &id));
    GList *link = trial->expected.head;
    while (link && id_of(GPOINTER_TO_UINT(link->next->data)) != id)
      link = link->next->next;
    g_assert_nonnull(link);
    assert_same_figures(result, link->data);
    g_queue_delete_link(&trial->expected, link->next);
    g_queue_delete_link(&trial->expected, link);
  }
  fail_unless_equals_int(rig_count(trial->rig, GST_MESSAGE_ELEMENT), 0);
}

GST_START_TEST(each_source_has_the_figures_that_it_has_alone) {
  const char *element = elements[__i__ % G_N_ELEMENTS(elements)];
  int round = __i__ / (int)G_N_ELEMENTS(elements);
  Trial trial = {g_rand_new_with_seed(__i__),
                 rig_new(round % 2 ? PATH_CUDA_IN_FLIGHT : PATH_CUDA,
                         "%s backend=%s max-in-flight=3", element, round == 2 ? "cpu" : "auto"),
                 .memory = round == 3 ? NVBUF_MEM_CUDA_PINNED : NVBUF_MEM_CUDA_DEVICE};
  gst_harness_set_src_caps_str(trial.rig->frames.harness, BATCH_CAPS);
  for (guint source = 0; source < SOURCES; source++)
    trial.alone[source] = rig_new(PATH_CPU, "%s", element);
  const guint batches = 14;
  for (guint i = 0; i < batches; i++) {
    GstBuffer *batch = mux_new_batch(CAPACITY, i * FRAME_DURATION);
    for (int n = i ? g_rand_int_range(trial.random, 0, CAPACITY + 1) : CAPACITY; n > 0; n--)
      add_frame(&trial, batch, i ? g_rand_int_range(trial.random, 0, SOURCES) : n % SOURCES);
    nvmm_push(&trial.rig->frames, batch);
  }
  feed_end(&trial.rig->frames);
  for (guint source = 0; source < SOURCES; source++) {
    feed_end(&trial.alone[source]->frames);
    note_results(&trial, source);
  }
  check_results(&trial);
  fail_unless_equals_int(gst_harness_buffers_received(trial.rig->frames.harness), batches);
  for (guint source = 0; source < SOURCES; source++)
    rig_free(trial.alone[source]);
  rig_free(trial.rig);
  g_rand_free(trial.random);
}
GST_END_TEST

/* ---- Known answers ---- */

/* Each source's frame has this value, plus its ID. */
static GstBuffer *flat_batch(guint n_sources, guint value, GstClockTime timestamp) {
  GstBuffer *batch = mux_new_batch(MAX(n_sources, 2), timestamp);
  for (guint source = 0; source < n_sources; source++)
    mux_add(batch, source, nvmm_flat_frame(64, 48, value + source, timestamp));
  return batch;
}

/* 0 on a real driver. */
static long count_launches(void) {
  long (*count)(const char *) = find_fake_control("fake_cuda_calls");
  return count ? count("cuLaunchKernelEx") : 0;
}

GST_START_TEST(a_batch_of_any_sizes_is_one_launch) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppstats");
  GstBuffer *batch = mux_new_batch(32, 0);
  for (int i = 0; i < 32; i++)
    mux_add(batch, i % 30, nvmm_flat_frame(16 + i % 30 * 10, 32, i, i));
  long launches = count_launches();
  nvmm_push(&rig->frames, batch);
  g_assert_cmpint(count_launches() - launches, <=, 1);
  for (int i = 0; i < 32; i++)
    assert_fields(rig_result(rig),
                  "source-id=%d, batch-index=%d, frame=%d, timestamp=%d, y-mean=%d, "
                  "y-mae=%s, memory=nvmm, backend=cuda",
                  i % 30, i, i / 30, i, i, i < 30 ? "absent" : "30");
}
GST_END_TEST

GST_START_TEST(a_batch_past_the_limits_of_a_request_is_still_measured) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppsum detections=true region-format=bytes");
  GstBuffer *batch = mux_new_batch(5, 0);
  for (guint source = 0; source < 5; source++) {
    NvDsFrameMeta *frame = mux_add(batch, source, nvmm_flat_frame(64, 48, source, 0));
    for (int i = 0; i < 7000; i++)
      mux_add_object(frame, "dot", 0, (NvBbox_Coords){2, 2, 2, 2});
  }
  nvmm_push(&rig->frames, batch);
  for (guint source = 0; source < 5; source++) {
    const GstStructure *regions = regions_of(rig_result(rig));
    const guint64 *sums =
        g_bytes_get_data(g_value_get_boxed(gst_structure_get_value(regions, "y-sum")), NULL);
    fail_unless_equals_uint64(sums[6999], 4 * (guint64)source);
  }
}
GST_END_TEST

GST_START_TEST(a_box_covers_every_pixel_that_it_touches) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppsum detections=true");
  GstBuffer *batch = mux_new_batch(2, 0);
  mux_add_object(mux_add(batch, 0, nvmm_flat_frame(64, 48, 1, 0)), "person", 0,
                 (NvBbox_Coords){1.5F, -3, 2, 1e30F});
  nvmm_push(&rig->frames, batch);
  assert_fields(regions_of(rig_result(rig)), "name=<person>, left=<1>, top=<0>, y-sum=<%d>",
                3 * 48);
}
GST_END_TEST

GST_START_TEST(sources_end_restart_and_leave_one_by_one) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppstats measure=sum+error");
  nvmm_push(&rig->frames, flat_batch(4, 10, 0));
  rig_count(rig, GST_MESSAGE_ELEMENT);
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_stream_eos(0));
  assert_fields(rig_next_summary(rig), "source-id=0, frames=1, y-mean=10");
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_stream_reset(1));
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_pad_deleted(2));
  assert_fields(rig_next_summary(rig), "source-id=2, frames=1, y-mean=12");
  nvmm_push(&rig->frames, flat_batch(4, 15, FRAME_DURATION));
  assert_fields(rig_result(rig), "source-id=0, frame=1, y-mae=absent");
  assert_fields(rig_result(rig), "source-id=1, frame=1, y-mae=absent");
  assert_fields(rig_result(rig), "source-id=2, frame=0, y-mae=absent");
  assert_fields(rig_result(rig), "source-id=3, frame=1, y-mae=5");
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_stream_eos(3));
  assert_fields(rig_next_summary(rig), "source-id=3, frames=2");
  feed_end(&rig->frames);
  for (int source = 0; source < 3; source++)
    assert_fields(rig_result(rig), "source-id=%d, frames=%d", source, source == 1 ? 2 : 1);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), 0);
}
GST_END_TEST

GST_START_TEST(a_frame_has_the_times_of_its_own_segment) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppsum");
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.start = 900;
  segment.time = 20;
  segment.base = 3;
  gst_harness_push_event(rig->frames.harness, gst_nvevent_new_stream_segment(1, &segment));
  GstBuffer *batch = flat_batch(2, 0, 1000);
  GST_BUFFER_PTS(batch) = 77;
  nvmm_push(&rig->frames, batch);
  assert_fields(rig_result(rig), "timestamp=1000, stream-time=1000, running-time=1000");
  assert_fields(rig_result(rig), "timestamp=1000, stream-time=120, running-time=103");
}
GST_END_TEST

GST_START_TEST(the_views_of_one_source_are_not_compared_with_each_other) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "npperror");
  GstBuffer *batch = mux_new_batch(4, 0);
  const guint values[] = {10, 100, 11, 102};
  for (guint i = 0; i < 4; i++)
    mux_add(batch, 6, nvmm_flat_frame(64, 48, values[i], i / 2))->num_surfaces_per_frame = 2;
  nvmm_push(&rig->frames, batch);
  assert_fields(rig_result(rig), "source-id=6, surface-index=0, y-mae=absent");
  assert_fields(rig_result(rig), "source-id=6, surface-index=1, y-mae=absent");
  assert_fields(rig_result(rig), "surface-index=0, y-mae=1");
  assert_fields(rig_result(rig), "surface-index=1, y-mae=2");
}
GST_END_TEST

GST_START_TEST(a_batch_of_references_is_matched_by_source_and_time) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "npperror");
  rig_link_references(rig, PATH_CPU);
  gst_harness_set_src_caps_str(rig->references.harness, BATCH_CAPS);
  GstBuffer *references = mux_new_batch(4, 0);
  mux_add(references, 2, nvmm_flat_frame(64, 48, 50, 0));
  mux_add(references, 1, nvmm_flat_frame(64, 48, 50, FRAME_DURATION));
  mux_add(references, 0, nvmm_flat_frame(64, 48, 30, 0));
  nvmm_push(&rig->references, references);
  nvmm_push(&rig->frames, flat_batch(3, 10, 0));
  assert_fields(rig_result(rig), "source-id=0, y-mae=20");
  assert_fields(rig_result(rig), "source-id=1, y-mae=absent");
  assert_fields(rig_result(rig), "source-id=2, y-mae=38");
}
GST_END_TEST

GST_START_TEST(the_meta_and_a_csv_log_tell_the_frames_apart) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "log.csv", NULL);
  g_autoptr(Rig) rig =
      nvmm_rig_new(BATCH_CAPS, "nppsum name=sum attach-meta=true grid=1x1 location=%s", path);
  g_autoptr(GstBuffer) shared = flat_batch(2, 10, 7);
  nvmm_push(&rig->frames, gst_buffer_ref(shared));
  g_autoptr(GstBuffer) output = gst_harness_pull(rig->frames.harness);
  const GstStructure *results =
      gst_custom_meta_get_structure(gst_buffer_get_custom_meta(output, "GstNppStatsMeta"));
  assert_fields(gst_value_get_structure(gst_structure_get_value(results, "sum:0")), "y-mean=10");
  assert_fields(gst_value_get_structure(gst_structure_get_value(results, "sum:1")), "y-mean=11");
  g_assert_cmpuint(g_list_length(gst_buffer_get_nvds_batch_meta(output)->frame_meta_list), ==, 2);
  g_autofree char *log = NULL;
  fail_unless(g_file_get_contents(path, &log, NULL, NULL));
  fail_unless(g_pattern_match_simple("source-id,surface-index,batch-index,timestamp,*\n"
                                     "0,,0,7,*\n0,,0,7,*r0c0*\n1,,1,7,*\n1,,1,7,*r0c0*\n",
                                     log),
              "%s", log);
  g_unlink(path);
  g_rmdir(folder);
}
GST_END_TEST

GST_START_TEST(meta_that_names_an_empty_surface_is_an_error) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppsum");
  GstBuffer *batch = flat_batch(3, 0, 0);
  mux_get_surfaces(batch)->numFilled = 2;
  fail_unless_equals_int(feed_push_as_is(&rig->frames, batch), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, "*names frame 2, but only 2 of its surfaces are filled");
}
GST_END_TEST

#define OUT_OF_MEMORY 2

/* Returns whether the call was reached. */
static gboolean fail_call(long nth, GstBuffer *const *batches) {
  void (*make_fail)(long, int, bool) = find_fake_control("fake_cuda_fail");
  const char *(*failed_call)(void) = find_fake_control("fake_cuda_failed_call");
  g_autoptr(Rig) rig =
      rig_new(PATH_CUDA_IN_FLIGHT, "npperror backend=auto max-in-flight=2 exclude=0,0,2,2");
  gst_harness_set_src_caps_str(rig->frames.harness, BATCH_CAPS);
  make_fail(nth, OUT_OF_MEMORY, false);
  GstFlowReturn flow = GST_FLOW_OK;
  for (int i = 0; i < 2 && flow == GST_FLOW_OK; i++)
    flow = feed_push_as_is(&rig->frames, gst_buffer_ref(batches[i]));
  gst_harness_push_event(rig->frames.harness, gst_event_new_eos());
  gboolean was_reached = failed_call() != NULL;
  make_fail(0, 0, false);
  guint compared = 0, errors = 0;
  for (GstMessage *message; (message = gst_bus_pop(rig->bus)); gst_message_unref(message)) {
    errors += GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR;
    if (gst_message_has_name(message, "npperror") &&
        gst_structure_has_field(gst_message_get_structure(message), "mae")) {
      assert_fields(gst_message_get_structure(message), "mae=5");
      compared++;
    }
  }
  fail_unless(errors == 1 || (errors == 0 && compared == 3), "call %ld", nth);
  return was_reached;
}

GST_START_TEST(a_failing_driver_call_is_one_error_or_no_harm) {
  long (*live_objects)(void) = find_fake_control("fake_cuda_live_objects");
  GstBuffer *batches[] = {flat_batch(3, 10, 0), flat_batch(3, 15, FRAME_DURATION)};
  fail_call(0, batches);
  long before = live_objects();
  for (long nth = 1; fail_call(nth, batches); nth++)
    g_assert_cmpint(live_objects(), ==, before);
  for (int i = 0; i < 2; i++) {
    ASSERT_BUFFER_REFCOUNT(batches[i], "batch", 1);
    gst_buffer_unref(batches[i]);
  }
}
GST_END_TEST

GST_START_TEST(sources_past_the_limit_are_refused) {
  g_autoptr(Rig) rig = nvmm_rig_new(BATCH_CAPS, "nppsum post-messages=false");
  g_autoptr(GstBuffer) frame = nvmm_flat_frame(2, 2, 0, 0);
  for (guint base = 0; base <= 4096; base += 1024) {
    GstBuffer *batch = mux_new_batch(1024, 0);
    for (guint i = 0; i < 1024; i++)
      mux_add(batch, base + i, gst_buffer_ref(frame));
    fail_unless_equals_int(feed_push_as_is(&rig->frames, batch),
                           base < 4096 ? GST_FLOW_OK : GST_FLOW_ERROR);
  }
  rig_expect(rig, GST_MESSAGE_ERROR, "Source 4096 is past the limit of 4096 sources*");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, each_source_has_the_figures_that_it_has_alone, 0,
                      4 * G_N_ELEMENTS(elements));
  tcase_add_test(tests, a_batch_of_any_sizes_is_one_launch);
  tcase_add_test(tests, a_batch_past_the_limits_of_a_request_is_still_measured);
  tcase_add_test(tests, a_box_covers_every_pixel_that_it_touches);
  tcase_add_test(tests, sources_end_restart_and_leave_one_by_one);
  tcase_add_test(tests, a_frame_has_the_times_of_its_own_segment);
  tcase_add_test(tests, the_views_of_one_source_are_not_compared_with_each_other);
  tcase_add_test(tests, a_batch_of_references_is_matched_by_source_and_time);
  tcase_add_test(tests, the_meta_and_a_csv_log_tell_the_frames_apart);
  tcase_add_test(tests, meta_that_names_an_empty_surface_is_an_error);
  tcase_add_test(tests, sources_past_the_limit_are_refused);
  if (find_fake_control("fake_cuda_fail"))
    tcase_add_test(tests, a_failing_driver_call_is_one_error_or_no_harm);
}

NVMM_MAIN("batches", add_tests)
