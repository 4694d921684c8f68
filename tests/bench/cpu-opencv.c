/* Our side of cpu-opencv.py, which loads this so that both sides read the same memory. */
#include "cpu-read.h"

#include <nppstats/nppstats.h>

/* The same as Call in cpu-opencv.py. */
typedef struct {
  const uint8_t *pixels, *reference, *mask;
  size_t width, height, stride, channels, depth;
  /* Two of NppStatsFigure for each channel, or with `has_bins` a bin for every value. */
  size_t has_bins, figures[2];

  double values[NPPSTATS_MAX_CHANNELS][2];
  const uint32_t *bins[NPPSTATS_MAX_CHANNELS];
} Call;

NppStatsJob *bench_start(const char *kernels);
void bench_measure(NppStatsJob *job, Call *call);
uint64_t bench_read(const Call *call);

/* NULL if the processor cannot run them. The job lasts as long as the process. */
NppStatsJob *bench_start(const char *kernels) {
  NppStatsOptions options = {NPPSTATS_BACKEND_CPU, .cpu_kernels = kernels};
  NppStatsEngine *engine = nppstats_engine_new(&options, NULL);
  return engine ? nppstats_job_new(engine) : NULL;
}

void bench_measure(NppStatsJob *job, Call *call) {
  NppStatsImage image = {.pixels = {call->pixels, (ptrdiff_t)call->stride},
                         .reference = {call->reference, (ptrdiff_t)call->stride},
                         .mask = {call->mask, (ptrdiff_t)call->width},
                         .width = call->width,
                         .height = call->height,
                         .channels = call->channels};
  NppStatsRequest request = {.type = call->depth > 8 ? NPPSTATS_U16 : NPPSTATS_U8,
                             .measure = call->has_bins ? NPPSTATS_MEASURE_BINS : 0,
                             .images = &image,
                             .n_images = 1,
                             .depth = call->depth};
  for (size_t i = 0; i < 2; i++)
    request.measure |= nppstats_figure_needs(call->figures[i]);

  g_autoptr(GError) error = NULL;
  if (!nppstats_submit(job, &request, &error) || !nppstats_wait(job, &error))
    g_error("%s", error->message);
  for (unsigned c = 0; c < call->channels; c++) {
    call->bins[c] = nppstats_get_bins(job, 0, 0, c);
    for (size_t i = 0; i < 2; i++)
      call->values[c][i] = nppstats_figure(nppstats_get_totals(job, 0, 0, c), call->figures[i]);
  }
}

uint64_t bench_read(const Call *call) {
  size_t row_bytes = call->width * call->channels * (call->depth > 8 ? 2 : 1);
  uint64_t bits = bare_read(call->pixels, call->reference, row_bytes, call->height, call->stride);
  if (call->mask)
    bits |= bare_read(call->mask, NULL, call->width, call->height, call->width);
  return bits;
}
