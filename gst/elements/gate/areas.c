#include "gst/elements/gate/areas.h"

/* Only some of a thing's cells change in one frame, so a spot stays in its area for one to two
 * times this many seconds. Much longer would leave a trail. */
#define GENERATION 0.2F
/* A spot of up to this many rows may be only the head or the feet. */
#define LOW_ROWS 2
/* Areas with more cells than this between them stay apart. */
#define MOST_REACH 6

static GateBox pad(GateBox box, int columns, int rows) {
  int above = box.bottom - box.top <= LOW_ROWS ? 2 : 1;
  return (GateBox){MAX(box.left - 1, 0), MAX(box.top - above, 0), MIN(box.right + 1, columns),
                   MIN(box.bottom + above, rows)};
}

static void add_all(GateSpots *spots, const GateSpots *more) {
  for (guint i = 0; i < more->length; i++)
    gate_spots_add(spots, more->spots[i], GATE_SPOT_REACH);
}

static void grow_older(GateAreas *areas, float seconds) {
  areas->age += seconds;
  if (areas->age < GENERATION)
    return;
  areas->older.length = 0;
  if (areas->age < 2 * GENERATION)
    add_all(&areas->older, &areas->newer);
  areas->newer.length = 0;
  areas->age = 0;
}

void gate_areas_follow(GateAreas *areas, const GateSpots *spots, float seconds, int columns,
                       int rows) {
  grow_older(areas, seconds);
  if (spots->length == 0)
    return;
  add_all(&areas->newer, spots);
  GateSpots recent = areas->newer;
  add_all(&recent, &areas->older);
  areas->areas.length = 0;
  for (GateSpot *spot = recent.spots; spot < recent.spots + recent.length; spot++) {
    /* A plain thing changes only at its front and its back, which are as tall as it is. */
    int reach = 1 + MIN((spot->box.bottom - spot->box.top) / 2, MOST_REACH);
    spot->box = pad(spot->box, columns, rows);
    gate_spots_add(&areas->areas, *spot, reach);
  }
}
