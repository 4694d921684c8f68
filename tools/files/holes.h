/* Finds where frames are missing, from their times alone. */
#pragma once

#include "tools/files/events.h"

/* A step from one frame to the next is held against this many on either side. */
#define HOLES_NEIGHBOURS 7

/* All zero has seen no frame. */
typedef struct {
  GstClockTime times[2 * HOLES_NEIGHBOURS + 2]; /* of the latest frames, as a ring */
  guint64 n_frames;
} Holes;

void holes_add_frame(Holes *holes, GstClockTime time, Events *events);
void holes_finish(const Holes *holes, Events *events);
