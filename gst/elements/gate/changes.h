/* Decides which changes of cells count. A large one counts at once. A faint one must last a moment,
 * which rain, insects and an encoder's flecks do not. */
#pragma once

#include "gst/elements/gate/levels.h"
#include "gst/elements/gate/spots.h"

typedef struct GateChanges GateChanges;

/* Begins with the means of a first frame. */
GateChanges *gate_changes_new(const GateMap *map);
void gate_changes_free(GateChanges *changes);

/* Takes a map of the same size, from `seconds` after the last. */
void gate_changes_find(GateChanges *changes, const GateMap *map, float seconds, float threshold,
                       GateSpots *spots);
