/* A progress bar on standard error, if that is a terminal. */
#pragma once

#include <gst/gst.h>

typedef struct {
  gboolean draws;
  GstClockTime length;
  gint64 started, drawn; /* the monotonic clock */
} Progress;

/* `length` may be NONE. */
Progress progress_start(GstClockTime length, gboolean may_draw);
void progress_show(Progress *progress, GstClockTime position);
/* Takes the bar away. */
void progress_clear(Progress *progress);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Progress, progress_clear)
