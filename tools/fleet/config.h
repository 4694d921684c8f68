/* The cameras to watch, from a configuration file and from the command line. */
#pragma once

#include "tools/common/settings.h"
#include "tools/fleet/device.h"
#include "tools/fleet/options.h"

typedef struct {
  char *name; /* fit for display */
  char *id;   /* the name in A-Za-z0-9_-, and distinct too */
  char *stem; /* for its files; it depends on no other camera */
  char *uri;
  GstStructure *settings; /* nppwatch's, and the text of "certificate" and "mode" */
  GList *certificates;    /* GTlsCertificates */
  DeviceMode mode;
  char *file_stamps; /* they change with its mask and its certificates */
} CameraConfig;

CameraConfig *camera_config_ref(CameraConfig *camera);
void camera_config_unref(CameraConfig *camera);
gboolean camera_config_equal(const CameraConfig *a, const CameraConfig *b);

/* An nppwatch with the camera's settings, to ask it for them or their defaults. */
GstElement *camera_config_make_element(const CameraConfig *camera);

/* Reads "certificate", "mode" or a setting of nppwatch. The error repeats neither the name nor a
 * value that may hold a secret. */
gboolean config_parse_setting(Settings *settings, const char *name, const char *text,
                              GError **error);

/* That a PEM file can be read, and has a certificate. */
gboolean config_check_certificates(const char *path, GError **error);

/* Returns CameraConfigs with distinct names: those of the file at `path`, then one for each of
 * `addresses`. Either may be NULL. A camera's own keys override `options`, which override the
 * file's [defaults]. Its keys for the whole watcher go to `watcher`. */
GPtrArray *config_load(const char *path, char **addresses, const Settings *options,
                       Options *watcher, GError **error);

/* Adds the paths of the files that the camera reads, or NULLs, to an array that frees them. */
void config_list_inputs(const CameraConfig *camera, GPtrArray *paths);
