/* gst-nppstats: the elements, for people who do not write pipelines. */
#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "tools/commands.h"
#include "tools/common/text.h"
#include "tools/fleet/source.h"

GST_PLUGIN_STATIC_DECLARE(nppstats);

static const char usage[] =
    "Usage: gst-nppstats COMMAND [OPTION...]\n"
    "\n"
    "  analyze FILE                    Levels, differences and events of a video\n"
    "  compare REFERENCE DISTORTED...  PSNR and SSIM of encodes against their source\n"
    "  watch URI... | --config FILE    Events and metrics of live cameras\n"
    "\n"
    "\"gst-nppstats COMMAND --help\" lists a command's options.\n";

static const struct {
  const char *name;
  int (*run)(char ***arguments, GError **error);
  gboolean needs_plugins;
} commands[] = {
    {"analyze", analyze_command},
    {"analyse", analyze_command},
    {"compare", compare_command},
    {"watch", watch_command, TRUE},
};

static gboolean start_gstreamer(gboolean with_plugins, GError **error) {
  if (!with_plugins)
    g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  if (!gst_init_check(NULL, NULL, error))
    return FALSE;
  /* The command links its own plugin, so it needs no search path. Where GStreamer scans for plugins
   * in this process, it may have loaded one already, and a type registers only once. */
  g_autoptr(GstPlugin) found = gst_registry_find_plugin(gst_registry_get(), "nppstats");
  if (!found || !gst_plugin_is_loaded(found))
    GST_PLUGIN_STATIC_REGISTER(nppstats);
  return !with_plugins || source_prepare(error);
}

static int dispatch(char **argv, GError **error) {
  const char *name = argv[1];
  if (g_str_equal(name, "--help") || g_str_equal(name, "-h") || g_str_equal(name, "help")) {
    fputs(usage, stdout);
    return EXIT_SUCCESS;
  }
  if (g_str_equal(name, "--version")) {
    puts("gst-nppstats " VERSION);
    return EXIT_SUCCESS;
  }
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (g_str_equal(name, commands[i].name)) {
      g_auto(GStrv) arguments = g_strdupv(argv + 1);
      g_autofree char *program = g_strconcat("gst-nppstats ", name, NULL);
      g_set_prgname(program);
      return start_gstreamer(commands[i].needs_plugins, error) ? commands[i].run(&arguments, error)
                                                               : EXIT_TROUBLE;
    }
  }
  fail(error, "\"%s\" is not a command; they are analyze, compare and watch", name);
  return EXIT_TROUBLE;
}

int main(int argc, char **argv) {
  /* The character set only: numbers keep their decimal point. */
  setlocale(LC_CTYPE, "");
  if (argc < 2) {
    fputs(usage, stderr);
    return EXIT_TROUBLE;
  }
  g_autoptr(GError) error = NULL;
  int status = dispatch(argv, &error);
  if (fflush(stdout) != 0 && !error) {
    fail(&error, "Standard output: %s", g_strerror(errno));
    status = EXIT_TROUBLE;
  }
  if (error)
    complain("%s", error->message);
  return status;
}
