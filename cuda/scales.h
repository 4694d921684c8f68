/* A job's maps of MS-SSIM. Each scale needs all of the one before, so they are not tiles of the
 * request's launch, and have launches of their own after it. */
#pragma once

#include "cuda/engine.h"

typedef struct {
  Plan tiled;
  GArray *tiled_tasks;
  size_t n_channels, n_samples; /* over all the maps */
  GArray *awaited;
  size_t collected;
} Scales;

void nppstats_scales_init(Scales *scales);
void nppstats_scales_clear(Scales *scales);

/* Starts a request. Returns its plan without those maps, which lasts as long as the plan. */
const Plan *nppstats_scales_set_aside(Scales *scales, const Plan *plan);
size_t nppstats_scales_count_slots(const Scales *scales);

/* With the engine's context current. `launch` is the request's, and `slots` are the host's. */
gboolean nppstats_scales_queue(Scales *scales, Engine *engine, const Plan *plan,
                               const Plane *planes, const Launch *launch, const Slot *slots,
                               GError **error);

/* Moves results to the launch's cell totals. False if some have yet to arrive. */
bool nppstats_scales_collect(Scales *scales);
