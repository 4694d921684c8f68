/* How far each cell's mean is from the level that it has had lately, less exposure and noise.
 *
 * A level is not the previous frame's mean, so a slow change adds up until it counts, at any frame
 * rate. Everything is a share of the nominal range. */
#pragma once

#include <glib.h>

/* The mean luma of each cell, row by row. It is 0 under a mask, and only there. */
typedef struct {
  int columns, rows;
  const float *means;
  const float *previous; /* those of the frame before */
} GateMap;

typedef struct GateLevels GateLevels;

/* Begins with the means of a first frame. */
GateLevels *gate_levels_new(const GateMap *map);
void gate_levels_free(GateLevels *levels);

/* Takes the next map, from `seconds` after the last. Returns a byte for each cell, which is 1 for a
 * suspect: one whose motion may be above the threshold. The others' levels follow their means. */
const guint8 *gate_levels_sift(GateLevels *levels, const GateMap *map, float seconds,
                               float threshold);

/* The rest is for suspects of the latest map. */

typedef struct {
  int x, y;
  float change; /* less the exposure's part */
  float noise, motion;
} GateSuspect;

GateSuspect gate_levels_inspect(const GateLevels *levels, const GateMap *map, int cell);
/* Its motion, less what the cells around it share, as they do a shadow or a ray of sun. It has
 * been a suspect for up to `seconds`. */
float gate_levels_weigh_in_light(const GateLevels *levels, const GateMap *map, GateSuspect suspect,
                                 float seconds);
/* It has not moved after all, so its level follows like the others'. */
void gate_levels_acquit(GateLevels *levels, const GateMap *map, int cell);
/* Its mean becomes its level, so that what has moved leaves no ghost. */
void gate_levels_accept(GateLevels *levels, const GateMap *map, int cell);
/* What was accepted was light, which the cells around it may be yet to show. */
void gate_levels_note_light(GateLevels *levels, int cell);
