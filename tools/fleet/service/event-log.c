#include "tools/fleet/service/event-log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "gst/results/log.h"
#include "gst/results/text.h"
#include "tools/common/text.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/spool.h"

/* About a kilobyte each. */
#define MAX_WAITING_LINES 20000

struct EventLog {
  char *path;      /* NULL for standard output */
  GstNppLog *file; /* the spool's thread's */
  Spool *spool;    /* of GstStructures */
  atomic_bool wants_reopening, is_blocked, has_failed;
  atomic_ullong unlogged;
};

char *event_to_json(const GstStructure *line) {
  GString *json = g_string_new(NULL);
  gst_npp_text_append_json(json, line);
  return g_string_free(json, FALSE);
}

static void divert(EventLog *log, const GstStructure *line) {
  g_autofree char *json = event_to_json(line);
  notice_verbatim(json);
  log->unlogged++;
}

static void divert_blocked(gpointer line, gpointer data) {
  EventLog *log = data;
  if (gst_structure_n_fields(line) == 0)
    return;
  if (!atomic_exchange(&log->is_blocked, TRUE))
    notice("%s is blocked, so its events follow here", log->path ? log->path : "Standard output");
  divert(log, line);
}

static void reopen(EventLog *log) {
  g_autoptr(GError) error = NULL;
  GstNppLog *file = gst_npp_log_open(log->path, TRUE, &error);
  if (!file) {
    notice("%s; events still go to the old file", error->message);
    return;
  }
  gst_npp_log_close(log->file);
  log->file = file;
}

static gboolean print_line(const GstStructure *line, GError **error) {
  g_autofree char *json = event_to_json(line);
  return spool_write_text(STDOUT_FILENO, json) ||
         fail(error, "Standard output: %s", g_strerror(errno));
}

/* A line without fields only wakes the thread. */
static void write_line(gpointer line, gpointer data) {
  EventLog *log = data;
  if (atomic_exchange(&log->wants_reopening, FALSE))
    reopen(log);
  g_autoptr(GError) error = NULL;
  if (gst_structure_n_fields(line) == 0 ||
      (log->file ? gst_npp_log_write(log->file, line, &error) : print_line(line, &error)))
    return;
  if (!atomic_exchange(&log->has_failed, TRUE))
    notice("%s", error->message);
  divert(log, line);
  g_main_context_wakeup(NULL);
}

gboolean event_log_check(const char *path, GError **error) {
  const char *extension = path ? strrchr(path, '.') : NULL;
  return !extension || g_ascii_strcasecmp(extension, ".jsonl") == 0 || strchr(extension, '/') ||
         fail(error, "%s: Events are JSON Lines, so the name must end in .jsonl", path);
}

EventLog *event_log_open(const char *path, GError **error) {
  GstNppLog *file = path ? gst_npp_log_open(path, TRUE, error) : NULL;
  if (path && !file)
    return NULL;
  EventLog *log = g_new0(EventLog, 1);
  log->path = g_strdup(path);
  log->file = file;
  log->spool = spool_new(MAX_WAITING_LINES, write_line, log, (GDestroyNotify)gst_structure_free);
  return log;
}

gboolean event_log_close(EventLog *log) {
  if (!spool_finish(log->spool, divert_blocked))
    return FALSE;
  gboolean is_whole = log->unlogged == 0;
  g_clear_pointer(&log->file, gst_npp_log_close);
  g_free(log->path);
  g_free(log);
  return is_whole;
}

static void submit(EventLog *log, GstStructure *line) {
  if (spool_push(log->spool, line))
    return;
  divert_blocked(line, log);
  gst_structure_free(line);
}

void event_log_reopen(EventLog *log) {
  log->wants_reopening = log->path != NULL;
  submit(log, gst_structure_new_empty("line"));
}

void event_log_write(EventLog *log, const GstStructure *line) {
  submit(log, gst_structure_copy(line));
}

gboolean event_log_has_failed(EventLog *log) {
  return log->has_failed;
}

guint64 event_log_count_unlogged(EventLog *log) {
  return log->unlogged;
}
