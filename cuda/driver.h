/* The CUDA driver, loaded at run time, and our kernels in it. */
#pragma once

#include <cuda.h>
#include <nppstats/nppstats.h>

#include "cuda/kernels.h"
#include "cuda/launch.h"

/* cuda.h turns some of these into versioned names, which are the ones looked up. */
#define DRIVER_CALLS(CALL)                                                                         \
  CALL(cuGetErrorName)                                                                             \
  CALL(cuInit)                                                                                     \
  CALL(cuDriverGetVersion)                                                                         \
  CALL(cuDeviceGet)                                                                                \
  CALL(cuDeviceGetAttribute)                                                                       \
  CALL(cuDevicePrimaryCtxRetain)                                                                   \
  CALL(cuDevicePrimaryCtxRelease)                                                                  \
  CALL(cuCtxGetCurrent)                                                                            \
  CALL(cuCtxGetDevice)                                                                             \
  CALL(cuCtxPushCurrent)                                                                           \
  CALL(cuCtxPopCurrent)                                                                            \
  CALL(cuLibraryLoadData)                                                                          \
  CALL(cuLibraryGetKernel)                                                                         \
  CALL(cuKernelGetFunction)                                                                        \
  CALL(cuFuncGetAttribute)                                                                         \
  CALL(cuLaunchKernelEx)                                                                           \
  CALL(cuStreamCreate)                                                                             \
  CALL(cuStreamDestroy)                                                                            \
  CALL(cuStreamQuery)                                                                              \
  CALL(cuStreamSynchronize)                                                                        \
  CALL(cuStreamWaitEvent)                                                                          \
  CALL(cuEventCreate)                                                                              \
  CALL(cuEventDestroy)                                                                             \
  CALL(cuEventRecord)                                                                              \
  CALL(cuMemAlloc)                                                                                 \
  CALL(cuMemFree)                                                                                  \
  CALL(cuMemHostAlloc)                                                                             \
  CALL(cuMemFreeHost)                                                                              \
  CALL(cuMemcpyAsync)                                                                              \
  CALL(cuMemcpyHtoDAsync)                                                                          \
  CALL(cuMemcpy2DAsync)

typedef struct {
#define DECLARE_CALL(name) __typeof__(name) *(name);
  DRIVER_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
} Driver;

/* Usable once nppstats_driver_start() has succeeded. */
extern Driver nppstats_driver;

gboolean nppstats_driver_start(GError **error);
gboolean nppstats_driver_check(CUresult result, const char *call, GError **error);

/* Makes a driver call. On failure it sets an error that names the call, and is FALSE. */
#define CUDA(error, call, ...)                                                                     \
  nppstats_driver_check(nppstats_driver.call(__VA_ARGS__), #call, error)

/* Undoes a successful cuCtxPushCurrent. */
void nppstats_leave_context(void);

typedef struct {
  unsigned multiprocessors;
  bool overlaps_launches; /* whether its kernels wait for the earlier launch themselves */
} Gpu;

/* The current context's GPU, once it has shown that it can load the kernels. */
const Gpu *nppstats_current_gpu(GError **error);

typedef struct {
  unsigned kernel; /* row of NPPSTATS_KERNELS */
  unsigned blocks, threads;
  unsigned shared_bytes;
} Grid;

/* The row after the last of NPPSTATS_KERNELS. */
#define COUNT_KERNEL(name, kind, does) +1 /* NOLINT(bugprone-macro-parentheses) */
enum {
  SCALES_KERNEL = 0 NPPSTATS_KERNELS(COUNT_KERNEL)
};

uint64_t nppstats_next_tag(void);

/* In the current context. */
gboolean nppstats_launch_kernel(const Gpu *gpu, const Grid *grid, void *argument, CUstream stream,
                                GError **error);
/* The same for a request's own launch, which this gives its tag. */
gboolean nppstats_launch(const Gpu *gpu, const Grid *grid, Launch *launch, CUstream stream,
                         GError **error);
