#include "tools/fleet/pictures/state.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <unistd.h>

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/fleet/notices.h"

/* A pruning frees one such part of the limit, and the next comes when that is used up. */
#define PARTS 10
/* Nothing else is counted or deleted. Such names sort by age. */
#define OWN_PICTURE "^\\d{8}T\\d{6}\\.\\d{6}Z-[\\w-]+\\.jpg$"

struct State {
  char *views, *pictures;
  guint64 limit;
  atomic_bool is_failing;

  GMutex lock;
  guint64 room; /* bytes that may be written before the next pruning */
};

gboolean state_check(const char *path, GError **error) {
  g_autofree char *nearest = g_canonicalize_filename(path, NULL);
  while (!g_file_test(nearest, G_FILE_TEST_EXISTS)) {
    g_autofree char *missing = nearest;
    nearest = g_path_get_dirname(missing);
  }
  if (!g_file_test(nearest, G_FILE_TEST_IS_DIR))
    return fail(error, "%s is not a folder", nearest);
  return access(nearest, W_OK | X_OK) == 0 || fail(error, "%s: %s", nearest, g_strerror(errno));
}

static int newest_first(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)b, *(char *const *)a);
}

/* It reads the folder afresh, which other watchers may share. */
static void prune(State *state, guint64 wanted) {
  g_autoptr(GRegex) is_own = g_regex_new(OWN_PICTURE, G_REGEX_RAW, 0, NULL);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) folder = g_dir_open(state->pictures, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_regex_match(is_own, name, 0, NULL))
      g_ptr_array_add(paths, g_build_filename(state->pictures, name, NULL));
  g_ptr_array_sort(paths, newest_first);

  state->room = MAX(state->limit / PARTS, wanted);
  guint64 used = state->room;
  for (guint i = 0; i < paths->len; i++) {
    GStatBuf status;
    used += g_lstat(paths->pdata[i], &status) == 0 ? status.st_size : 0;
    if (used > state->limit)
      g_unlink(paths->pdata[i]);
  }
}

static gboolean make_folder(const char *path, GError **error) {
  if (g_mkdir_with_parents(path, 0700) != 0)
    return fail(error, "%s: %s", path, g_strerror(errno));
  return state_check(path, error);
}

State *state_open(const char *path, guint64 limit, GError **error) {
  g_autofree char *root = g_canonicalize_filename(path, NULL);
  State *state = g_new(State, 1);
  *state = (State){g_build_filename(root, "views", NULL), g_build_filename(root, "pictures", NULL),
                   limit};
  g_mutex_init(&state->lock);
  if (!make_folder(state->views, error) || !make_folder(state->pictures, error)) {
    state_free(state);
    return NULL;
  }
  prune(state, 0);
  return state;
}

void state_free(State *state) {
  g_mutex_clear(&state->lock);
  g_free(state->views);
  g_free(state->pictures);
  g_free(state);
}

static char *locate_own(const State *state, const CameraConfig *camera, const char *extension) {
  return g_strdup_printf("%s/%s.%s", state->views, camera->stem, extension);
}

char *state_locate_view(const State *state, const CameraConfig *camera) {
  return locate_own(state, camera, "view");
}

static gboolean save(State *state, const char *path, GBytes *jpeg) {
  g_autoptr(GError) error = NULL;
  g_autofree char *folder = g_path_get_dirname(path);
  gboolean ok =
      make_folder(folder, &error) &&
      g_file_set_contents_full(path, g_bytes_get_data(jpeg, NULL), (gssize)g_bytes_get_size(jpeg),
                               G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                               0600, &error);
  if (!atomic_exchange(&state->is_failing, !ok) && !ok)
    notice("Pictures are not being saved: %s", error->message);
  return ok;
}

GBytes *state_load_healthy(const State *state, const CameraConfig *camera) {
  g_autofree char *path = locate_own(state, camera, "jpg");
  char *contents = NULL;
  gsize length = 0;
  return g_file_get_contents(path, &contents, &length, NULL) ? g_bytes_new_take(contents, length)
                                                             : NULL;
}

void state_save_healthy(State *state, const CameraConfig *camera, GBytes *jpeg) {
  g_autofree char *path = locate_own(state, camera, "jpg");
  save(state, path, jpeg);
}

static void make_room(State *state, guint64 size) {
  GST_NPP_HOLD(&state->lock);
  if (state->room < size)
    prune(state, size);
  state->room -= size;
}

char *state_save_picture(State *state, const CameraConfig *camera, gint64 time, const char *what,
                         GBytes *jpeg) {
  g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
  g_autofree char *second = g_date_time_format(date, "%Y%m%dT%H%M%S");
  g_autofree char *path = g_strdup_printf("%s/%s.%06dZ-%s-%s.jpg", state->pictures, second,
                                          (int)(time % G_USEC_PER_SEC), camera->stem, what);
  make_room(state, g_bytes_get_size(jpeg));
  return save(state, path, jpeg) ? g_steal_pointer(&path) : NULL;
}
