#include "tools/common/names.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/text.h"

const char *name_get_scheme(const char *name) {
  const char *scheme = g_uri_peek_scheme(name);
  return scheme && g_str_has_prefix(name + strlen(scheme), "://") ? scheme : NULL;
}

gboolean name_is_camera(const char *path) {
  return g_str_has_prefix(path, "/dev/video") || g_str_has_prefix(path, "/dev/v4l/");
}

gboolean name_check_file(const char *path, gboolean may_be_pipe, GError **error) {
  struct stat status;
  if (stat(path, &status) != 0)
    return fail(error, "%s", g_strerror(errno));
  if (S_ISDIR(status.st_mode))
    return fail(error, "This is a folder, not a video file");
  if (!S_ISREG(status.st_mode))
    return (may_be_pipe && !S_ISCHR(status.st_mode)) ||
           fail(error, "This is a %s or a device, not a video file",
                may_be_pipe ? "terminal" : "pipe");
  if (access(path, R_OK) != 0)
    return fail(error, "%s", g_strerror(errno));
  return status.st_size > 0 || fail(error, "The file is empty");
}
