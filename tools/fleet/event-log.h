/* The events of every camera, as JSON Lines. Any thread may write, and none waits for the output.
 * A line that the output refuses, or has no room for, goes to standard error instead. */
#pragma once

#include <gst/gst.h>

typedef struct EventLog EventLog;

/* Appends to the file, or writes to standard output if `path` is NULL. */
EventLog *event_log_open(const char *path, GError **error);
/* Waits a little for the lines that are left. False unless every line reached the output. */
gboolean event_log_close(EventLog *log);

/* Later lines go to the file that now has the log's name. */
void event_log_reopen(EventLog *log);

/* `time` is in microseconds since 1970. */
void event_log_write(EventLog *log, gint64 time, const char *camera, const GstStructure *event);

/* Whether the output has refused a line. That wakes the default main context. */
gboolean event_log_has_failed(EventLog *log);
guint64 event_log_count_unlogged(EventLog *log);
