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
  g_autofree char *second = videos[1] ? input_show(videos[1]) : NULL;
  g_autofree char *both = second ? g_strdup_printf("%s against %s", second, first) : NULL;
  return plot_new(both ? both : first);
}

gboolean outputs_prepare(Outputs *outputs, char **videos, const GstStructure *settings,
                         GError **error) {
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
