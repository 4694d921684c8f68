/* From a plan to a launch: which kernel, and which block reads what. Makes no driver call. */
#pragma once

#include "core/plan.h"
#include "cuda/driver.h"

typedef struct {
  Launch launch;
  Grid grid;
  uint32_t scratch_slots, result_slots;
  uint64_t bytes; /* that the launch reads */
} Schedule;

/* Starts a schedule with what follows from the request alone: decoding and bins. */
void nppstats_schedule_begin(Schedule *schedule, const Plan *plan);

/* An image with the addresses that the caller gave. */
Plane nppstats_plane_of(const NppStatsImage *image, NppStatsMeasure measure);

/* Makes a tile of each task, and completes the schedule but for the addresses of its buffers and
 * tables. `planes` has one for each image, at its address on the device. */
void nppstats_schedule_tiles(Schedule *schedule, const Plan *plan, const Gpu *gpu,
                             const Plane *planes, Tile *tiles);

/* How often the pixels of an area with bins are read. */
uint32_t nppstats_schedule_windows(const Schedule *schedule, unsigned channels);
