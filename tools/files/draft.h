/* An output that is written beside its place, and put there only when the run has a result. A
 * failure or a signal before then leaves the old file as it was. */
#pragma once

#include <glib.h>

/* All zero is no output. */
typedef struct {
  char *name;   /* as it was typed */
  char *path;   /* where to write; `name` itself for a pipe or a device */
  char *folder; /* holds `path`, and is NULL for those */
  gboolean appends;
} Draft;

/* Whether `name` is one of the process's open files, such as /dev/stdout. */
gboolean draft_is_descriptor(const char *name);

/* `name` may be NULL. A draft that appends to a CSV file starts with that file's header. */
gboolean draft_open(Draft *draft, const char *name, gboolean appends, GError **error);
gboolean draft_commit(Draft *draft, GError **error);
void draft_clear(Draft *draft);

/* Makes an error speak of the output, where it speaks of the draft. */
void draft_reword(const Draft *draft, GError *error);
