#include "tests/elements/paths.h"

#include "tests/elements/gpu.h"
#include <gst/check/gstharness.h>

const Path paths[N_PATHS] = {
    [PATH_CPU] = {"cpu", "system"},
    [PATH_CUDA_SYSTEM] = {"cuda", "system", TRUE},
    [PATH_CUDA_PINNED] = {"cuda", "pinned", TRUE},
    [PATH_CUDA] = {"cuda", "cuda"},
    [PATH_CUDA_IN_FLIGHT] = {"cuda", "cuda", TRUE},
    [PATH_CPU_DOWNLOAD] = {"cpu", "cuda"},
    [PATH_CPU_IN_FLIGHT] = {"cpu", "system", TRUE, 3},
};

int paths_present(void) {
  if (gpu_is_present())
    return gpu_shared_context() ? PATH_CPU_IN_FLIGHT : PATH_CUDA;
  if (g_strcmp0(g_getenv("NPPSTATS_TEST_REQUIRE_GPU"), "1") == 0)
    g_error("NPPSTATS_TEST_REQUIRE_GPU is set, but there is no GPU");
  return 1;
}

GstCaps *path_caps(const Path *path, const GstVideoInfo *info) {
  GstCaps *caps = gst_video_info_to_caps(info);
  if (g_str_equal(path->memory, "cuda"))
    gst_caps_set_features(caps, 0, gst_caps_features_from_string("memory:CUDAMemory"));
  return caps;
}

/* That of the pool which an element proposes. It outlives the element. */
static gpointer find_pinned_allocator(gpointer unused) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make("nppsum", NULL));
  gst_util_set_object_arg(G_OBJECT(element), "backend", "cuda");
  if (gpu_shared_context())
    gst_element_set_context(element, gpu_shared_context());
  GstHarness *harness = gst_harness_new_with_element(element, "sink", "src");
  g_autoptr(GstCaps) caps = gst_caps_from_string("video/x-raw,format=GRAY8,width=4,height=4");
  gst_harness_set_src_caps(harness, gst_caps_ref(caps));
  g_autoptr(GstQuery) query = gst_query_new_allocation(caps, TRUE);
  g_assert_true(gst_pad_peer_query(harness->srcpad, query));
  g_autoptr(GstBufferPool) pool = NULL;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
  g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
  GstAllocator *allocator;
  gst_buffer_pool_config_get_allocator(config, &allocator, NULL);
  gst_harness_teardown(harness);
  return gst_object_ref(allocator);
}

static GstMemory *pinned_memory_new(const guint8 *bytes, gsize size) {
  static GOnce once = G_ONCE_INIT;
  GstMemory *memory = gst_allocator_alloc(g_once(&once, find_pinned_allocator, NULL), size, NULL);
  GstMapInfo map;
  g_assert_true(gst_memory_map(memory, &map, GST_MAP_WRITE));
  memcpy(map.data, bytes, size);
  gst_memory_unmap(memory, &map);
  return memory;
}

GstBuffer *path_place(const Path *path, GstBuffer *frame, const GstVideoInfo *info) {
  if (g_str_equal(path->memory, "system"))
    return frame;
  frame = gst_buffer_make_writable(frame);
  GstMapInfo map;
  g_assert_true(gst_buffer_map(frame, &map, GST_MAP_READ));
  GstMemory *memory = g_str_equal(path->memory, "cuda")
                          ? gpu_memory_new(gpu_shared_context(), map.data, map.size)
                          : pinned_memory_new(map.data, map.size);
  gst_buffer_unmap(frame, &map);
  gst_buffer_replace_all_memory(frame, memory);
  if (!gst_buffer_get_video_meta(frame))
    gst_buffer_add_video_meta(frame, 0, GST_VIDEO_INFO_FORMAT(info), info->width, info->height);
  return frame;
}

static GstPadProbeReturn answer(GstPad *pad, GstPadProbeInfo *info, gpointer path) {
  GstQuery *query = gst_pad_probe_info_get_query(info);
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
    gst_query_set_latency(query, FALSE, 0, GST_CLOCK_TIME_NONE);
  else if (GST_QUERY_TYPE(query) == GST_QUERY_SEEKING)
    gst_query_set_seeking(query, GST_FORMAT_TIME, ((const Path *)path)->is_file, 0, -1);
  else
    return GST_PAD_PROBE_OK;
  return GST_PAD_PROBE_HANDLED;
}

void path_imitate_upstream(const Path *path, GstPad *source) {
  gst_pad_add_probe(source, GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH, answer,
                    (gpointer)path, NULL);
}
