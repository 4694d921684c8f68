/* Posts an element's messages, and bounds those that wait on a bus that nobody reads. */
#pragma once

#include <gst/gst.h>

/* Shared with its messages, which may outlive the element. Any thread may post. */
typedef struct GstNppBacklog GstNppBacklog;

GstNppBacklog *gst_npp_backlog_new(void);
void gst_npp_backlog_unref(GstNppBacklog *backlog);

/* Takes the result, which weighs `bytes`, and posts it or counts it in the next one's `skipped`. Of
 * an event, which has `event`, `state` and perhaps `region`, the end is posted if and only if the
 * start was. */
void gst_npp_backlog_offer(GstNppBacklog *backlog, GstElement *element, GstStructure *result,
                           gsize bytes);

/* The same, for one that is never left out. */
void gst_npp_backlog_post(GstNppBacklog *backlog, GstElement *element, GstStructure *result,
                          gsize bytes);

/* For a new run. Messages of the last one count for as long as they stay unread. */
void gst_npp_backlog_restart(GstNppBacklog *backlog);
