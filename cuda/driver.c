#include "cuda/driver.h"

#include <stdatomic.h>

#include "core/check.h"
#include "core/libcuda.h"

/* Generated from device/kernels.cu. */
extern const unsigned long long nppstats_fatbin[];

enum {
  MAX_DEVICES = 256,
  FIRST_OVERLAPPING_PTX = 90
};

/* Even, so that tags stay odd, and near the golden share of 2^64, so that they stay far apart. */
#define TAG_STEP UINT64_C(0x9e3779b97f4a7c16)

/* A test's build of this file has the blocks work from last to first, and asks for many more than
 * the GPU holds at once. A block that waited for one yet to start would then hang. */
#ifndef REVERSE_BLOCKS
#define REVERSE_BLOCKS 0
#endif

#define KERNEL_NAME(name, kind, does) "nppstats_" #name,
static const char *const kernel_names[] = {NPPSTATS_KERNELS(KERNEL_NAME) "nppstats_scales"};

Driver nppstats_driver;

/* These last as long as the process. The driver loads a library's module into each context on first
 * use, once, and drops it with the context. What is set under the lock is read behind the flags. */
static GMutex lock;
static gint started;
static CUlibrary library;
static CUkernel kernels[G_N_ELEMENTS(kernel_names)];
static Gpu gpus[MAX_DEVICES];
static gint gpu_is_known[MAX_DEVICES];
static uint64_t stamp;
static _Atomic uint64_t next_tag;

gboolean nppstats_driver_check(CUresult result, const char *call, GError **error) {
  if (result == CUDA_SUCCESS)
    return TRUE;
  const char *name = NULL;
  nppstats_driver.cuGetErrorName(result, &name);
  bool no_gpu = result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY;
  g_set_error(error, NPPSTATS_ERROR, no_gpu ? NPPSTATS_ERROR_NO_GPU : NPPSTATS_ERROR_CUDA,
              "%s failed: %s (%d)", call, name ? name : "unknown error", result);
  return FALSE;
}

static gboolean load_driver(GError **error) {
#define DESCRIBE_CALL(name) {G_STRINGIFY(name), offsetof(Driver, name)},
  static const DriverCall calls[] = {DRIVER_CALLS(DESCRIBE_CALL)};
  int version = 0;
  if (!libcuda_load(calls, G_N_ELEMENTS(calls), &nppstats_driver, error) ||
      !CUDA(error, cuInit, 0) || !CUDA(error, cuDriverGetVersion, &version))
    return FALSE;
  if (version / 1000 < CUDA_VERSION / 1000)
    return REFUSE(error, CUDA,
                  "the NVIDIA driver is too old: cuDriverGetVersion gives CUDA %d.%d, and this "
                  "build needs %d",
                  version / 1000, version % 1000 / 10, CUDA_VERSION / 1000);
  return TRUE;
}

static gboolean load_kernels(GError **error) {
  if (!library &&
      !CUDA(error, cuLibraryLoadData, &library, nppstats_fatbin, NULL, NULL, 0, NULL, NULL, 0))
    return FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
    if (!CUDA(error, cuLibraryGetKernel, &kernels[i], library, kernel_names[i]))
      return FALSE;
  }
  return TRUE;
}

/* Not from the shared generator, which a program may have seeded. */
static uint64_t random_bits(void) {
  g_autoptr(GRand) random = g_rand_new();
  uint64_t high = g_rand_int(random);
  return high << 32 | g_rand_int(random);
}

gboolean nppstats_driver_start(GError **error) {
  if (g_atomic_int_get(&started))
    return TRUE;
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (g_atomic_int_get(&started))
    return TRUE;
  if (!load_driver(error) || !load_kernels(error))
    return FALSE;
  /* Scratch may hold anything, an earlier process's slots too. */
  stamp = random_bits();
  next_tag = random_bits() | 1;
  g_atomic_int_set(&started, TRUE);
  return TRUE;
}

void nppstats_leave_context(void) {
  CUcontext left;
  nppstats_driver.cuCtxPopCurrent(&left);
}

static gboolean examine_gpu(CUdevice device, Gpu *gpu, GError **error) {
  int multiprocessors = 0;
  int ptx_version = 0;
  CUfunction function;
  if (!CUDA(error, cuDeviceGetAttribute, &multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            device) ||
      !CUDA(error, cuKernelGetFunction, &function, kernels[0]) ||
      !CUDA(error, cuFuncGetAttribute, &ptx_version, CU_FUNC_ATTRIBUTE_PTX_VERSION, function))
    return FALSE;
  /* It is the code that counts: a new GPU may be running PTX meant for an old one. */
  *gpu = (Gpu){multiprocessors * (REVERSE_BLOCKS ? 8 : 1), ptx_version >= FIRST_OVERLAPPING_PTX};
  return TRUE;
}

const Gpu *nppstats_current_gpu(GError **error) {
  CUdevice device = 0;
  if (!CUDA(error, cuCtxGetDevice, &device))
    return NULL;
  g_assert(device >= 0 && device < MAX_DEVICES);
  if (g_atomic_int_get(&gpu_is_known[device]))
    return &gpus[device];
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  if (!g_atomic_int_get(&gpu_is_known[device]) && !examine_gpu(device, &gpus[device], error))
    return NULL;
  g_atomic_int_set(&gpu_is_known[device], TRUE);
  return &gpus[device];
}

uint64_t nppstats_next_tag(void) {
  return atomic_fetch_add_explicit(&next_tag, TAG_STEP, memory_order_relaxed);
}

gboolean nppstats_launch_kernel(const Gpu *gpu, const Grid *grid, void *argument, CUstream stream,
                                GError **error) {
  CUlaunchAttribute overlap = {
      .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
      .value.programmaticStreamSerializationAllowed = 1,
  };
  CUlaunchConfig config = {
      .gridDimX = grid->blocks,
      .gridDimY = 1,
      .gridDimZ = 1,
      .blockDimX = grid->threads,
      .blockDimY = 1,
      .blockDimZ = 1,
      .sharedMemBytes = grid->shared_bytes,
      .hStream = stream,
      .attrs = &overlap,
      .numAttrs = gpu->overlaps_launches,
  };
  return CUDA(error, cuLaunchKernelEx, &config, (CUfunction)kernels[grid->kernel], &argument, NULL);
}

gboolean nppstats_launch(const Gpu *gpu, const Grid *grid, Launch *launch, CUstream stream,
                         GError **error) {
  launch->tag = nppstats_next_tag();
  launch->stamp = stamp;
  launch->is_reversed = REVERSE_BLOCKS;
  return nppstats_launch_kernel(gpu, grid, launch, stream, error);
}
