/* A stream in a context, and the device memory that its requests take turns with. */
#pragma once

#include "core/backend.h"
#include "cuda/driver.h"

/* Grows, and never shrinks. */
typedef struct {
  NppStatsMemory memory;
  void *data;
  size_t bytes;
} CudaBuffer;

typedef struct {
  CUcontext context;
  CUdevice device;
  bool retains_context;
  CUstream stream;
  bool owns_stream;
  CUevent producer_event;
  const Gpu *gpu;
  unsigned timeout_ms;
  gint has_timed_out;   /* atomic; see nppstats_cuda_check_answers() */
  gint has_left_memory; /* likewise */
  unsigned slow_waits;  /* in a row, that spinning did not or would not have ended */

  /* The stream runs requests in order, so all jobs can share these. */
  CudaBuffer staged_inputs, scratch, bins, scales;

  /* The last table of tiles, and its copy on the device once it has come twice in a row. */
  GArray *last_tiles;
  CudaBuffer tile_table;
  bool tile_table_is_current;
} Engine;

/* The next three need the engine's context current.
 *
 * After a wait has timed out, the GPU may still use all that it was given. Until the stream is idle
 * this fails, so nothing more is queued or waited for, and memory is left to the GPU, not freed. */
gboolean nppstats_cuda_check_answers(Engine *engine, GError **error);

/* Sleeps between two looks of a wait that began at `start`, or fails if it has lasted too long. */
gboolean nppstats_cuda_nap(Engine *engine, gint64 start, GError **error);

/* cuStreamSynchronize() with a deadline. */
gboolean nppstats_cuda_drain(Engine *engine, GError **error);

/* With the engine's context current. Growing waits for the stream and loses the contents. */
gboolean nppstats_cuda_buffer_reserve(Engine *engine, CudaBuffer *buffer, size_t bytes,
                                      GError **error);
void nppstats_cuda_buffer_clear(Engine *engine, CudaBuffer *buffer);
