/* The figure `motion`: the change of a part of the picture that neither exposure nor noise
 * explains. Everything is a share of the nominal range. */
#pragma once

#include <glib.h>
#include <math.h>

/* Of the differences between a part and what it was. */
typedef struct {
  double rms, mean;
} MotionChange;

/* What is left of a deviation or an RMS without an independent part of it. */
static inline double motion_without(double total, double part) {
  return sqrt(MAX(total * total - part * part, 0));
}

/* The RMS of the differences, each less `exposure`. */
static inline double motion_beyond(MotionChange change, double exposure) {
  double square = change.rms * change.rms - 2 * exposure * change.mean + exposure * exposure;
  return sqrt(MAX(square, 0));
}

/* From 0 to 1. A part that stayed as it was while the rest changed has not moved. */
static inline double motion_weigh(MotionChange change, double exposure, double noise) {
  double unexposed = motion_beyond(change, exposure);
  double motion = motion_without(MIN(unexposed, change.rms), noise);
  return MIN(motion, 1);
}
