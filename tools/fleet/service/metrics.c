#include "tools/fleet/service/metrics.h"

#include <math.h>

#include "tools/common/result.h"
#include "tools/fleet/camera.h"

typedef struct Metric Metric;

struct Metric {
  const char *name;
  const char *type;
  const char *help;
  /* One of these three. NaN leaves the sample out. */
  double (*of_camera)(const CameraStatus *status);
  double (*of_event)(const CameraStatus *status, int kind);
  const char *figure;
};

static double frames(const CameraStatus *status) {
  return (double)status->frames;
}

static double frame_rate(const CameraStatus *status) {
  return status->frame_rate;
}

static double lag(const CameraStatus *status) {
  return status->lag;
}

static double reconnections(const CameraStatus *status) {
  return (double)status->reconnections;
}

static double event_active(const CameraStatus *status, int kind) {
  return status->events[kind].open > 0;
}

static double event_start(const CameraStatus *status, int kind) {
  return status->events[kind].open ? (double)status->events[kind].since / G_USEC_PER_SEC : NAN;
}

static double events(const CameraStatus *status, int kind) {
  return (double)status->events[kind].started;
}

static const Metric metrics[] = {
    {"event_active", "gauge", "1 while the event is open.", .of_event = event_active},
    {"event_start_time_seconds", "gauge", "When the open event began, as Unix time.",
     .of_event = event_start},
    {"events_total", "counter", "Events that have started.", .of_event = events},
    {"frames_total", "counter", "Frames decoded.", frames},
    {"frames_per_second", "gauge", "Frames decoded each second, over about two.", frame_rate},
    {"lag_seconds", "gauge", "From a frame's timestamp until it was decoded.", lag},
    {"reconnections_total", "counter", "Attempts to connect after the first.", reconnections},
    {"level_ratio", "gauge", "Mean luma, from 0 at black to 1 at white.", .figure = "level"},
    {"contrast_ratio", "gauge", "Standard deviation of luma, as a share of its range.",
     .figure = "contrast"},
    {"sharpness_ratio", "gauge", "Steepness of the edges, from 0 to 1.", .figure = "sharpness"},
    {"match_ratio", "gauge", "The share of the learned view that is still seen.",
     .figure = "match"},
    {"change_ratio", "gauge", "Mean difference from the previous frame, as a share of the range.",
     .figure = "change"},
};

static void append_header(GString *page, const char *name, const char *type, const char *help) {
  g_string_append_printf(page, "# HELP nppstats_%s %s\n# TYPE nppstats_%s %s\n", name, help, name,
                         type);
}

/* `labels` follow the camera's, and begin with a comma. */
static void append_sample(GString *page, const char *name, const char *camera, const char *labels,
                          double value) {
  if (isnan(value))
    return;
  g_string_append_printf(page, "nppstats_%s{camera=\"", name);
  for (const char *each = camera; *each; each++) {
    if (*each == '"' || *each == '\\')
      g_string_append_c(page, '\\');
    g_string_append_c(page, *each);
  }
  g_string_append_printf(page, "\"%s} %.15g\n", labels, value);
}

static void append_metric(GString *page, const Metric *metric, const CameraStatus *status) {
  if (metric->of_camera)
    append_sample(page, metric->name, status->camera, "", metric->of_camera(status));
  if (metric->figure && status->figures)
    append_sample(page, metric->name, status->camera, "",
                  result_figure(status->figures, 0, metric->figure));
  for (int kind = 0; metric->of_event && kind < WATCH_KINDS; kind++) {
    g_autofree char *labels = g_strdup_printf(",event=\"%s\"", watch_kind_name(kind));
    append_sample(page, metric->name, status->camera, labels, metric->of_event(status, kind));
  }
}

static void append_info(GString *page, const CameraStatus *status) {
  const GstStructure *figures = status->figures;
  if (!figures)
    return;
  g_autofree char *labels = g_strdup_printf(
      ",decoder=\"%s\",backend=\"%s\",memory=\"%s\",format=\"%s\",size=\"%.0fx%.0f\"",
      status->decoder ? status->decoder : "", gst_structure_get_string(figures, "backend"),
      gst_structure_get_string(figures, "memory"), gst_structure_get_string(figures, "format"),
      result_figure(figures, 0, "width"), result_figure(figures, 0, "height"));
  append_sample(page, "stream_info", status->camera, labels, 1);
}

static void append_deliveries(GString *page, const Delivery *deliveries, guint count) {
  append_header(page, "receiver_up", "gauge",
                "1 unless the latest attempt to reach the receiver failed.");
  for (const Delivery *each = deliveries; each < deliveries + count; each++)
    g_string_append_printf(page, "nppstats_receiver_up{receiver=\"%s\"} %d\n", each->receiver,
                           each->is_up);
  append_header(page, "dropped_events_total", "counter",
                "Events that a receiver refused, or that its queue had no room for.");
  for (const Delivery *each = deliveries; each < deliveries + count; each++)
    g_string_append_printf(page,
                           "nppstats_dropped_events_total{receiver=\"%s\"} %" G_GUINT64_FORMAT "\n",
                           each->receiver, each->dropped);
}

GString *metrics_render(GPtrArray *cameras, guint64 unlogged, const Delivery *deliveries,
                        guint n_deliveries) {
  g_autofree CameraStatus *statuses = g_new(CameraStatus, cameras->len);
  for (guint i = 0; i < cameras->len; i++)
    statuses[i] = monitor_get_status(camera_get_monitor(cameras->pdata[i]));

  GString *page = g_string_new(NULL);
  for (const Metric *metric = metrics; metric < metrics + G_N_ELEMENTS(metrics); metric++) {
    append_header(page, metric->name, metric->type, metric->help);
    for (guint i = 0; i < cameras->len; i++)
      append_metric(page, metric, &statuses[i]);
  }
  append_header(page, "stream_info", "gauge", "How a camera is decoded and measured.");
  for (guint i = 0; i < cameras->len; i++) {
    append_info(page, &statuses[i]);
    gst_clear_structure(&statuses[i].figures);
  }
  append_header(page, "unlogged_events_total", "counter",
                "Lines that did not reach the log, because it was blocked or failed.");
  g_string_append_printf(page, "nppstats_unlogged_events_total %" G_GUINT64_FORMAT "\n", unlogged);
  append_deliveries(page, deliveries, n_deliveries);
  return page;
}
