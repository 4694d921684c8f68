/* For builds without GStreamer's CUDA library. CUDA memory is then read through a download. */
#include "gst/memory/interop.h"

void gst_npp_interop_set_context(GstNppSharedContext *shared, GstElement *element,
                                 GstContext *offer, int device) {}

gboolean gst_npp_interop_answer(GstNppSharedContext *shared, GstElement *element, GstQuery *query) {
  return FALSE;
}

GstObject *gst_npp_interop_find_context(GstNppSharedContext *shared, GstElement *element,
                                        int device) {
  return NULL;
}

void *gst_npp_interop_get_handle(GstObject *context) {
  g_return_val_if_reached(NULL);
}

gboolean gst_npp_interop_locate(GstMemory *memory, GstNppPlace *place) {
  return FALSE;
}
