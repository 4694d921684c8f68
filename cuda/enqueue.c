/* One launch on the caller's stream and scratch, with nothing kept between calls. */
#include "core/backend.h"
#include "core/check.h"
#include "core/results.h"
#include "cuda/schedule.h"

static gboolean launch_plan(const Plan *plan, const NppStatsOutput *output, GError **error) {
  const Gpu *gpu = nppstats_current_gpu(error);
  if (!gpu)
    return FALSE;
  const Plane plane = nppstats_plane_of(plan->request.images, plan->request.measure);
  Schedule schedule;
  Tile tile;
  nppstats_schedule_begin(&schedule, plan);
  nppstats_schedule_tiles(&schedule, plan, gpu, &plane, &tile);
  /* One slot is lost to alignment. */
  if (schedule.scratch_slots >= NPPSTATS_SCRATCH_BYTES / sizeof(Slot))
    return REFUSE(error, SIZE, "the image needs more than NPPSTATS_SCRATCH_BYTES of scratch");

  Launch *launch = &schedule.launch;
  launch->scratch = ((uintptr_t)output->scratch + sizeof(Slot) - 1) / sizeof(Slot) * sizeof(Slot);
  if (plan->request.measure == NPPSTATS_MEASURE_BINS) {
    for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++)
      launch->bins[channel].counts = (uintptr_t)output->bins[channel];
  } else {
    NppStatsFormat format = output->format;
    launch->output = (Output){
        .figures = (uintptr_t)output->values,
        .formula = *nppstats_formula(output->figure),
        .bits = format == NPPSTATS_AS_DOUBLE || format == NPPSTATS_AS_INT64 ? 64 : 32,
        .is_integer = format == NPPSTATS_AS_INT32 || format == NPPSTATS_AS_INT64,
        .scale = output->scale,
    };
  }
  return nppstats_launch(gpu, &schedule.grid, launch, output->stream, error);
}

gboolean nppstats_cuda_enqueue(const Plan *plan, const NppStatsOutput *output, GError **error) {
  CUcontext context = NULL;
  if (!nppstats_driver_start(error) || !CUDA(error, cuCtxGetCurrent, &context))
    return FALSE;
  if (context)
    return launch_plan(plan, output, error);

  /* Whoever allocated the image holds the primary context, so this never creates or ends it. */
  CUdevice device = 0;
  if (!CUDA(error, cuDeviceGet, &device, output->device) ||
      !CUDA(error, cuDevicePrimaryCtxRetain, &context, device))
    return FALSE;
  gboolean is_queued = CUDA(error, cuCtxPushCurrent, context);
  if (is_queued) {
    is_queued = launch_plan(plan, output, error);
    nppstats_leave_context();
  }
  nppstats_driver.cuDevicePrimaryCtxRelease(device);
  return is_queued;
}
