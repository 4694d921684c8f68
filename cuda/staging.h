/* Brings a plan's host inputs to the device: only the part of each image that is measured. */
#pragma once

#include "cuda/engine.h"
#include "cuda/schedule.h"

typedef struct {
  GArray *uploads, *relocations;
  size_t bytes; /* of host memory that the last plan moves or reads */
} Staging;

void nppstats_staging_init(Staging *staging);
void nppstats_staging_clear(Staging *staging);

/* Queues the copies, and points the planes and the schedule's levels at them. Pinned memory that
 * would be read just once stays where it is, and is read over the bus. Sets `reads_host` then. */
gboolean nppstats_stage(Staging *staging, Engine *engine, const Plan *plan, Schedule *schedule,
                        Plane *planes, bool *reads_host, GError **error);
