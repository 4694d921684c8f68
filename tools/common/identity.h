/* Keeps a command from writing over what it reads, or two outputs into one file. */
#pragma once

#include <glib.h>

/* Fails if an output is the same file as an input or as another output, whatever the names and
 * links. Entries may be NULL. An output need not exist yet, and devices and pipes may be shared. */
gboolean identity_check(const char *const *outputs, guint n_outputs, const char *const *inputs,
                        guint n_inputs, GError **error);

/* Where writing to `path` lands, at the end of any symbolic links. That file need not exist. */
char *identity_resolve(const char *path);
