/* GPU time of the requests that the elements make of a 1080p frame, each against the means and
 * differences of a whole NV12 frame. Every answer is checked against the CPU's.
 */
#include "tests/bench/gpu-report.h"
#include "tests/bench/pictures.h"
#include "tests/npp/trial.h"

enum {
  WIDTH = 1920,
  HEIGHT = 1080,
  MOST_AREAS = 101,
  MEANS_AND_DIFFERENCES = NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_DIFF,
  COPY_BYTES = WIDTH * HEIGHT * 8,
};

typedef struct {
  const char *name;
  NppStatsMeasure measure;
  unsigned columns, rows; /* of a grid */
  unsigned boxes;         /* which move from frame to frame */
  bool is_masked;
  unsigned depth;           /* 0 for 8 */
  unsigned packed_channels; /* 0 for a luma plane and one of chroma pairs */
  NppStatsMapOperation operation;
  bool is_luma_only;
  bool adds_gradient; /* a second map of the same cells */
} Work;

static const Work works[] = {
    {"whole frame", MEANS_AND_DIFFERENCES},
    {"16x9 grid", MEANS_AND_DIFFERENCES, .columns = 16, .rows = 9},
    {"64x64 grid", MEANS_AND_DIFFERENCES, .columns = 64, .rows = 64},
    {"120x68 grid, luma sums", NPPSTATS_MEASURE_SUM, 120, 68, .is_luma_only = true},
    {"120x68 grid, luma", MEANS_AND_DIFFERENCES, 120, 68, .is_luma_only = true},
    {"120x68 grid, luma gradient", 0, 120, 68, .operation = NPPSTATS_MAP_GRADIENT,
     .is_luma_only = true},
    {"64x36 grid, luma with gradient", NPPSTATS_MEASURE_SQUARES | MEANS_AND_DIFFERENCES, 64, 36,
     .is_luma_only = true, .adds_gradient = true},
    {"480x270 grid, luma sums", NPPSTATS_MEASURE_SUM, 480, 270, .is_luma_only = true},
    {"2x2 grid", MEANS_AND_DIFFERENCES, .columns = 2, .rows = 2},
    {"16x9 grid, mask", MEANS_AND_DIFFERENCES, .columns = 16, .rows = 9, .is_masked = true},
    {"16x9 grid, P010", MEANS_AND_DIFFERENCES, .columns = 16, .rows = 9, .depth = 10},
    {"16x9 grid, RGB", MEANS_AND_DIFFERENCES, .columns = 16, .rows = 9, .packed_channels = 3},
    {"100 boxes", MEANS_AND_DIFFERENCES, .boxes = 100},
    {"mask", MEANS_AND_DIFFERENCES, .is_masked = true},
    {"sums alone", NPPSTATS_MEASURE_SUM},
    {"everything", NPPSTATS_MEASURE_ALL},
    {"everything, 16x9 grid", NPPSTATS_MEASURE_ALL, .columns = 16, .rows = 9},
    {"everything, P010", NPPSTATS_MEASURE_ALL, .depth = 10},
    {"everything, P016", NPPSTATS_MEASURE_ALL, .depth = 16},
    {"everything, RGB", NPPSTATS_MEASURE_ALL, .packed_channels = 3},
    {"everything, RGBA", NPPSTATS_MEASURE_ALL, .packed_channels = 4},
};

typedef struct {
  GpuTimer *timer;
  Pictures *pictures;
  GRand *random;
  char *copies, *mask;
  NppStatsJob *jobs[GPU_TIMER_MAX_CALLS];
  size_t calls;

  const Work *work;
  NppStatsRequest request;
  NppStatsImage images[2];
  NppStatsArea areas[2][MOST_AREAS];
  NppStatsMap maps[2];
} Bench;

/* Returns how many. Boxes are those of people and cars at a street's distance. */
static size_t place_areas(Bench *bench) {
  const Work *work = bench->work;
  NppStatsArea *area = bench->areas[0];
  *area++ = (NppStatsArea){0, 0, WIDTH, HEIGHT};
  for (unsigned box = 0; box < work->boxes; box++) {
    int width = g_rand_int_range(bench->random, 32, 200);
    int height = g_rand_int_range(bench->random, 32, 200);
    *area++ = (NppStatsArea){g_rand_int_range(bench->random, 0, WIDTH - width),
                             g_rand_int_range(bench->random, 0, HEIGHT - height), width, height};
  }
  size_t count = area - bench->areas[0];
  for (size_t i = 0; i < count; i++) {
    NppStatsArea luma = bench->areas[0][i];
    bench->areas[1][i] =
        (NppStatsArea){luma.x / 2, luma.y / 2, (luma.x + luma.width + 1) / 2 - luma.x / 2,
                       (luma.y + luma.height + 1) / 2 - luma.y / 2, luma.omit};
  }
  return count;
}

static void describe_frame(Bench *bench) {
  const Work *work = bench->work;
  size_t n_areas = place_areas(bench);
  size_t step = pictures_step(bench->pictures);
  bench->request = (NppStatsRequest){
      .type = work->depth ? NPPSTATS_U16 : NPPSTATS_U8,
      .measure = work->measure,
      .images = bench->images,
      .n_images = work->packed_channels || work->is_luma_only ? 1 : 2,
      .depth = work->depth,
      .shift = work->depth ? 16 - work->depth : 0,
  };
  for (size_t plane = 0; plane < bench->request.n_images; plane++) {
    char *copy = bench->copies + bench->calls % 2 * COPY_BYTES + plane * step * HEIGHT;
    bench->maps[plane] =
        (NppStatsMap){work->operation,  work->columns,    work->rows,      .width = WIDTH,
                      .height = HEIGHT, .x_shift = plane, .y_shift = plane};
    if (work->adds_gradient) {
      bench->maps[1] = bench->maps[0];
      bench->maps[1].operation = NPPSTATS_MAP_GRADIENT;
    }
    bench->images[plane] = (NppStatsImage){
        .pixels = {pictures_next(bench->pictures), step, NPPSTATS_MEMORY_DEVICE},
        .reference = {pictures_next(bench->pictures), step, NPPSTATS_MEMORY_DEVICE},
        .mask = {work->is_masked ? bench->mask : NULL, WIDTH >> plane, NPPSTATS_MEMORY_DEVICE},
        .width = WIDTH >> plane,
        .height = HEIGHT >> plane,
        .channels = work->packed_channels ? work->packed_channels : plane + 1,
        .areas = bench->areas[plane],
        .n_areas = n_areas,
        .copy = work->measure & NPPSTATS_MEASURE_DIFF ? copy : NULL,
        .copy_stride = step,
        .maps = &bench->maps[plane],
        .n_maps = (work->columns > 0) + work->adds_gradient,
    };
  }
}

static void submit(NppStatsJob *job, const NppStatsRequest *request, bool waits) {
  g_autoptr(GError) error = NULL;
  if (nppstats_submit(job, request, &error) && waits)
    nppstats_wait(job, &error);
  g_assert_no_error(error);
}

static void call(void *data) {
  Bench *bench = data;
  describe_frame(bench);
  submit(bench->jobs[bench->calls++ % GPU_TIMER_MAX_CALLS], &bench->request, false);
}

static void download(NppStatsRows *rows, size_t height, GPtrArray *owner) {
  if (!rows->data)
    return;
  void *host = g_malloc(rows->stride * height);
  CHECK_CUDA(cudaMemcpy(host, rows->data, rows->stride * height, cudaMemcpyDeviceToHost));
  g_ptr_array_add(owner, host);
  *rows = (NppStatsRows){host, rows->stride};
}

static void check_cells(const NppStatsCells *got, const NppStatsCells *want) {
  const uint64_t *sums = got->sum ? got->sum : got->x_steps.sum;
  const uint64_t *wanted_sums = want->sum ? want->sum : want->x_steps.sum;
  g_assert_true(memcmp(sums, wanted_sums, want->n_cells * sizeof *sums) == 0);
}

static void check_image(const Bench *bench, const NppStatsJob *expected, size_t image) {
  const NppStatsImage *shape = &bench->images[image];
  for (unsigned channel = 0; channel < shape->channels && shape->n_maps; channel++)
    check_cells(nppstats_get_cells(bench->jobs[0], image, 0, channel),
                nppstats_get_cells(expected, image, 0, channel));
  size_t bin_bytes = sizeof(uint32_t) << (bench->work->depth ? bench->work->depth : 8);
  for (size_t area = 0; area < bench->images[image].n_areas; area++) {
    for (unsigned channel = 0; channel < bench->images[image].channels; channel++) {
      for (NppStatsFigure figure = NPPSTATS_COUNT; figure <= NPPSTATS_MSE; figure++)
        g_assert_cmpfloat(
            nppstats_figure(nppstats_get_totals(bench->jobs[0], image, area, channel), figure), ==,
            nppstats_figure(nppstats_get_totals(expected, image, area, channel), figure));
      const uint32_t *bins = nppstats_get_bins(expected, image, area, channel);
      g_assert_true(!bins || memcmp(bins, nppstats_get_bins(bench->jobs[0], image, area, channel),
                                    bin_bytes) == 0);
    }
  }
}

static void check_answers(Bench *bench) {
  describe_frame(bench);
  submit(bench->jobs[0], &bench->request, true);
  g_autoptr(GPtrArray) downloads = g_ptr_array_new_with_free_func(g_free);
  for (NppStatsImage *image = bench->images; image < bench->images + bench->request.n_images;
       image++) {
    download(&image->pixels, image->height, downloads);
    download(&image->reference, image->height, downloads);
    download(&image->mask, image->height, downloads);
    image->copy = NULL;
  }
  g_autoptr(NppStatsEngine) cpu =
      nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, NULL);
  g_autoptr(NppStatsJob) expected = nppstats_job_new(cpu);
  submit(expected, &bench->request, true);
  for (size_t image = 0; image < bench->request.n_images; image++)
    check_image(bench, expected, image);
}

static GpuRow bench_work(Bench *bench, const Work *work) {
  const PictureSize size = {"1080p", WIDTH, HEIGHT};
  bench->work = work;
  pictures_fill(bench->pictures, sample_find(work->depth ? "16u" : "8u"),
                MAX(work->packed_channels, 1), CONTENT_NATURAL, &size);
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    call(bench);
  check_answers(bench);
  size_t bytes = (size_t)pictures_step(bench->pictures) * HEIGHT * (bench->request.n_images + 1);
  return (GpuRow){work->name,
                  work->name,
                  "1080p",
                  "natural",
                  "whole frame",
                  .ours = gpu_timer_measure(bench->timer, call, bench),
                  .bytes = work->measure & NPPSTATS_MEASURE_DIFF ? bytes : bytes / 2};
}

int main(void) {
  g_autoptr(GpuTimer) timer = gpu_timer_new();
  if (!timer)
    return EXIT_SKIP;
  g_autoptr(GError) error = NULL;
  const NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CUDA, .stream = timer->stream};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, &error);
  g_assert_no_error(error);
  g_autoptr(Pictures) pictures = pictures_new(4);
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  static Bench bench;
  bench = (Bench){timer, pictures, random};
  CHECK_CUDA(cudaMalloc((void **)&bench.copies, (size_t)2 * COPY_BYTES));
  CHECK_CUDA(cudaMalloc((void **)&bench.mask, (size_t)WIDTH * HEIGHT));
  CHECK_CUDA(cudaMemset(bench.mask, 1, (size_t)WIDTH * HEIGHT));
  CHECK_CUDA(cudaMemset2D(bench.mask, WIDTH, 0, 260, 40));
  CHECK_CUDA(cudaDeviceSynchronize());
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    bench.jobs[i] = nppstats_job_new(engine);

  g_autoptr(GArray) report = gpu_report_new("Requests of the elements");
  for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
    GpuRow row = bench_work(&bench, &works[i]);
    row.theirs = i ? g_array_index(report, GpuRow, 0).ours : row.ours;
    gpu_report_add(report, &row);
  }
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    nppstats_job_free(bench.jobs[i]);
  return 0;
}
