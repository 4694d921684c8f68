#include "gst/elements/watch/store.h"

#include "gst/elements/watch/view/format.h"
#include "gst/failure.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The light in a view goes stale, but flash memory wears. */
#define SAVE_INTERVAL (600 * GST_SECOND)

void watch_store_clear(WatchStore *store) {
  g_clear_pointer(&store->bytes, g_bytes_unref);
  g_clear_pointer(&store->path, g_free);
}

/* Replacing a link would leave its target behind. */
static char *resolve(const char *path) {
  char *real = realpath(path, NULL);
  char *resolved = g_canonicalize_filename(real ? real : path, NULL);
  free(real);
  return resolved;
}

static gboolean is_at(const char *path, const char *other) {
  g_autofree char *resolved = other ? resolve(other) : NULL;
  return g_strcmp0(path, resolved) == 0;
}

gboolean watch_store_open(WatchStore *store, const char *location, const char *log,
                          const char *mask, GError **error) {
  g_clear_pointer(&store->path, g_free);
  store->is_read = store->has_failed = FALSE;
  if (!location || !*location)
    return TRUE;
  g_autofree char *path = resolve(location);
  g_autofree char *folder = g_path_get_dirname(path);
  gboolean exists = g_file_test(path, G_FILE_TEST_EXISTS);
  if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return GST_NPP_BAD_SETTING(error, "Bad view-location: %s is not a file", location);
  if (is_at(path, log) || is_at(path, mask))
    return GST_NPP_BAD_SETTING(error, "Bad view-location: %s is also the %s", location,
                               is_at(path, log) ? "log" : "mask");
  if (access(folder, W_OK | X_OK) != 0 || (exists && access(path, R_OK) != 0))
    return GST_NPP_FAIL(error, RESOURCE, OPEN_READ_WRITE, "Bad view-location: %s: %s", location,
                        g_strerror(errno));
  store->path = g_steal_pointer(&path);
  return TRUE;
}

GBytes *watch_store_get_bytes(WatchStore *store) {
  GST_OBJECT_LOCK(store->element);
  GBytes *bytes = store->bytes ? g_bytes_ref(store->bytes) : NULL;
  GST_OBJECT_UNLOCK(store->element);
  return bytes;
}

/* What the application has given comes before what was learned meanwhile. */
static void keep_bytes(WatchStore *store, GBytes *bytes, gboolean is_given) {
  GST_OBJECT_LOCK(store->element);
  if (is_given || !store->is_given) {
    g_clear_pointer(&store->bytes, g_bytes_unref);
    store->bytes = bytes ? g_bytes_ref(bytes) : NULL;
    store->is_given = is_given;
  }
  GST_OBJECT_UNLOCK(store->element);
}

void watch_store_set_bytes(WatchStore *store, GBytes *bytes) {
  keep_bytes(store, bytes, TRUE);
}

/* ---- Loading ---- */

static void warn(WatchStore *store, char *text) {
  gst_element_message_full(store->element, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR,
                           GST_RESOURCE_ERROR_FAILED, g_utf8_make_valid(text, -1), NULL, __FILE__,
                           G_STRFUNC, __LINE__);
  g_free(text);
}

static const char *load_bytes(WatchStore *store, WatchView *view, GBytes *bytes) {
  g_autofree WatchScene *scene = g_new(WatchScene, 1);
  const char *problem = watch_format_decode(bytes, scene);
  if (!problem) {
    watch_view_set_scene(view, scene);
    keep_bytes(store, bytes, FALSE);
  }
  return problem;
}

/* A file that cannot be moved out of the way is never written. */
static void set_aside(WatchStore *store, const char *problem) {
  g_autofree char *aside = g_strconcat(store->path, ".damaged", NULL);
  for (int number = 2; g_file_test(aside, G_FILE_TEST_EXISTS); number++) {
    g_free(aside);
    aside = g_strdup_printf("%s.damaged-%d", store->path, number);
  }
  if (g_rename(store->path, aside) == 0) {
    warn(store,
         g_strdup_printf("The view in %s %s. It is kept as %s, and the view is learned again",
                         store->path, problem, aside));
    return;
  }
  warn(store, g_strdup_printf("The view in %s %s, and cannot be set aside: %s", store->path,
                              problem, g_strerror(errno)));
  g_clear_pointer(&store->path, g_free);
}

static void load_file(WatchStore *store, WatchView *view) {
  GStatBuf status;
  if (g_stat(store->path, &status) != 0)
    return;
  char *contents = NULL;
  gsize length = 0;
  gboolean is_read = status.st_size > WATCH_FORMAT_MAX_BYTES ||
                     g_file_get_contents(store->path, &contents, &length, NULL);
  g_autoptr(GBytes) bytes = g_bytes_new_take(contents, length);
  const char *problem = is_read ? load_bytes(store, view, bytes) : "cannot be read";
  if (problem)
    set_aside(store, problem);
}

void watch_store_load(WatchStore *store, WatchView *view) {
  if (store->path && !store->is_read)
    load_file(store, view);
  store->is_read = TRUE;
  GST_OBJECT_LOCK(store->element);
  gboolean is_given = store->is_given;
  store->is_given = FALSE;
  GST_OBJECT_UNLOCK(store->element);
  if (!is_given)
    return;
  g_autoptr(GBytes) bytes = watch_store_get_bytes(store);
  const char *problem = bytes ? load_bytes(store, view, bytes) : NULL;
  if (problem)
    warn(store, g_strdup_printf("The view that was set %s, and is not used", problem));
  if (!bytes)
    watch_view_set_scene(view, NULL);
}

/* ---- Saving ---- */

void watch_store_save(WatchStore *store, const WatchView *view) {
  const WatchScene *scene = watch_view_get_scene(view);
  /* Before its first survey, the view is not yet the file's. */
  if (!store->is_read)
    return;
  g_autoptr(GBytes) bytes = scene ? watch_format_encode(scene) : NULL;
  keep_bytes(store, bytes, FALSE);
  if (!bytes || !store->path)
    return;
  g_autoptr(GError) error = NULL;
  gboolean had_failed = store->has_failed;
  store->has_failed = !g_file_set_contents_full(store->path, g_bytes_get_data(bytes, NULL),
                                                (gssize)g_bytes_get_size(bytes),
                                                G_FILE_SET_CONTENTS_CONSISTENT, 0600, &error);
  if (error && !had_failed)
    warn(store, g_strdup_printf("Could not save the view: %s", error->message));
}

void watch_store_update(WatchStore *store, const WatchView *view, guint64 now) {
  guint edition = watch_view_get_edition(view);
  if (edition == store->edition && now - store->saved_at < SAVE_INTERVAL)
    return;
  store->edition = edition;
  store->saved_at = now;
  watch_store_save(store, view);
}
