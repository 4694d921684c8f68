/* gst-nppstats watch: its command line, and its signals. */
#include <glib-unix.h>
#include <stdio.h>

#include "tools/commands.h"
#include "tools/common/text.h"
#include "tools/fleet/http.h"
#include "tools/fleet/mjpeg.h"
#include "tools/fleet/service/service.h"

static void arguments_clear(Arguments *arguments) {
  settings_clear(&arguments->settings);
  options_clear(&arguments->options);
  g_strfreev(arguments->addresses);
  g_free(arguments->config_path);
  g_free(arguments->log_path);
  g_free(arguments->metrics_address);
  g_free(arguments->shard);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)

static gboolean on_option(const char *option, const char *text, gpointer settings, GError **error) {
  gboolean ok = config_parse_setting(settings, option + strlen("--"), text, error);
  if (!ok)
    g_prefix_error(error, "%s: ", option);
  return ok;
}

static gboolean parse_arguments(char ***words, Arguments *arguments, gboolean *only_checks,
                                GError **error) {
  const GOptionEntry own[] = {
      {"config", 'c', 0, G_OPTION_ARG_FILENAME, &arguments->config_path,
       "Read the cameras and their settings from this file, again at each SIGHUP", "FILE"},
      {"check", 0, 0, G_OPTION_ARG_NONE, only_checks,
       "Only check the settings, and list the cameras"},
      {"shard", 0, 0, G_OPTION_ARG_STRING, &arguments->shard,
       "Watch only share I of the cameras, where N watchers read the same file", "I/N"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->log_path,
       "Append the events to this file in place of printing them", "FILE"},
      {"metrics", 'm', 0, G_OPTION_ARG_STRING, &arguments->metrics_address,
       "Serve Prometheus metrics, on loopback unless an address is given", "[ADDRESS:]PORT"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->addresses},
  };
  const GOptionEntry of_cameras[] = {
      {"certificate", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_option,
       "Trust a camera that shows a certificate in this PEM file", "FILE"},
      {"mode", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_option,
       "A V4L2 device's format, size or rate, as in \"mjpeg 1280x720@30\" [its current one]",
       "MODE"},
  };
  g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  g_array_append_vals(entries, own, G_N_ELEMENTS(own));
  for (Option option = 0; option < OPTIONS; option++) {
    GOptionEntry entry = option_get_entry(option, &arguments->options);
    g_array_append_val(entries, entry);
  }
  g_array_append_vals(entries, of_cameras, G_N_ELEMENTS(of_cameras));
  return settings_parse_arguments(
             &arguments->settings, "[URI...]",
             "Watches RTSP, MJPEG and HLS cameras, V4L2 devices or files, and writes their "
             "events as JSON Lines.",
             (const GOptionEntry *)entries->data, words, error) &&
         (arguments->addresses || arguments->config_path ||
          fail(error, "watch takes the cameras' URIs, or --config FILE"));
}

static void list_cameras(const Plan *plan) {
  for (guint i = 0; i < plan->cameras->len; i++) {
    const CameraConfig *camera = plan->cameras->pdata[i];
    printf("%s\t%s\n", camera->id, camera->name);
  }
  printf("No mistakes. Cameras: %u", plan->everyone->len);
  if (plan->shard.count > 1)
    printf(", of which shard %u/%u has %u", plan->shard.index, plan->shard.count,
           plan->cameras->len);
  puts(".");
}

static gboolean on_stop_signal(gpointer is_stopping) {
  *(gboolean *)is_stopping = TRUE;
  /* That restores the default action, so a second signal does not wait. */
  return G_SOURCE_REMOVE;
}

static gboolean on_hangup(gpointer service) {
  service_reload(*(Service **)service);
  return G_SOURCE_CONTINUE;
}

static gboolean watch(const Arguments *arguments, const Plan *plan, GError **error) {
  Service *service = NULL;
  gboolean is_stopping = FALSE;
  g_unix_signal_add(SIGTERM, on_stop_signal, &is_stopping);
  g_unix_signal_add(SIGINT, on_stop_signal, &is_stopping);
  g_unix_signal_add(SIGHUP, on_hangup, &service);
  service = service_start(arguments, plan, error);
  if (!service)
    return FALSE;
  while (!is_stopping && service_step(service))
    g_main_context_iteration(NULL, TRUE);
  return service_stop(service);
}

int watch_command(char ***arguments, GError **error) {
  /* A reader that has gone is then an error like any other. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  http_register();
  mjpeg_register();
  g_auto(Arguments) given = {{
      .elements = (const char *const[]){"nppwatch", NULL},
      .withheld = (const char *const[]){"append", NULL},
  }};
  gboolean only_checks = FALSE;
  if (!parse_arguments(arguments, &given, &only_checks, error))
    return EXIT_TROUBLE;
  g_autoptr(Plan) plan = plan_load(&given, error);
  if (plan && only_checks)
    list_cameras(plan);
  return plan && (only_checks || watch(&given, plan, error)) ? EXIT_SUCCESS : EXIT_TROUBLE;
}
