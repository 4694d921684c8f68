/* gst-nppstats watch: many cameras, one log of events, and their metrics. */
#include <glib-unix.h>
#include <sys/resource.h>

#include "tools/commands.h"
#include "tools/common/text.h"
#include "tools/fleet/camera.h"
#include "tools/fleet/metrics.h"

static gboolean on_signal(gpointer is_stopping) {
  *(gboolean *)is_stopping = TRUE;
  /* That restores the default action, so a second signal does not wait. */
  return G_SOURCE_REMOVE;
}

/* An RTSP camera takes six, and the usual soft limit is 1024. */
static void allow_many_descriptors(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

static gboolean any_is_running(GPtrArray *cameras) {
  for (guint i = 0; i < cameras->len; i++)
    if (!camera_is_finished(cameras->pdata[i]))
      return TRUE;
  return FALSE;
}

static gboolean watch(GPtrArray *configs, EventLog *log, GPtrArray *cameras,
                      gboolean wants_figures) {
  gboolean is_stopping = FALSE;
  g_unix_signal_add(SIGTERM, on_signal, &is_stopping);
  g_unix_signal_add(SIGINT, on_signal, &is_stopping);
  allow_many_descriptors();
  for (guint i = 0; i < configs->len; i++)
    g_ptr_array_add(cameras, camera_start(configs->pdata[i], log, wants_figures));

  while (!is_stopping && !event_log_has_failed(log) && any_is_running(cameras))
    g_main_context_iteration(NULL, TRUE);

  for (guint i = 0; i < cameras->len; i++)
    camera_stop(cameras->pdata[i]);
  gboolean ok = TRUE;
  for (guint i = 0; i < cameras->len; i++)
    ok &= camera_join(cameras->pdata[i]);
  return ok && !event_log_has_failed(log);
}

int watch_command(char ***arguments, GError **error) {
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
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &addresses},
      {0},
  };
  if (!settings_parse_arguments(&settings, "[URI...]",
                                "Watches RTSP cameras, V4L2 devices or files, and writes their "
                                "events as JSON Lines.",
                                entries, arguments, error))
    return EXIT_TROUBLE;
  if (!addresses && !config_path) {
    fail(error, "watch takes the cameras' URIs, or --config FILE");
    return EXIT_TROUBLE;
  }

  g_autoptr(GPtrArray) configs = config_load(config_path, addresses, &settings, error);
  g_autoptr(EventLog) log = configs ? event_log_open(log_path, error) : NULL;
  if (!log)
    return EXIT_TROUBLE;
  g_autoptr(GPtrArray) cameras = g_ptr_array_new();
  g_autoptr(GSocketService) server =
      metrics_address ? metrics_serve(metrics_address, cameras, error) : NULL;
  if (metrics_address && !server)
    return EXIT_TROUBLE;
  return watch(configs, log, cameras, server != NULL) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
