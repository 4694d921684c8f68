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
  unsigned slow_waits; /* in a row, that spinning did not or would not have ended */

  /* The stream runs requests in order, so all jobs can share these. */
  CudaBuffer staged_inputs, scratch, bins;

  /* The last table of tiles, and its copy on the device once it has come twice in a row. */
  GArray *last_tiles;
  CudaBuffer tile_table;
  bool tile_table_is_current;
} Engine;

/* With the engine's context current. Growing waits for the stream and loses the contents. */
gboolean nppstats_cuda_buffer_reserve(Engine *engine, CudaBuffer *buffer, size_t bytes,
                                      GError **error);
void nppstats_cuda_buffer_clear(Engine *engine, CudaBuffer *buffer);
