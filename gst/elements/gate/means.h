/* Reads the meter's answer to grid.c, as the mean luma of each cell. */
#pragma once

#include "gst/elements/gate/grid.h"
#include "gst/elements/gate/levels.h"

typedef struct GateMeans GateMeans;

/* For frames like this one. */
GateMeans *gate_means_new(const GstNppFrame *frame);
void gate_means_free(GateMeans *means);

/* Whether the frame has the same cells, mask and range of values. */
gboolean gate_means_fit(const GateMeans *means, const GstNppFrame *frame);

/* Takes the frames in order. The map lasts until the next call. */
GateMap gate_means_read(GateMeans *means, const GstNppFrame *frame);
