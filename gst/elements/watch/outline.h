/* Where in the frame the view is judged, excluded and lost, for whoever draws it. */
#pragma once

#include "gst/elements/watch/view/comparison.h"
#include "gst/results/record.h"
#include "gst/video/rectangle.h"

/* Starts as zeros. Both are arrays of GstNppRectangle in the frame's pixels. */
typedef struct {
  GArray *excluded, *lost;
} WatchOutline;

void watch_outline_clear(WatchOutline *outline);

/* `comparison` may be NULL. */
void watch_outline_trace(WatchOutline *outline, GstNppRectangle roi, const WatchSurvey *survey,
                         const WatchComparison *comparison);

/* Adds `roi`, `excluded` and `lost`. */
void watch_outline_report(const WatchOutline *outline, GstNppRectangle roi, GstNppRecord *record);
