/* SSIM and PSNR of 1080p 4:2:0 on one core, beside FFmpeg's two filters; and MS-SSIM of its luma.
 *
 *   [FFMPEG=path] cpu-similarity
 *
 * Both sides go round the same frames, too many for any cache, and are charged processor time.
 * FFmpeg is charged only what its filters add to a run without them. The answers must agree. */
#include <glib/gstdio.h>
#include <math.h>
#include <nppstats/nppstats.h>
#include <sys/resource.h>

enum {
  WIDTH = 1920,
  HEIGHT = 1080,
  SAMPLES = WIDTH * HEIGHT * 3 / 2,
  BYTES_IN_ROTATION = 200 << 20, /* of each stream */
  LAPS = 8,
  ROUNDS = 3,
  SKIPPED = 77,
};

/* The frames, and then their references. */
typedef struct {
  const char *format; /* FFmpeg's name */
  unsigned depth;
  size_t sample_bytes, frames;
  uint8_t *streams[2];
  char *paths[2];
} Reel;

static double processor_microseconds(int who) {
  struct rusage usage;
  getrusage(who, &usage);
  return 1e6 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* Ramps with grain of their own. Neither side's time depends on the contents. */
static void make_reel(Reel *reel) {
  reel->sample_bytes = reel->depth > 8 ? 2 : 1;
  size_t frame_bytes = SAMPLES * reel->sample_bytes;
  reel->frames = BYTES_IN_ROTATION / frame_bytes;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t stream = 0; stream < 2; stream++) {
    uint8_t *bytes = reel->streams[stream] = g_malloc(reel->frames * frame_bytes);
    for (size_t i = 0; i < SAMPLES; i++) {
      uint16_t value = (i % 240 + g_rand_int_range(random, 0, 8)) << (reel->depth - 8);
      memcpy(bytes + i * reel->sample_bytes, &value, reel->sample_bytes);
    }
    for (size_t frame = 1; frame < reel->frames; frame++)
      memcpy(bytes + frame * frame_bytes, bytes, frame_bytes);
    FILE *file = fdopen(g_file_open_tmp("similarity-XXXXXX.yuv", &reel->paths[stream], NULL), "wb");
    g_assert_cmpuint(fwrite(bytes, frame_bytes, reel->frames, file), ==, reel->frames);
    fclose(file);
  }
}

/* Lowers `cost` to this run's for each frame, and returns what FFmpeg logged. */
static char *run_ffmpeg(const char *ffmpeg, const Reel *reel, const char *filters, double *cost) {
  g_autofree char *program = g_shell_quote(ffmpeg);
  g_autoptr(GString) command = g_string_new(program);
  for (size_t stream = 0; stream < 2; stream++) {
    g_autofree char *path = g_shell_quote(reel->paths[stream]);
    g_string_append_printf(command, " -threads 1 -f rawvideo -pix_fmt %s -s %dx%d -i %s",
                           reel->format, WIDTH, HEIGHT, path);
  }
  g_string_append_printf(command,
                         " -nostdin -nostats -filter_complex_threads 1 -filter_complex "
                         "[0]loop=%d:%zu[a];[1]loop=%d:%zu,split[b][c];%s -f null -",
                         LAPS - 1, reel->frames, LAPS - 1, reel->frames, filters);
  char *log = NULL;
  int status = 1;
  double before = processor_microseconds(RUSAGE_CHILDREN);
  if (!g_spawn_command_line_sync(command->str, NULL, &log, &status, NULL) || status != 0)
    g_error("%s failed: %s", command->str, log);
  double spent = processor_microseconds(RUSAGE_CHILDREN) - before;
  *cost = MIN(*cost, spent / (double)(LAPS * reel->frames));
  return log;
}

static void measure_frame(NppStatsJob *job, const Reel *reel, size_t frame,
                          NppStatsMapOperation operation) {
  NppStatsImage images[3];
  NppStatsMap maps[3];
  size_t offset = frame * SAMPLES * reel->sample_bytes;
  for (size_t plane = 0; plane < 3; plane++) {
    size_t width = plane ? WIDTH / 2 : WIDTH;
    size_t height = plane ? HEIGHT / 2 : HEIGHT;
    ptrdiff_t stride = (ptrdiff_t)(width * reel->sample_bytes);
    maps[plane] = (NppStatsMap){operation, 1, 1, .width = width, .height = height};
    images[plane] = (NppStatsImage){{reel->streams[0] + offset, stride},
                                    {reel->streams[1] + offset, stride},
                                    .width = width,
                                    .height = height,
                                    .channels = 1,
                                    .maps = &maps[plane],
                                    .n_maps = 1};
    offset += stride * height;
  }
  const NppStatsRequest request = {reel->depth > 8 ? NPPSTATS_U16 : NPPSTATS_U8,
                                   NPPSTATS_MEASURE_DIFF, images,
                                   operation == NPPSTATS_MAP_SSIM ? 3 : 1, .depth = reel->depth};
  g_assert_true(nppstats_submit(job, &request, NULL) && nppstats_wait(job, NULL));
}

static void run_ours(NppStatsJob *job, const Reel *reel, NppStatsMapOperation operation,
                     size_t frames, double *cost) {
  double before = processor_microseconds(RUSAGE_SELF);
  for (size_t frame = 0; frame < frames; frame++)
    measure_frame(job, reel, frame % reel->frames, operation);
  double spent = processor_microseconds(RUSAGE_SELF) - before;
  *cost = MIN(*cost, spent / (double)frames);
}

static void check_answers(const NppStatsJob *job, const Reel *reel, const char *log) {
  g_assert_cmpfloat_with_epsilon(nppstats_ssim(nppstats_get_cells(job, 0, 0, 0)),
                                 g_ascii_strtod(strstr(log, "SSIM Y:") + strlen("SSIM Y:"), NULL),
                                 1e-3);
  g_assert_cmpfloat_with_epsilon(
      nppstats_psnr(nppstats_get_totals(job, 0, 0, 0), (1 << reel->depth) - 1),
      g_ascii_strtod(strstr(log, "PSNR y:") + strlen("PSNR y:"), NULL), 1e-5);
}

static void compare(const char *ffmpeg, NppStatsJob *job, Reel reel) {
  make_reel(&reel);
  double bare = INFINITY;
  double filtered = INFINITY;
  double ours = INFINITY;
  double scales = INFINITY;
  char version[32] = "";
  for (int round = 0; round < ROUNDS; round++) {
    g_free(run_ffmpeg(ffmpeg, &reel, "[b]nullsink;[c]nullsink;[a]null", &bare));
    g_autofree char *log = run_ffmpeg(ffmpeg, &reel, "[a][b]psnr[d];[d][c]ssim", &filtered);
    sscanf(log, "ffmpeg version %31[^ -]", version);
    run_ours(job, &reel, NPPSTATS_MAP_MS_SSIM, reel.frames / 4, &scales);
    run_ours(job, &reel, NPPSTATS_MAP_SSIM, LAPS * reel.frames, &ours);
    check_answers(job, &reel, log);
  }
  g_print("%s: FFmpeg %s %.0f us, %s %.0f us, %.1fx; MS-SSIM and PSNR of luma %.0f us\n",
          reel.format, version, filtered - bare, nppstats_default_cpu_kernels(), ours,
          (filtered - bare) / ours, scales);
  for (size_t stream = 0; stream < 2; stream++) {
    g_remove(reel.paths[stream]);
    g_free(reel.paths[stream]);
    g_free(reel.streams[stream]);
  }
}

int main(void) {
  g_autofree char *ffmpeg = g_find_program_in_path(g_getenv("FFMPEG") ?: "ffmpeg");
  if (!ffmpeg) {
    g_print("Skipped: no FFmpeg to compare with\n");
    return SKIPPED;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(NppStatsEngine) engine =
      nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, &error);
  g_assert_no_error(error);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  compare(ffmpeg, job, (Reel){"yuv420p", 8});
  compare(ffmpeg, job, (Reel){"yuv420p10le", 10});
  compare(ffmpeg, job, (Reel){"yuv420p12le", 12});
  return 0;
}
