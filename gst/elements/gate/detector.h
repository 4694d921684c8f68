/* Finds what moves in the frames of one source. */
#pragma once

#include "gst/elements/gate/spots.h"
#include "gst/measure/frame.h"

typedef struct {
  guint length;
  GstNppRectangle rectangles[GATE_MAX_SPOTS]; /* in luma pixels of the visible frame */
  double motions[GATE_MAX_SPOTS];
} GateFindings;

typedef struct GateDetector GateDetector;

/* Begins with a first frame, in which nothing can be found. */
GateDetector *gate_detector_new(const GstNppFrame *frame);
void gate_detector_free(GateDetector *detector);

/* Whether the frame can be compared with those before. If not, it needs a new detector. */
gboolean gate_detector_fits(const GateDetector *detector, const GstNppFrame *frame);

/* Takes a frame from `seconds` after the last, and returns its `motion`. That is 0 unless it is
 * above the threshold, and only then are the findings replaced. */
double gate_detector_judge(GateDetector *detector, const GstNppFrame *frame, double seconds,
                           double threshold, GateFindings *findings);
