/* The events of every camera, as JSON Lines. Any thread may write. */
#pragma once

#include <gst/gst.h>

typedef struct EventLog EventLog;

/* Appends to the file, or writes to standard output if `path` is NULL. */
EventLog *event_log_open(const char *path, GError **error);
void event_log_free(EventLog *log);

/* `time` is in microseconds since 1970. A line that cannot be written goes to standard error
 * instead, and wakes the default main context. */
void event_log_write(EventLog *log, gint64 time, const char *camera, const GstStructure *event);
gboolean event_log_has_failed(EventLog *log);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventLog, event_log_free)
