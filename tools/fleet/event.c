#include "tools/fleet/event.h"

WatchKind event_find_kind(const GstStructure *fields) {
  WatchKind kind = 0;
  while (kind < WATCH_KINDS &&
         g_strcmp0(watch_kind_name(kind), gst_structure_get_string(fields, "event")) != 0)
    kind++;
  return kind;
}

static GstStructure *new_fields(WatchKind kind, const char *state, const char *reason) {
  GstStructure *fields =
      gst_structure_new("nppwatch", "event", G_TYPE_STRING, watch_kind_name(kind), "state",
                        G_TYPE_STRING, state, NULL);
  if (reason)
    gst_structure_set(fields, "reason", G_TYPE_STRING, reason, NULL);
  return fields;
}

GstStructure *event_new_start(WatchKind kind, const char *reason) {
  return new_fields(kind, "start", reason);
}

GstStructure *event_new_end(WatchKind kind, const char *region, GstClockTime duration,
                            const char *reason) {
  GstStructure *fields = new_fields(kind, "end", reason);
  gst_structure_set(fields, "duration", G_TYPE_UINT64, duration, NULL);
  if (region)
    gst_structure_set(fields, "region", G_TYPE_STRING, region, NULL);
  return fields;
}
