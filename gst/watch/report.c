#include "gst/watch/report.h"

const char *const watch_report_columns[] = {
    "event",        "state",        "region",    "timestamp", "stream-time",
    "running-time", "frame",        "duration",  "level",     "highlight",
    "shadow",       "contrast",     "sharpness", "change",    "change-peak",
    "level-change", "scene-change", "motion",    NULL};

static void add_evidence(GstStructure *result, const WatchEvidence *evidence) {
  gst_structure_set(result, "level", G_TYPE_DOUBLE, evidence->level, "highlight", G_TYPE_DOUBLE,
                    evidence->highlight, "shadow", G_TYPE_DOUBLE, evidence->shadow, "contrast",
                    G_TYPE_DOUBLE, evidence->contrast, "sharpness", G_TYPE_DOUBLE,
                    evidence->sharpness, NULL);
  if (evidence->has_change) {
    gst_structure_set(result, "change", G_TYPE_DOUBLE, evidence->change, "change-peak",
                      G_TYPE_DOUBLE, evidence->change_peak, "level-change", G_TYPE_DOUBLE,
                      evidence->level_change, "scene-change", G_TYPE_DOUBLE, evidence->scene_change,
                      NULL);
  }
}

GstStructure *watch_report_event(const WatchEvent *event) {
  GstStructure *result = gst_structure_new(
      "nppwatch", "event", G_TYPE_STRING, watch_kind_name(event->kind), "state", G_TYPE_STRING,
      event->is_start ? "start" : "end", "timestamp", G_TYPE_UINT64, event->at.timestamp,
      "stream-time", G_TYPE_UINT64, event->at.stream_time, "running-time", G_TYPE_UINT64,
      event->at.running_time, "frame", G_TYPE_UINT64, event->at.frame, NULL);
  if (event->region)
    gst_structure_set(result, "region", G_TYPE_STRING, event->region->name, NULL);
  if (!event->is_start) {
    gst_structure_set(result, "duration", G_TYPE_UINT64, event->duration, NULL);
    return result;
  }
  if (event->evidence)
    add_evidence(result, event->evidence);
  if (event->region)
    gst_structure_set(result, "motion", G_TYPE_DOUBLE, event->region->motion, NULL);
  return result;
}

static GValue new_value(GType type) {
  GValue value = G_VALUE_INIT;
  g_value_init(&value, type);
  return value;
}

static void append_name(GValue *array, WatchKind kind) {
  GValue name = new_value(G_TYPE_STRING);
  g_value_set_static_string(&name, watch_kind_name(kind));
  gst_value_array_append_and_take_value(array, &name);
}

/* Returns whether any region is moving. */
static gboolean add_motion(GstStructure *result, const WatchFrame *frame,
                           const WatchHealth *health) {
  gboolean any = FALSE;
  GValue motions = new_value(GST_TYPE_ARRAY);
  GValue movings = new_value(GST_TYPE_ARRAY);
  for (guint i = 0; i < frame->n_regions; i++) {
    GValue motion = new_value(G_TYPE_DOUBLE);
    GValue moving = new_value(G_TYPE_BOOLEAN);
    g_value_set_double(&motion, frame->regions[i].motion);
    g_value_set_boolean(&moving, watch_health_is_moving(health, i));
    any |= g_value_get_boolean(&moving);
    gst_value_array_append_and_take_value(&motions, &motion);
    gst_value_array_append_and_take_value(&movings, &moving);
  }
  /* The result is ours alone, and so is the structure inside it. */
  GstStructure *regions =
      (GstStructure *)gst_value_get_structure(gst_structure_get_value(result, "regions"));
  gst_structure_take_value(regions, "motion", &motions);
  gst_structure_take_value(regions, "moving", &movings);
  return any;
}

void watch_report_frame(GstStructure *result, const WatchFrame *frame, const WatchHealth *health) {
  add_evidence(result, &frame->evidence);
  GValue events = new_value(GST_TYPE_ARRAY);
  WatchKind fault;
  if (watch_health_get_fault(health, &fault))
    append_name(&events, fault);
  if (frame->n_regions > 0 && add_motion(result, frame, health))
    append_name(&events, WATCH_MOTION);
  gst_structure_take_value(result, "events", &events);
}
