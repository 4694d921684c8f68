#include "tests/elements/gpu.h"

#ifdef HAVE_GST_CUDA
#include <dlfcn.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

/* So long a row gets no padding, and the memory is then one run of bytes. */
#define ROW_BYTES 4096

GstContext *gpu_context_new(void) {
  GstCudaContext *cuda = gst_cuda_load_library() ? gst_cuda_context_new(0) : NULL;
  if (!cuda)
    return NULL;
  gst_cuda_memory_init_once();
  GstContext *context = gst_context_new_cuda_context(cuda);
  gst_object_unref(cuda);
  return context;
}

gpointer gpu_cuda_context(GstContext *context) {
  return g_value_get_object(
      gst_structure_get_value(gst_context_get_structure(context), GST_CUDA_CONTEXT_TYPE));
}

static void *find_in_driver(const char *name) {
  return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

gboolean gpu_is_real(void) {
  return gpu_shared_context() && !find_in_driver("fake_cuda_fail");
}

gint64 gpu_used_bytes(void) {
  if (!gpu_shared_context())
    return 0;
  CUresult (*get_info)(size_t *, size_t *) = find_in_driver("cuMemGetInfo_v2");
  size_t free_bytes = 0, total = 0;
  gst_cuda_context_push(gpu_cuda_context(gpu_shared_context()));
  g_assert_true(get_info(&free_bytes, &total) == CUDA_SUCCESS);
  gst_cuda_context_pop(NULL);
  return (gint64)(total - free_bytes);
}

void gpu_upload(GstBuffer *frame) {
  GstMemory *memory = gst_buffer_peek_memory(frame, 0);
  GstMapInfo map;
  if (gst_is_cuda_memory(memory) && gst_memory_map(memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    gst_memory_unmap(memory, &map);
}

static GstMemory *allocate(GstContext *context, const GstVideoInfo *info) {
  GstCudaContext *cuda = gpu_cuda_context(context);
#if GST_CHECK_VERSION(1, 24, 0)
  return gst_cuda_allocator_alloc(NULL, cuda, NULL, info);
#else
  g_autoptr(GstAllocator) allocator = gst_allocator_find(GST_CUDA_MEMORY_TYPE_NAME);
  return gst_cuda_allocator_alloc(GST_CUDA_ALLOCATOR(allocator), cuda, info);
#endif
}

GstMemory *gpu_memory_new(GstContext *context, const guint8 *bytes, gsize size) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGBA, ROW_BYTES / 4, size / ROW_BYTES + 1);
  GstMemory *memory = allocate(context, &info);
  GstMapInfo map;
  if (!memory || !gst_memory_map(memory, &map, GST_MAP_WRITE))
    g_error("Could not allocate %zu bytes of CUDA memory", size);
  g_assert_cmpint(GST_CUDA_MEMORY_CAST(memory)->info.stride[0], ==, ROW_BYTES);
  memcpy(map.data, bytes, size);
  gst_memory_unmap(memory, &map);
  gst_memory_resize(memory, 0, size);
  return memory;
}

GstBuffer *gpu_frame_new(GstContext *context, const GstVideoInfo *info, GstVideoInfo *layout) {
  GstMemory *memory = allocate(context, info);
  g_assert_nonnull(memory);
  *layout = GST_CUDA_MEMORY_CAST(memory)->info;
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, memory);
  return buffer;
}

gboolean gpu_is_present(void) {
  return gpu_shared_context() != NULL;
}
#else
#include <nppstats/nppstats.h>

/* The engine is kept, since making its context takes a large part of a second. */
static gpointer open_engine(gpointer unused) {
  return nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CUDA}, NULL);
}

gboolean gpu_is_present(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, open_engine, NULL) != NULL;
}

gint64 gpu_used_bytes(void) {
  return 0;
}

void gpu_upload(GstBuffer *frame) {}

GstContext *gpu_context_new(void) {
  return NULL;
}

GstMemory *gpu_memory_new(GstContext *context, const guint8 *bytes, gsize size) {
  g_return_val_if_reached(NULL);
}

GstBuffer *gpu_frame_new(GstContext *context, const GstVideoInfo *info, GstVideoInfo *layout) {
  g_return_val_if_reached(NULL);
}
#endif

static gpointer make_shared_context(gpointer unused) {
  return gpu_context_new();
}

GstContext *gpu_shared_context(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_shared_context, NULL);
}
