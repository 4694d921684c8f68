/* Pipelines that share the process's one CUDA context. */
#pragma once

#include <gst/gst.h>

/* Called on streaming threads, which wait for it, so results never pile up on a bus. */
typedef void (*ResultHandler)(const GstStructure *result, gpointer data);

/* Element messages go to `handler`, which may be NULL. The bus keeps only errors, warnings, and
 * the ends of prerolling and of the stream. */
GstElement *pipeline_new(ResultHandler handler, gpointer data);

/* Stops the pipeline, and with it every call of its handler. */
void pipeline_free(GstElement *pipeline);

/* Adds an element of a kind that the command checked for at start, downstream of `upstream`
 * unless that is NULL. The pipeline owns it. */
GstElement *pipeline_add(GstElement *pipeline, GstElement *upstream, const char *factory);

/* The next message on the bus, or NULL after `timeout`. */
GstMessage *pipeline_pop(GstElement *pipeline, GstClockTime timeout);
