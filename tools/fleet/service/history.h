/* The latest faults and outages, with their pictures, for the status page. One that is open is
 * never forgotten. Any thread may call it. */
#pragma once

#include "tools/fleet/monitor.h"

typedef struct History History;

History *history_new(void);
void history_free(History *history);

void history_add(History *history, const CameraEvent *event);

/* A JSON array, newest first. Times are microseconds since 1970. */
void history_append_json(History *history, GString *json);

/* `field` is ALBUM_PICTURE or ALBUM_HEALTHY. NULL if there is none. */
GBytes *history_get_picture(History *history, guint64 number, const char *field);
