#include "tools/fleet/camera.h"

#include <stdatomic.h>

#include "gst/meta.h"
#include "tools/common/address.h"
#include "tools/common/pipeline.h"
#include "tools/common/source.h"
#include "tools/common/text.h"

#define TICK (250 * GST_MSECOND)
#define FIRST_RETRY GST_SECOND
#define LONGEST_RETRY (30 * GST_SECOND)
/* A connection this quiet is dead. It is longer than cameras leave between key frames. */
#define LEAST_PATIENCE (20 * GST_SECOND)
/* A network source queues without bound what is not decoded in time. */
#define MAX_LAG_SECONDS 15

struct Camera {
  const CameraConfig *config;
  gboolean wants_figures;
  gboolean is_file;
  GstClockTime patience;
  Monitor *monitor;
  GThread *thread;
  atomic_bool is_stopping, is_finished;
};

typedef struct {
  Camera *camera;
  GstElement *pipeline;
  GstElement *watch;
  Source *source;
  GstSegment segment;     /* the streaming thread's */
  atomic_bool wants_meta; /* once a tick */
  char *last_warning;
} Connection;

static GstPadProbeReturn on_input(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Connection *connection = data;
  GstSegment *segment = &connection->segment;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER)
    monitor_frame(connection->camera->monitor,
                  gst_segment_to_running_time(segment, segment->format,
                                              GST_PAD_PROBE_INFO_BUFFER(info)->pts));
  else if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(info)) == GST_EVENT_SEGMENT)
    gst_event_copy_segment(GST_PAD_PROBE_INFO_EVENT(info), segment);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_output(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Connection *connection = data;
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta(GST_PAD_PROBE_INFO_BUFFER(info), GST_NPP_META_NAME);
  if (meta && atomic_exchange(&connection->wants_meta, FALSE)) {
    const GValue *figures = gst_structure_get_value(gst_custom_meta_get_structure(meta),
                                                    GST_OBJECT_NAME(connection->watch));
    monitor_figures(connection->camera->monitor, gst_value_get_structure(figures));
  }
  return GST_PAD_PROBE_OK;
}

static void on_result(const GstStructure *result, gpointer data) {
  Camera *camera = data;
  if (gst_structure_has_name(result, "nppwatch"))
    monitor_event(camera->monitor, result);
}

static void connection_open(Connection *connection, gboolean use_nvdec) {
  Camera *camera = connection->camera;
  connection->pipeline = pipeline_new(on_result, camera);
  connection->watch = pipeline_add(connection->pipeline, NULL, "nppwatch");
  pipeline_add_sink(connection->pipeline, connection->watch, camera->is_file);
  settings_apply(camera->config->settings, connection->watch);
  /* no-signal is the monitor's, as it outlasts this pipeline. */
  g_object_set(connection->watch, "timeout", (guint64)0, "attach-meta", camera->wants_figures,
               "max-in-flight", 1, NULL);

  g_autoptr(GstPad) input = gst_element_get_static_pad(connection->watch, "sink");
  g_autoptr(GstPad) output = gst_element_get_static_pad(connection->watch, "src");
  gst_segment_init(&connection->segment, GST_FORMAT_TIME);
  gst_pad_add_probe(input, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                    on_input, connection, NULL);
  gst_pad_add_probe(output, GST_PAD_PROBE_TYPE_BUFFER, on_output, connection, NULL);
  const SourceOptions options = {.uri = camera->config->uri, .use_nvdec = use_nvdec};
  connection->source = source_new(connection->pipeline, input, &options);
  monitor_connect(camera->monitor);
  gst_element_set_state(connection->pipeline, GST_STATE_PLAYING);
}

static gboolean connection_tick(Connection *connection, GError **error) {
  Camera *camera = connection->camera;
  GstState state = GST_STATE_NULL;
  gst_element_get_state(connection->pipeline, &state, NULL, 0);
  monitor_tick(camera->monitor,
               state == GST_STATE_PLAYING
                   ? gst_element_get_current_running_time(connection->pipeline)
                   : GST_CLOCK_TIME_NONE,
               source_get_decoder(connection->source));
  connection->wants_meta = TRUE;
  source_poll(connection->source);

  ConnectionHealth health = monitor_get_health(camera->monitor);
  if (!camera->is_file && health.silence > camera->patience)
    return fail(error, "No frames arrive");
  if (!camera->is_file && health.lag > MAX_LAG_SECONDS)
    return fail(error, "Frames are over %d s behind; is this machine overloaded?", MAX_LAG_SECONDS);
  return TRUE;
}

static void report_warning(Connection *connection, GstMessage *message) {
  g_autofree char *previous = connection->last_warning;
  connection->last_warning = text_from_message(message);
  if (g_strcmp0(previous, connection->last_warning) != 0)
    complain("%s: Warning: %s", connection->camera->config->name, connection->last_warning);
}

/* True if it ended as it should: on being stopped, or at the end of a whole file. */
static gboolean connection_run(Connection *connection, GError **error) {
  Camera *camera = connection->camera;
  while (!camera->is_stopping) {
    g_autoptr(GstMessage) message = pipeline_pop(connection->pipeline, TICK);
    GstMessageType type = message ? GST_MESSAGE_TYPE(message) : GST_MESSAGE_UNKNOWN;
    if (type == GST_MESSAGE_EOS)
      return camera->is_file ? source_check_complete(connection->source, error)
                             : fail(error, "The camera ended the stream");
    if (type == GST_MESSAGE_ERROR) {
      g_autofree char *problem = source_explain(connection->source, message);
      return fail(error, "%s", problem);
    }
    if (type == GST_MESSAGE_WARNING)
      report_warning(connection, message);
    if (!connection_tick(connection, error))
      return FALSE;
  }
  return TRUE;
}

/* Leaves `use_nvdec` set only if NVDEC was chosen and gave no frame. */
static gboolean connect_once(Camera *camera, gboolean *use_nvdec, GError **error) {
  Connection connection = {.camera = camera, .wants_meta = TRUE};
  connection_open(&connection, *use_nvdec);
  gboolean ok = connection_run(&connection, error);
  monitor_disconnect(camera->monitor, ok ? "stopped" : (*error)->message);
  pipeline_free(connection.pipeline);
  *use_nvdec =
      source_is_using_nvdec(connection.source) && !monitor_get_health(camera->monitor).has_frames;
  source_free(connection.source);
  g_free(connection.last_warning);
  return ok;
}

static gboolean watch_until_it_ends(Camera *camera, GError **error) {
  gboolean use_nvdec = settings_allow_gpu(camera->config->settings);
  if (connect_once(camera, &use_nvdec, error))
    return TRUE;
  if (!use_nvdec)
    return FALSE;
  complain("%s: NVDEC failed, so trying software: %s", camera->config->name, (*error)->message);
  g_clear_error(error);
  use_nvdec = FALSE;
  return connect_once(camera, &use_nvdec, error);
}

static void rest(Camera *camera, GstClockTime duration) {
  /* Cameras that failed together do not all come back together. */
  double ticks = g_random_double_range(0.75, 1) * (double)duration / TICK;
  for (int tick = 0; tick < ticks && !camera->is_stopping; tick++) {
    monitor_tick(camera->monitor, GST_CLOCK_TIME_NONE, NULL);
    g_usleep(TICK / GST_USECOND);
  }
}

static gpointer run(gpointer data) {
  Camera *camera = data;
  GstClockTime delay = FIRST_RETRY;
  g_autoptr(GError) error = NULL;
  while (!camera->is_stopping && !watch_until_it_ends(camera, &error) && !camera->is_file) {
    ConnectionHealth health = monitor_get_health(camera->monitor);
    if (health.has_frames && health.duration > LONGEST_RETRY)
      delay = FIRST_RETRY;
    complain("%s: %s; trying again within %d s", camera->config->name, error->message,
             (int)(delay / GST_SECOND));
    g_clear_error(&error);
    rest(camera, delay);
    delay = MIN(2 * delay, LONGEST_RETRY);
  }
  if (error)
    complain("%s: %s", camera->config->name, error->message);
  monitor_stop(camera->monitor);
  camera->is_finished = TRUE;
  g_main_context_wakeup(NULL);
  return GINT_TO_POINTER(error == NULL);
}

static GstClockTime timeout_of(const CameraConfig *config) {
  g_autoptr(GstElement) watch = gst_object_ref_sink(gst_element_factory_make("nppwatch", NULL));
  GstClockTime timeout = 0;
  settings_apply(config->settings, watch);
  g_object_get(watch, "timeout", &timeout, NULL);
  return timeout;
}

Camera *camera_start(const CameraConfig *config, EventLog *log, gboolean wants_figures) {
  GstClockTime timeout = timeout_of(config);
  Camera *camera = g_new0(Camera, 1);
  camera->config = config;
  camera->wants_figures = wants_figures;
  camera->is_file = uri_is_file(config->uri);
  camera->patience = MAX(timeout, LEAST_PATIENCE);
  /* Like nppwatch, only for live sources. */
  camera->monitor = monitor_new(config->name, camera->is_file ? 0 : timeout, log);
  camera->thread = g_thread_new("camera", run, camera);
  return camera;
}

Monitor *camera_get_monitor(Camera *camera) {
  return camera->monitor;
}

gboolean camera_is_finished(Camera *camera) {
  return camera->is_finished;
}

void camera_stop(Camera *camera) {
  camera->is_stopping = TRUE;
}

gboolean camera_join(Camera *camera) {
  gboolean ok = GPOINTER_TO_INT(g_thread_join(camera->thread));
  monitor_free(camera->monitor);
  g_free(camera);
  return ok;
}
