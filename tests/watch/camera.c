#include "tests/watch/camera.h"

#define SLIGHT_CHANGE 0.001

static void note(const WatchEvent *event, gpointer data) {
  GString *events = data;
  g_string_append_printf(events, "%s%c%s%s%s@%" G_GUINT64_FORMAT, events->len ? " " : "",
                         event->is_start ? '+' : '-', watch_kind_name(event->kind),
                         event->region ? ":" : "", event->region ? event->region->name : "",
                         event->at.elapsed / MILLISECOND);
  if (event->reason)
    g_string_append_printf(events, "(%s)", event->reason);
}

void camera_set_up(Camera *camera, gconstpointer data) {
  *camera = (Camera){.thresholds = watch_default_thresholds,
                     .period = 100 * MILLISECOND,
                     .regions = {{"door"}, {"road"}},
                     .events = g_string_new("")};
  camera->health = watch_health_new((WatchListener){note, camera->events});
}

void camera_tear_down(Camera *camera, gconstpointer data) {
  watch_health_free(camera->health);
  g_string_free(camera->events, TRUE);
}

WatchCells camera_make_cells(int changed, float peak) {
  WatchCells cells = {0};
  for (int i = 0; i < WATCH_CELLS; i++) {
    int cell = (WATCH_CELLS / 2 + i) % WATCH_CELLS;
    cells.count[cell] = 100;
    cells.variance[cell] = 0.01F;
    cells.peak[cell] = i < changed ? peak : 0;
  }
  return cells;
}

void camera_show_maps(Camera *camera, const WatchEvidence *evidence, const WatchCells *cells,
                      const WatchSurvey *survey) {
  WatchFrame frame = {{camera->now},
                      {camera->now + camera->period},
                      *evidence,
                      .cells = cells,
                      .survey = survey,
                      .regions = camera->regions,
                      .n_regions = camera->n_regions};
  watch_health_judge(camera->health, &camera->thresholds, &frame);
  camera->now += camera->period;
}

void camera_show(Camera *camera, const WatchEvidence *evidence, int frames) {
  WatchCells cells = camera_make_cells(evidence->change > SLIGHT_CHANGE ? WATCH_CELLS : 1,
                                       (float)evidence->change_peak);
  for (int i = 0; i < frames; i++)
    camera_show_maps(camera, evidence, &cells, NULL);
}

const char *camera_tell(Camera *camera) {
  return camera->events->str;
}

const char *camera_finish(Camera *camera) {
  watch_health_close(camera->health, &(WatchMoment){camera->now}, FALSE);
  return camera_tell(camera);
}
