#include "gst/elements/gate/marks.h"

#include "gst/elements/gate/report.h"
#include "gst/video/batch.h"
#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>

/* Later elements may drop what has a low confidence, and every area is worth a look. */
static void attach_objects(GstBuffer *buffer, GQuark label, const GateFindings *findings) {
  GstAnalyticsRelationMeta *relations = gst_buffer_get_analytics_relation_meta(buffer);
  if (!relations)
    relations = gst_buffer_add_analytics_relation_meta(buffer);
  for (guint i = 0; i < findings->length; i++) {
    GstNppRectangle area = findings->rectangles[i];
    GstAnalyticsODMtd object;
    gst_analytics_relation_meta_add_od_mtd(relations, label, area.x, area.y, area.width,
                                           area.height, 1, &object);
  }
}
#endif

void gate_marks_attach(GstBuffer *buffer, const GateFindings *findings) {
  if (findings->length == 0)
    return;
  GQuark label = g_quark_from_static_string(GATE_LABEL);
  for (guint i = 0; i < findings->length; i++) {
    GstNppRectangle area = findings->rectangles[i];
    gst_buffer_add_video_region_of_interest_meta_id(buffer, label, area.x, area.y, area.width,
                                                    area.height)
        ->id = (int)i;
  }
#ifdef HAVE_GST_ANALYTICS
  attach_objects(buffer, label, findings);
#endif
}

void gate_marks_attach_to_batch(GstBuffer *buffer, guint batch_index, const GateFindings *findings,
                                int unique_id) {
  for (guint i = 0; i < findings->length; i++)
    gst_npp_batch_add_object(buffer, batch_index,
                             (GstNppRegion){GATE_LABEL, findings->rectangles[i]}, unique_id);
}
