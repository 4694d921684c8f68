#include "gst/memory/interop.h"

#include "gst/locking.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

void gst_npp_interop_set_context(GstNppSharedContext *shared, GstElement *element,
                                 GstContext *offer, int device) {
  GST_NPP_HOLD(&shared->lock);
  gst_cuda_handle_set_context(element, offer, device, (GstCudaContext **)&shared->context);
  if (shared->seeker == g_thread_self() && !shared->found)
    gst_object_replace(&shared->found, shared->context);
}

gboolean gst_npp_interop_answer(GstNppSharedContext *shared, GstElement *element, GstQuery *query) {
  GST_NPP_HOLD(&shared->lock);
  return gst_cuda_handle_context_query(element, query, (GstCudaContext *)shared->context);
}

GstObject *gst_npp_interop_find_context(GstNppSharedContext *shared, GstElement *element,
                                        int device) {
  if (!gst_cuda_load_library())
    return NULL;
  /* A context that was set on the element before its last stop. */
  g_autoptr(GstContext) earlier = gst_element_get_context(element, GST_CUDA_CONTEXT_TYPE);
  if (earlier)
    gst_npp_interop_set_context(shared, element, earlier, device);
  g_mutex_lock(&shared->lock);
  shared->seeker = g_thread_self();
  gst_object_replace(&shared->found, shared->context);
  g_mutex_unlock(&shared->lock);
  /* Not under the lock: this queries the neighbours, and calls back into set_context, also with a
   * context that it makes. */
  gst_cuda_ensure_element_context(element, device, (GstCudaContext **)&shared->found);
  gst_clear_object(&shared->found);
  GST_NPP_HOLD(&shared->lock);
  shared->seeker = NULL;
  return shared->context ? gst_object_ref(shared->context) : NULL;
}

void *gst_npp_interop_get_handle(GstObject *context) {
  return gst_cuda_context_get_handle((GstCudaContext *)context);
}

gboolean gst_npp_interop_locate(GstMemory *memory, GstNppPlace *place) {
  if (!gst_is_cuda_memory(memory))
    return FALSE;
  GstCudaMemory *own = GST_CUDA_MEMORY_CAST(memory);
  place->context = GST_OBJECT_CAST(own->context);
  place->layout = &own->info;
  place->map_flag = GST_MAP_CUDA;
#if GST_CHECK_VERSION(1, 24, 0)
  place->stream = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(own));
#endif
  return TRUE;
}
