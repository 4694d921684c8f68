/* DeepStream's account of a batch: its frames, their objects, and the events of its sources. A
 * build without DeepStream finds none of them. */
#pragma once

#include "gst/video/origin.h"
#include "gst/video/rectangle.h"

/* One frame, as its batch's meta describes it. */
typedef struct {
  GstNppOrigin origin;
  GstClockTime timestamp;
  gpointer meta; /* its NvDsFrameMeta, borrowed from the buffer; NULL without one */
} GstNppEntry;

typedef gboolean (*GstNppEntryFunc)(const GstNppEntry *entry, gpointer data, GError **error);

/* Visits the frames of a buffer that has room for `capacity` surfaces, of which `filled` are in
 * use. Stops at the first that fails. */
gboolean gst_npp_batch_visit(GstBuffer *buffer, guint capacity, guint filled, GstNppEntryFunc visit,
                             gpointer data, GError **error);

/* Appends the boxes of a frame's objects, unclipped, to an array of GstNppRegion. Their labels are
 * interned. */
void gst_npp_batch_append_objects(const GstNppEntry *entry, GArray *regions);

/* Gives a frame of the batch an object, as a detector with this `unique-id` would. */
void gst_npp_batch_add_object(GstBuffer *buffer, guint batch_index, GstNppRegion object,
                              int unique_id);

typedef enum {
  GST_NPP_NEWS_NONE,
  GST_NPP_NEWS_SEGMENT,
  GST_NPP_NEWS_RESTARTED, /* its next frame does not follow from the last */
  GST_NPP_NEWS_ENDED,
  GST_NPP_NEWS_REMOVED, /* another camera may get its number */
} GstNppNews;

/* What an event of nvstreammux tells of one source. `segment` is set only for a segment. */
GstNppNews gst_npp_batch_read_event(GstEvent *event, guint *source_id, GstSegment *segment);
