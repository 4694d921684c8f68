/* Keeps one source connected. Each camera has its own thread and pipeline, so one that fails or
 * blocks disturbs no other. */
#pragma once

#include "tools/fleet/config.h"
#include "tools/fleet/monitor.h"

typedef struct Camera Camera;

/* Borrows the configuration and the log. `wants_figures` keeps the monitor's levels current. */
Camera *camera_start(const CameraConfig *config, EventLog *log, gboolean wants_figures);
Monitor *camera_get_monitor(Camera *camera);

/* Only a file finishes by itself. That wakes the default main context. */
gboolean camera_is_finished(Camera *camera);

/* Returns at once. */
void camera_stop(Camera *camera);
/* Ends the events of a camera whose thread is stuck. It can never be joined. */
void camera_abandon(Camera *camera);
/* Waits for the thread. False if the camera is a file that could not be read to its end. */
gboolean camera_join(Camera *camera);
