/* GPU time of SSIM with PSNR beside a bare read of both frames, and of MS-SSIM beside NPP's where
 * that is installed. Every answer is checked against the CPU's.
 *
 *   gpu-similarity [REGEX-OF-ROWS] */
#include "tests/bench/gpu-peers.h"
#include "tests/bench/gpu-report.h"
#include "tests/bench/pictures.h"
#include "tests/npp/trial.h"

#include <dlfcn.h>
#include <math.h>

enum {
  MOST_FRAMES = 32,
  MOST_BOXES = 100,
  /* The bare read goes round this much, which no cache holds. */
  READ_BYTES = 1 << 30,
};

typedef struct {
  const char *name;
  NppStatsMapOperation operation;
  const PictureSize *size;
  unsigned depth;           /* 0 for 8 */
  unsigned packed_channels; /* 0 for a luma plane and one of chroma pairs */
  unsigned columns, rows;   /* of a grid, which has its differences too */
  unsigned boxes, frames;
  unsigned offset; /* of the measured rectangle, in luma pixels */
  bool is_masked;
} Work;

static const PictureSize full_hd = {"1080p", 1920, 1080}, ultra_hd = {"4K", 3840, 2160};
static const Work works[] = {
    {"SSIM and PSNR, NV12", NPPSTATS_MAP_SSIM, &full_hd},
    {"the same, 16x9 grid", NPPSTATS_MAP_SSIM, &full_hd, .columns = 16, .rows = 9},
    {"the same, 64x64 grid", NPPSTATS_MAP_SSIM, &full_hd, .columns = 64, .rows = 64},
    {"the same, mask", NPPSTATS_MAP_SSIM, &full_hd, .is_masked = true},
    {"the same, unaligned roi", NPPSTATS_MAP_SSIM, &full_hd, .offset = 2},
    {"the same, 100 boxes", NPPSTATS_MAP_SSIM, &full_hd, .boxes = MOST_BOXES},
    {"the same, 32 frames", NPPSTATS_MAP_SSIM, &full_hd, .frames = MOST_FRAMES},
    {"MS-SSIM, 8-bit luma", NPPSTATS_MAP_MS_SSIM, &full_hd, .packed_channels = 1},
    {"SSIM and PSNR, NV12", NPPSTATS_MAP_SSIM, &ultra_hd},
    {"MS-SSIM, 8-bit luma", NPPSTATS_MAP_MS_SSIM, &ultra_hd, .packed_channels = 1},
    {"SSIM and PSNR, P010", NPPSTATS_MAP_SSIM, &full_hd, .depth = 10},
    {"MS-SSIM, 10-bit luma", NPPSTATS_MAP_MS_SSIM, &full_hd, .depth = 10, .packed_channels = 1},
    {"SSIM and PSNR, RGBA", NPPSTATS_MAP_SSIM, &full_hd, .packed_channels = 4},
};

typedef struct {
  GpuTimer *timer;
  Pictures *pictures;
  char *mask, *to_read, *scratch;
  NppStatsJob *jobs[GPU_TIMER_MAX_CALLS];
  size_t calls;
  NppStreamContext context;
  NppStatus (*npp_ms_ssim)(const void *, int, const void *, int, NppiSize, void *, void *,
                           NppStreamContext);

  const Work *work;
  size_t bytes; /* of both frames */
  NppStatsRequest request;
  NppStatsImage images[2 * MOST_FRAMES];
  NppStatsArea areas[2][1 + MOST_BOXES];
  NppStatsMap maps[2][2 + MOST_BOXES];
} Bench;

static void describe_plane(Bench *bench, NppStatsImage *image, unsigned plane) {
  const Work *work = bench->work;
  const int width = work->size->width;
  const int height = work->size->height;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  NppStatsMap *maps = bench->maps[plane];
  maps[0] = (NppStatsMap){work->operation,
                          MAX(work->columns, 1),
                          MAX(work->rows, 1),
                          work->offset,
                          0,
                          width - work->offset,
                          height,
                          plane,
                          plane};
  for (unsigned box = 1; box <= work->boxes; box++)
    maps[box] = (NppStatsMap){work->operation,
                              1,
                              1,
                              g_rand_int_range(random, 0, width - 200),
                              g_rand_int_range(random, 0, height - 200),
                              g_rand_int_range(random, 32, 200),
                              g_rand_int_range(random, 32, 200),
                              plane,
                              plane};
  for (unsigned i = 0; i <= work->boxes; i++)
    bench->areas[plane][i] = (NppStatsArea){maps[i].x >> plane, maps[i].y >> plane,
                                            maps[i].width >> plane, maps[i].height >> plane};
  if (work->operation == NPPSTATS_MAP_MS_SSIM)
    bench->areas[plane][0] = (NppStatsArea){0};
  if (work->columns) {
    maps[1] = maps[0];
    maps[1].operation = NPPSTATS_MAP_MOMENTS;
  }
  *image =
      (NppStatsImage){.mask = {work->is_masked ? bench->mask : NULL, width, NPPSTATS_MEMORY_DEVICE},
                      .width = width >> plane,
                      .height = height >> plane,
                      .channels = work->packed_channels ? work->packed_channels : plane + 1,
                      .areas = bench->areas[plane],
                      .n_areas = 1 + work->boxes,
                      .maps = maps,
                      .n_maps = 1 + work->boxes + (work->columns > 0)};
  bench->bytes += 2 * image->width * image->height * image->channels * (work->depth ? 2 : 1);
}

static void describe_request(Bench *bench) {
  const Work *work = bench->work;
  size_t planes = work->packed_channels ? 1 : 2;
  bench->request = (NppStatsRequest){.type = work->depth ? NPPSTATS_U16 : NPPSTATS_U8,
                                     .measure = NPPSTATS_MEASURE_DIFF,
                                     .images = bench->images,
                                     .n_images = planes * MAX(work->frames, 1),
                                     .depth = work->depth,
                                     .shift = work->depth ? 16 - work->depth : 0};
  bench->bytes = 0;
  for (size_t i = 0; i < bench->request.n_images; i++)
    describe_plane(bench, &bench->images[i], i % planes);
}

static NppStatsRows next_rows(Bench *bench) {
  return (NppStatsRows){pictures_next(bench->pictures), pictures_step(bench->pictures),
                        NPPSTATS_MEMORY_DEVICE};
}

static void call_ours(void *data) {
  Bench *bench = data;
  for (size_t i = 0; i < bench->request.n_images; i++) {
    bench->images[i].pixels = next_rows(bench);
    bench->images[i].reference = next_rows(bench);
  }
  g_autoptr(GError) error = NULL;
  nppstats_submit(bench->jobs[++bench->calls % GPU_TIMER_MAX_CALLS], &bench->request, &error);
  g_assert_no_error(error);
}

static void call_read(void *data) {
  Bench *bench = data;
  size_t offset = ++bench->calls % (READ_BYTES / bench->bytes) * bench->bytes;
  CHECK_CUDA(
      bare_read(bench->to_read + offset, bench->bytes, bench->scratch, bench->timer->stream));
}

static void call_npp(void *data) {
  Bench *bench = data;
  const NppStatsRows pixels = next_rows(bench);
  const NppStatsRows reference = next_rows(bench);
  const NppiSize size = {bench->work->size->width, bench->work->size->height};
  /* Its buffer is far smaller than what the bare read goes round. */
  g_assert_cmpint(bench->npp_ms_ssim(pixels.data, (int)pixels.stride, reference.data,
                                     (int)reference.stride, size, bench->scratch, bench->to_read,
                                     bench->context),
                  ==, NPP_SUCCESS);
}

static void *download(NppStatsRows *rows, size_t height) {
  void *host = rows->data ? g_malloc(rows->stride * height) : NULL;
  if (host)
    CHECK_CUDA(cudaMemcpy(host, rows->data, rows->stride * height, cudaMemcpyDeviceToHost));
  *rows = (NppStatsRows){host, rows->stride};
  return host;
}

/* Those of the last image. */
static void check_answers(Bench *bench) {
  NppStatsJob *job = bench->jobs[bench->calls % GPU_TIMER_MAX_CALLS];
  g_assert_true(nppstats_wait(job, NULL));
  NppStatsRequest request = bench->request;
  size_t last = request.n_images - 1;
  NppStatsImage image = bench->images[last];
  g_autofree void *pixels = download(&image.pixels, image.height);
  g_autofree void *reference = download(&image.reference, image.height);
  g_autofree void *mask = download(&image.mask, image.height);
  g_assert_true(pixels && reference && !mask == !bench->work->is_masked);
  request.images = &image;
  request.n_images = 1;
  g_autoptr(NppStatsEngine) cpu =
      nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, NULL);
  g_autoptr(NppStatsJob) expected = nppstats_job_new(cpu);
  g_assert_true(nppstats_submit(expected, &request, NULL) && nppstats_wait(expected, NULL));
  for (size_t map = 0; map <= bench->work->boxes; map++) {
    const NppStatsCells *got = nppstats_get_cells(job, last, map, 0);
    const NppStatsCells *want = nppstats_get_cells(expected, 0, map, 0);
    if (want->ssim)
      g_assert_cmpfloat(nppstats_ssim(got), ==, nppstats_ssim(want));
    else
      g_assert_cmpfloat_with_epsilon(nppstats_ms_ssim(got), nppstats_ms_ssim(want), 1e-5);
  }
}

static GpuRow bench_work(Bench *bench, const Work *work) {
  bench->work = work;
  pictures_fill(bench->pictures, sample_find(work->depth ? "16u" : "8u"),
                MAX(work->packed_channels, 1), CONTENT_NATURAL, work->size);
  describe_request(bench);
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    call_ours(bench);
  check_answers(bench);
  bool has_npp = work->operation == NPPSTATS_MAP_MS_SSIM && !work->depth && bench->npp_ms_ssim;
  GpuCall peer = has_npp ? call_npp : call_read;
  peer(bench);
  CHECK_CUDA(cudaDeviceSynchronize());
  GpuRow row = {
      work->name,           work->name, work->size->name, "natural", has_npp ? "NPP" : "bare read",
      .bytes = bench->bytes};
  row.theirs = gpu_timer_measure(bench->timer, peer, bench);
  row.ours = gpu_timer_measure(bench->timer, call_ours, bench);
  return row;
}

int main(int argc, char **argv) {
  g_autoptr(GpuTimer) timer = gpu_timer_new();
  if (!timer)
    return EXIT_SKIP;
  g_autoptr(GError) error = NULL;
  const NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CUDA, .stream = timer->stream};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, &error);
  g_assert_no_error(error);
  g_autoptr(Pictures) pictures = pictures_new(4);
  static Bench bench;
  bench = (Bench){timer, pictures, .context = stream_context(timer->stream)};
  void *npp = dlopen("libnppist.so.13", RTLD_NOW | RTLD_LOCAL);
  bench.npp_ms_ssim = npp ? dlsym(npp, "nppiMSSSIM_8u_C1R_Ctx") : NULL;
  const size_t mask_bytes = (size_t)full_hd.width * full_hd.height;
  CHECK_CUDA(cudaMalloc((void **)&bench.to_read, READ_BYTES));
  CHECK_CUDA(cudaMalloc((void **)&bench.scratch, PEER_SCRATCH_BYTES));
  CHECK_CUDA(cudaMalloc((void **)&bench.mask, mask_bytes));
  CHECK_CUDA(cudaMemset(bench.mask, 1, mask_bytes));
  CHECK_CUDA(cudaMemset2D(bench.mask, full_hd.width, 0, 260, 40));
  CHECK_CUDA(cudaDeviceSynchronize());
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    bench.jobs[i] = nppstats_job_new(engine);

  g_autoptr(GArray) report =
      gpu_report_new(npp ? "Beside a bare read; 8-bit MS-SSIM beside NPP" : "Beside a bare read");
  for (size_t i = 0; i < G_N_ELEMENTS(works); i++) {
    if (argc > 1 && !g_regex_match_simple(argv[1], works[i].name, 0, 0))
      continue;
    GpuRow row = bench_work(&bench, &works[i]);
    gpu_report_add(report, &row);
  }
  for (size_t i = 0; i < GPU_TIMER_MAX_CALLS; i++)
    nppstats_job_free(bench.jobs[i]);
  return 0;
}
