/* The stream of the plain forms, and its description for the _Ctx forms. */
#include <nppstats/npp/npp.h>

#include "core/libcuda.h"

static cudaStream_t plain_stream;

NppStatus nppSetStream(cudaStream_t hStream) {
  g_atomic_pointer_set(&plain_stream, hStream);
  return NPP_SUCCESS;
}

cudaStream_t nppGetStream(void) {
  return g_atomic_pointer_get(&plain_stream);
}

/* The driver's CUdevice_attribute values, so that this builds without the toolkit. */
enum {
  MAX_THREADS_PER_BLOCK = 1,
  MAX_SHARED_MEMORY_PER_BLOCK = 8,
  MULTIPROCESSOR_COUNT = 16,
  MAX_THREADS_PER_MULTIPROCESSOR = 39,
  COMPUTE_CAPABILITY_MAJOR = 75,
  COMPUTE_CAPABILITY_MINOR = 76,
};

/* Each returns 0 for success. */
typedef struct {
  int (*init)(unsigned flags);
  int (*get_device)(int *device);
  int (*get_attribute)(int *value, int attribute, int device);
  int (*get_stream_flags)(cudaStream_t stream, unsigned *flags);
} Driver;

static gpointer load_driver(gpointer unused) {
  static Driver driver;
  static const DriverCall calls[] = {
      {"cuInit", offsetof(Driver, init)},
      {"cuCtxGetDevice", offsetof(Driver, get_device)},
      {"cuDeviceGetAttribute", offsetof(Driver, get_attribute)},
      {"cuStreamGetFlags", offsetof(Driver, get_stream_flags)},
  };
  return libcuda_load(calls, G_N_ELEMENTS(calls), &driver, NULL) && driver.init(0) == 0 ? &driver
                                                                                        : NULL;
}

/* Fills every field, since the caller may pass the context to NVIDIA's functions too. */
NppStatus nppGetStreamContext(NppStreamContext *pNppStreamContext) {
  static GOnce once = G_ONCE_INIT;
  if (!pNppStreamContext)
    return NPP_NULL_POINTER_ERROR;
  const Driver *driver = g_once(&once, load_driver, NULL);
  if (!driver)
    return NPP_NOT_SUFFICIENT_COMPUTE_CAPABILITY;

  NppStreamContext context = {.hStream = nppGetStream()};
  /* A thread without a context gets device 0, as it does from the CUDA runtime. */
  if (driver->get_device(&context.nCudaDeviceId))
    context.nCudaDeviceId = 0;
  else if (driver->get_stream_flags(context.hStream, &context.nStreamFlags))
    return NPP_CUDA_KERNEL_EXECUTION_ERROR;

  int shared_bytes = 0;
  const struct {
    int *value;
    int attribute;
  } fields[] = {
      {&context.nMultiProcessorCount, MULTIPROCESSOR_COUNT},
      {&context.nMaxThreadsPerMultiProcessor, MAX_THREADS_PER_MULTIPROCESSOR},
      {&context.nMaxThreadsPerBlock, MAX_THREADS_PER_BLOCK},
      {&shared_bytes, MAX_SHARED_MEMORY_PER_BLOCK},
      {&context.nCudaDevAttrComputeCapabilityMajor, COMPUTE_CAPABILITY_MAJOR},
      {&context.nCudaDevAttrComputeCapabilityMinor, COMPUTE_CAPABILITY_MINOR},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
    if (driver->get_attribute(fields[i].value, fields[i].attribute, context.nCudaDeviceId))
      return NPP_CUDA_KERNEL_EXECUTION_ERROR;
  context.nSharedMemPerBlock = shared_bytes;
  *pNppStreamContext = context;
  return NPP_SUCCESS;
}
