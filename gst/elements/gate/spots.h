/* Rectangles of cells that changed. Those that lie close together are one. */
#pragma once

#include <glib.h>

/* More than a detector can look at one by one. Past it, the nearest are joined. */
#define GATE_MAX_SPOTS 32
/* The changed parts of one thing have fewer cells than this between them. */
#define GATE_SPOT_REACH 2

/* In cells: left <= x < right, top <= y < bottom. */
typedef struct {
  int left, top, right, bottom;
} GateBox;

typedef struct {
  GateBox box;
  float motion;        /* the largest of its cells' */
  float age;           /* seconds since the latest of them changed most */
  gboolean is_gradual; /* one of them took several frames to change */
} GateSpot;

typedef struct {
  guint length;
  GateSpot spots[GATE_MAX_SPOTS];
} GateSpots;

static inline GateBox gate_box_of(int x, int y) {
  return (GateBox){x, y, x + 1, y + 1};
}

/* Whether fewer than `reach` cells lie between them. With a reach of 0 they overlap. */
static inline gboolean gate_boxes_are_near(GateBox a, GateBox b, int reach) {
  return a.left < b.right + reach && b.left < a.right + reach && a.top < b.bottom + reach &&
         b.top < a.bottom + reach;
}

static inline GateBox gate_boxes_join(GateBox a, GateBox b) {
  return (GateBox){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                   MAX(a.bottom, b.bottom)};
}

/* Afterwards no two spots are within `reach` of each other, if none were before. */
void gate_spots_add(GateSpots *spots, GateSpot spot, int reach);

gboolean gate_spots_are_near(const GateSpots *spots, GateBox box, int reach);

/* The largest motion, or 0. */
float gate_spots_find_peak(const GateSpots *spots);
