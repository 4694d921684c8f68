#include "tests/elements/gpu.h"

#ifdef HAVE_GST_CUDA
#include <gst/cuda/gstcudaloader.h>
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

static GstMemory *allocate(GstContext *context, const GstVideoInfo *info) {
  GstCudaContext *cuda = g_value_get_object(
      gst_structure_get_value(gst_context_get_structure(context), GST_CUDA_CONTEXT_TYPE));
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
#else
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
