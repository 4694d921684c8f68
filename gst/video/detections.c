#include "gst/video/detections.h"

#ifdef HAVE_GST_ANALYTICS
#include <gst/analytics/analytics.h>
#endif

const char *gst_npp_detections_intern(GQuark label) {
  const char *name = label ? g_quark_to_string(label) : "";
  if (g_utf8_validate(name, -1, NULL))
    return name;
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  return g_intern_string(valid);
}

/* An append costs as much as measuring a box does, so the array grows in steps. */
typedef struct {
  GArray *regions;
  guint length;
  GQuark label; /* the last box's, which the next one mostly has too */
  const char *name;
} Boxes;

static void append(Boxes *boxes, GQuark label, GstNppRectangle box) {
  if (label != boxes->label)
    boxes->name = gst_npp_detections_intern(boxes->label = label);
  if (boxes->length == boxes->regions->len)
    g_array_set_size(boxes->regions, boxes->length + 64);
  g_array_index(boxes->regions, GstNppRegion, boxes->length++) = (GstNppRegion){boxes->name, box};
}

#ifdef HAVE_GST_ANALYTICS
/* An element that attaches each box in both forms, as nppgate does, keeps their order. So the
 * search goes on from the last box that was repeated, and only this far, to stay linear. */
#define MOST_SKIPPED 64

static gboolean repeats(const Boxes *boxes, guint end, guint *next, GstNppRegion object) {
  for (guint i = *next; i < MIN(end, *next + MOST_SKIPPED); i++) {
    const GstNppRegion *box = &g_array_index(boxes->regions, GstNppRegion, i);
    if (box->name == object.name &&
        !memcmp(&box->rectangle, &object.rectangle, sizeof object.rectangle)) {
      *next = i + 1;
      return TRUE;
    }
  }
  return FALSE;
}
#endif

void gst_npp_detections_append(GstBuffer *buffer, GArray *regions) {
  Boxes boxes = {regions, regions->len, 0, ""};
  G_GNUC_UNUSED guint next = regions->len;
  GType api = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
  gpointer state = NULL;
  for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(buffer, &state, api));) {
    /* A detector's box that starts left of the frame arrives as a wrapped unsigned number. */
    const GstVideoRegionOfInterestMeta *box = (GstVideoRegionOfInterestMeta *)meta;
    append(&boxes, box->roi_type,
           (GstNppRectangle){(int)box->x, (int)box->y, (int)box->w, (int)box->h});
  }

#ifdef HAVE_GST_ANALYTICS
  GstAnalyticsRelationMeta *relations = gst_buffer_get_analytics_relation_meta(buffer);
  GstAnalyticsMtdType type = gst_analytics_od_mtd_get_mtd_type();
  GstAnalyticsODMtd object;
  state = NULL;
  guint end = boxes.length;
  while (relations && gst_analytics_relation_meta_iterate(relations, &state, type, &object)) {
    GstNppRectangle box;
    float confidence;
    if (!gst_analytics_od_mtd_get_location(&object, &box.x, &box.y, &box.width, &box.height,
                                           &confidence))
      continue;
    append(&boxes, gst_analytics_od_mtd_get_obj_type(&object), box);
    boxes.length -= repeats(&boxes, end, &next, (GstNppRegion){boxes.name, box});
  }
#endif
  g_array_set_size(regions, boxes.length);
}
