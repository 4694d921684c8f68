#include "tests/bench/gpu-timer.h"

#include <math.h>
#include <time.h>

#define ROUNDS 3
/* Slow work gets fewer calls in a round, and work slower than a whole round gets one round. */
#define ROUND_US 2000
#define HOLD_TIMEOUT_US 20000

GpuTimer *gpu_timer_new(void) {
  if (cudaSetDevice(0) != cudaSuccess)
    return NULL;
  GpuTimer *timer = g_new(GpuTimer, 1);
  CHECK_CUDA(cudaStreamCreateWithFlags(&timer->stream, cudaStreamNonBlocking));
  CHECK_CUDA(cudaEventCreate(&timer->start));
  CHECK_CUDA(cudaEventCreate(&timer->stop));
  return timer;
}

void gpu_timer_free(GpuTimer *timer) {
  CHECK_CUDA(cudaEventDestroy(timer->start));
  CHECK_CUDA(cudaEventDestroy(timer->stop));
  CHECK_CUDA(cudaStreamDestroy(timer->stream));
  g_free(timer);
}

static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_alone(GpuTimer *timer, GpuCall call, void *data) {
  double start = now_us();
  call(data);
  CHECK_CUDA(cudaStreamSynchronize(timer->stream));
  return now_us() - start;
}

/* The stream is held while the calls are queued, so the GPU never waits for the host. FALSE if the
 * hold gave way first, as it does for a call that waits for the stream. */
static gboolean time_queued(GpuTimer *timer, GpuCall call, void *data, unsigned calls,
                            gint64 hold_us, GpuTiming *timing) {
  Hold hold;
  hold_start(&hold, timer->stream, hold_us);
  CHECK_CUDA(cudaEventRecord(timer->start, timer->stream));
  double start = now_us();
  for (unsigned i = 0; i < calls; i++)
    call(data);
  timing->host_us = (now_us() - start) / calls;
  CHECK_CUDA(cudaEventRecord(timer->stop, timer->stream));
  gboolean was_held = hold_finish(&hold);
  float milliseconds;
  CHECK_CUDA(cudaEventElapsedTime(&milliseconds, timer->start, timer->stop));
  timing->gpu_us = 1e3 * milliseconds / calls;
  return was_held;
}

static double median(double a, double b, double c) {
  return fmax(fmin(a, b), fmin(fmax(a, b), c));
}

GpuTiming gpu_timer_measure(GpuTimer *timer, GpuCall call, void *data) {
  GpuTiming rounds[ROUNDS];
  double latency = INFINITY;
  /* The second try tells slow work from a stall of the host. */
  for (int i = 0; i < 2 && latency > ROUND_US; i++)
    latency = time_alone(timer, call, data);
  unsigned calls = (unsigned)CLAMP(ROUND_US / latency, 1, GPU_TIMER_MAX_CALLS);

  gint64 hold_us = HOLD_TIMEOUT_US;
  for (GpuTiming *round = rounds; round < rounds + ROUNDS; round++) {
    if (!time_queued(timer, call, data, calls, hold_us, round) && hold_us) {
      g_printerr("The stream could not be held, so the next GPU time includes the host's.\n");
      hold_us = 0;
      time_queued(timer, call, data, calls, hold_us, round);
    }
    if (latency > ROUND_US)
      return (GpuTiming){round->gpu_us, round->host_us, latency};
  }
  for (GpuTiming *round = rounds; round < rounds + ROUNDS; round++)
    round->latency_us = time_alone(timer, call, data);
  return (GpuTiming){
      median(rounds[0].gpu_us, rounds[1].gpu_us, rounds[2].gpu_us),
      median(rounds[0].host_us, rounds[1].host_us, rounds[2].host_us),
      median(rounds[0].latency_us, rounds[1].latency_us, rounds[2].latency_us),
  };
}
