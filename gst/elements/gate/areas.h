/* The moving areas: what has changed lately, with some room around it for a detector. */
#pragma once

#include "gst/elements/gate/spots.h"

/* Starts as zeros. */
typedef struct {
  GateSpots areas; /* as of the latest frame that moved; no two overlap */
  GateSpots newer, older;
  float age; /* of `newer`, in seconds */
} GateAreas;

/* Takes the spots of a frame that came `seconds` after the last, in a map of this size. */
void gate_areas_follow(GateAreas *areas, const GateSpots *spots, float seconds, int columns,
                       int rows);
