/* One pass of a video through elements: their messages, and the progress bar. */
#pragma once

#include "tools/common/pipeline.h"
#include "tools/reader/feed.h"

typedef struct {
  GstElement *pipeline;
  GstPad *drain;
  GHashTable *warnings; /* those already shown */
  gboolean draws;
  GstClockTime length;
  gint64 started, drawn; /* the monotonic clock */
} Run;

/* Elements are then added to `pipeline`. */
void run_init(Run *run, ResultHandler handler, gpointer data);
/* Stops the pipeline, and with it every call of its handler. */
void run_clear(Run *run);

/* Plays the pipeline, which ends with `last`. There is a progress bar if `may_draw` and standard
 * error is a terminal. `length` may be NONE. */
gboolean run_start(Run *run, GstElement *last, GstClockTime length, gboolean may_draw,
                   GError **error);

/* Shows new warnings, and fails with the first error of an element. */
gboolean run_check(Run *run, GError **error);
/* The same after a frame, with what its push returned. */
gboolean run_advance(Run *run, const Frame *frame, GstFlowReturn flow, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)
