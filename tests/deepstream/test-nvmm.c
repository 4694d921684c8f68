/* Single frames in NVMM. */
#include "tests/deepstream/support.h"
#include "tests/elements/oracle.h"

#define SMALL_CAPS NVMM_CAPS "format=NV12,width=64,height=48"

static const NvBufSurfaceMemType memories[] = {NVBUF_MEM_CUDA_DEVICE, NVBUF_MEM_CUDA_PINNED,
                                               NVBUF_MEM_CUDA_UNIFIED, NVBUF_MEM_SYSTEM};
static const char *const backends[] = {"cuda", "cpu"};

static char *caps_for(const GstVideoInfo *info) {
  return g_strdup_printf(NVMM_CAPS "format=%s,width=%d,height=%d", GST_VIDEO_INFO_NAME(info),
                         info->width, info->height);
}

static void check_format(const char *format, NvBufSurfaceMemType memory, const char *backend,
                         GRand *random) {
  g_autoptr(Rig) plain = rig_new(PATH_CPU, "nppstats grid=3x2 exclude=2,2,9,5");
  feed_set_format(&plain->frames, format, 2 * g_rand_int_range(random, 8, 200),
                  2 * g_rand_int_range(random, 4, 40));
  const GstVideoInfo *info = &plain->frames.info;
  g_autofree char *caps = caps_for(info);
  g_autoptr(Rig) rig = nvmm_rig_new(caps, "nppstats grid=3x2 exclude=2,2,9,5 backend=%s", backend);
  for (guint i = 0; i < 3; i++) {
    GstBuffer *frame = oracle_random_frame(random, info);
    GST_BUFFER_PTS(frame) = i * FRAME_DURATION;
    nvmm_push(&rig->frames, mux_upload(frame, info, memory));
    const GstStructure *result = rig_result(rig);
    assert_fields(result, "memory=nvmm, backend=%s, source-id=absent", backend);
    assert_same_figures(result, rig_measure(plain, frame));
  }
}

GST_START_TEST(every_format_and_kind_gives_the_figures_of_system_memory) {
  g_autoptr(GRand) random = g_rand_new_with_seed(__i__);
  for (guint i = 0; mux_get_format(i); i++)
    check_format(mux_get_format(i), memories[__i__ / 2], backends[__i__ % 2], random);
}
GST_END_TEST

GST_START_TEST(references_may_be_in_either_memory) {
  gboolean frames_are_nvmm = __i__ & 1, references_are_nvmm = __i__ & 2;
  g_autoptr(Rig) rig = rig_new(__i__ & 4 ? paths_present() - 1 : PATH_CPU, "npperror backend=cuda");
  rig_link_references(rig, PATH_CPU);
  Feed *feeds[] = {&rig->references, &rig->frames};
  for (int i = 0; i < 2; i++) {
    if (i ? frames_are_nvmm : references_are_nvmm) {
      gst_harness_set_src_caps_str(feeds[i]->harness, SMALL_CAPS);
      nvmm_push(feeds[i], nvmm_flat_frame(64, 48, 100 + 7 * i, 0));
    } else {
      feed_set_format(feeds[i], "NV12", 64, 48);
      feed_push_flat(feeds[i], 100 + 7 * i);
    }
  }
  assert_fields(rig_result(rig), "y-mae=7, v-mae=7, backend=cuda");
}
GST_END_TEST

GST_START_TEST(a_surface_is_cut_to_its_caps_or_its_crop) {
  g_autoptr(Rig) rig = nvmm_rig_new(SMALL_CAPS, "nppsum");
  nvmm_push(&rig->frames, nvmm_flat_frame(64, 64, 2, 0));
  assert_fields(rig_result(rig), "height=48, y-sum=%d", 64 * 48 * 2);
  GstBuffer *frame = nvmm_flat_frame(64, 64, 2, FRAME_DURATION);
  GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(frame);
  *crop = (GstVideoCropMeta){crop->meta, 4, 54, 20, 10};
  nvmm_push(&rig->frames, frame);
  assert_fields(rig_result(rig), "height=10, y-sum=%d", 20 * 10 * 2);
}
GST_END_TEST

static const struct {
  const char *caps, *surface, *fields;
} deep_surfaces[] = {
    {"I420_12LE", "P012_LE", "format=P012_LE, y-mean=292, v-mean=292"},
    {"Y444_10LE", "Y444_16LE", "format=Y444_10LE_MSB, y-mean=73, v-mean=73"},
};

/* As nvv4l2decoder and nvvideoconvert make them. */
GST_START_TEST(deep_surfaces_are_not_what_their_caps_say) {
  Feed feed = {0};
  gst_video_info_set_format(&feed.info, gst_video_format_from_string(deep_surfaces[__i__].surface),
                            64, 48);
  g_autoptr(GstBuffer) frame = feed_flat_frame(&feed, 292 << 4);
  g_autofree char *caps =
      g_strdup_printf(NVMM_CAPS "format=%s,width=64,height=48", deep_surfaces[__i__].caps);
  g_autoptr(Rig) rig = nvmm_rig_new(caps, "nppsum");
  nvmm_push(&rig->frames, mux_upload(frame, &feed.info, NVBUF_MEM_CUDA_DEVICE));
  assert_fields(rig_result(rig), "%s", deep_surfaces[__i__].fields);
}
GST_END_TEST

static const char *const refusals[] = {
    "*Jetson's surface arrays*nvvideoconvert nvbuf-memory-type=2*",
    "*block-linear*bl-output=false*",
    "*lacks the planes of NV12 64x48*format=NV12*",
    "An NVMM surface is 32x48, but its caps say 64x48",
    "A buffer*too short*",
    "*fills 2 of only 1",
    "CUDA device 99*",
};

static void spoil(NvBufSurface *surfaces, int refusal) {
  NvBufSurfaceParams *surface = surfaces->surfaceList;
  surfaces->memType = refusal == 0 ? NVBUF_MEM_SURFACE_ARRAY : surfaces->memType;
  surface->layout = refusal == 1 ? NVBUF_LAYOUT_BLOCK_LINEAR : surface->layout;
  surface->planeParams.num_planes += refusal == 2;
  surface->width = refusal == 3 ? 32 : surface->width;
  surface->dataSize /= refusal == 4 ? 2 : 1;
  surfaces->numFilled += refusal == 5;
  surfaces->gpuId = refusal == 6 ? 99 : surfaces->gpuId;
}

GST_START_TEST(what_cannot_be_read_is_an_error_that_says_what_helps) {
  g_autoptr(Rig) rig = nvmm_rig_new(SMALL_CAPS, "nppsum");
  g_autoptr(GstBuffer) frame = nvmm_flat_frame(64, 48, 1, 0);
  NvBufSurface *surfaces = mux_get_surfaces(frame), sound = *surfaces;
  NvBufSurfaceParams sound_surface = surfaces->surfaceList[0];
  spoil(surfaces, __i__);
  fail_unless_equals_int(feed_push_as_is(&rig->frames, gst_buffer_ref(frame)), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, refusals[__i__]);
  *surfaces = sound;
  surfaces->surfaceList[0] = sound_surface;
}
GST_END_TEST

GST_START_TEST(pixels_under_nvmm_caps_are_an_error) {
  g_autoptr(Rig) rig = nvmm_rig_new(SMALL_CAPS, "nppsum");
  GstBuffer *pixels = gst_buffer_new_allocate(NULL, 64 * 48 * 3 / 2, NULL);
  fail_unless_equals_int(feed_push_as_is(&rig->frames, pixels), GST_FLOW_ERROR);
  rig_expect(rig, GST_MESSAGE_ERROR, "An NVMM buffer has 4608 bytes*");
}
GST_END_TEST

GST_START_TEST(a_tiled_batch_is_one_picture) {
  g_autoptr(Rig) rig = nvmm_rig_new(SMALL_CAPS, "nppsum");
  GstBuffer *batch = mux_new_batch(4, 5);
  mux_add(batch, 3, nvmm_flat_frame(64, 48, 9, 77));
  mux_get_surfaces(batch)->batchSize = 1;
  nvmm_push(&rig->frames, batch);
  assert_fields(rig_result(rig), "source-id=absent, timestamp=5, y-mean=9");
}
GST_END_TEST

GST_START_TEST(no_frame_of_a_file_is_kept_from_its_decoder) {
  g_autoptr(Rig) rig = rig_new(PATH_CUDA_IN_FLIGHT, "nppsum");
  gst_harness_set_src_caps_str(rig->frames.harness, SMALL_CAPS);
  for (guint i = 1; i <= 4; i++) {
    nvmm_push(&rig->frames, nvmm_flat_frame(64, 48, 1, i * FRAME_DURATION));
    fail_unless_equals_int(gst_harness_buffers_received(rig->frames.harness), i);
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_format_and_kind_gives_the_figures_of_system_memory, 0,
                      2 * G_N_ELEMENTS(memories));
  tcase_add_loop_test(tests, references_may_be_in_either_memory, 1, 8);
  tcase_add_test(tests, a_surface_is_cut_to_its_caps_or_its_crop);
  tcase_add_loop_test(tests, deep_surfaces_are_not_what_their_caps_say, 0,
                      G_N_ELEMENTS(deep_surfaces));
  tcase_add_loop_test(tests, what_cannot_be_read_is_an_error_that_says_what_helps, 0,
                      G_N_ELEMENTS(refusals));
  tcase_add_test(tests, pixels_under_nvmm_caps_are_an_error);
  tcase_add_test(tests, no_frame_of_a_file_is_kept_from_its_decoder);
  tcase_add_test(tests, a_tiled_batch_is_one_picture);
}

NVMM_MAIN("nvmm", add_tests)
