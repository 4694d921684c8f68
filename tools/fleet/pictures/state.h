/* The folder of --state. views/ has each camera's learned view and last healthy picture, and
 * pictures/ those of faults, within a limit. Any thread may call it. A file that cannot be written
 * is a notice, since watching goes on without. */
#pragma once

#include "tools/fleet/config.h"

typedef struct State State;

/* Changes nothing. */
gboolean state_check(const char *path, GError **error);

/* Makes the folder. `limit` is in bytes. */
State *state_open(const char *path, guint64 limit, GError **error);
void state_free(State *state);

char *state_locate_view(const State *state, const CameraConfig *camera);

/* NULL if there is none. */
GBytes *state_load_healthy(const State *state, const CameraConfig *camera);
void state_save_healthy(State *state, const CameraConfig *camera, GBytes *jpeg);

/* Returns the file's absolute path, or NULL. `time` is in microseconds since 1970, and `what` ends
 * the name. */
char *state_save_picture(State *state, const CameraConfig *camera, gint64 time, const char *what,
                         GBytes *jpeg);
