/* A camera's event on its way to the outputs, and the fields of those that the watcher raises. */
#pragma once

#include "gst/elements/watch/kinds.h"
#include "tools/fleet/config.h"

typedef struct {
  const CameraConfig *camera;
  gint64 time; /* microseconds since 1970 */
  WatchKind kind;
  gboolean is_open; /* after this one, in any region */
  const GstStructure *fields;
} CameraEvent;

/* It is called on the camera's threads, in order, and must not wait. */
typedef struct {
  void (*publish)(const CameraEvent *event, gpointer data);
  gpointer data;
} Publisher;

/* WATCH_KINDS if the fields name none. */
WatchKind event_find_kind(const GstStructure *fields);

/* Fields like those of nppwatch's message. The texts may be NULL. */
GstStructure *event_new_start(WatchKind kind, const char *reason);
GstStructure *event_new_end(WatchKind kind, const char *region, GstClockTime duration,
                            const char *reason);
