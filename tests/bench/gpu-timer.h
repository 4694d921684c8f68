/* Times work on a CUDA stream. */
#pragma once

#include "tests/npp/runtime.h"

/* The most calls that are in flight at once. */
#define GPU_TIMER_MAX_CALLS 40

/* Microseconds per call. */
typedef struct {
  double gpu_us;     /* calls back to back, all queued before the first may start */
  double host_us;    /* spent in the call, on the calling thread */
  double latency_us; /* from a call on an idle stream until the host knows that it has run */
} GpuTiming;

typedef struct {
  cudaStream_t stream;
  cudaEvent_t start, stop;
} GpuTimer;

/* Queues one call on the timer's stream, on inputs that no recent call has read. */
typedef void (*GpuCall)(void *data);

/* NULL without a GPU. */
GpuTimer *gpu_timer_new(void);
void gpu_timer_free(GpuTimer *timer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuTimer, gpu_timer_free)

/* Medians of a few rounds, after which the stream is idle. Make one call beforehand, so that its
 * kernels are loaded. */
GpuTiming gpu_timer_measure(GpuTimer *timer, GpuCall call, void *data);
