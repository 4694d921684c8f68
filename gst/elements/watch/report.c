#include "gst/elements/watch/report.h"

static const struct {
  const char *name;
  size_t offset;
  gboolean is_of_change;
} figures[] = {
    {"level", offsetof(WatchEvidence, level)},
    {"highlight", offsetof(WatchEvidence, highlight)},
    {"shadow", offsetof(WatchEvidence, shadow)},
    {"contrast", offsetof(WatchEvidence, contrast)},
    {"sharpness", offsetof(WatchEvidence, sharpness)},
    {"change", offsetof(WatchEvidence, change), TRUE},
    {"change-peak", offsetof(WatchEvidence, change_peak), TRUE},
    {"level-change", offsetof(WatchEvidence, level_change), TRUE},
    {"scene-change", offsetof(WatchEvidence, scene_change), TRUE},
};

static void add_evidence(GstNppRecord *record, const WatchEvidence *evidence) {
  for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
    gboolean is_known = evidence && (evidence->has_change || !figures[i].is_of_change);
    gst_npp_record_add(
        record, figures[i].name,
        is_known ? GST_NPP_REAL(G_STRUCT_MEMBER(const double, evidence, figures[i].offset))
                 : GST_NPP_ABSENT);
  }
}

static void add_match(GstNppRecord *record, const double *match) {
  gst_npp_record_add(record, "match", match ? GST_NPP_REAL(*match) : GST_NPP_ABSENT);
}

void watch_report_event(GstNppRecord *record, const WatchEvent *event, GstNppOrigin origin) {
  const WatchRegion *region = event->region;
  gst_npp_record_add(record, "event", GST_NPP_TEXT(watch_kind_name(event->kind)));
  gst_npp_record_add(record, "state", GST_NPP_TEXT(event->is_start ? "start" : "end"));
  gst_npp_record_add(record, "timestamp", GST_NPP_WHOLE(event->at.timestamp));
  gst_npp_record_add(record, "stream-time", GST_NPP_WHOLE(event->at.stream_time));
  gst_npp_record_add(record, "running-time", GST_NPP_WHOLE(event->at.running_time));
  gst_npp_record_add(record, "frame", GST_NPP_WHOLE(event->at.frame));
  gst_npp_record_add(record, "region", region ? GST_NPP_TEXT(region->name) : GST_NPP_ABSENT);
  gst_npp_record_add(record, "duration",
                     event->is_start ? GST_NPP_ABSENT : GST_NPP_WHOLE(event->duration));
  add_evidence(record, event->evidence);
  gst_npp_record_add(record, "motion",
                     region && event->is_start ? GST_NPP_REAL(region->motion) : GST_NPP_ABSENT);
  add_match(record, event->match);
  gst_npp_record_add(record, "reason",
                     event->reason ? GST_NPP_TEXT(event->reason) : GST_NPP_ABSENT);
  gst_npp_record_add_source(record, origin);
}

const char **watch_report_list_columns(void) {
  /* The region comes with what happened, before the times. */
  enum {
    REGION_COLUMN = 2
  };
  g_auto(GstNppRecord) blank = {0};
  watch_report_event(&blank, &(WatchEvent){0}, (GstNppOrigin){0});
  GPtrArray *columns = g_ptr_array_new();
  for (const GstNppField *field = blank.fields; field < blank.fields + blank.n_fields; field++)
    g_ptr_array_insert(columns, g_str_equal(field->name, "region") ? REGION_COLUMN : -1,
                       (gpointer)field->name);
  g_ptr_array_add(columns, NULL);
  return (const char **)g_ptr_array_free(columns, FALSE);
}

/* Returns whether any region is moving. */
static gboolean add_motion(GstNppRecord *regions, const WatchFrame *frame,
                           const WatchHealth *health) {
  /* As the column before it, which is of counts. */
  gboolean is_packed = regions->fields[regions->n_fields - 1].is_packed;
  double *motion =
      gst_npp_record_add_list(regions, "motion", G_TYPE_DOUBLE, frame->n_regions, is_packed);
  gboolean *moving =
      gst_npp_record_add_list(regions, "moving", G_TYPE_BOOLEAN, frame->n_regions, FALSE);
  gboolean any = FALSE;
  for (guint i = 0; i < frame->n_regions; i++) {
    motion[i] = frame->regions[i].motion;
    moving[i] = watch_health_is_moving(health, i);
    any |= moving[i];
  }
  return any;
}

void watch_report_frame(GstNppRecord *record, const WatchFrame *frame, const WatchHealth *health) {
  add_evidence(record, &frame->evidence);
  add_match(record, watch_health_get_match(health));
  WatchKind fault;
  gboolean has_fault = watch_health_get_fault(health, &fault);
  gboolean is_moving =
      frame->n_regions > 0 && add_motion(gst_npp_record_get_regions(record), frame, health);
  const char **events =
      gst_npp_record_add_list(record, "events", G_TYPE_STRING, has_fault + is_moving, FALSE);
  if (has_fault)
    *events++ = watch_kind_name(fault);
  if (is_moving)
    *events = watch_kind_name(WATCH_MOTION);
}
