/* Tells the changes of a burnt-in clock or caption from motion. Text is thin, changes from one
 * frame to the next, and stays in its place. */
#pragma once

#include "gst/elements/gate/spots.h"

#define GATE_MAX_PLACES 8

/* In rows of the map, which may be a part of the frame. */
typedef struct {
  int top_margin, bottom_margin; /* the first row after the one, and the first of the other */
  int text_rows;                 /* the most that a line of text crosses */
} GatePage;

/* Where something like text has changed. Times are seconds. */
typedef struct {
  GateBox box;
  float quiet, ticking; /* see motion_ticks_follow() */
  float age;            /* since it last changed */
  float trust;          /* for this much longer it is a clock */
  gboolean is_used;
  gboolean is_racing;  /* its series has had rests too short for a clock of seconds */
  gboolean has_ticked; /* in this frame */
} GatePlace;

/* Where something has changed faintly and gradually in a margin. */
typedef struct {
  GateBox box;
  float time_left; /* until it is forgotten */
} GateCreep;

/* Starts as zeros, but for the page. */
typedef struct {
  GatePage page;
  GatePlace places[GATE_MAX_PLACES];
  GateCreep creeps[GATE_MAX_PLACES];
} GateClock;

/* Removes the spots that are text from those of a frame that came `seconds` after the last. */
void gate_clock_sift(GateClock *clock, float seconds, GateSpots *spots);
