#include "tests/npp/runtime.h"

void check_cuda(cudaError_t result, const char *call, const char *place) {
  if (result != cudaSuccess)
    g_error("%s: %s: %s", place, call, cudaGetErrorString(result));
}

NppStreamContext stream_context(cudaStream_t stream) {
  struct cudaDeviceProp device;
  NppStreamContext context = {.hStream = stream};
  CHECK_CUDA(cudaGetDevice(&context.nCudaDeviceId));
  CHECK_CUDA(cudaGetDeviceProperties(&device, context.nCudaDeviceId));
  CHECK_CUDA(cudaStreamGetFlags(stream, &context.nStreamFlags));
  context.nMultiProcessorCount = device.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
  context.nSharedMemPerBlock = device.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = device.major;
  context.nCudaDevAttrComputeCapabilityMinor = device.minor;
  return context;
}

static void wait_for_release(void *data) {
  Hold *hold = data;
  while (!g_atomic_int_get(&hold->is_released)) {
    if (g_get_monotonic_time() > hold->deadline) {
      g_atomic_int_set(&hold->has_expired, TRUE);
      return;
    }
    g_thread_yield();
  }
}

void hold_start(Hold *hold, cudaStream_t stream, gint64 timeout_us) {
  *hold = (Hold){stream, g_get_monotonic_time() + timeout_us};
  CHECK_CUDA(cudaLaunchHostFunc(stream, wait_for_release, hold));
}

gboolean hold_finish(Hold *hold) {
  g_atomic_int_set(&hold->is_released, TRUE);
  CHECK_CUDA(cudaStreamSynchronize(hold->stream));
  return !g_atomic_int_get(&hold->has_expired);
}
