/* gst-nppstats watch: many cameras, one log of events, and their metrics. */
#include <glib-unix.h>

#include "tools/commands.h"
#include "tools/common/identity.h"
#include "tools/common/text.h"
#include "tools/fleet/camera.h"
#include "tools/fleet/descriptors.h"
#include "tools/fleet/http.h"
#include "tools/fleet/mjpeg.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/server.h"

/* When no camera has stopped for this long, the rest are stuck in a driver or a library. */
#define STOP_PATIENCE (10 * G_TIME_SPAN_SECOND)
#define STOP_POLL (20 * G_TIME_SPAN_MILLISECOND)

static gboolean on_stop_signal(gpointer is_stopping) {
  *(gboolean *)is_stopping = TRUE;
  /* That restores the default action, so a second signal does not wait. */
  return G_SOURCE_REMOVE;
}

static gboolean on_hangup(gpointer log) {
  event_log_reopen(log);
  return G_SOURCE_CONTINUE;
}

static guint count_running(GPtrArray *cameras) {
  guint count = 0;
  for (guint i = 0; i < cameras->len; i++)
    count += !camera_is_finished(cameras->pdata[i]);
  return count;
}

static gboolean stop_cameras(GPtrArray *cameras) {
  for (guint i = 0; i < cameras->len; i++)
    camera_stop(cameras->pdata[i]);
  guint running = G_MAXUINT;
  for (gint64 deadline = G_MAXINT64; running > 0 && g_get_monotonic_time() < deadline;) {
    g_usleep(STOP_POLL);
    guint left = count_running(cameras);
    if (left < running)
      deadline = g_get_monotonic_time() + STOP_PATIENCE;
    running = left;
  }
  return running == 0;
}

/* The stuck threads still use everything, so nothing is freed. */
static G_NORETURN void abandon(GPtrArray *cameras, EventLog *log) {
  for (guint i = 0; i < cameras->len; i++)
    if (!camera_is_finished(cameras->pdata[i]))
      camera_abandon(cameras->pdata[i]);
  event_log_close(log);
  notices_finish();
  _exit(EXIT_TROUBLE);
}

static gboolean watch(GPtrArray *configs, EventLog *log, const char *metrics_address,
                      GError **error) {
  g_autoptr(GPtrArray) cameras = g_ptr_array_new();
  g_autoptr(Server) server =
      metrics_address ? server_new(metrics_address, cameras, log, error) : NULL;
  if (metrics_address && !server)
    return FALSE;
  gboolean is_stopping = FALSE;
  g_unix_signal_add(SIGTERM, on_stop_signal, &is_stopping);
  g_unix_signal_add(SIGINT, on_stop_signal, &is_stopping);
  g_unix_signal_add(SIGHUP, on_hangup, log);
  for (guint i = 0; i < configs->len; i++)
    g_ptr_array_add(cameras, camera_start(configs->pdata[i], log, server != NULL));

  while (!is_stopping && !event_log_has_failed(log) && count_running(cameras) > 0)
    g_main_context_iteration(NULL, TRUE);

  if (!stop_cameras(cameras))
    abandon(cameras, log);
  gboolean ok = TRUE;
  for (guint i = 0; i < cameras->len; i++)
    ok &= camera_join(cameras->pdata[i]);
  return ok;
}

static gboolean check_outputs(const char *log_path, const char *config_path, GPtrArray *configs,
                              GError **error) {
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) outputs = g_ptr_array_new();
  g_ptr_array_add(inputs, g_strdup(config_path));
  g_ptr_array_add(outputs, (char *)(log_path ? log_path : "/dev/stdout"));
  for (guint i = 0; i < configs->len; i++) {
    const CameraConfig *config = configs->pdata[i];
    const char *view = gst_structure_get_string(config->settings, "view-location");
    config_list_inputs(config, inputs);
    if (view)
      g_ptr_array_add(outputs, (char *)view);
  }
  return identity_check((const char *const *)outputs->pdata, outputs->len,
                        (const char *const *)inputs->pdata, inputs->len, error);
}

static gboolean on_option(const char *option, const char *text, gpointer settings, GError **error) {
  gboolean ok = config_parse_setting(settings, option + strlen("--"), text, error);
  if (!ok)
    g_prefix_error(error, "%s: ", option);
  return ok;
}

int watch_command(char ***arguments, GError **error) {
  /* A reader that has gone is then an error like any other. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  http_register();
  mjpeg_register();
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"nppwatch", NULL},
      .withheld = (const char *const[]){"append", NULL},
  };
  g_auto(GStrv) addresses = NULL;
  g_autofree char *config_path = NULL;
  g_autofree char *log_path = NULL;
  g_autofree char *metrics_address = NULL;
  const GOptionEntry entries[] = {
      {"config", 'c', 0, G_OPTION_ARG_FILENAME, &config_path,
       "Read the cameras and their settings from this file", "FILE"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &log_path,
       "Append the events to this file in place of printing them", "FILE"},
      {"metrics", 'm', 0, G_OPTION_ARG_STRING, &metrics_address,
       "Serve Prometheus metrics, on loopback unless an address is given", "[ADDRESS:]PORT"},
      {"certificate", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_option,
       "Trust a camera that shows a certificate in this PEM file", "FILE"},
      {"mode", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_option,
       "A V4L2 device's format, size or rate, as in \"mjpeg 1280x720@30\" [its current one]",
       "MODE"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &addresses},
      {0},
  };
  if (!settings_parse_arguments(
          &settings, "[URI...]",
          "Watches RTSP, MJPEG and HLS cameras, V4L2 devices or files, and writes their "
          "events as JSON Lines.",
          entries, arguments, error))
    return EXIT_TROUBLE;
  if (!addresses && !config_path) {
    fail(error, "watch takes the cameras' URIs, or --config FILE");
    return EXIT_TROUBLE;
  }

  g_autoptr(GPtrArray) configs = config_load(config_path, addresses, &settings, error);
  if (!configs || !descriptors_reserve(configs, error) ||
      !check_outputs(log_path, config_path, configs, error))
    return EXIT_TROUBLE;
  EventLog *log = event_log_open(log_path, error);
  if (!log)
    return EXIT_TROUBLE;
  notices_start();
  gboolean ok = watch(configs, log, metrics_address, error);
  ok &= event_log_close(log);
  notices_finish();
  return ok ? EXIT_SUCCESS : EXIT_TROUBLE;
}
