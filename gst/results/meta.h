/* GstNppStatsMeta: a GstCustomMeta whose structure holds one structure for each measuring element,
 * under that element's name. A batch has one for each frame, under NAME:BATCH-INDEX. */
#pragma once

#include <gst/gst.h>

#define GST_NPP_META_NAME "GstNppStatsMeta"

void gst_npp_meta_register(void);

/* As gst_buffer_make_writable(), but the original's pool keeps it on every version. */
GstBuffer *gst_npp_meta_make_writable(GstBuffer *buffer);

/* Takes the buffer and the result, and returns the buffer or a copy that shares its pixels. */
GstBuffer *gst_npp_meta_attach(GstBuffer *buffer, const char *element_name, GstStructure *result);

/* Whether an element downstream of `source_pad` reads the meta. Measuring elements ask at their
 * first frame and after every reconfigure event, and attach it if so. */
gboolean gst_npp_meta_is_wanted(GstPad *source_pad);

/* An element that reads the meta returns TRUE from its sink pad's query function for this one. */
gboolean gst_npp_meta_is_question(GstQuery *query);
