#include "gst/elements/gate/spots.h"

static gint64 area_of(GateBox box) {
  return (gint64)(box.right - box.left) * (box.bottom - box.top);
}

/* `length` if there is none. The latest spots are the likeliest. */
static guint find_near(const GateSpots *spots, GateBox box, int reach) {
  for (guint i = spots->length; i-- > 0;) {
    if (gate_boxes_are_near(spots->spots[i].box, box, reach))
      return i;
  }
  return spots->length;
}

/* The one that would grow the least by taking the box in. */
static guint find_nearest(const GateSpots *spots, GateBox box) {
  guint nearest = 0;
  gint64 least = G_MAXINT64;
  for (guint i = 0; i < spots->length; i++) {
    GateBox other = spots->spots[i].box;
    gint64 growth = area_of(gate_boxes_join(other, box)) - area_of(other);
    if (growth < least) {
      least = growth;
      nearest = i;
    }
  }
  return nearest;
}

static GateSpot join(GateSpot a, GateSpot b) {
  return (GateSpot){gate_boxes_join(a.box, b.box), MAX(a.motion, b.motion), MIN(a.age, b.age),
                    a.is_gradual || b.is_gradual};
}

void gate_spots_add(GateSpots *spots, GateSpot spot, int reach) {
  for (;;) {
    guint other = find_near(spots, spot.box, reach);
    if (other == GATE_MAX_SPOTS)
      other = find_nearest(spots, spot.box);
    if (other == spots->length)
      break;
    spot = join(spot, spots->spots[other]);
    spots->spots[other] = spots->spots[--spots->length];
  }
  spots->spots[spots->length++] = spot;
}

gboolean gate_spots_are_near(const GateSpots *spots, GateBox box, int reach) {
  return find_near(spots, box, reach) < spots->length;
}

float gate_spots_find_peak(const GateSpots *spots) {
  float peak = 0;
  for (guint i = 0; i < spots->length; i++)
    peak = MAX(peak, spots->spots[i].motion);
  return peak;
}
