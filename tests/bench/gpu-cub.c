/* GPU time of the 8-bit sum and histogram against CUB's, and the GPU's read bandwidth.
 *
 *   gpu-cub [--csv FILE]
 */
#include "tests/bench/gpu-peers.h"
#include "tests/bench/gpu-report.h"
#include "tests/bench/pictures.h"
#include "tests/npp/trial.h"

typedef struct {
  uint64_t sum;
  uint32_t bins[256];
} Results;

typedef struct {
  GpuTimer *timer;
  Pictures *pictures;
  const PictureSize *size;
  const void *fixed_picture; /* while answers are checked */
  void *scratch;
  Results *theirs, *ours; /* on the device */
} Bench;

static const void *next_picture(Bench *bench) {
  return bench->fixed_picture ? bench->fixed_picture : pictures_next(bench->pictures);
}

/* CUB cannot sum a rectangle, so there it gets as many bytes in a row, and aligned. */
static void their_sum(void *data) {
  Bench *bench = data;
  const uint8_t *bytes = (const uint8_t *)((uintptr_t)next_picture(bench) / 16 * 16);
  CHECK_CUDA(cub_sum(bytes, bench->size->width * bench->size->height, &bench->theirs->sum,
                     bench->scratch, bench->timer->stream));
}

static void their_histogram(void *data) {
  Bench *bench = data;
  CHECK_CUDA(cub_histogram(next_picture(bench), bench->size->width, bench->size->height,
                           pictures_step(bench->pictures), bench->theirs->bins, bench->scratch,
                           bench->timer->stream));
}

static void enqueue(Bench *bench, NppStatsMeasure measure) {
  const NppStatsImage image = {
      .pixels = {next_picture(bench), pictures_step(bench->pictures), NPPSTATS_MEMORY_DEVICE},
      .width = bench->size->width,
      .height = bench->size->height,
      .channels = 1,
  };
  const NppStatsRequest request = {.measure = measure, .images = &image, .n_images = 1};
  const NppStatsOutput output = {
      .values = &bench->ours->sum,
      .figure = NPPSTATS_SUM,
      .format = NPPSTATS_AS_INT64,
      .bins = {bench->ours->bins},
      .scratch = bench->scratch,
      .stream = bench->timer->stream,
  };
  g_autoptr(GError) error = NULL;
  nppstats_enqueue(&request, &output, &error);
  g_assert_no_error(error);
}

static void our_sum(void *data) {
  enqueue(data, NPPSTATS_MEASURE_SUM);
}

static void our_histogram(void *data) {
  enqueue(data, NPPSTATS_MEASURE_BINS);
}

static const struct {
  const char *work;
  GpuCall theirs, ours;
} works[] = {{"sum 8u", their_sum, our_sum}, {"histogram 8u", their_histogram, our_histogram}};

static void check_answers(Bench *bench) {
  bench->fixed_picture = pictures_next(bench->pictures);
  for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
    works[i].theirs(bench);
    works[i].ours(bench);
  }
  bench->fixed_picture = NULL;
  Results theirs;
  Results ours;
  CHECK_CUDA(cudaStreamSynchronize(bench->timer->stream));
  CHECK_CUDA(cudaMemcpy(&theirs, bench->theirs, sizeof theirs, cudaMemcpyDeviceToHost));
  CHECK_CUDA(cudaMemcpy(&ours, bench->ours, sizeof ours, cudaMemcpyDeviceToHost));
  g_assert_cmpmem(ours.bins, sizeof ours.bins, theirs.bins, sizeof theirs.bins);
  uint64_t sum = 0;
  for (uint64_t value = 0; value < G_N_ELEMENTS(theirs.bins); value++)
    sum += value * theirs.bins[value];
  g_assert_cmpuint(ours.sum, ==, sum);
  if (pictures_step(bench->pictures) == bench->size->width)
    g_assert_cmpuint(theirs.sum, ==, sum);
}

static void bench_picture(Bench *bench, Content content, GArray *report) {
  pictures_fill(bench->pictures, sample_find("8u"), 1, content, bench->size);
  check_answers(bench);
  for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
    GpuRow row = {works[i].work,
                  works[i].work,
                  bench->size->name,
                  content_names[content],
                  "CUB",
                  .bytes = (size_t)bench->size->width * bench->size->height};
    row.theirs = gpu_timer_measure(bench->timer, works[i].theirs, bench);
    row.ours = gpu_timer_measure(bench->timer, works[i].ours, bench);
    gpu_report_add(report, &row);
  }
}

#define READ_BYTES (1 << 30)

static void read_once(void *data) {
  Bench *bench = data;
  CHECK_CUDA(bare_read(bench->fixed_picture, READ_BYTES, bench->scratch, bench->timer->stream));
}

static void print_bandwidth(Bench *bench) {
  void *bytes = NULL;
  CHECK_CUDA(cudaMalloc(&bytes, READ_BYTES));
  CHECK_CUDA(cudaMemset(bytes, 0x5a, READ_BYTES));
  CHECK_CUDA(cudaDeviceSynchronize());
  bench->fixed_picture = bytes;
  read_once(bench);
  g_print("A bare read of 1 GiB: %.0f GB/s\n",
          READ_BYTES / gpu_timer_measure(bench->timer, read_once, bench).gpu_us / 1e3);
  CHECK_CUDA(cudaFree(bytes));
}

int main(int argc, char **argv) {
  g_autoptr(GpuTimer) timer = gpu_timer_new();
  if (!timer)
    return EXIT_SKIP;
  g_autoptr(Pictures) pictures = pictures_new(1);
  Bench bench = {timer, pictures};
  CHECK_CUDA(cudaMalloc(&bench.scratch, PEER_SCRATCH_BYTES));
  CHECK_CUDA(cudaMalloc((void **)&bench.theirs, sizeof(Results)));
  CHECK_CUDA(cudaMalloc((void **)&bench.ours, sizeof(Results)));

  g_autoptr(GArray) report = gpu_report_new("Against CUB");
  for (Content content = 0; content < N_CONTENTS; content++) {
    for (bench.size = picture_sizes; bench.size < picture_sizes + N_PICTURE_SIZES; bench.size++)
      bench_picture(&bench, content, report);
  }
  print_bandwidth(&bench);
  g_autoptr(GError) error = NULL;
  if (argc == 3 && g_str_equal(argv[1], "--csv"))
    gpu_report_save(report, argv[2], &error);
  g_assert_no_error(error);
  return 0;
}
