#include "tools/files/outputs.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/identity.h"
#include "tools/common/text.h"
#include "tools/reader/input.h"

gboolean outputs_spare(const Outputs *outputs, GPtrArray *paths, GError **error) {
  const char *written[N_OUTPUTS + 2] = {[N_OUTPUTS] = "/dev/stdout", outputs->view};
  for (Output output = 0; output < N_OUTPUTS; output++) {
    const char *name = outputs->names[output];
    written[output] = name && !draft_is_descriptor(name) ? name : NULL;
  }
  return identity_check(written, G_N_ELEMENTS(written), (const char *const *)paths->pdata,
                        paths->len, error);
}

static gboolean check_plot_name(const char *name, GError **error) {
  const char *extension = strrchr(name, '.');
  return (extension && g_ascii_strcasecmp(extension, ".png") == 0) ||
         fail(error, "%s: The name of a plot must end in .png", name);
}

static Plot *new_plot(char **videos) {
  g_autofree char *first = input_show(videos[0]);
  guint n_rungs = g_strv_length(videos) - 1;
  g_autofree char *second = n_rungs > 1 ? g_strdup_printf("%u encodes", n_rungs)
                            : n_rungs   ? input_show(videos[1])
                                        : NULL;
  g_autofree char *both = second ? g_strdup_printf("%s against %s", second, first) : NULL;
  return plot_new(both ? both : first);
}

static gboolean is_standard_output(const char *name) {
  struct stat own;
  struct stat named;
  return name && fstat(STDOUT_FILENO, &own) == 0 && stat(name, &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino &&
         !g_str_equal(name, "/dev/null");
}

static gboolean check_json_is_alone(const Outputs *outputs, GError **error) {
  gboolean is_shared = outputs->frames;
  for (Output output = 0; output < N_OUTPUTS; output++)
    is_shared |= is_standard_output(outputs->names[output]);
  return !outputs->json || !is_shared ||
         fail(error, "--json needs standard output to itself; write the frames to a file with "
                     "--output");
}

/* "frames.csv" becomes "frames-1.csv" and so on. */
static gboolean name_ladder_logs(Outputs *outputs, guint n_rungs, GError **error) {
  g_autofree char *name = g_steal_pointer(&outputs->names[OUTPUT_LOG]);
  if (outputs->frames || (name && draft_is_stream(name)))
    return fail(error, "The frames of several videos cannot share one stream; with --output "
                       "frames.csv each gets a file");
  if (name && g_file_test(name, G_FILE_TEST_IS_DIR))
    return fail(error, "%s: This is a folder", name);
  const char *dot = name ? strrchr(name, '.') : NULL;
  const char *ending = dot && !strchr(dot, '/') ? dot : "";
  for (guint i = 0; name && i < n_rungs; i++)
    outputs->names[OUTPUT_LOG + i] =
        g_strdup_printf("%.*s-%u%s", (int)(strlen(name) - strlen(ending)), name, i + 1, ending);
  return TRUE;
}

gboolean outputs_prepare(Outputs *outputs, char **videos, const GstStructure *settings,
                         GError **error) {
  guint n_rungs = g_strv_length(videos) - 1;
  if (!check_json_is_alone(outputs, error) ||
      (n_rungs > 1 && !name_ladder_logs(outputs, n_rungs, error)))
    return FALSE;
  g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
  for (char **video = videos; *video; video++)
    g_ptr_array_add(inputs, input_get_path(*video));
  g_ptr_array_add(inputs, g_strdup(gst_structure_get_string(settings, "mask")));
  outputs->view = gst_structure_get_string(settings, "view-location");
  const char *plot = outputs->names[OUTPUT_PLOT];
  if (!outputs_spare(outputs, inputs, error) || (plot && !check_plot_name(plot, error)))
    return FALSE;
  outputs->plot = plot ? new_plot(videos) : NULL;

  gboolean appends = FALSE;
  gst_structure_get_boolean(settings, "append", &appends);
  for (Output output = 0; output < N_OUTPUTS; output++)
    if (!draft_open(&outputs->drafts[output], outputs->names[output],
                    appends && output != OUTPUT_PLOT, error))
      return FALSE;
  return TRUE;
}

void outputs_attach(const Outputs *outputs, Output log, GstElement *element) {
  g_object_set(element, "location", outputs->drafts[log].path, "append", TRUE, NULL);
}

gboolean outputs_allow_progress(const Outputs *outputs) {
  struct stat output;
  return !outputs->frames || (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode));
}

gboolean outputs_can_start_over(const Outputs *outputs) {
  const char *log = outputs->names[OUTPUT_LOG];
  return !outputs->frames && !(log && draft_is_stream(log));
}

gboolean outputs_start_over(Outputs *outputs, GError **error) {
  if (outputs->plot)
    plot_empty(outputs->plot);
  for (Output output = OUTPUT_LOG; output < N_OUTPUTS; output++)
    if (!draft_start_over(&outputs->drafts[output], error))
      return FALSE;
  return TRUE;
}

gboolean outputs_commit(Outputs *outputs, GError **error) {
  if (outputs->plot && !plot_save(outputs->plot, outputs->drafts[OUTPUT_PLOT].path, error))
    return FALSE;
  for (Output output = 0; output < N_OUTPUTS; output++)
    if (!draft_commit(&outputs->drafts[output], error))
      return FALSE;
  return TRUE;
}

void outputs_reword(const Outputs *outputs, GError *error) {
  for (Output output = 0; error && output < N_OUTPUTS; output++)
    draft_reword(&outputs->drafts[output], error);
}

void outputs_clear(Outputs *outputs) {
  g_clear_pointer(&outputs->plot, plot_free);
  for (Output output = 0; output < N_OUTPUTS; output++) {
    draft_clear(&outputs->drafts[output]);
    g_clear_pointer(&outputs->names[output], g_free);
  }
}
