/* One pass of a video through elements, and their messages. */
#pragma once

#include "tools/common/pipeline.h"
#include "tools/reader/feed.h"

typedef struct {
  GstElement *pipeline;
  GstPad *drain;
} Run;

/* Elements are then added to `pipeline`. */
void run_init(Run *run, ResultHandler handler, gpointer data);
/* Stops the pipeline, and with it every call of its handler. */
void run_clear(Run *run);

/* Plays the pipeline, which ends with `last`. */
gboolean run_start(Run *run, GstElement *last, GError **error);

/* Shows new warnings, and fails with the first error of an element. */
gboolean run_check(Run *run, GError **error);
/* The same after a frame, with what its push returned. */
gboolean run_advance(Run *run, const Frame *frame, GstFlowReturn flow, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)
