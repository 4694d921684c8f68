/* For builds without DeepStream's headers, whose pads take no NVMM. */
#include "gst/memory/nvmm.h"

const GstNppImporter *gst_npp_nvmm_get_importer(void) {
  return NULL;
}

gboolean gst_npp_nvmm_list(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                           GError **error) {
  g_return_val_if_reached(FALSE);
}

void gst_npp_batch_append_objects(const GstNppEntry *entry, GArray *regions) {}

void gst_npp_batch_add_object(GstBuffer *buffer, guint batch_index, GstNppRegion object,
                              int unique_id) {}

GstNppNews gst_npp_batch_read_event(GstEvent *event, guint *source_id, GstSegment *segment) {
  return GST_NPP_NEWS_NONE;
}
