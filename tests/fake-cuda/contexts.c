/* The device, its contexts, and the injection of failures. */
#include <pthread.h>

#include "tests/fake-cuda/inside.h"

struct CUctx_st {
  int unused;
};

static struct CUctx_st primary_context;
static _Thread_local CUcontext context_stack[32];
static _Thread_local unsigned context_depth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  const char *name;
  long count;
} calls[128];
static long calls_to_failure;
static CUresult failure;
static bool failure_lasts;
static const char *failed_call;
static _Atomic long live_objects;

void fake_cuda_fail(long nth, CUresult result, bool lasting) {
  pthread_mutex_lock(&lock);
  calls_to_failure = nth;
  failure = result;
  failure_lasts = lasting;
  failed_call = NULL;
  pthread_mutex_unlock(&lock);
}

const char *fake_cuda_failed_call(void) {
  pthread_mutex_lock(&lock);
  const char *name = failed_call;
  pthread_mutex_unlock(&lock);
  return name;
}

static size_t find_call(const char *name) {
  size_t index = 0;
  while (calls[index].name && !g_str_equal(calls[index].name, name))
    index++;
  return index;
}

long fake_cuda_calls(const char *name) {
  pthread_mutex_lock(&lock);
  long count = calls[find_call(name)].count;
  pthread_mutex_unlock(&lock);
  return count;
}

long fake_cuda_live_objects(void) {
  return live_objects;
}

void fake_count_objects(long change) {
  live_objects += change;
}

CUresult fake_enter(const char *name, bool needs_context) {
  pthread_mutex_lock(&lock);
  size_t index = find_call(name);
  calls[index].name = name;
  calls[index].count++;
  bool fails = (failed_call && failure_lasts) || (calls_to_failure > 0 && --calls_to_failure == 0);
  if (fails && !failed_call)
    failed_call = name;
  CUresult result = fails ? failure : CUDA_SUCCESS;
  pthread_mutex_unlock(&lock);
  if (g_strcmp0(g_getenv("FAKE_CUDA_FAIL"), name) == 0)
    return CUDA_ERROR_UNKNOWN;
  return result == CUDA_SUCCESS && needs_context && context_depth == 0 ? CUDA_ERROR_INVALID_CONTEXT
                                                                       : result;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
  *pStr = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_FAKE";
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
  return cuGetErrorName(error, pStr);
}

CUresult cuInit(unsigned Flags) {
  return fake_enter("cuInit", false);
}

CUresult cuDriverGetVersion(int *driverVersion) {
  ENTER(cuDriverGetVersion, false);
  const char *version = g_getenv("FAKE_CUDA_VERSION");
  *driverVersion = version ? (int)g_ascii_strtoll(version, NULL, 10) : CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
  ENTER(cuDeviceGetCount, false);
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER(cuDeviceGet, false);
  *device = ordinal;
  return ordinal == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
  ENTER(cuDeviceGetName, false);
  g_strlcpy(name, "Fake GPU", len);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
  ENTER(cuDeviceGetAttribute, false);
  *pi = attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT       ? 12
        : attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9
        : attrib == CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT        ? 512
                                                                 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
  ENTER(cuDevicePrimaryCtxRetain, false);
  *pctx = &primary_context;
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  live_objects--;
  return fake_enter("cuDevicePrimaryCtxRelease", false);
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
  ENTER(cuCtxCreate, false);
  context_stack[context_depth++] = *context = g_new0(struct CUctx_st, 1);
  live_objects++;
  return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext ctx) {
  fake_drain();
  if (context_depth && context_stack[context_depth - 1] == ctx)
    context_depth--;
  g_free(ctx);
  live_objects--;
  return fake_enter("cuCtxDestroy", false);
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  ENTER(cuCtxPushCurrent, false);
  g_assert_cmpuint(context_depth, <, G_N_ELEMENTS(context_stack));
  /* Reading it lets AddressSanitizer see a context that is gone. */
  g_assert_cmpint(ctx->unused, ==, 0);
  context_stack[context_depth++] = ctx;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
  CUresult result = fake_enter("cuCtxPopCurrent", true);
  CUcontext left = context_depth ? context_stack[--context_depth] : NULL;
  if (pctx)
    *pctx = left;
  return result;
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
  ENTER(cuCtxGetCurrent, false);
  *pctx = context_depth ? context_stack[context_depth - 1] : NULL;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  ENTER(cuCtxGetDevice, true);
  *device = 0;
  return CUDA_SUCCESS;
}
