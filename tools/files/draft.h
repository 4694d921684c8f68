/* An output that is written beside its place, and put there only when the run has a result. A
 * failure or a signal before then leaves the old file as it was. */
#pragma once

#include <glib.h>

#define MAX_DRAFTS 40

/* All zero is no output. */
typedef struct {
  char *name;   /* as it was typed */
  char *path;   /* where to write; `name` itself for a pipe or a device */
  char *folder; /* holds `path`, and is NULL for those */
  gboolean appends;
} Draft;

/* Whether `name` is one of the process's open files, such as /dev/stdout. */
gboolean draft_is_descriptor(const char *name);
/* Whether it is that, a pipe or a device, which are written to directly. */
gboolean draft_is_stream(const char *name);

/* `name` may be NULL. A draft that appends to a CSV file starts with that file's header. */
gboolean draft_open(Draft *draft, const char *name, gboolean appends, GError **error);
/* Forgets what has been written, unless that went to a stream. */
gboolean draft_start_over(const Draft *draft, GError **error);
/* Before anything is written: whether it adds to a CSV file whose header lacks this word. */
gboolean draft_lacks_column(const Draft *draft, const char *word);
gboolean draft_commit(Draft *draft, GError **error);
void draft_clear(Draft *draft);

/* Makes an error speak of the output, where it speaks of the draft. */
void draft_reword(const Draft *draft, GError *error);
