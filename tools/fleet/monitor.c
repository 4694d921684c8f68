#include "tools/fleet/monitor.h"

#include <math.h>

#include "gst/locking.h"
#include "gst/silence.h"
#include "tools/common/result.h"

/* Long enough to even out the bursts in which frames cross a network. */
#define RATE_PERIOD (2 * GST_SECOND)

typedef struct {
  WatchKind kind;
  const char *region; /* interned */
  GstClockTime since;
  gboolean is_lasting;   /* tampering with a learned view */
  gboolean is_suspended; /* it is from an earlier connection, and this one has not raised it */
} OpenEvent;

/* Times are of the monotonic clock, so that setting the date raises no event. */
struct Monitor {
  const CameraConfig *camera;
  Publisher publisher;
  GstClockTime time_to_confirm;

  GMutex lock;
  CameraStatus status;
  GArray *open_events;
  char *last_problem;
  gboolean is_connected;
  GstClockTime connected_at, first_frame_at;
  GstNppSilence silence;
  GstClockTime last_running_time;
  GstClockTime rate_since;
  guint64 rate_frames;
};

static gint64 to_wall_clock(GstClockTime time) {
  return g_get_real_time() - GST_CLOCK_DIFF(time, gst_npp_now()) / GST_USECOND;
}

Monitor *monitor_new(const CameraConfig *camera, GstClockTime timeout, GstClockTime time_to_confirm,
                     Publisher publisher) {
  Monitor *monitor = g_new0(Monitor, 1);
  g_mutex_init(&monitor->lock);
  monitor->silence.timeout = timeout;
  monitor->camera = camera;
  monitor->publisher = publisher;
  monitor->time_to_confirm = time_to_confirm;
  monitor->status = (CameraStatus){.camera = camera->name, .lag = NAN};
  monitor->open_events = g_array_new(FALSE, FALSE, sizeof(OpenEvent));
  monitor->silence.since = monitor->rate_since = gst_npp_now();
  return monitor;
}

void monitor_free(Monitor *monitor) {
  gst_clear_structure(&monitor->status.figures);
  g_array_unref(monitor->open_events);
  g_free(monitor->last_problem);
  g_mutex_clear(&monitor->lock);
  g_free(monitor);
}

static void record(Monitor *monitor, const GstStructure *event, GstClockTime time) {
  WatchKind kind = event_find_kind(event);
  g_return_if_fail(kind < WATCH_KINDS);
  const OpenEvent opened = {kind, g_intern_string(result_region(event)), time,
                            watch_kind_is_tampering(kind) &&
                                gst_structure_has_field(event, "match")};
  gint64 wall_clock = to_wall_clock(time);
  if (result_is_start(event)) {
    monitor->status.events[kind].started++;
    if (kind != WATCH_CUT) {
      g_array_append_val(monitor->open_events, opened);
      if (monitor->status.events[kind].open++ == 0)
        monitor->status.events[kind].since = wall_clock;
    }
  } else {
    for (guint i = monitor->open_events->len; i-- > 0;) {
      const OpenEvent *open = &g_array_index(monitor->open_events, OpenEvent, i);
      if (open->kind == kind && open->region == opened.region) {
        g_array_remove_index(monitor->open_events, i);
        monitor->status.events[kind].open--;
        break;
      }
    }
  }
  const CameraEvent published = {monitor->camera, wall_clock, kind,
                                 monitor->status.events[kind].open > 0, event};
  monitor->publisher.publish(&published, monitor->publisher.data);
}

static gboolean is_silence(const OpenEvent *open) {
  return open->kind == WATCH_NO_SIGNAL;
}

static gboolean is_of_connection(const OpenEvent *open) {
  return !is_silence(open) && !open->is_lasting;
}

static gboolean is_suspended(const OpenEvent *open) {
  return open->is_suspended;
}

static void end_events(Monitor *monitor, gboolean (*is_ending)(const OpenEvent *),
                       GstClockTime time, const char *reason) {
  for (guint i = monitor->open_events->len; i-- > 0;) {
    const OpenEvent open = g_array_index(monitor->open_events, OpenEvent, i);
    if (!is_ending(&open))
      continue;
    GstClockTime end = MAX(time, open.since);
    g_autoptr(GstStructure) event = event_new_end(open.kind, open.region, end - open.since, reason);
    record(monitor, event, end);
  }
}

static void forget_picture(Monitor *monitor) {
  gst_clear_structure(&monitor->status.figures);
  monitor->status.decoder = NULL;
  monitor->status.lag = NAN;
}

void monitor_connect(Monitor *monitor) {
  GST_NPP_HOLD(&monitor->lock);
  monitor->status.reconnections += monitor->connected_at != 0;
  monitor->connected_at = gst_npp_now();
  monitor->is_connected = TRUE;
}

void monitor_disconnect(Monitor *monitor, const char *reason) {
  GST_NPP_HOLD(&monitor->lock);
  monitor->is_connected = FALSE;
  g_free(monitor->last_problem);
  monitor->last_problem = g_strdup(reason);
  end_events(monitor, is_of_connection, monitor->silence.since, reason);
  for (guint i = 0; i < monitor->open_events->len; i++) {
    OpenEvent *open = &g_array_index(monitor->open_events, OpenEvent, i);
    open->is_suspended = open->is_lasting;
  }
  forget_picture(monitor);
}

void monitor_stop(Monitor *monitor) {
  GST_NPP_HOLD(&monitor->lock);
  end_events(monitor, is_suspended, monitor->silence.since, "stopped");
  end_events(monitor, is_silence, gst_npp_now(), "stopped");
  monitor->status.frame_rate = 0;
}

static gboolean has_frames(const Monitor *monitor) {
  return monitor->status.frames > 0 && monitor->silence.since >= monitor->connected_at;
}

void monitor_frame(Monitor *monitor, GstClockTime running_time, double lag) {
  GST_NPP_HOLD(&monitor->lock);
  if (!monitor->is_connected)
    return;
  if (!has_frames(monitor))
    monitor->first_frame_at = gst_npp_now();
  monitor->silence.since = gst_npp_now();
  if (monitor->silence.since - monitor->first_frame_at > monitor->time_to_confirm)
    end_events(monitor, is_suspended, monitor->first_frame_at, NULL);
  monitor->last_running_time = running_time;
  monitor->status.frames++;
  monitor->status.lag = lag;
  g_clear_pointer(&monitor->last_problem, g_free);
  if (monitor->status.events[WATCH_NO_SIGNAL].open)
    end_events(monitor, is_silence, monitor->silence.since, NULL);
}

void monitor_figures(Monitor *monitor, const GstStructure *figures, const char *decoder) {
  GST_NPP_HOLD(&monitor->lock);
  if (!monitor->is_connected)
    return;
  gst_structure_take(&monitor->status.figures, gst_structure_copy(figures));
  monitor->status.decoder = decoder;
}

/* Whether the event only interrupts or resumes tampering that is open. */
static gboolean continues_tampering(Monitor *monitor, const GstStructure *event) {
  WatchKind kind = event_find_kind(event);
  for (guint i = 0; i < monitor->open_events->len; i++) {
    OpenEvent *open = &g_array_index(monitor->open_events, OpenEvent, i);
    if (!open->is_lasting || open->kind != kind)
      continue;
    open->is_suspended = g_strcmp0(gst_structure_get_string(event, "reason"), "stopped") == 0;
    return open->is_suspended || result_is_start(event);
  }
  return FALSE;
}

gboolean monitor_is_new_fault(Monitor *monitor, const GstStructure *event) {
  WatchKind kind = event_find_kind(event);
  GST_NPP_HOLD(&monitor->lock);
  return monitor->is_connected && result_is_start(event) && kind < WATCH_FAULTS &&
         !monitor->status.events[kind].open;
}

/* Counted back from the latest frame, since a camera's clock drifts from ours over the days. */
GstClockTimeDiff monitor_get_age(Monitor *monitor, const GstStructure *event) {
  GST_NPP_HOLD(&monitor->lock);
  GstClockTime running_time = result_time(event, "running-time");
  if (!GST_CLOCK_TIME_IS_VALID(running_time) ||
      !GST_CLOCK_TIME_IS_VALID(monitor->last_running_time))
    return 0;
  return GST_CLOCK_DIFF(running_time, monitor->last_running_time);
}

void monitor_event(Monitor *monitor, const GstStructure *event, GstClockTimeDiff age) {
  GST_NPP_HOLD(&monitor->lock);
  if (!monitor->is_connected || continues_tampering(monitor, event))
    return;
  GstClockTime time = MAX((GstClockTimeDiff)monitor->silence.since - age, 0);
  if (event_find_kind(event) < WATCH_FAULTS)
    end_events(monitor, is_suspended, time, NULL);
  record(monitor, event, time);
}

void monitor_tick(Monitor *monitor, GstClockTime grace, const char *why_silent) {
  GST_NPP_HOLD(&monitor->lock);
  CameraStatus *status = &monitor->status;
  if (gst_npp_now() >= gst_npp_silence_deadline(monitor->silence, grace) &&
      !status->events[WATCH_NO_SIGNAL].open) {
    const char *reason = monitor->last_problem ? monitor->last_problem : why_silent;
    g_autoptr(GstStructure) event = event_new_start(WATCH_NO_SIGNAL, reason);
    record(monitor, event, monitor->silence.since);
    forget_picture(monitor);
  }
  GstClockTime elapsed = gst_npp_now() - monitor->rate_since;
  if (elapsed >= RATE_PERIOD) {
    status->frame_rate =
        (double)(status->frames - monitor->rate_frames) * GST_SECOND / (double)elapsed;
    monitor->rate_frames = status->frames;
    monitor->rate_since += elapsed;
  }
}

ConnectionHealth monitor_get_health(Monitor *monitor) {
  GST_NPP_HOLD(&monitor->lock);
  return (ConnectionHealth){
      .has_frames = has_frames(monitor),
      .duration = gst_npp_now() - monitor->connected_at,
      .silence = gst_npp_now() - MAX(monitor->silence.since, monitor->connected_at),
      .lag = monitor->status.lag,
  };
}

gboolean monitor_has_fault(Monitor *monitor) {
  GST_NPP_HOLD(&monitor->lock);
  guint open = 0;
  for (int kind = 0; kind < WATCH_FAULTS; kind++)
    open += monitor->status.events[kind].open;
  return open > 0;
}

CameraStatus monitor_get_status(Monitor *monitor) {
  GST_NPP_HOLD(&monitor->lock);
  CameraStatus status = monitor->status;
  status.figures = status.figures ? gst_structure_copy(status.figures) : NULL;
  return status;
}
