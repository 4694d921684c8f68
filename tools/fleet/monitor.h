/* What is known of one camera across its connections: open events, levels and counts. It publishes
 * the camera's events, and pairs every start with an end. Any thread may call it. */
#pragma once

#include "tools/fleet/event.h"

typedef struct {
  const char *camera;
  struct {
    guint open; /* motion can be open in several regions */
    guint64 started;
    gint64 since; /* microseconds since 1970, while open */
  } events[WATCH_KINDS];
  guint64 frames;
  guint64 reconnections;
  double frame_rate;
  /* These three are absent while no frames arrive. */
  GstStructure *figures; /* nppwatch's, of a recent frame */
  const char *decoder;
  double lag; /* seconds; NaN if absent */
} CameraStatus;

typedef struct Monitor Monitor;

/* Borrows the configuration. `time_to_confirm` is the longest that nppwatch takes to raise
 * tampering. A `timeout` of 0 raises no no-signal. */
Monitor *monitor_new(const CameraConfig *camera, GstClockTime timeout, GstClockTime time_to_confirm,
                     Publisher publisher);
void monitor_free(Monitor *monitor);

/* Frames and events count only between these two. Disconnecting ends the picture's open events,
 * but for tampering with a learned view. That stays open if the next connection finds it too. */
void monitor_connect(Monitor *monitor);
void monitor_disconnect(Monitor *monitor, const char *reason);
/* Ends every event. */
void monitor_stop(Monitor *monitor);

/* A frame is about to be measured, `lag` seconds late; NaN if that is not known. */
void monitor_frame(Monitor *monitor, GstClockTime running_time, double lag);
void monitor_figures(Monitor *monitor, const GstStructure *figures, const char *decoder);
/* These three take a message of nppwatch: whether it starts a fault that is not open yet; its
 * age, which is how long before the latest frame it is dated; and the message to be recorded. */
gboolean monitor_is_new_fault(Monitor *monitor, const GstStructure *event);
GstClockTimeDiff monitor_get_age(Monitor *monitor, const GstStructure *event);
void monitor_event(Monitor *monitor, const GstStructure *event, GstClockTimeDiff age);

/* Several times a second: raises no-signal and updates the rates. `grace` is added to the timeout.
 * `why_silent` is the reason given, unless a connection has failed since the last frame. */
void monitor_tick(Monitor *monitor, GstClockTime grace, const char *why_silent);

typedef struct {
  gboolean has_frames;
  GstClockTime duration;
  GstClockTime silence; /* since the last frame, or else since connecting */
  double lag;           /* seconds from the last frame's timestamp to its arrival */
} ConnectionHealth;

/* Of the latest connection. */
ConnectionHealth monitor_get_health(Monitor *monitor);

gboolean monitor_has_fault(Monitor *monitor);

/* The caller frees `figures`. */
CameraStatus monitor_get_status(Monitor *monitor);
