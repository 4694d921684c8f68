/* The elements on the GPU: wall time for each frame, its message included. */
#include "tests/bench/pipeline-timer.h"

#include "tests/elements/gpu.h"
#include <gst/cuda/gstcudautils.h>
#include <stdio.h>

#define FRAME_BYTES ((gsize)BENCH_WIDTH * BENCH_HEIGHT * 3 / 2)
#define COPIES (16 * BENCH_PICTURES)

/* Copies queued back to back, with nothing measured and one wait at the end. */
static double time_bare_copy(gboolean is_pinned) {
  gst_cuda_context_push(gpu_cuda_context(gpu_shared_context()));
  void *host = is_pinned ? NULL : g_malloc(BENCH_PICTURES * FRAME_BYTES);
  CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcPitch = BENCH_WIDTH,
                        .dstPitch = BENCH_WIDTH,
                        .WidthInBytes = BENCH_WIDTH,
                        .Height = FRAME_BYTES / BENCH_WIDTH};
  if ((is_pinned && CuMemAllocHost(&host, BENCH_PICTURES * FRAME_BYTES) != CUDA_SUCCESS) ||
      CuMemAlloc(&copy.dstDevice, FRAME_BYTES) != CUDA_SUCCESS)
    g_error("Out of memory for the bare copy");
  for (guint i = 0; i < BENCH_PICTURES; i++)
    bench_fill_picture((guint8 *)host + i * FRAME_BYTES, FRAME_BYTES, i);

  double best = G_MAXDOUBLE;
  for (int round = 0; round < 3; round++) {
    gint64 start = g_get_monotonic_time();
    for (guint i = 0; i < COPIES; i++) {
      copy.srcHost = (guint8 *)host + i % BENCH_PICTURES * FRAME_BYTES;
      CuMemcpy2DAsync(&copy, NULL);
    }
    if (CuStreamSynchronize(NULL) != CUDA_SUCCESS)
      g_error("The bare copy failed");
    best = MIN(best, (double)(g_get_monotonic_time() - start) / COPIES);
  }
  CuMemFree(copy.dstDevice);
  if (is_pinned)
    CuMemFreeHost(host);
  else
    g_free(host);
  gst_cuda_context_pop(NULL);
  return best;
}

static void time_uploads(int path, const char *memory) {
  static const char *const elements[] = {"nppsum", "nppstats histogram-format=none"};
  double bare = time_bare_copy(path == PATH_CUDA_PINNED);
  for (size_t i = 0; i < G_N_ELEMENTS(elements); i++) {
    g_autofree char *work = g_strdup_printf("%s from %s", elements[i], memory);
    bench_report(work, "bare copy", bare,
                 bench_time((Work){elements[i], "NV12", path}).microseconds);
  }
}

int main(int argc, char **argv) {
  bench_start(argc, argv, "Elements on the GPU, NV12 in CUDA memory unless said otherwise");
  gint64 start = g_get_monotonic_time();
  if (paths_present() == 1)
    return SKIPPED;
  double context_microseconds = (double)(g_get_monotonic_time() - start);

  Timing first = bench_time((Work){"nppsum", "NV12", PATH_CUDA});
  bench_report("nppsum live", NULL, 0, first.microseconds);
  bench_report("nppsum in flight", NULL, 0,
               bench_time((Work){"nppsum", "NV12", PATH_CUDA_IN_FLIGHT}).microseconds);
  Timing live = bench_time((Work){"nppstats histogram-format=none", "NV12", PATH_CUDA});
  bench_report("nppstats histogram-format=none live", NULL, 0, live.microseconds);
  Timing all = bench_time((Work){"nppstats histogram-format=none", "NV12", PATH_CUDA_IN_FLIGHT});
  bench_report("nppstats histogram-format=none in flight", NULL, 0, all.microseconds);
  printf("With frames in flight:\n");
  bench_features(PATH_CUDA_IN_FLIGHT);
  time_uploads(PATH_CUDA_PINNED, "our pool");
  time_uploads(PATH_CUDA_SYSTEM, "ordinary memory");

  bench_report("Starting the driver and a context", NULL, 0, context_microseconds);
  bench_report("Then the first element, to its first result", NULL, 0,
               first.first_result_microseconds);
  bench_report("A later element, to its first result", NULL, 0,
               bench_time((Work){"nppsum", "NV12", PATH_CUDA}).first_result_microseconds);
  printf("Device memory of nppstats: %.1f MB in CUDA memory, %.1f MB from our pool\n",
         (double)all.device_bytes / 1e6,
         (double)bench_time((Work){"nppstats", "NV12", PATH_CUDA_PINNED}).device_bytes / 1e6);
  return 0;
}
