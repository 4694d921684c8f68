#include "tools/fleet/service/roster.h"

/* When no camera has stopped for this long, the rest are stuck in a driver or a library. */
#define STOP_PATIENCE (10 * G_TIME_SPAN_SECOND)
#define STOP_POLL (20 * G_TIME_SPAN_MILLISECOND)

struct Roster {
  CameraDuties duties;
  GPtrArray *wanted; /* CameraConfigs */
  GPtrArray *cameras;
  GHashTable *running, *leaving; /* Cameras by name */
  GHashTable *views;             /* GBytes by name, from a camera that has left to its successor */
  gint64 deadline;               /* for the next camera to leave */
  RosterOutcome outcome;
};

Roster *roster_new(const CameraDuties *duties) {
  Roster *roster = g_new(Roster, 1);
  *roster = (Roster){
      *duties,
      g_ptr_array_new_with_free_func((GDestroyNotify)camera_config_unref),
      g_ptr_array_new(),
      g_hash_table_new(g_str_hash, g_str_equal),
      g_hash_table_new(g_str_hash, g_str_equal),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
  };
  return roster;
}

static void start_wanted(Roster *roster) {
  g_ptr_array_set_size(roster->cameras, 0);
  for (guint i = 0; i < roster->wanted->len; i++) {
    CameraConfig *config = roster->wanted->pdata[i];
    Camera *camera = g_hash_table_lookup(roster->running, config->name);
    if (g_hash_table_contains(roster->leaving, config->name))
      continue;
    if (!camera) {
      GBytes *view = g_hash_table_lookup(roster->views, config->name);
      camera = camera_start(config, &roster->duties, view ? g_bytes_ref(view) : NULL);
      g_hash_table_insert(roster->running, config->name, camera);
    }
    g_ptr_array_add(roster->cameras, camera);
  }
  g_hash_table_remove_all(roster->views);
}

static gboolean see_off(gpointer name, gpointer camera, gpointer data) {
  Roster *roster = data;
  if (!camera_is_finished(camera))
    return FALSE;
  g_autofree char *key = g_strdup(name);
  GBytes *view = NULL;
  if (!camera_join(camera, &view))
    roster->outcome = MAX(roster->outcome, ROSTER_FILE_FAILED);
  if (view)
    g_hash_table_insert(roster->views, g_steal_pointer(&key), view);
  roster->deadline = g_get_monotonic_time() + STOP_PATIENCE;
  return TRUE;
}

static gboolean abandon(gpointer name, gpointer camera, gpointer data) {
  camera_abandon(camera);
  ((Roster *)data)->outcome = ROSTER_STUCK;
  return TRUE;
}

void roster_settle(Roster *roster) {
  guint gone = g_hash_table_foreach_remove(roster->leaving, see_off, roster);
  if (g_get_monotonic_time() > roster->deadline)
    gone += g_hash_table_foreach_remove(roster->leaving, abandon, roster);
  if (gone > 0)
    start_wanted(roster);
}

void roster_follow(Roster *roster, GPtrArray *configs) {
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_set_size(roster->wanted, 0);
  for (guint i = 0; i < configs->len; i++) {
    CameraConfig *config = configs->pdata[i];
    g_ptr_array_add(roster->wanted, camera_config_ref(config));
    g_hash_table_insert(by_name, config->name, config);
  }
  for (guint i = 0; i < roster->cameras->len; i++) {
    Camera *camera = roster->cameras->pdata[i];
    const CameraConfig *old = camera_get_config(camera);
    const CameraConfig *new = g_hash_table_lookup(by_name, old->name);
    if (new &&camera_config_equal(old, new))
      continue;
    camera_stop(camera);
    g_hash_table_remove(roster->running, old->name);
    g_hash_table_insert(roster->leaving, old->name, camera);
    roster->deadline = g_get_monotonic_time() + STOP_PATIENCE;
  }
  start_wanted(roster);
}

GPtrArray *roster_get_cameras(Roster *roster) {
  return roster->cameras;
}

gboolean roster_is_finished(Roster *roster) {
  for (guint i = 0; i < roster->cameras->len; i++)
    if (!camera_is_finished(roster->cameras->pdata[i]))
      return FALSE;
  return roster->cameras->len > 0 && g_hash_table_size(roster->leaving) == 0;
}

RosterOutcome roster_close(Roster *roster) {
  g_autoptr(GPtrArray) none = g_ptr_array_new();
  roster_follow(roster, none);
  while (g_hash_table_size(roster->leaving) > 0) {
    g_usleep(STOP_POLL);
    roster_settle(roster);
  }
  RosterOutcome outcome = roster->outcome;
  g_ptr_array_unref(roster->wanted);
  g_ptr_array_unref(roster->cameras);
  g_hash_table_unref(roster->running);
  g_hash_table_unref(roster->leaving);
  g_hash_table_unref(roster->views);
  g_free(roster);
  return outcome;
}
