/* Measures the application's own device memory, in its context and on its stream.
 *
 *   cc device-memory.c $(pkg-config --cflags --libs nppstats) -I/usr/local/cuda/include -lcuda
 */
#include <cuda.h>
#include <nppstats/nppstats.h>

enum {
  WIDTH = 1920,
  HEIGHT = 1080
};

static void check(CUresult result) {
  if (result != CUDA_SUCCESS) {
    g_printerr("CUDA error %d\n", result);
    exit(1);
  }
}

static gboolean measure(CUcontext context, CUstream stream, CUdeviceptr pixels, GError **error) {
  NppStatsOptions options = {
      .backend = NPPSTATS_BACKEND_CUDA, .context = context, .stream = stream};
  NppStatsImage image = {
      .pixels = {.data = (void *)pixels, .stride = WIDTH, .memory = NPPSTATS_MEMORY_DEVICE},
      .width = WIDTH,
      .height = HEIGHT,
      .channels = 1};
  NppStatsRequest request = {
      .type = NPPSTATS_U8, .measure = NPPSTATS_MEASURE_SUM, .images = &image, .n_images = 1};

  /* An application keeps its engine and job from frame to frame. */
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, error);
  if (!engine)
    return FALSE;
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  if (!nppstats_submit(job, &request, error) || !nppstats_wait(job, error))
    return FALSE;
  g_print("sum %.0f\n", nppstats_figure(nppstats_get_totals(job, 0, 0, 0), NPPSTATS_SUM));
  return TRUE;
}

int main(void) {
  CUdevice device;
  CUcontext context;
  CUstream stream;
  CUdeviceptr pixels;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxPushCurrent(context));
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  check(cuMemAlloc(&pixels, WIDTH * HEIGHT));

  static uint8_t frame[HEIGHT][WIDTH];
  memset(frame, 7, sizeof frame);

  /* This copy could be your own kernel. The request follows it on the stream, with no wait. */
  check(cuMemcpyHtoDAsync(pixels, frame, sizeof frame, stream));
  g_autoptr(GError) error = NULL;
  if (!measure(context, stream, pixels, &error))
    g_printerr("%s\n", error->message);

  check(cuMemFree(pixels));
  check(cuStreamDestroy(stream));
  check(cuCtxPopCurrent(&context));
  check(cuDevicePrimaryCtxRelease(device));
  return error != NULL;
}
