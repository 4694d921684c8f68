#include "tools/files/holes.h"

#include <stdlib.h>

/* A lost frame doubles a step, less any rounding of the clock. Pulldown makes it 1.5 times as long.
 */
#define LEAST_STEPS 1.8

static GstClockTime time_of(const Holes *holes, guint64 frame) {
  return holes->times[frame % G_N_ELEMENTS(holes->times)];
}

static GstClockTime step_after(const Holes *holes, guint64 frame) {
  return time_of(holes, frame + 1) - time_of(holes, frame);
}

static int by_length(const void *a, const void *b) {
  GstClockTime first = *(const GstClockTime *)a;
  GstClockTime second = *(const GstClockTime *)b;
  return (first > second) - (first < second);
}

/* Of the steps after these frames; 0 if there are none. */
static GstClockTime median_step(const Holes *holes, guint64 first, guint64 end) {
  GstClockTime steps[HOLES_NEIGHBOURS] = {0};
  for (guint64 frame = first; frame < end; frame++)
    steps[frame - first] = step_after(holes, frame);
  qsort(steps, end - first, sizeof *steps, by_length);
  return steps[end > first ? (end - first - 1) / 2 : 0];
}

/* The slower side counts, so that a change of frame rate is no hole. A frame that is merely late is
 * followed by an early one, and one that is early by a long step. */
static void judge_step(const Holes *holes, guint64 frame, Events *events) {
  guint64 n_steps = holes->n_frames - 1;
  GstClockTime before = median_step(holes, frame - MIN(frame, HOLES_NEIGHBOURS), frame);
  GstClockTime after = median_step(holes, frame + 1, MIN(frame + 1 + HOLES_NEIGHBOURS, n_steps));
  GstClockTime usual = MAX(before, after);
  GstClockTime previous = frame > 0 ? step_after(holes, frame - 1) : usual;
  GstClockTime next = frame + 1 < n_steps ? step_after(holes, frame + 1) : usual;
  double made_up = (double)(usual - MIN(previous, usual)) + (double)(usual - MIN(next, usual));
  if (usual > 0 && (double)step_after(holes, frame) - made_up >= LEAST_STEPS * (double)usual)
    events_add_hole(events, time_of(holes, frame) + usual, time_of(holes, frame + 1));
}

void holes_add_frame(Holes *holes, GstClockTime time, Events *events) {
  holes->times[holes->n_frames++ % G_N_ELEMENTS(holes->times)] = time;
  if (holes->n_frames >= HOLES_NEIGHBOURS + 2)
    judge_step(holes, holes->n_frames - HOLES_NEIGHBOURS - 2, events);
}

void holes_finish(const Holes *holes, Events *events) {
  guint64 n_steps = holes->n_frames - 1;
  for (guint64 frame = n_steps - MIN(n_steps, HOLES_NEIGHBOURS); frame < n_steps; frame++)
    judge_step(holes, frame, events);
}
