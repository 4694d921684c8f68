#include "gst/video/detections.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

static const char *name_of(GQuark label) {
  const char *name = label ? g_quark_to_string(label) : "";
  if (g_utf8_validate(name, -1, NULL))
    return name;
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return g_intern_string(valid);
}

static void append(GArray *regions, GQuark label, GstNppRectangle box) {
  GstNppRegion region = {name_of(label), box};
  g_array_append_val(regions, region);
}

void gst_npp_detections_append(GstBuffer *buffer, GArray *regions) {
  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(buffer, &state, api));) {
    /* A detector's box that starts left of the frame arrives as a wrapped unsigned number. */
    const GstVideoRegionOfInterestMeta *box = (GstVideoRegionOfInterestMeta *)meta;
    append(regions, box->roi_type,
           (GstNppRectangle){(int)box->x, (int)box->y, (int)box->w, (int)box->h});
  }

#ifdef HAVE_GST_ANALYTICS
  GstAnalyticsRelationMeta *relations = gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsMtdType type = gst_analytics_od_mtd_get_mtd_type();
  GstAnalyticsODMtd object;
  state = NULL;
  while (relations && gst_analytics_relation_meta_iterate(relations, &state, type, &object)) {
    GstNppRectangle box;
    float confidence;
    if (gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.width, &box.height,
                                          &confidence))
      append(regions, gst_analytics_od_mtd_get_obj_type(&object), box);
  }
#endif
}
