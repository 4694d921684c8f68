/* nppwatch's events and figures as the structures that users read. */
#pragma once

#include "gst/watch/health.h"
#include <gst/gst.h>

/* Every field that an event can have, ending with NULL. */
extern const char *const watch_report_columns[];

GstStructure *watch_report_event(const WatchEvent *event);

/* Adds a judged frame's figures and the open events to the base class's result. */
void watch_report_frame(GstStructure *result, const WatchFrame *frame, const WatchHealth *health);
