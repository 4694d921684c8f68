/* Allocations and copies. */
#include <pthread.h>

#include "tests/fake-cuda/inside.h"

enum {
  ALIGNMENT = 512
};

typedef struct Allocation {
  struct Allocation *next;
  uint64_t address;
  size_t bytes;
  bool is_device;
} Allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Allocation *allocations;
static _Atomic size_t device_bytes, uploaded_bytes;

size_t fake_cuda_device_bytes(void) {
  return device_bytes;
}

size_t fake_cuda_uploaded_bytes(void) {
  return uploaded_bytes;
}

static Allocation find(uint64_t address) {
  pthread_mutex_lock(&lock);
  const Allocation *found = allocations;
  while (found && address - found->address >= found->bytes)
    found = found->next;
  Allocation result = found ? *found : (Allocation){0};
  pthread_mutex_unlock(&lock);
  return result;
}

bool fake_is_mapped(uint64_t address, size_t bytes) {
  Allocation found = find(address);
  return found.address && address + bytes <= found.address + found.bytes;
}

static CUresult allocate(void *result, size_t bytes, bool is_device) {
  void *data = NULL;
  if (bytes == 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (posix_memalign(&data, ALIGNMENT, bytes) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  Allocation *added = g_new(Allocation, 1);
  pthread_mutex_lock(&lock);
  *added = (Allocation){allocations, (uintptr_t)data, bytes, is_device};
  allocations = added;
  pthread_mutex_unlock(&lock);
  device_bytes += is_device ? bytes : 0;
  fake_count_objects(1);
  memcpy(result, &data, sizeof data);
  return CUDA_SUCCESS;
}

static CUresult release(const char *call, uint64_t address, bool is_device) {
  fake_drain();
  pthread_mutex_lock(&lock);
  Allocation **link = &allocations;
  while (*link && (*link)->address != address)
    link = &(*link)->next;
  g_autofree Allocation *found = *link;
  g_assert(found && found->is_device == is_device);
  *link = found->next;
  pthread_mutex_unlock(&lock);
  device_bytes -= is_device ? found->bytes : 0;
  fake_count_objects(-1);
  free((void *)address);
  return fake_enter(call, true);
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
  ENTER(cuMemAlloc, true);
  return allocate(dptr, bytesize, true);
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  ENTER(cuMemGetInfo, true);
  *total = (size_t)80 << 30;
  *free = *total - device_bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocPitch(CUdeviceptr *dptr, size_t *pPitch, size_t WidthInBytes, size_t Height,
                         unsigned ElementSizeBytes) {
  *pPitch = (WidthInBytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  return cuMemAlloc(dptr, *pPitch * Height);
}

CUresult cuMemFree(CUdeviceptr dptr) {
  return release("cuMemFree", dptr, true);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
  ENTER(cuMemHostAlloc, true);
  return allocate(pp, bytesize, false);
}

CUresult cuMemAllocHost(void **pp, size_t bytesize) {
  return cuMemHostAlloc(pp, bytesize, 0);
}

CUresult cuMemFreeHost(void *p) {
  return release("cuMemFreeHost", (uintptr_t)p, false);
}

typedef struct {
  uint64_t to, from;
  size_t to_pitch, from_pitch, bytes, rows;
} Copy;

static void run_copy(void *data) {
  const Copy *copy = data;
  for (size_t row = 0; row < copy->rows; row++)
    memcpy((void *)(copy->to + row * copy->to_pitch), (void *)(copy->from + row * copy->from_pitch),
           copy->bytes);
}

/* As with the real driver, a copy to or from ordinary memory is over when the call returns. */
static CUresult queue_copy(Copy copy) {
  Allocation to = find(copy.to);
  Allocation from = find(copy.from);
  if (to.is_device && !from.is_device)
    uploaded_bytes += copy.bytes * copy.rows;
  fake_queue(run_copy, &copy, sizeof copy);
  if (!to.address || !from.address)
    fake_drain();
  return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount, CUstream hStream) {
  ENTER(cuMemcpyAsync, true);
  return queue_copy((Copy){dst, src, .bytes = ByteCount, .rows = 1});
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream) {
  ENTER(cuMemcpyHtoDAsync, true);
  g_assert(fake_is_mapped(dstDevice, ByteCount));
  return queue_copy((Copy){dstDevice, (uintptr_t)srcHost, .bytes = ByteCount, .rows = 1});
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream) {
  ENTER(cuMemcpy2DAsync, true);
  bool to_host = pCopy->dstMemoryType == CU_MEMORYTYPE_HOST;
  bool from_host = pCopy->srcMemoryType == CU_MEMORYTYPE_HOST;
  uint64_t to = to_host ? (uintptr_t)pCopy->dstHost : pCopy->dstDevice;
  uint64_t from = from_host ? (uintptr_t)pCopy->srcHost : pCopy->srcDevice;
  return queue_copy((Copy){to + pCopy->dstY * pCopy->dstPitch + pCopy->dstXInBytes,
                           from + pCopy->srcY * pCopy->srcPitch + pCopy->srcXInBytes,
                           pCopy->dstPitch, pCopy->srcPitch, pCopy->WidthInBytes, pCopy->Height});
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *pCopy) {
  CUresult result = cuMemcpy2DAsync(pCopy, NULL);
  fake_drain();
  return result;
}
