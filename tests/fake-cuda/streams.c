/* Streams, events and launches, on one thread. */
#include <pthread.h>

#include "cuda/kernels.h"
#include "tests/fake-cuda/inside.h"

typedef struct Work {
  struct Work *next;
  void (*run)(void *data);
  void *data;
} Work;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Work *first, *last; /* the first stays until it is done */
static bool is_held, has_thread;

static void *run_work(void *unused) {
  pthread_mutex_lock(&lock);
  for (;;) {
    while (!first || is_held)
      pthread_cond_wait(&changed, &lock);
    Work *work = first;
    pthread_mutex_unlock(&lock);
    work->run(work->data);
    pthread_mutex_lock(&lock);
    first = work->next;
    g_free(work->data);
    g_free(work);
    pthread_cond_broadcast(&changed);
  }
  return NULL;
}

void fake_queue(void (*work)(void *data), const void *data, size_t bytes) {
  Work *item = g_new(Work, 1);
  *item = (Work){NULL, work, g_memdup2(data, bytes)};
  pthread_mutex_lock(&lock);
  *(first ? &last->next : &first) = item;
  last = item;
  if (!has_thread) {
    pthread_t thread;
    has_thread = pthread_create(&thread, NULL, run_work, NULL) == 0 && pthread_detach(thread) == 0;
  }
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

void fake_drain(void) {
  pthread_mutex_lock(&lock);
  while (first)
    pthread_cond_wait(&changed, &lock);
  pthread_mutex_unlock(&lock);
}

void fake_cuda_hold(bool held) {
  pthread_mutex_lock(&lock);
  is_held = held;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&lock);
}

static void *new_object(void) {
  fake_count_objects(1);
  return g_new0(char, 1);
}

static CUresult destroy_object(const char *call, void *object) {
  fake_count_objects(-1);
  g_free(object);
  return fake_enter(call, false);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags) {
  ENTER(cuStreamCreate, true);
  *phStream = new_object();
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream hStream) {
  return destroy_object("cuStreamDestroy", hStream);
}

CUresult cuStreamSynchronize(CUstream hStream) {
  fake_drain();
  return fake_enter("cuStreamSynchronize", hStream == NULL);
}

CUresult cuStreamQuery(CUstream hStream) {
  ENTER(cuStreamQuery, hStream == NULL);
  pthread_mutex_lock(&lock);
  bool is_busy = first != NULL;
  pthread_mutex_unlock(&lock);
  return is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags) {
  return fake_enter("cuStreamWaitEvent", hStream == NULL);
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
  ENTER(cuEventCreate, true);
  *phEvent = new_object();
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
  return destroy_object("cuEventDestroy", hEvent);
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
  return fake_enter("cuEventRecord", hStream == NULL);
}

CUresult cuEventSynchronize(CUevent hEvent) {
  fake_drain();
  return fake_enter("cuEventSynchronize", false);
}

struct CUkern_st {
  const char *name;
  unsigned kind, does;
};

#define KERNEL_ROW(name, kind, does) {"nppstats_" #name, kind, does},
static struct CUkern_st kernels[] = {NPPSTATS_KERNELS(KERNEL_ROW){"nppstats_scales"}};

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions) {
  ENTER(cuLibraryLoadData, false);
  *library = (CUlibrary)kernels;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name) {
  ENTER(cuLibraryGetKernel, false);
  for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
    if (g_str_equal(kernels[i].name, name)) {
      *pKernel = &kernels[i];
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
  ENTER(cuKernelGetFunction, true);
  *pFunc = (CUfunction)kernel;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
  ENTER(cuFuncGetAttribute, true);
  *pi = 90;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra) {
  ENTER(cuLaunchKernelEx, true);
  const struct CUkern_st *kernel = (CUkernel)f;
  if (kernel == &kernels[G_N_ELEMENTS(kernels) - 1]) {
    fake_queue(fake_run_scale, kernelParams[0], sizeof(ScalesLaunch));
    return CUDA_SUCCESS;
  }
  const FakeLaunch launch = {*(const Launch *)kernelParams[0], kernel->kind, kernel->does,
                             config->gridDimX};
  fake_queue(fake_run_launch, &launch, sizeof launch);
  return CUDA_SUCCESS;
}
