/* The events of every camera, as JSON Lines. Any thread may write, and none waits for the output.
 * A line that the output refuses, or has no room for, goes to standard error instead. */
#pragma once

#include <gst/gst.h>

typedef struct EventLog EventLog;

/* Of the name only. */
gboolean event_log_check(const char *path, GError **error);
/* Appends to the file, or writes to standard output if `path` is NULL. */
EventLog *event_log_open(const char *path, GError **error);
/* Waits a little for the lines that are left. False unless every line reached the output. */
gboolean event_log_close(EventLog *log);

/* Later lines go to the file that now has the log's name. */
void event_log_reopen(EventLog *log);

void event_log_write(EventLog *log, const GstStructure *line);
/* With its line end. */
char *event_to_json(const GstStructure *line);

/* Whether the output has refused a line. That wakes the default main context. */
gboolean event_log_has_failed(EventLog *log);
guint64 event_log_count_unlogged(EventLog *log);
