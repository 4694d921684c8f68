/* Each open event is a small file in the watcher's own folder. That is locked while the watcher
 * runs, and its time of modification is the watcher's last sign of life. */
#include "tools/fleet/service/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "tools/common/result.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/spool.h"

#define MAX_WAITING_CHANGES 20000
#define ENTRY_SUFFIX ".event"

struct Ledger {
  char *folder;
  int lock;
  Spool *spool; /* of Changes */
};

typedef struct {
  char *path;
  char *contents; /* NULL to delete the file */
} Change;

static void change_free(gpointer data) {
  Change *change = data;
  g_free(change->path);
  g_free(change->contents);
  g_free(change);
}

/* Motion comes and goes too often to wait for the disk. A power cut may thus leave a file empty. */
static void apply(gpointer data, gpointer unused) {
  const Change *change = data;
  if (change->contents)
    g_file_set_contents_full(change->path, change->contents, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                             NULL);
  else
    g_unlink(change->path);
}

Ledger *ledger_open(const Plan *plan) {
  g_autofree char *folder =
      g_strdup_printf("%s/open/%s", plan->options.texts[OPTION_STATE], plan->identity);
  int lock = g_mkdir_with_parents(folder, 0700) == 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
  if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) != 0) {
    notice("Open events are not being saved: %s: %s", folder,
           errno == EWOULDBLOCK ? "This watcher is running already" : g_strerror(errno));
    if (lock >= 0)
      close(lock);
    return NULL;
  }
  Ledger *ledger = g_new(Ledger, 1);
  *ledger = (Ledger){g_steal_pointer(&folder), lock,
                     spool_new(MAX_WAITING_CHANGES, apply, NULL, change_free)};
  return ledger;
}

static GPtrArray *list_entries(const Ledger *ledger) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) folder = g_dir_open(ledger->folder, 0, NULL);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (g_str_has_suffix(name, ENTRY_SUFFIX))
      g_ptr_array_add(paths, g_build_filename(ledger->folder, name, NULL));
  return paths;
}

void ledger_close(Ledger *ledger) {
  if (spool_finish(ledger->spool, NULL)) {
    /* Any that are left had their ends dropped by a full spool. */
    g_autoptr(GPtrArray) paths = list_entries(ledger);
    for (guint i = 0; i < paths->len; i++)
      g_unlink(paths->pdata[i]);
    g_rmdir(ledger->folder);
  }
  close(ledger->lock);
  g_free(ledger->folder);
  g_free(ledger);
}

static void end_entry(const char *contents, gint64 last_alive, Publisher publisher) {
  g_autoptr(GstStructure) entry = gst_structure_from_string(contents, NULL);
  g_autofree char *name = NULL, *id = NULL;
  gint64 began = 0;
  if (!entry || event_find_kind(entry) == WATCH_KINDS ||
      !gst_structure_get(entry, "camera", G_TYPE_STRING, &name, "id", G_TYPE_STRING, &id, "began",
                         G_TYPE_INT64, &began, NULL))
    return;
  WatchKind kind = event_find_kind(entry);
  gint64 ended = MAX(last_alive, began);
  g_autoptr(GstStructure) end =
      event_new_end(kind, result_region(entry), (ended - began) * GST_USECOND, "interrupted");
  publisher.publish(&(CameraEvent){&(CameraConfig){name, id}, ended, kind, FALSE, end},
                    publisher.data);
}

void ledger_settle(Ledger *ledger, Publisher publisher) {
  struct stat folder = {0};
  fstat(ledger->lock, &folder);
  gint64 last_alive = folder.st_mtim.tv_sec * G_USEC_PER_SEC + folder.st_mtim.tv_nsec / 1000;
  g_autoptr(GPtrArray) paths = list_entries(ledger);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *contents = NULL;
    if (g_file_get_contents(paths->pdata[i], &contents, NULL, NULL) && *contents)
      end_entry(contents, last_alive, publisher);
    g_unlink(paths->pdata[i]);
  }
}

static char *describe(const CameraEvent *event) {
  g_autoptr(GstStructure) entry = gst_structure_new(
      "open", "camera", G_TYPE_STRING, event->camera->name, "id", G_TYPE_STRING, event->camera->id,
      "event", G_TYPE_STRING, watch_kind_name(event->kind), "region", G_TYPE_STRING,
      result_region(event->fields), "began", G_TYPE_INT64, event->time, NULL);
  return gst_structure_to_string(entry);
}

void ledger_note(Ledger *ledger, const CameraEvent *event) {
  if (event->kind == WATCH_CUT)
    return;
  g_autofree char *key = g_strjoin("\n", event->camera->name, watch_kind_name(event->kind),
                                   result_region(event->fields), NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  Change *change = g_new(Change, 1);
  *change = (Change){g_strconcat(ledger->folder, "/", digest, ENTRY_SUFFIX, NULL),
                     result_is_start(event->fields) ? describe(event) : NULL};
  spool_push_over(ledger->spool, change);
}

void ledger_touch(Ledger *ledger) {
  futimens(ledger->lock, NULL);
}
