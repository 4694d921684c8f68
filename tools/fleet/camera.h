/* Keeps one source connected. Each camera has its own thread and pipeline, so one that fails or
 * blocks disturbs no other. */
#pragma once

#include "tools/fleet/monitor.h"
#include "tools/fleet/pictures/state.h"

/* What the watcher wants of each camera. */
typedef struct {
  Publisher publisher;
  gboolean wants_figures; /* keeps the monitor's levels current */
  gboolean wants_pictures;
  State *state; /* may be NULL */
} CameraDuties;

typedef struct Camera Camera;

/* Takes `view`, which is what an earlier camera of this name learned, or NULL. */
Camera *camera_start(CameraConfig *config, const CameraDuties *duties, GBytes *view);
CameraConfig *camera_get_config(Camera *camera);
Monitor *camera_get_monitor(Camera *camera);

/* A recent JPEG, or NULL. `taken` gets microseconds since 1970. */
GBytes *camera_get_picture(Camera *camera, gint64 *taken);

/* As nppwatch's accept-view. False if no frames arrive. */
gboolean camera_accept_view(Camera *camera);

/* Only a file finishes by itself. That wakes the default main context. */
gboolean camera_is_finished(Camera *camera);

/* Returns at once. */
void camera_stop(Camera *camera);
/* Ends the events of a camera whose thread is stuck. It can never be joined. */
void camera_abandon(Camera *camera);
/* Waits for the thread. False if the camera is a file that could not be read to its end.
 * `view`, unless NULL, gets what it has learned. */
gboolean camera_join(Camera *camera, GBytes **view);
