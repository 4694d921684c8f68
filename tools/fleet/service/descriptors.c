#include "tools/fleet/service/descriptors.h"

#include <sys/resource.h>

#include "tools/common/text.h"
#include "tools/fleet/config.h"
#include "tools/fleet/service/server.h"

/* For the CUDA driver, the log, the receivers, GLib's own threads, and plugins while they load. */
#define SHARED_DESCRIPTORS 64

/* What a connection holds, with room for looking up a name or reading a mask. HLS has a connection
 * for its playlists and one for each of its streams, and UDP has several sockets. */
static guint count_for_camera(const CameraConfig *camera) {
  static const struct {
    const char *scheme;
    guint count;
  } needs[] = {{"rtsp", 7}, {"rtspt", 7}, {"rtsps", 7}, {"file", 8}, {"http", 16}, {"https", 16}};
  for (size_t i = 0; i < G_N_ELEMENTS(needs); i++)
    if (gst_uri_has_protocol(camera->uri, needs[i].scheme))
      return needs[i].count;
  return 24;
}

static guint count_open(void) {
  g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
  guint count = 0;
  while (folder && g_dir_read_name(folder))
    count++;
  return count;
}

gboolean descriptors_reserve(GPtrArray *cameras, GError **error) {
  /* Later calls would count the running cameras' too. */
  static guint at_start;
  at_start = at_start ? at_start : count_open();
  guint needed = at_start + SHARED_DESCRIPTORS + 2 * SERVER_MAX_CONNECTIONS;
  for (guint i = 0; i < cameras->len; i++)
    needed += count_for_camera(cameras->pdata[i]);
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
    limit.rlim_cur = limit.rlim_max;
  return needed <= limit.rlim_cur ||
         fail(error,
              "These cameras need up to %u file descriptors, and the limit is %lu; raise it with "
              "\"ulimit -n\" or systemd's LimitNOFILE, or watch fewer",
              needed, (unsigned long)limit.rlim_cur);
}
