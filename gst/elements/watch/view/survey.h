/* A small copy of the roi, taken twice a second. It is the same size for any frame, so a view that
 * is learned from surveys holds at any resolution. */
#pragma once

#include <glib.h>

#define WATCH_SURVEY_COLUMNS 192
#define WATCH_SURVEY_ROWS 108
#define WATCH_SURVEY_INTERVAL G_GUINT64_CONSTANT(500000000) /* nanoseconds */

/* In shares of the frame's width and height. */
typedef struct {
  float x, y, width, height;
} WatchPlace;

typedef struct {
  float means[WATCH_SURVEY_ROWS][WATCH_SURVEY_COLUMNS]; /* shares of the nominal range */
  gboolean has_holes;                                   /* means that are masked, which are NaN */
  WatchPlace place;
} WatchSurvey;
