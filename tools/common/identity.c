#include "tools/common/identity.h"

#include <sys/stat.h>

#include "tools/common/text.h"

/* As many as Linux follows. */
#define MAX_LINKS 40

char *identity_resolve(const char *path) {
  char *target = g_strdup(path);
  for (int links = 0; links < MAX_LINKS; links++) {
    g_autofree char *next = g_file_read_link(target, NULL);
    if (!next)
      break;
    g_autofree char *link = target;
    g_autofree char *folder = g_path_get_dirname(link);
    target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
  }
  return target;
}

/* A text that two names of one file share: its inode, or until it exists its folder's inode and its
 * name there. NULL for what holds no data to lose. */
static char *identify(const char *path) {
  struct stat status;
  if (!path)
    return NULL;
  if (stat(path, &status) == 0)
    return S_ISREG(status.st_mode) ? g_strdup_printf("%lu:%lu", status.st_dev, status.st_ino)
                                   : NULL;
  g_autofree char *target = identity_resolve(path);
  g_autofree char *folder = g_path_get_dirname(target);
  g_autofree char *name = g_path_get_basename(target);
  return stat(folder, &status) == 0
             ? g_strdup_printf("%lu:%lu/%s", status.st_dev, status.st_ino, name)
             : NULL;
}

gboolean identity_check(const char *const *outputs, guint n_outputs, const char *const *inputs,
                        guint n_inputs, GError **error) {
  g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < n_outputs; i++) {
    char *identity = identify(outputs[i]);
    if (identity && !g_hash_table_add(written, identity))
      return fail(error, "%s: Two outputs are this one file; each needs a file of its own",
                  outputs[i]);
  }
  for (guint i = 0; i < n_inputs && g_hash_table_size(written) > 0; i++) {
    g_autofree char *identity = identify(inputs[i]);
    if (identity && g_hash_table_contains(written, identity))
      return fail(error, "%s: An output would overwrite this input", inputs[i]);
  }
  return TRUE;
}
