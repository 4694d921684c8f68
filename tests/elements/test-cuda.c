/* Contexts, streams, pools and frames in flight. Needs a GPU, or the stand-in driver. */
#include "tests/elements/rig.h"

#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

static GstBuffer *frame_in(GstContext *context, guint8 value) {
  guint8 pixels[16];
  GstBuffer *frame = gst_buffer_new();
  gst_buffer_append_memory(frame, gpu_memory_new(context, memset(pixels, value, 16), 16));
  gst_buffer_add_video_meta(frame, 0, GST_VIDEO_FORMAT_GRAY8, 4, 4);
  return frame;
}

GST_START_TEST(the_applications_context_is_shared_and_left_as_it_was) {
  GstCudaContext *cuda = gpu_cuda_context(gpu_shared_context());
  guint references = GST_OBJECT_REFCOUNT_VALUE(cuda);
  Rig *rig = rig_new(PATH_CUDA_SYSTEM, "nppsum max-in-flight=1");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  fail_unless(gst_cuda_context_push(cuda));
  feed_push_flat(&rig->frames, 1);
  CUcontext current;
  fail_unless(gst_cuda_context_pop(&current));
  fail_unless(current == gst_cuda_context_get_handle(cuda));

  GstQuery *query = gst_query_new_context(GST_CUDA_CONTEXT_TYPE);
  fail_unless(gst_pad_peer_query(rig->frames.harness->srcpad, query));
  GstContext *answer;
  gst_query_parse_context(query, &answer);
  fail_unless(gpu_cuda_context(answer) == cuda);
  gst_query_unref(query);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_HAVE_CONTEXT | GST_MESSAGE_NEED_CONTEXT), 0);
  rig_free(rig);
  fail_unless_equals_int(GST_OBJECT_REFCOUNT_VALUE(cuda), references);
}
GST_END_TEST

GST_START_TEST(previous_and_the_mask_follow_frames_across_contexts_and_backends) {
  g_autoptr(GstContext) other = gpu_context_new();
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_IN_FLIGHT, "npperror backend=auto exclude=0,0,4,1");
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push_as_is(&rig->frames, frame_in(gpu_shared_context(), 1));
  feed_push_as_is(&rig->frames, frame_in(other, 3));
  feed_push_as_is(&rig->frames, feed_flat_frame(&rig->frames, 6));
  feed_push_as_is(&rig->frames, frame_in(other, 10));
  assert_fields(rig_result(rig), "backend=cuda, memory=cuda, y-count=12");
  assert_fields(rig_result(rig), "backend=cuda, memory=cuda, y-diff-l1=24");
  assert_fields(rig_result(rig), "backend=cpu, memory=system, y-diff-l1=36");
  assert_fields(rig_result(rig), "backend=cuda, memory=cuda, y-diff-l1=48");

  rig_link_references(rig, PATH_CUDA);
  g_object_set(rig->element, "pairing", 1, NULL);
  feed_set_format(&rig->references, "GRAY8", 4, 4);
  feed_push_as_is(&rig->references, frame_in(gpu_shared_context(), 50));
  feed_push_as_is(&rig->frames, frame_in(other, 57));
  assert_fields(rig_result(rig), "backend=cuda, mae=7");
}
GST_END_TEST

GST_START_TEST(a_frame_without_video_meta_has_its_memorys_strides) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA, "nppsum");
  feed_set_format(&rig->frames, "NV12", 34, 18);
  GstVideoInfo layout;
  GstBuffer *frame = gpu_frame_new(gpu_shared_context(), &rig->frames.info, &layout);
  gst_buffer_memset(frame, 0, 255, layout.size);
  for (int y = 0; y < 18; y++) {
    gst_buffer_memset(frame, y * layout.stride[0], 1, 34);
    gst_buffer_memset(frame, layout.offset[1] + y / 2 * layout.stride[1], 2, 34);
  }
  feed_push_as_is(&rig->frames, frame);
  assert_fields(rig_result(rig), "memory=cuda, y-mean=1, v-mean=2");
}
GST_END_TEST

GST_START_TEST(a_source_fills_the_pinned_pool_unless_a_tee_drops_it) {
  static const char *const cases[][2] = {
      {"nppsum ! nppsum ! fakesink", "backend=cuda, memory=pinned"},
      {"nppsum backend=cpu ! fakesink", "backend=cpu, memory=system"},
      {"tee name=t ! queue ! nppsum ! fakesink t. ! queue ! fakesink",
       "backend=cpu, memory=system"},
      {"tee name=t ! queue ! nppsum backend=cuda ! fakesink t. ! queue ! fakesink",
       "backend=cuda, memory=system"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new_stopped(
        "videotestsrc num-buffers=9 pattern=white ! video/x-raw,format=NV12 ! %s", cases[i][0]);
    gst_element_set_state(rig->element, GST_STATE_PLAYING);
    assert_fields(rig_result(rig), "y-mean=235, %s", cases[i][1]);
    assert_fields(rig_next_summary(rig), "frames=9, y-mean=235, u-mean=128");
  }
}
GST_END_TEST

GST_START_TEST(auto_uploads_ordinary_memory_only_for_a_slow_histogram) {
  static const struct {
    const char *element;
    int width;
    const char *backend;
  } cases[] = {{"npphist", 640, "cuda"}, {"npphist", 64, "cpu"}, {"nppsum", 640, "cpu"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(PATH_CUDA_SYSTEM, "%s backend=auto", cases[i].element);
    feed_set_format(&rig->frames, "GRAY16_LE", cases[i].width, 480);
    feed_push_as_is(&rig->frames, feed_flat_frame(&rig->frames, 6));
    assert_fields(rig_result(rig), "backend=%s, memory=system", cases[i].backend);
  }
}
GST_END_TEST

static GstPadProbeReturn offer_pool(GstPad *pad, GstPadProbeInfo *info, gpointer pool) {
  GstQuery *query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
    return GST_PAD_PROBE_OK;
  gst_query_add_allocation_pool(query, pool, 16, 1, 0);
  return GST_PAD_PROBE_HANDLED;
}

GST_START_TEST(downstreams_pool_is_kept_with_room_for_the_frames_in_flight) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_SYSTEM, "nppsum max-in-flight=5");
  g_autoptr(GstBufferPool) offered = gst_buffer_pool_new();
  gst_pad_add_probe(rig->frames.harness->sinkpad,
                    GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, offer_pool,
                    offered, NULL);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  g_autoptr(GstCaps) caps = path_caps(paths, &rig->frames.info);
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  fail_unless(gst_pad_peer_query(rig->frames.harness->srcpad, query));
  g_autoptr(GstBufferPool) pool = NULL;
  guint min;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, &min, NULL);
  fail_unless(pool == offered);
  fail_unless_equals_int(min, 5);
}
GST_END_TEST

GST_START_TEST(only_a_files_frames_stay_in_flight) {
  for (int path = PATH_CUDA; path <= PATH_CUDA_IN_FLIGHT; path++) {
    g_autoptr(Rig) rig = rig_new(path, "nppsum max-in-flight=4");
    GstHarness *harness = rig->frames.harness;
    feed_set_format(&rig->frames, "GRAY8", 4, 4);
    /* Keeps the element from pushing them out while this thread is slow. */
    GST_PAD_STREAM_LOCK(GST_PAD_PEER(harness->srcpad));
    for (guint n = 0; n < 6; n++)
      feed_push_flat(&rig->frames, n);
    guint before_drain = gst_harness_buffers_received(harness);
    g_autoptr(GstQuery) drain = gst_query_new_drain();
    gst_pad_peer_query(harness->srcpad, drain);
    guint after_drain = gst_harness_buffers_received(harness);
    feed_push_flat(&rig->frames, 6);
    feed_flush(&rig->frames);
    GST_PAD_STREAM_UNLOCK(GST_PAD_PEER(harness->srcpad));
    fail_unless_equals_int(before_drain, paths[path].is_file ? 3 : 6);
    fail_unless_equals_int(after_drain, 6);
    fail_unless_equals_int(rig_count(rig, GST_MESSAGE_ELEMENT), paths[path].is_file ? 6 : 7);
  }
}
GST_END_TEST

#if GST_CHECK_VERSION(1, 24, 0)
/* Spins for 100 ms, and then each of 16 threads writes 7 to its pixel of the first row. */
static const char slow_writer[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    ".visible .entry write_late(.param .u64 pixels) {\n"
    "  .reg .u64 start, now, address, x; .reg .u32 t; .reg .pred soon;\n"
    "  mov.u64 start, %globaltimer;\n"
    "SPIN:\n"
    "  mov.u64 now, %globaltimer;\n"
    "  sub.u64 now, now, start;\n"
    "  setp.lt.u64 soon, now, 100000000;\n"
    "  @soon bra SPIN;\n"
    "  ld.param.u64 address, [pixels];\n"
    "  mov.u32 t, %tid.x; cvt.u64.u32 x, t;\n"
    "  add.u64 address, address, x;\n"
    "  st.u8 [address], 7;\n"
    "  ret;\n}\n";

GST_START_TEST(a_slow_producer_on_its_own_stream_is_waited_for) {
  GstCudaContext *cuda = gpu_cuda_context(gpu_shared_context());
  g_autoptr(Rig) rig = rig_new(PATH_CUDA, "nppsum components=y");
  feed_set_format(&rig->frames, "NV12", 16, 2);
  GstCudaStream *stream = gst_cuda_stream_new(cuda);
  GstMemory *memory = gst_cuda_allocator_alloc(NULL, cuda, stream, &rig->frames.info);
  g_autoptr(GstBuffer) frame = gst_buffer_new();
  gst_buffer_append_memory(frame, memory);
  gst_buffer_memset(frame, 0, 0, memory->size);
  /* Also loads the element's kernel, which would wait for the whole device. */
  feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
  assert_fields(rig_result(rig), "y-sum=0");

  GstMapInfo map;
  CUmodule module;
  CUfunction function;
  fail_unless(gst_memory_map(memory, &map, GST_MAP_READ | GST_MAP_CUDA));
  gst_cuda_context_push(cuda);
  fail_unless_equals_int(CuModuleLoadData(&module, slow_writer), CUDA_SUCCESS);
  fail_unless_equals_int(CuModuleGetFunction(&function, module, "write_late"), CUDA_SUCCESS);
  fail_unless_equals_int(CuLaunchKernel(function, 1, 1, 1, 16, 1, 1, 0,
                                        gst_cuda_stream_get_handle(stream), (void *[]){&map.data},
                                        NULL),
                         CUDA_SUCCESS);
  gst_memory_unmap(memory, &map);
  feed_push_as_is(&rig->frames, gst_buffer_ref(frame));
  CuModuleUnload(module);
  gst_cuda_context_pop(NULL);
  gst_cuda_stream_unref(stream);
  assert_fields(rig_result(rig), "y-sum=112");
}
GST_END_TEST
#endif

static void add_tests(TCase *tests) {
  if (paths_present() == 1)
    exit(SKIPPED);
  tcase_add_test(tests, the_applications_context_is_shared_and_left_as_it_was);
  tcase_add_test(tests, previous_and_the_mask_follow_frames_across_contexts_and_backends);
  tcase_add_test(tests, a_frame_without_video_meta_has_its_memorys_strides);
  tcase_add_test(tests, a_source_fills_the_pinned_pool_unless_a_tee_drops_it);
  tcase_add_test(tests, auto_uploads_ordinary_memory_only_for_a_slow_histogram);
  tcase_add_test(tests, downstreams_pool_is_kept_with_room_for_the_frames_in_flight);
  tcase_add_test(tests, only_a_files_frames_stay_in_flight);
#if GST_CHECK_VERSION(1, 24, 0)
  if (gpu_is_real())
    tcase_add_test(tests, a_slow_producer_on_its_own_stream_is_waited_for);
#endif
}

RIG_MAIN("cuda", add_tests)
