/* The cameras to watch, from a configuration file and from the command line. */
#pragma once

#include "tools/common/settings.h"

typedef struct {
  char *name; /* fit for display */
  char *uri;
  GstStructure *settings;
} CameraConfig;

/* Returns CameraConfigs with distinct names: those of the file at `path`, then one for each of
 * `addresses`. Either may be NULL. A camera's own keys override `options`, which override the
 * file's [defaults]. */
GPtrArray *config_load(const char *path, char **addresses, const Settings *options, GError **error);
