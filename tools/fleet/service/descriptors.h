/* GLib aborts the process when it cannot open a descriptor, so they are counted beforehand. */
#pragma once

#include <glib.h>

/* Raises the limit as far as it goes, and fails if that is too low for these CameraConfigs. */
gboolean descriptors_reserve(GPtrArray *cameras, GError **error);
