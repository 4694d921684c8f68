/* What the name of a video stands for. */
#pragma once

#include <glib.h>

/* In lower case, and never freed. NULL for a file's name, which may have a colon in it too. */
const char *name_get_scheme(const char *name);

gboolean name_is_camera(const char *path);

/* Fails with the reason if the file cannot hold a video. */
gboolean name_check_file(const char *path, gboolean may_be_pipe, GError **error);
