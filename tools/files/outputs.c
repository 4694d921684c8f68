#include "tools/files/outputs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/text.h"

static gboolean is_same_file(const char *a, const char *b) {
  struct stat first;
  struct stat second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

static gboolean check_plot_path(const char *path, GError **error) {
  const char *extension = strrchr(path, '.');
  if (!extension || g_ascii_strcasecmp(extension, ".png") != 0)
    return fail(error, "%s: The name of a plot must end in .png", path);
  g_autofree char *folder = g_path_get_dirname(path);
  if (access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) != 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  return TRUE;
}

gboolean outputs_prepare(Outputs *outputs, const char *title, char **inputs, GError **error) {
  for (char **input = inputs; *input; input++)
    if ((outputs->log_path && is_same_file(*input, outputs->log_path)) ||
        (outputs->plot_path && is_same_file(*input, outputs->plot_path)))
      return fail(error, "%s: An output would overwrite this input", *input);
  if (!outputs->plot_path)
    return TRUE;
  outputs->plot = plot_new(title);
  return check_plot_path(outputs->plot_path, error);
}

void outputs_attach(const char *path, GstElement *element) {
  g_object_set(element, "location", path, "append", FALSE, NULL);
}

gboolean outputs_allow_progress(const Outputs *outputs) {
  struct stat output;
  return !outputs->frames || (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode));
}

gboolean outputs_finish(Outputs *outputs, GError **error) {
  return !outputs->plot || plot_save(outputs->plot, outputs->plot_path, error);
}

void outputs_clear(Outputs *outputs) {
  g_clear_pointer(&outputs->plot, plot_free);
  g_clear_pointer(&outputs->log_path, g_free);
  g_clear_pointer(&outputs->plot_path, g_free);
}
