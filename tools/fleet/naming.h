/* What follows from cameras' names: their topics, their files, and which watcher has them. */
#pragma once

#include <glib.h>

/* Sets `id` and `stem` in each CameraConfig. */
void naming_identify(GPtrArray *cameras);

typedef struct {
  guint index, count; /* from 1 */
} Shard;

/* "2/3" */
gboolean shard_parse(const char *text, Shard *shard, GError **error);

/* A camera moves only to a shard that is added, or from one that is taken away. */
gboolean shard_has(Shard shard, const char *name);
