/* One pass of a video through elements: their messages, and the progress bar. */
#pragma once

#include "tools/common/pipeline.h"

typedef struct {
  GstElement *pipeline;
  GHashTable *warnings; /* those already shown */
  gboolean draws;
  GstClockTime length;
  gint64 started, drawn; /* the monotonic clock */
} Run;

/* Elements are then added to `pipeline`. */
void run_init(Run *run, ResultHandler handler, gpointer data);
/* Stops the pipeline, and with it every call of its handler. It may be called twice. */
void run_clear(Run *run);

/* Plays the pipeline, with a progress bar if `may_draw` and standard error is a terminal. `length`
 * may be NONE. */
gboolean run_start(Run *run, GstClockTime length, gboolean may_draw, GError **error);

/* After each frame, with what its push returned, and after the end. Shows new warnings, and fails
 * with the first error of an element. */
gboolean run_check(Run *run, GstFlowReturn flow, GstClockTime position, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)
