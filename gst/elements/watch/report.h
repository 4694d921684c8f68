/* nppwatch's events and figures as the fields that users read. */
#pragma once

#include "gst/elements/watch/health.h"
#include "gst/results/origin.h"

void watch_report_event(GstNppRecord *record, const WatchEvent *event, GstNppOrigin origin);

/* Every field that an event can have, in the order of a CSV log's columns, and then NULL. */
const char **watch_report_list_columns(void);

/* Adds a judged frame's figures and the open events to its common fields. */
void watch_report_frame(GstNppRecord *record, const WatchFrame *frame, const WatchHealth *health);
