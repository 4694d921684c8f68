#include "gst/elements/gate/changes.h"

#include <math.h>
#include <string.h>

/* Seconds that a faint change must last. Someone who runs covers a cell for longer. */
#define LASTING 0.2F
/* A change is large from this many thresholds, if it is also this many times the recent flecks. */
#define LARGE 2.5F
#define FLECK_MARGIN 2.0F
/* However bad the flecks, a change of this share of the nominal range is large. */
#define ALWAYS_LARGE 0.18F
/* Flecks are forgotten with this time constant, in seconds. */
#define FLECK_MEMORY 5.0F
/* A fast car leaves brief changes too. None are taken for flecks in this many seconds after one. */
#define WAKE 0.5F
/* A change is gradual unless one frame brought this share of it. */
#define ABRUPT 0.7F

/* The frames in a row in which a cell has been away from its level, one way. */
typedef struct {
  float age;            /* seconds; 0 outside a run */
  float peak;           /* its largest motion, with the sign */
  float jump, jump_age; /* its largest change from one frame to the next, and the seconds since */
  guint8 has_counted, is_current;
} Run;

struct GateChanges {
  GateLevels *levels;
  Run *runs;
  int *running; /* the cells that are in a run */
  int n_running;
  float flecks; /* the motion of the largest recent run that did not last */
  float stir;   /* seconds for which such runs are the wake of something large, and no flecks */
};

GateChanges *gate_changes_new(const GateMap *map) {
  int length = map->columns * map->rows;
  GateChanges *changes = g_new(GateChanges, 1);
  *changes = (GateChanges){gate_levels_new(map), g_new0(Run, length), g_new(int, length)};
  return changes;
}

void gate_changes_free(GateChanges *changes) {
  gate_levels_free(changes->levels);
  g_free(changes->runs);
  g_free(changes->running);
  g_free(changes);
}

typedef struct {
  const GateMap *map;
  float seconds, threshold, large;
} Frame;

/* A run began at some time between two frames. */
static Run *extend_run(GateChanges *changes, const Frame *frame, int cell, float motion,
                       float jump) {
  Run *run = &changes->runs[cell];
  if (run->peak == 0)
    changes->running[changes->n_running++] = cell;
  if (run->peak * motion <= 0)
    *run = (Run){-frame->seconds / 2};
  run->is_current = TRUE;
  run->age += frame->seconds;
  run->peak = fabsf(motion) > fabsf(run->peak) ? motion : run->peak;
  run->jump_age = jump > run->jump ? 0 : run->jump_age + frame->seconds;
  run->jump = MAX(run->jump, jump);
  return run;
}

static void examine(GateChanges *changes, const Frame *frame, int cell, GateSpots *spots) {
  const GateMap *map = frame->map;
  GateSuspect suspect = gate_levels_inspect(changes->levels, map, cell);
  if (suspect.motion <= frame->threshold) {
    gate_levels_acquit(changes->levels, map, cell);
    return;
  }
  float jump = fabsf(map->means[cell] - map->previous[cell]);
  Run *run = extend_run(changes, frame, cell, copysignf(suspect.motion, suspect.change), jump);
  gboolean has_lasted = run->age >= LASTING;
  if (has_lasted)
    gate_levels_accept(changes->levels, map, cell);
  float needed = has_lasted || run->has_counted ? frame->threshold : frame->large;
  if (suspect.motion <= needed || (run->has_counted && jump <= frame->threshold))
    return;
  float motion =
      gate_levels_weigh_in_light(changes->levels, map, suspect, run->age + frame->seconds / 2);
  if (motion <= needed && has_lasted && !run->has_counted)
    gate_levels_note_light(changes->levels, cell);
  if (motion <= needed)
    return;
  GateSpot spot = {gate_box_of(suspect.x, suspect.y), motion, run->has_counted ? 0 : run->jump_age,
                   run->jump < ABRUPT * suspect.motion};
  run->has_counted = TRUE;
  gate_spots_add(spots, spot, GATE_SPOT_REACH);
}

/* The faint fringe of a change that has counted would otherwise count again once it has lasted. */
static void take_in_fringes(GateChanges *changes, int columns, const GateSpots *spots) {
  for (int i = 0; i < changes->n_running && spots->length > 0; i++) {
    int cell = changes->running[i];
    Run *run = &changes->runs[cell];
    if (!run->has_counted)
      run->has_counted =
          gate_spots_are_near(spots, gate_box_of(cell % columns, cell / columns), GATE_SPOT_REACH);
  }
}

static void end_runs(GateChanges *changes) {
  int kept = 0;
  for (int i = 0; i < changes->n_running; i++) {
    Run *run = &changes->runs[changes->running[i]];
    if (!run->is_current && changes->stir == 0)
      changes->flecks = MAX(changes->flecks, fabsf(run->peak));
    if (run->is_current && run->age < LASTING)
      changes->running[kept++] = changes->running[i];
    else
      run->peak = 0;
    run->is_current = FALSE;
  }
  changes->n_running = kept;
}

void gate_changes_find(GateChanges *changes, const GateMap *map, float seconds, float threshold,
                       GateSpots *spots) {
  changes->flecks = MIN(changes->flecks, ALWAYS_LARGE) * FLECK_MEMORY / (FLECK_MEMORY + seconds);
  float large = MAX(LARGE * threshold, FLECK_MARGIN * changes->flecks);
  Frame frame = {map, seconds, threshold, MIN(large, ALWAYS_LARGE)};
  const guint8 *suspects = gate_levels_sift(changes->levels, map, seconds, threshold);
  const guint8 *end = suspects + (ptrdiff_t)map->columns * map->rows;
  spots->length = 0;
  for (const guint8 *next = suspects; (next = memchr(next, 1, end - next)); next++)
    examine(changes, &frame, (int)(next - suspects), spots);
  changes->stir =
      gate_spots_find_peak(spots) > ALWAYS_LARGE ? WAKE + seconds : MAX(changes->stir - seconds, 0);
  take_in_fringes(changes, map->columns, spots);
  end_runs(changes);
}
