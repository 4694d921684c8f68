#include "cuda/engine.h"

#include "core/check.h"
#include "cuda/job.h"
#include "cuda/tuning.h"

static gboolean refuse_as_late(const Engine *engine, GError **error) {
  return REFUSE(error, CUDA, "the GPU has not answered within %g s", engine->timeout_ms / 1e3);
}

gboolean nppstats_cuda_check_answers(Engine *engine, GError **error) {
  if (!g_atomic_int_get(&engine->has_timed_out))
    return TRUE;
  if (nppstats_driver.cuStreamQuery(engine->stream) == CUDA_ERROR_NOT_READY)
    return refuse_as_late(engine, error);
  g_atomic_int_set(&engine->has_timed_out, FALSE);
  return TRUE;
}

gboolean nppstats_cuda_nap(Engine *engine, gint64 start, GError **error) {
  gint64 waited = g_get_monotonic_time() - start;
  if (waited / 1000 >= engine->timeout_ms) {
    g_atomic_int_set(&engine->has_timed_out, TRUE);
    return refuse_as_late(engine, error);
  }
  /* Naps of a quarter of the wait so far add at most that much to it. */
  g_usleep(CLAMP(waited / 4, MIN_NAP_MICROSECONDS, MAX_NAP_MICROSECONDS));
  return nppstats_cuda_check_answers(engine, error);
}

gboolean nppstats_cuda_drain(Engine *engine, GError **error) {
  gint64 start = g_get_monotonic_time();
  while (nppstats_driver.cuStreamQuery(engine->stream) == CUDA_ERROR_NOT_READY) {
    if (!nppstats_cuda_nap(engine, start, error))
      return FALSE;
  }
  return CUDA(error, cuStreamSynchronize, engine->stream);
}

static void *allocate(NppStatsMemory memory, size_t bytes, GError **error) {
  if (memory == NPPSTATS_MEMORY_DEVICE) {
    CUdeviceptr address = 0;
    return CUDA(error, cuMemAlloc, &address, bytes) ? (void *)(uintptr_t)address : NULL;
  }
  void *data = NULL;
  unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
  return CUDA(error, cuMemHostAlloc, &data, bytes, flags) ? data : NULL;
}

static void *engine_alloc(void *state, NppStatsMemory memory, size_t bytes, GError **error) {
  Engine *engine = state;
  if (!CUDA(error, cuCtxPushCurrent, engine->context))
    return NULL;
  void *data = nppstats_cuda_check_answers(engine, error) ? allocate(memory, bytes, error) : NULL;
  nppstats_leave_context();
  return data;
}

/* A call that fails here has lost its context, and the memory with it. */
static void engine_free_memory(void *state, NppStatsMemory memory, void *data) {
  Engine *engine = state;
  if (!CUDA(NULL, cuCtxPushCurrent, engine->context))
    return;
  if (!nppstats_cuda_check_answers(engine, NULL))
    g_atomic_int_set(&engine->has_left_memory, TRUE);
  else if (memory == NPPSTATS_MEMORY_DEVICE)
    nppstats_driver.cuMemFree((uintptr_t)data);
  else
    nppstats_driver.cuMemFreeHost(data);
  nppstats_leave_context();
}

void nppstats_cuda_buffer_clear(Engine *engine, CudaBuffer *buffer) {
  if (buffer->data)
    engine_free_memory(engine, buffer->memory, buffer->data);
  *buffer = (CudaBuffer){buffer->memory};
}

gboolean nppstats_cuda_buffer_reserve(Engine *engine, CudaBuffer *buffer, size_t bytes,
                                      GError **error) {
  /* Headroom, so that a few more detector boxes than before do not allocate again. */
  enum {
    LEAST_BYTES = 16 << 10,
    MOST_HEADROOM = 1 << 20
  };
  if (bytes <= buffer->bytes)
    return TRUE;
  if (buffer->data && !nppstats_cuda_drain(engine, error))
    return FALSE;
  nppstats_cuda_buffer_clear(engine, buffer);
  bytes = MAX(bytes + MIN(bytes, MOST_HEADROOM), LEAST_BYTES);
  buffer->data = allocate(buffer->memory, bytes, error);
  buffer->bytes = buffer->data ? bytes : 0;
  return buffer->data != NULL;
}

static void engine_free(void *state) {
  Engine *engine = state;
  nppstats_cuda_buffer_clear(engine, &engine->staged_inputs);
  nppstats_cuda_buffer_clear(engine, &engine->scratch);
  nppstats_cuda_buffer_clear(engine, &engine->bins);
  nppstats_cuda_buffer_clear(engine, &engine->scales);
  nppstats_cuda_buffer_clear(engine, &engine->tile_table);
  if (engine->producer_event)
    nppstats_driver.cuEventDestroy(engine->producer_event);
  if (engine->owns_stream)
    nppstats_driver.cuStreamDestroy(engine->stream);
  /* Ending a context waits for its work. */
  if (engine->retains_context && !engine->has_left_memory)
    nppstats_driver.cuDevicePrimaryCtxRelease(engine->device);
  g_array_unref(engine->last_tiles);
  g_free(engine);
}

static gboolean find_context(Engine *engine, int ordinal, GError **error) {
  if (engine->context)
    return TRUE;
  if (!CUDA(error, cuDeviceGet, &engine->device, ordinal)) {
    g_prefix_error(error, "CUDA device %d: ", ordinal);
    return FALSE;
  }
  engine->retains_context = CUDA(error, cuDevicePrimaryCtxRetain, &engine->context, engine->device);
  return engine->retains_context;
}

static gboolean start_in_context(Engine *engine, GError **error) {
  engine->gpu = nppstats_current_gpu(error);
  if (!engine->gpu || !CUDA(error, cuEventCreate, &engine->producer_event, CU_EVENT_DISABLE_TIMING))
    return FALSE;
  if (engine->stream)
    return TRUE;
  engine->owns_stream = CUDA(error, cuStreamCreate, &engine->stream, CU_STREAM_NON_BLOCKING);
  return engine->owns_stream;
}

static void *engine_new(const NppStatsOptions *options, GError **error) {
  if (!nppstats_driver_start(error))
    return NULL;
  const CudaBuffer on_device = {NPPSTATS_MEMORY_DEVICE};
  Engine *engine = g_new(Engine, 1);
  *engine = (Engine){
      .context = options->context,
      .stream = options->stream,
      .timeout_ms = options->timeout_ms ? options->timeout_ms : DEFAULT_TIMEOUT_MS,
      .staged_inputs = on_device,
      .scratch = on_device,
      .bins = on_device,
      .scales = on_device,
      .tile_table = on_device,
      .last_tiles = g_array_new(FALSE, FALSE, sizeof(Tile)),
  };
  if (find_context(engine, options->device, error) &&
      CUDA(error, cuCtxPushCurrent, engine->context)) {
    gboolean is_started = start_in_context(engine, error);
    nppstats_leave_context();
    if (is_started)
      return engine;
  }
  engine_free(engine);
  return NULL;
}

static gboolean engine_follow(void *state, void *stream, GError **error) {
  Engine *engine = state;
  if (stream == engine->stream)
    return TRUE;
  if (!CUDA(error, cuCtxPushCurrent, engine->context))
    return FALSE;
  gboolean is_ordered = CUDA(error, cuEventRecord, engine->producer_event, stream) &&
                        CUDA(error, cuStreamWaitEvent, engine->stream, engine->producer_event, 0);
  nppstats_leave_context();
  return is_ordered;
}

static gboolean engine_copy(void *state, void *to, const void *from, size_t bytes, GError **error) {
  Engine *engine = state;
  if (!CUDA(error, cuCtxPushCurrent, engine->context))
    return FALSE;
  /* A copy of ordinary memory would wait for the stream inside the driver, with no deadline. */
  gboolean is_copied =
      nppstats_cuda_drain(engine, error) &&
      CUDA(error, cuMemcpyAsync, (uintptr_t)to, (uintptr_t)from, bytes, engine->stream) &&
      CUDA(error, cuStreamSynchronize, engine->stream);
  nppstats_leave_context();
  return is_copied;
}

const Backend nppstats_cuda_backend = {
    .id = NPPSTATS_BACKEND_CUDA,
    .engine_new = engine_new,
    .engine_free = engine_free,
    .follow = engine_follow,
    .alloc = engine_alloc,
    .free = engine_free_memory,
    .copy = engine_copy,
    .job_new = nppstats_cuda_job_new,
    .job_free = nppstats_cuda_job_free,
    .submit = nppstats_cuda_submit,
    .is_ready = nppstats_cuda_is_ready,
    .wait = nppstats_cuda_wait,
};
