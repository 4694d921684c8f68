/* One camera's pictures: a recent one, and enough earlier ones to show how it looked before a
 * fault. Its streaming thread adds them, and any thread may ask for the latest. */
#pragma once

#include "tools/fleet/pictures/state.h"

/* The fields of an event that hold its pictures' GBytes, until it is published. */
#define ALBUM_PICTURE "jpeg"
#define ALBUM_HEALTHY "healthy-jpeg"

typedef struct Album Album;

/* Borrows both; `state` may be NULL. A fault is raised within `time_to_confirm` of its beginning.
 */
Album *album_new(const CameraConfig *camera, State *state, GstClockTime time_to_confirm);
void album_free(Album *album);

gboolean album_wants_frame(const Album *album);
/* The next frame is wanted. */
void album_refresh(Album *album);
/* `is_healthy` says that no fault is open. */
void album_add(Album *album, GstBuffer *frame, const GstCaps *caps, gboolean is_healthy);

/* Gives the start of a fault, which began `age` ago, the latest picture and the last healthy one.
 * With a state, it saves them and names their files. */
void album_illustrate(Album *album, GstStructure *event, GstClockTime age);

/* NULL before the first. `taken` gets microseconds since 1970. */
GBytes *album_get_latest(Album *album, gint64 *taken);
