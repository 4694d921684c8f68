/* The cameras to watch, from a configuration file and from the command line. */
#pragma once

#include "tools/common/settings.h"
#include "tools/fleet/device.h"

typedef struct {
  char *name; /* fit for display */
  char *uri;
  GstStructure *settings; /* nppwatch's, and the text of "certificate" and "mode" */
  GList *certificates;    /* GTlsCertificates */
  DeviceMode mode;
} CameraConfig;

/* Reads "certificate", "mode" or a setting of nppwatch. The error repeats neither the name nor a
 * value that may hold a secret. */
gboolean config_parse_setting(Settings *settings, const char *name, const char *text,
                              GError **error);

/* Returns CameraConfigs with distinct names: those of the file at `path`, then one for each of
 * `addresses`. Either may be NULL. A camera's own keys override `options`, which override the
 * file's [defaults]. */
GPtrArray *config_load(const char *path, char **addresses, const Settings *options, GError **error);

/* Adds the paths of the files that the camera reads, or NULLs, to an array that frees them. */
void config_list_inputs(const CameraConfig *camera, GPtrArray *paths);
