/* nppwatch's detectors without video: a camera whose figures and maps are made by hand. */
#pragma once

#include "gst/elements/watch/health.h"

#define MILLISECOND G_GUINT64_CONSTANT(1000000)

#define PICTURE .level = 0.5, .highlight = 0.8, .shadow = 0.3, .contrast = 0.2
#define MOVING .has_change = TRUE, .change = 0.015, .change_peak = 0.5

typedef struct {
  WatchHealth *health;
  WatchThresholds thresholds;
  guint64 now, period;
  WatchRegion regions[2];
  guint n_regions;
  GString *events; /* "+black@1000 -black@4000 ", in milliseconds; a reason follows in brackets */
} Camera;

void camera_set_up(Camera *camera, gconstpointer data);
void camera_tear_down(Camera *camera, gconstpointer data);

#define BEHAVIOUR(name) static void name(Camera *camera, gconstpointer data)
#define ADD_BEHAVIOUR(group, name)                                                                 \
  g_test_add("/" group "/" #name, Camera, NULL, camera_set_up, name, camera_tear_down)

/* Cells with detail, of which the first `changed` from the middle on have this peak. */
WatchCells camera_make_cells(int changed, float peak);

/* One frame. `survey` may be NULL. */
void camera_show_maps(Camera *camera, const WatchEvidence *evidence, const WatchCells *cells,
                      const WatchSurvey *survey);

/* With no survey. A change that is more than slight is in every cell, and any other in one. */
void camera_show(Camera *camera, const WatchEvidence *evidence, int frames);

/* The events so far. */
const char *camera_tell(Camera *camera);
/* The same after the pipeline has been stopped. */
const char *camera_finish(Camera *camera);
