#include "tools/fleet/camera.h"

#include <math.h>
#include <stdatomic.h>

#include "gst/elements/watch/faults/waits.h"
#include "tools/common/pipeline.h"
#include "tools/common/result.h"
#include "tools/common/text.h"
#include "tools/fleet/address.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/pacer.h"
#include "tools/fleet/pictures/album.h"
#include "tools/fleet/playback.h"
#include "tools/fleet/remote.h"
#include "tools/fleet/source.h"

#define TICK (250 * GST_MSECOND)
#define FIRST_RETRY GST_SECOND
#define LONGEST_RETRY (30 * GST_SECOND)
/* A connection this quiet is dead. It is longer than cameras leave between key frames. */
#define LEAST_PATIENCE (20 * GST_SECOND)
/* A network source queues without bound what is not decoded in time. */
#define MAX_LAG_SECONDS 15
/* nppwatch may take a few surveys more than a fault's duration to raise it. */
#define SURVEYING_TIME (3 * GST_SECOND)

struct Camera {
  CameraConfig *config;
  CameraDuties duties;
  gboolean is_file;
  GstClockTime patience;
  Monitor *monitor;
  Album *album; /* NULL if no pictures are wanted */
  Remote *remote;
  GBytes *view; /* what nppwatch learned in earlier connections */
  GThread *thread;
  GCancellable *stopping;
  atomic_bool is_accepting, is_finished;
};

typedef struct {
  Camera *camera;
  GstElement *pipeline;
  GstElement *watch;
  Source *source;         /* for a camera */
  Playback *playback;     /* for a file */
  Pacer *pacer;           /* NULL where frames come at their own pace */
  atomic_bool wants_meta; /* once a tick */
  char *last_warning;

  /* The streaming thread's. */
  GstSegment segment;
  GstBuffer *frame; /* while nppwatch has it; a reference would make it copy the buffer */
} Connection;

static gboolean is_stopping(Camera *camera) {
  return g_cancellable_is_cancelled(camera->stopping);
}

/* In seconds, or NaN. */
static double lag_behind_clock(GstElement *pipeline, GstClockTime running_time) {
  GstState state = GST_STATE_NULL;
  gst_element_get_state(pipeline, &state, NULL, 0);
  GstClockTime now = state == GST_STATE_PLAYING ? gst_element_get_current_running_time(pipeline)
                                                : GST_CLOCK_TIME_NONE;
  if (!GST_CLOCK_TIME_IS_VALID(now) || !GST_CLOCK_TIME_IS_VALID(running_time))
    return NAN;
  return fmax((double)GST_CLOCK_DIFF(running_time, now), 0) / GST_SECOND;
}

static void take_picture(Connection *connection, gboolean is_healthy) {
  g_autoptr(GstPad) input = gst_element_get_static_pad(connection->watch, "sink");
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(input);
  if (connection->frame && caps)
    album_add(connection->camera->album, connection->frame, caps, is_healthy);
}

static GstPadProbeReturn on_input(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Connection *connection = data;
  GstSegment *segment = &connection->segment;
  Camera *camera = connection->camera;
  if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
    GstClockTime time =
        gst_segment_to_running_time(segment, segment->format, GST_PAD_PROBE_INFO_BUFFER(info)->pts);
    double lag = connection->pacer ? pacer_wait(connection->pacer, time)
                                   : lag_behind_clock(connection->pipeline, time);
    monitor_frame(camera->monitor, time, lag);
    connection->frame = GST_PAD_PROBE_INFO_BUFFER(info);
    if (camera->album && album_wants_frame(camera->album))
      take_picture(connection, !monitor_has_fault(camera->monitor));
    return GST_PAD_PROBE_OK;
  }
  GstEvent *event = GST_PAD_PROBE_INFO_EVENT(info);
  if (GST_EVENT_IS_SERIALIZED(event))
    connection->frame = NULL;
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT)
    gst_event_copy_segment(event, segment);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS && camera->album)
    album_refresh(camera->album);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn on_output(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Connection *connection = data;
  connection->frame = NULL;
  const GstStructure *figures =
      result_find_attached(GST_PAD_PROBE_INFO_BUFFER(info), connection->watch);
  if (figures && atomic_exchange(&connection->wants_meta, FALSE))
    monitor_figures(connection->camera->monitor, figures,
                    connection->playback ? playback_get_decoder(connection->playback)
                                         : source_get_decoder(connection->source));
  return GST_PAD_PROBE_OK;
}

static void on_result(const GstStructure *result, gpointer data) {
  Connection *connection = data;
  Camera *camera = connection->camera;
  if (!gst_structure_has_name(result, "nppwatch"))
    return;
  GstClockTimeDiff age = monitor_get_age(camera->monitor, result);
  g_autoptr(GstStructure) illustrated = NULL;
  if (camera->album && monitor_is_new_fault(camera->monitor, result)) {
    take_picture(connection, FALSE);
    illustrated = gst_structure_copy(result);
    album_illustrate(camera->album, illustrated, MAX(age, 0));
  } else if (camera->album && !result_is_start(result) && !result_region(result)) {
    album_refresh(camera->album);
  }
  monitor_event(camera->monitor, illustrated ? illustrated : result, age);
}

static gboolean add_source(Connection *connection, GstPad *input, gboolean use_nvdec,
                           GError **error) {
  Camera *camera = connection->camera;
  SourceOptions options = {.uri = camera->config->uri, .use_nvdec = use_nvdec};
  if (gst_uri_has_protocol(options.uri, "v4l2")) {
    options.reader = device_add(connection->pipeline, options.uri, &camera->config->mode, error);
    if (!options.reader)
      return FALSE;
  }
  if (remote_is_http(camera->remote))
    connection->pacer = pacer_new();
  remote_attach(camera->remote, connection->pipeline);
  connection->source = source_new(connection->pipeline, input, &options);
  return TRUE;
}

static gboolean connection_open(Connection *connection, gboolean use_nvdec, GError **error) {
  Camera *camera = connection->camera;
  connection->pipeline = pipeline_new(on_result, connection);
  /* Its name is a field of the meta, which GLib keeps for good, so it is the same each time. */
  connection->watch = gst_element_factory_make("nppwatch", "watch");
  gst_bin_add(GST_BIN(connection->pipeline), connection->watch);
  g_object_set(pipeline_add(connection->pipeline, connection->watch, "fakesink"),
               "enable-last-sample", FALSE, NULL);
  settings_apply(camera->config->settings, connection->watch);
  /* no-signal is the monitor's, as it outlasts this pipeline. */
  g_object_set(connection->watch, "timeout", (guint64)0, "attach-meta",
               camera->duties.wants_figures, "max-in-flight", 1, NULL);
  if (camera->duties.state && !gst_structure_has_field(camera->config->settings, "view-location")) {
    g_autofree char *location = state_locate_view(camera->duties.state, camera->config);
    g_object_set(connection->watch, "view-location", location, NULL);
  }
  camera->is_accepting = FALSE;
  if (camera->view)
    g_object_set(connection->watch, "view", camera->view, NULL);

  g_autoptr(GstPad) input = gst_element_get_static_pad(connection->watch, "sink");
  g_autoptr(GstPad) output = gst_element_get_static_pad(connection->watch, "src");
  gst_segment_init(&connection->segment, GST_FORMAT_TIME);
  gst_pad_add_probe(input, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
                    on_input, connection, NULL);
  gst_pad_add_probe(output, GST_PAD_PROBE_TYPE_BUFFER, on_output, connection, NULL);
  monitor_connect(camera->monitor);

  if (camera->is_file)
    connection->playback =
        playback_open(camera->config->uri, use_nvdec, connection->pipeline, input, error);
  if (camera->is_file ? !connection->playback : !add_source(connection, input, use_nvdec, error))
    return FALSE;
  gst_element_set_state(connection->pipeline, GST_STATE_PLAYING);
  return TRUE;
}

/* Returns whether NVDEC was chosen and gave no frame. */
static gboolean connection_close(Connection *connection) {
  Camera *camera = connection->camera;
  if (connection->pacer)
    pacer_release(connection->pacer);
  gst_element_set_state(connection->pipeline, GST_STATE_NULL);
  g_clear_pointer(&camera->view, g_bytes_unref);
  g_object_get(connection->watch, "view", &camera->view, NULL);
  pipeline_free(connection->pipeline);
  gboolean has_frames = monitor_get_health(camera->monitor).has_frames;
  gboolean used_nvdec = connection->source && source_is_using_nvdec(connection->source);
  remote_detach(camera->remote, has_frames);
  g_clear_pointer(&connection->source, source_free);
  g_clear_pointer(&connection->playback, playback_free);
  g_clear_pointer(&connection->pacer, pacer_free);
  g_free(connection->last_warning);
  return used_nvdec && !has_frames;
}

static gboolean connection_tick(Connection *connection, GError **error) {
  Camera *camera = connection->camera;
  GstClockTime grace = remote_get_segment_duration(camera->remote);
  gboolean is_hopeless = remote_is_hopeless(camera->remote);
  g_autofree char *why_silent = remote_explain_silence(camera->remote);
  monitor_tick(camera->monitor, grace, why_silent);
  connection->wants_meta = TRUE;
  if (atomic_exchange(&camera->is_accepting, FALSE))
    g_signal_emit_by_name(connection->watch, "accept-view");

  ConnectionHealth health = monitor_get_health(camera->monitor);
  if (is_hopeless || (!camera->is_file && health.silence > camera->patience + grace))
    return fail(error, "%s", why_silent);
  if (!camera->is_file && health.lag > MAX_LAG_SECONDS)
    return fail(error, "Frames are over %d s behind; is this machine overloaded?", MAX_LAG_SECONDS);
  return TRUE;
}

static void report_warning(Connection *connection, GstMessage *message) {
  g_autoptr(GError) warning = NULL;
  gst_message_parse_warning(message, &warning, NULL);
  /* If it is the video that cannot be decoded, an error follows and says more. */
  if (g_error_matches(warning, GST_STREAM_ERROR, GST_STREAM_ERROR_CODEC_NOT_FOUND))
    return;
  g_autofree char *previous = connection->last_warning;
  connection->last_warning =
      remote_sent(message) ? remote_quote(message) : text_from_message(message);
  if (g_strcmp0(previous, connection->last_warning) != 0)
    notice("%s: Warning: %s", connection->camera->config->name, connection->last_warning);
}

static gboolean explain_error(Connection *connection, GstMessage *message, GError **error) {
  Camera *camera = connection->camera;
  if (camera->is_file) {
    g_autofree char *text = text_from_message(message);
    return fail(error, "%s", text);
  }
  g_autofree char *problem = source_sent(connection->source, message)
                                 ? remote_explain(camera->remote, message, camera->stopping)
                                 : NULL;
  if (!problem)
    problem = source_explain(connection->source, message);
  return fail(error, "%s", problem);
}

/* True if it ended as it should: on being stopped, or at the end of a whole file. */
static gboolean connection_run(Connection *connection, GError **error) {
  Camera *camera = connection->camera;
  while (!is_stopping(camera)) {
    if (camera->is_file && !playback_play(connection->playback, TICK, error))
      return FALSE;
    g_autoptr(GstMessage) message = pipeline_pop(connection->pipeline, camera->is_file ? 0 : TICK);
    GstMessageType type = message ? GST_MESSAGE_TYPE(message) : GST_MESSAGE_UNKNOWN;
    if (type == GST_MESSAGE_EOS)
      return camera->is_file ? playback_check_whole(connection->playback, error)
                             : fail(error, "The camera ended the stream");
    if (type == GST_MESSAGE_ERROR && !remote_will_say_more(message))
      return explain_error(connection, message, error);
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
  gboolean ok =
      connection_open(&connection, *use_nvdec, error) && connection_run(&connection, error);
  monitor_disconnect(camera->monitor, ok ? "stopped" : (*error)->message);
  *use_nvdec = connection_close(&connection);
  return ok;
}

static gboolean watch_until_it_ends(Camera *camera, GError **error) {
  gboolean use_nvdec = settings_allow_gpu(camera->config->settings);
  if (connect_once(camera, &use_nvdec, error))
    return TRUE;
  if (!use_nvdec)
    return FALSE;
  notice("%s: NVDEC failed, so trying software: %s", camera->config->name, (*error)->message);
  g_clear_error(error);
  use_nvdec = FALSE;
  return connect_once(camera, &use_nvdec, error);
}

static void rest(Camera *camera, GstClockTime duration) {
  /* Cameras that failed together do not all come back together. */
  double ticks = g_random_double_range(0.75, 1) * (double)duration / TICK;
  for (int tick = 0; tick < ticks && !is_stopping(camera); tick++) {
    monitor_tick(camera->monitor, remote_get_segment_duration(camera->remote), NULL);
    g_usleep(TICK / GST_USECOND);
  }
}

static gpointer run(gpointer data) {
  Camera *camera = data;
  GstClockTime delay = FIRST_RETRY;
  g_autoptr(GError) error = NULL;
  while (!is_stopping(camera) && !watch_until_it_ends(camera, &error) && !camera->is_file) {
    ConnectionHealth health = monitor_get_health(camera->monitor);
    if (health.has_frames && health.duration > LONGEST_RETRY)
      delay = FIRST_RETRY;
    notice("%s: %s; trying again within %d s", camera->config->name, error->message,
           (int)(delay / GST_SECOND));
    g_clear_error(&error);
    rest(camera, delay);
    delay = MIN(2 * delay, LONGEST_RETRY);
  }
  if (error)
    notice("%s: %s", camera->config->name, error->message);
  monitor_stop(camera->monitor);
  camera->is_finished = TRUE;
  g_main_context_wakeup(NULL);
  return GINT_TO_POINTER(error == NULL);
}

/* The longest that any of these faults takes to be raised. */
static GstClockTime find_time_to_confirm(GstElement *watch, WatchKind first, WatchKind last) {
  GstClockTime longest = 0;
  g_object_get(watch, "min-duration", &longest, NULL);
  for (WatchKind kind = first; kind <= last; kind++) {
    g_autofree char *setting = g_strconcat(watch_kind_name(kind), "-duration", NULL);
    GstClockTime own = 0;
    g_object_get(watch, setting, &own, NULL);
    longest = MAX(longest, own);
  }
  return WATCH_STIRRING_DURATIONS * longest + SURVEYING_TIME;
}

Camera *camera_start(CameraConfig *config, const CameraDuties *duties, GBytes *view) {
  g_autoptr(GstElement) watch = camera_config_make_element(config);
  GstClockTime timeout = 0;
  guint ignored = 0;
  g_object_get(watch, "timeout", &timeout, "ignore", &ignored, NULL);
  Camera *camera = g_new(Camera, 1);
  *camera = (Camera){camera_config_ref(config), *duties, uri_is_file(config->uri),
                     MAX(timeout, LEAST_PATIENCE), .view = view};
  /* Like nppwatch, only for live sources. */
  gboolean can_fall_silent = !camera->is_file && !(ignored & 1 << WATCH_NO_SIGNAL);
  camera->monitor =
      monitor_new(config, can_fall_silent ? timeout : 0,
                  find_time_to_confirm(watch, WATCH_COVERED, WATCH_BLURRED), duties->publisher);
  if (duties->wants_pictures)
    camera->album = album_new(config, duties->state,
                              find_time_to_confirm(watch, WATCH_BLACK, WATCH_FROZEN) +
                                  WATCH_KEY_FRAME_WAIT * GST_SECOND);
  camera->remote = remote_new(config->uri, config->certificates);
  camera->stopping = g_cancellable_new();
  camera->thread = g_thread_new("camera", run, camera);
  return camera;
}

CameraConfig *camera_get_config(Camera *camera) {
  return camera->config;
}

GBytes *camera_get_picture(Camera *camera, gint64 *taken) {
  *taken = 0;
  return camera->album ? album_get_latest(camera->album, taken) : NULL;
}

gboolean camera_accept_view(Camera *camera) {
  g_autoptr(GstStructure) figures = monitor_get_status(camera->monitor).figures;
  camera->is_accepting = figures != NULL;
  return figures != NULL;
}

Monitor *camera_get_monitor(Camera *camera) {
  return camera->monitor;
}

gboolean camera_is_finished(Camera *camera) {
  return camera->is_finished;
}

void camera_stop(Camera *camera) {
  g_cancellable_cancel(camera->stopping);
}

void camera_abandon(Camera *camera) {
  notice("%s: It does not stop, so it is left behind", camera->config->name);
  monitor_disconnect(camera->monitor, "stopped");
  monitor_stop(camera->monitor);
}

gboolean camera_join(Camera *camera, GBytes **view) {
  gboolean ok = GPOINTER_TO_INT(g_thread_join(camera->thread));
  if (view)
    *view = g_steal_pointer(&camera->view);
  g_clear_pointer(&camera->album, album_free);
  monitor_free(camera->monitor);
  remote_free(camera->remote);
  g_clear_pointer(&camera->view, g_bytes_unref);
  g_object_unref(camera->stopping);
  camera_config_unref(camera->config);
  g_free(camera);
  return ok;
}
