#include "tools/fleet/event-log.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "gst/locking.h"
#include "gst/log.h"
#include "gst/text.h"
#include "tools/common/result.h"
#include "tools/common/text.h"

struct EventLog {
  GstNppLog *file; /* NULL for standard output */
  GMutex lock;
  gboolean has_failed;
};

EventLog *event_log_open(const char *path, GError **error) {
  const char *extension = path ? strrchr(path, '.') : NULL;
  if (extension && g_ascii_strcasecmp(extension, ".jsonl") != 0 && !strchr(extension, '/')) {
    fail(error, "%s: Events are JSON Lines, so the name must end in .jsonl", path);
    return NULL;
  }
  g_autoptr(EventLog) log = g_new0(EventLog, 1);
  g_mutex_init(&log->lock);
  log->file = path ? gst_npp_log_open(path, TRUE, error) : NULL;
  return path && !log->file ? NULL : g_steal_pointer(&log);
}

void event_log_free(EventLog *log) {
  g_clear_pointer(&log->file, gst_npp_log_close);
  g_mutex_clear(&log->lock);
  g_free(log);
}

static GstStructure *new_line(gint64 time, const char *camera, const GstStructure *event) {
  g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
  g_autofree char *second = g_date_time_format(date, "%Y-%m-%dT%H:%M:%S");
  g_autofree char *when = g_strdup_printf("%s.%03dZ", second, (int)(time % G_USEC_PER_SEC / 1000));
  GstStructure *line =
      gst_structure_new("line", "time", G_TYPE_STRING, when, "camera", G_TYPE_STRING, camera, NULL);
  result_override(line, event);
  return line;
}

static gboolean print_line(const char *json, GError **error) {
  return (fputs(json, stdout) != EOF && fflush(stdout) == 0) ||
         fail(error, "Standard output: %s", g_strerror(errno));
}

void event_log_write(EventLog *log, gint64 time, const char *camera, const GstStructure *event) {
  g_autoptr(GstStructure) line = new_line(time, camera, event);
  g_autoptr(GString) json = g_string_new(NULL);
  gst_npp_text_append_json(json, line);
  g_autoptr(GError) error = NULL;
  GST_NPP_HOLD(&log->lock);
  if (log->file ? gst_npp_log_write(log->file, line, &error) : print_line(json->str, &error))
    return;
  if (!log->has_failed)
    complain("%s", error->message);
  fputs(json->str, stderr);
  log->has_failed = TRUE;
  g_main_context_wakeup(NULL);
}

gboolean event_log_has_failed(EventLog *log) {
  GST_NPP_HOLD(&log->lock);
  return log->has_failed;
}
