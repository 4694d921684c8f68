/* What the tests and benchmarks that use the CUDA runtime share. */
#pragma once

#include <cuda_runtime_api.h>
#include <glib.h>
#include <nppstats/npp/npp.h>

#define CHECK_CUDA(call) check_cuda(call, #call, G_STRLOC)
void check_cuda(cudaError_t result, const char *call, const char *place);

/* Fills a context as NPP 13 asks its callers to. */
NppStreamContext stream_context(cudaStream_t stream);

/* Keeps a stream from running what is queued after hold_start(). The hold gives way by itself after
 * a time, so a call that waits for the stream cannot hang. */
typedef struct {
  cudaStream_t stream;
  gint64 deadline;
  gint is_released, has_expired;
} Hold;

void hold_start(Hold *hold, cudaStream_t stream, gint64 timeout_us);
/* Lets the stream run, and waits for it. FALSE if the hold had already given way. */
gboolean hold_finish(Hold *hold);
