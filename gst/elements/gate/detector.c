#include "gst/elements/gate/detector.h"

#include "gst/elements/gate/areas.h"
#include "gst/elements/gate/changes.h"
#include "gst/elements/gate/means.h"

/* Frames whose times stand still count as this many seconds apart. */
#define USUAL_STEP 0.04
/* Levels follow over seconds. After a longer pause than this they would only be forgotten. */
#define LONGEST_STEP 10.0

struct GateDetector {
  GateGrid grid;
  GateMeans *means;
  GateChanges *changes;
  GateClock clock;
  GateAreas areas;
};

GateDetector *gate_detector_new(const GstNppFrame *frame) {
  GateDetector *detector = g_new0(GateDetector, 1);
  detector->grid = gate_grid_of(frame->geometry);
  detector->means = gate_means_new(frame);
  GateMap map = gate_means_read(detector->means, frame);
  detector->changes = gate_changes_new(&map);
  detector->clock.page = gate_grid_find_page(&detector->grid);
  return detector;
}

void gate_detector_free(GateDetector *detector) {
  gate_changes_free(detector->changes);
  gate_means_free(detector->means);
  g_free(detector);
}

gboolean gate_detector_fits(const GateDetector *detector, const GstNppFrame *frame) {
  return gate_means_fit(detector->means, frame);
}

static void locate_areas(const GateDetector *detector, GateFindings *findings) {
  const GateSpots *areas = &detector->areas.areas;
  findings->length = areas->length;
  for (guint i = 0; i < areas->length; i++) {
    findings->rectangles[i] = gate_grid_locate(&detector->grid, areas->spots[i].box);
    findings->motions[i] = areas->spots[i].motion;
  }
}

double gate_detector_judge(GateDetector *detector, const GstNppFrame *frame, double seconds,
                           double threshold, GateFindings *findings) {
  float step = (float)(seconds > 0 ? MIN(seconds, LONGEST_STEP) : USUAL_STEP);
  GateMap map = gate_means_read(detector->means, frame);
  GateSpots spots;
  gate_changes_find(detector->changes, &map, step, (float)threshold, &spots);
  gate_clock_sift(&detector->clock, step, &spots);
  gate_areas_follow(&detector->areas, &spots, step, map.columns, map.rows);
  if (spots.length > 0)
    locate_areas(detector, findings);
  return gate_spots_find_peak(&spots);
}
