/* The cameras that are running, kept in step with the configuration. For the main thread. */
#pragma once

#include "tools/fleet/camera.h"

typedef struct Roster Roster;

Roster *roster_new(const CameraDuties *duties);

/* Takes these CameraConfigs as the ones to run. A camera that is unchanged is not touched. One that
 * has changed starts again once it has stopped, and keeps its view. */
void roster_follow(Roster *roster, GPtrArray *configs);
/* Often: carries on with that. */
void roster_settle(Roster *roster);

/* The Cameras, in the configuration's order. The array lasts as long as the roster. */
GPtrArray *roster_get_cameras(Roster *roster);

/* Whether it has cameras, and all are files that have finished. */
gboolean roster_is_finished(Roster *roster);

typedef enum {
  ROSTER_WHOLE,
  ROSTER_FILE_FAILED,
  ROSTER_STUCK, /* a camera's thread is left behind, and may still use its duties */
} RosterOutcome;

/* Stops every camera, and frees the roster. */
RosterOutcome roster_close(Roster *roster);
