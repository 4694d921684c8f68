/* What one core takes for the requests that the elements make of a 1080p frame, and for the other
 * sample types. Frames rotate through more memory than any cache. Each answer is checked against
 * the reference. */
#include "cpu-read.h"

#include <math.h>
#include <nppstats/nppstats.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define WIDTH 1920
#define HEIGHT 1080
#define POOL_BYTES ((size_t)384 << 20)
#define RUNS 41
#define MOST_PLANES 3

enum {
  SUM = NPPSTATS_MEASURE_SUM,
  VALUES = NPPSTATS_MEASURE_VALUES,
  DIFF = NPPSTATS_MEASURE_DIFF,
  BINS = NPPSTATS_MEASURE_BINS,
  ALL = NPPSTATS_MEASURE_ALL,
  MEANS = NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_DIFF_SUM,
};

typedef struct {
  const char *name;
  NppStatsType type;
  unsigned sample_bytes, depth, shift;
  struct {
    unsigned channels, skip;
    unsigned x_shift, y_shift; /* of the subsampling */
    bool overlays;             /* whether it lies in the bytes of the plane before */
  } planes[MOST_PLANES];
  const char *ffmpeg_name;
} Format;

static const Format i420 = {"I420",   NPPSTATS_U8, 1, 8, 0, {{1}, {1, 0, 1, 1}, {1, 0, 1, 1}},
                            "yuv420p"};
static const Format luma = {"Luma", NPPSTATS_U8, 1, 8, 0, {{1}}, "gray"};
static const Format nv12 = {"NV12", NPPSTATS_U8, 1, 8, 0, {{1}, {2, 0, 1, 1}}, "nv12"};
static const Format yuy2 = {"YUY2", NPPSTATS_U8, 1, 8, 0, {{2, 2}, {4, 5, 1, 0, true}}, "yuyv422"};
static const Format rgb = {"RGB", NPPSTATS_U8, 1, 8, 0, {{3}}, "rgb24"};
static const Format rgbx = {"RGBx", NPPSTATS_U8, 1, 8, 0, {{4, 8}}, "rgb0"};
static const Format p010 = {"P010", NPPSTATS_U16, 2, 10, 6, {{1}, {2, 0, 1, 1}}, "p010le"};
static const Format p012 = {"P012", NPPSTATS_U16, 2, 12, 4, {{1}, {2, 0, 1, 1}}};
static const Format gray16 = {"GRAY16", NPPSTATS_U16, 2, 16, 0, {{1}}};
static const Format s32 = {"S32", NPPSTATS_S32, 4, 0, 0, {{1}}};
static const Format f32 = {"F32", NPPSTATS_F32, 4, 0, 0, {{1}}};
static const Format f32_c3 = {"F32 C3", NPPSTATS_F32, 4, 0, 0, {{3}}};
static const Format complex32 = {"F32 complex", NPPSTATS_F32_COMPLEX, 8, 0, 0, {{1}}};

typedef struct {
  const Format *format;
  const char *name;
  NppStatsMeasure measure;
  bool keeps_copy; /* and compares with the last one, not with a second frame */
  bool masked;
  unsigned columns, rows;
  enum {
    AREAS,
    MOMENTS,
    GRADIENT_TOO
  } cells; /* what the grid is made of */
} Work;

static const Work works[] = {
    {&i420, "sum", SUM},
    {&i420, "norms", VALUES},
    {&i420, "error against a second stream", DIFF},
    {&i420, "histogram", BINS},
    {&i420, "all", ALL, true},
    {&i420, "masked sum", SUM, .masked = true},
    {&i420, "masked all", ALL, true, true},
    {&i420, "means and differences", MEANS, true},
    {&i420, "means and differences 16x9", MEANS, true, false, 16, 9},
    {&i420, "means and differences 64x64", MEANS, true, false, 64, 64},
    {&i420, "norms and errors", VALUES | DIFF, true},
    {&i420, "norms and errors 16x9", VALUES | DIFF, true, false, 16, 9},
    {&i420, "sum 16x9", SUM, false, false, 16, 9},
    {&i420, "all 16x9", ALL, true, false, 16, 9},
    {&i420, "all, map 16x9", ALL, true, false, 16, 9, MOMENTS},
    {&luma, "means and differences", MEANS, true},
    {&luma, "means and differences 120x60", MEANS, true, false, 120, 60},
    {&luma, "means and differences, map 16x9", MEANS, true, false, 16, 9, MOMENTS},
    {&luma, "means and differences, map 120x60", MEANS, true, false, 120, 60, MOMENTS},
    {&luma, "means and differences, map 480x270", MEANS, true, false, 480, 270, MOMENTS},
    {&luma, "masked means and diffs, map 120x60", MEANS, true, true, 120, 60, MOMENTS},
    {&luma, "norms and errors, map 120x60", VALUES | DIFF, true, false, 120, 60, MOMENTS},
    {&luma, "sum and gradient, map 64x36", SUM, false, false, 64, 36, GRADIENT_TOO},
    {&nv12, "means and differences, map 120x60", MEANS, true, false, 120, 60, MOMENTS},
    {&nv12, "sum", SUM},
    {&nv12, "all", ALL, true},
    {&nv12, "masked sum", SUM, .masked = true},
    {&yuy2, "sum", SUM},
    {&yuy2, "all", ALL, true},
    {&rgb, "sum", SUM},
    {&rgb, "all", ALL, true},
    {&rgb, "masked sum", SUM, .masked = true},
    {&rgb, "masked norms and errors", VALUES | DIFF, true, true},
    {&rgb, "masked means and diffs, map 120x60", MEANS, true, true, 120, 60, MOMENTS},
    {&rgbx, "all", ALL, true},
    {&p010, "sum", SUM},
    {&p010, "error against a second stream", DIFF},
    {&p010, "histogram", BINS},
    {&p010, "all", ALL, true},
    {&p010, "norms and errors, map 120x60", VALUES | DIFF, true, false, 120, 60, MOMENTS},
    {&p012, "all", ALL, true},
    {&gray16, "all", ALL, true},
    {&s32, "means and differences", MEANS},
    {&f32, "norms", VALUES},
    {&f32, "histogram of 256 levels", BINS},
    {&f32_c3, "masked norms and errors", VALUES | DIFF, .masked = true},
    {&complex32, "error", DIFF},
};

static const char *const kernel_names[] = {"avx512", "avx2", "portable"};

/* A work's request, aimed at one frame of the pool after another. */
typedef struct {
  const Work *work;
  uint8_t *pool, *copies, *mask;
  size_t frame_bytes, offsets[MOST_PLANES];
  size_t turn;
  float levels[257];
  NppStatsImage images[MOST_PLANES];
  NppStatsMap maps[MOST_PLANES][2];
  NppStatsRequest request;
} Stream;

static double thread_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Smooth shapes under a little noise, from 0 to 1. */
static void paint(const Format *format, uint8_t *frame, size_t bytes, GRand *random) {
  bool is_float = format->type >= NPPSTATS_F32;
  size_t size = MIN(format->sample_bytes, 4);
  unsigned depth = format->depth ? format->depth : 31;
  for (size_t i = 0; i < bytes / size; i++) {
    size_t y = i / WIDTH;
    float level = 0.5F + 0.4F * sinf((float)(i % WIDTH) / 170) * cosf((float)y / 110) +
                  (float)g_rand_int_range(random, -1000, 1000) / 1e5F;
    uint32_t code = GUINT32_TO_LE((uint32_t)(level * (float)(1U << depth)) << format->shift);
    memcpy(frame + i * size, is_float ? (void *)&level : (void *)&code, size);
  }
}

static void add_grid(const Work *work, NppStatsImage *image) {
  image->n_areas = 1 + work->columns * work->rows;
  NppStatsArea *area = g_new(NppStatsArea, image->n_areas);
  image->areas = area;
  *area++ = (NppStatsArea){0, 0, image->width, image->height};
  for (size_t row = 0; row < work->rows; row++) {
    for (size_t column = 0; column < work->columns; column++) {
      size_t x = image->width * column / work->columns;
      size_t y = image->height * row / work->rows;
      *area++ = (NppStatsArea){x, y, image->width * (column + 1) / work->columns - x,
                               image->height * (row + 1) / work->rows - y, BINS};
    }
  }
}

static void stream_init(Stream *stream, const Work *work, uint8_t *pool) {
  const Format *format = work->format;
  *stream = (Stream){work, pool, .mask = g_malloc(WIDTH * HEIGHT)};
  stream->request = (NppStatsRequest){format->type, work->measure, stream->images,
                                      .depth = format->depth, .shift = format->shift};
  for (size_t i = 0; i < WIDTH * HEIGHT; i++)
    stream->mask[i] = (i % WIDTH / 100 + i / WIDTH / 100) % 4;
  for (size_t k = 0; k < G_N_ELEMENTS(stream->levels); k++)
    stream->levels[k] = (float)(k * k) / (256 * 256);
  if (format->type == NPPSTATS_F32)
    stream->request.bins[0] = (NppStatsBins){256, .levels = {stream->levels}};

  for (size_t p = 0; p < MOST_PLANES && format->planes[p].channels; p++) {
    NppStatsImage *image = &stream->images[stream->request.n_images++];
    *image = (NppStatsImage){.mask = {work->masked ? stream->mask : NULL, WIDTH},
                             .width = WIDTH >> format->planes[p].x_shift,
                             .height = HEIGHT >> format->planes[p].y_shift,
                             .channels = format->planes[p].channels,
                             .skip = format->planes[p].skip};
    image->copy_stride = image->width * image->channels * format->sample_bytes;
    if (work->columns && work->cells == AREAS)
      add_grid(work, image);
    image->maps = stream->maps[p];
    image->n_maps = work->cells;
    for (size_t m = 0; m < image->n_maps; m++)
      stream->maps[p][m] = (NppStatsMap){m ? NPPSTATS_MAP_GRADIENT : NPPSTATS_MAP_MOMENTS,
                                         work->columns,
                                         work->rows,
                                         0,
                                         0,
                                         WIDTH,
                                         HEIGHT,
                                         format->planes[p].x_shift,
                                         format->planes[p].y_shift};
    if (!format->planes[p].overlays) {
      stream->offsets[p] = stream->frame_bytes;
      stream->frame_bytes += image->copy_stride * image->height;
    }
  }
  stream->copies = memset(aligned_alloc(64, 2 * stream->frame_bytes), 0, 2 * stream->frame_bytes);
}

static void stream_clear(Stream *stream) {
  for (size_t p = 0; p < MOST_PLANES; p++)
    g_free((void *)stream->images[p].areas);
  free(stream->copies);
  g_free(stream->mask);
}

/* Frames of the video as FFmpeg gives them in this format, and how many. */
static size_t decode(const char *video, const Stream *stream) {
  enum {
    MOST_FRAMES = 16
  };
  g_autofree char *quoted = g_shell_quote(video);
  g_autofree char *command =
      g_strdup_printf("ffmpeg -v error -i %s -frames:v %d -s %dx%d -pix_fmt %s -f rawvideo -",
                      quoted, MOST_FRAMES, WIDTH, HEIGHT, stream->work->format->ffmpeg_name);
  FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the name is quoted */
  size_t frames = output ? fread(stream->pool, stream->frame_bytes, MOST_FRAMES, output) : 0;
  if (frames == 0 || pclose(output) != 0)
    g_error("%s failed", command);
  return frames;
}

/* A few pictures in turn, so that neighbours differ. */
static void fill_pool(const Stream *stream, const char *video) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  size_t bytes = stream->frame_bytes;
  bool is_decoded = video && stream->work->format->ffmpeg_name;
  size_t pictures = is_decoded ? decode(video, stream) : 3;
  for (size_t i = 0; i < pictures && !is_decoded; i++)
    paint(stream->work->format, stream->pool + i * bytes, bytes, random);
  for (size_t i = pictures; i < POOL_BYTES / bytes; i++)
    memcpy(stream->pool + i * bytes, stream->pool + i % pictures * bytes, bytes);
}

static void advance(Stream *stream) {
  size_t bytes = stream->frame_bytes;
  size_t frames = POOL_BYTES / bytes;
  size_t turn = ++stream->turn;
  const Work *work = stream->work;
  const uint8_t *frame = stream->pool + turn % frames * bytes;
  const uint8_t *other = work->keeps_copy ? stream->copies + turn % 2 * bytes
                                          : stream->pool + (turn + frames / 2) % frames * bytes;
  for (size_t p = 0; p < stream->request.n_images; p++) {
    NppStatsImage *image = &stream->images[p];
    image->pixels = (NppStatsRows){frame + stream->offsets[p], (ptrdiff_t)image->copy_stride};
    image->reference = (NppStatsRows){other + stream->offsets[p], image->pixels.stride};
    if (work->keeps_copy && !work->format->planes[p].overlays)
      image->copy = stream->copies + (turn + 1) % 2 * bytes + stream->offsets[p];
  }
}

static void run(NppStatsJob *job, const Stream *stream) {
  g_autoptr(GError) error = NULL;
  if (!nppstats_submit(job, &stream->request, &error) || !nppstats_wait(job, &error))
    g_error("%s", error->message);
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Without a job, of a bare read of the frame and of any second stream. */
static double median_microseconds(NppStatsJob *job, Stream *stream) {
  double times[RUNS];
  for (size_t i = 0; i < RUNS; i++) {
    advance(stream);
    size_t bytes = stream->frame_bytes;
    double start = thread_microseconds();
    if (job)
      run(job, stream);
    else
      bare_read(stream->images[0].pixels.data,
                stream->work->measure & DIFF ? stream->images[0].reference.data : NULL, bytes, 1,
                bytes);
    times[i] = thread_microseconds() - start;
  }
  qsort(times, RUNS, sizeof *times, compare_doubles);
  return times[RUNS / 2];
}

static void check_channel(const NppStatsJob *job, const NppStatsJob *reference, size_t image,
                          unsigned channel) {
  for (NppStatsFigure figure = NPPSTATS_COUNT; figure <= NPPSTATS_MSE; figure++) {
    double got = nppstats_figure(nppstats_get_totals(job, image, 0, channel), figure);
    double want = nppstats_figure(nppstats_get_totals(reference, image, 0, channel), figure);
    if (fabs(got - want) > 1e-10 * fabs(want))
      g_error("Figure %d is %.17g, not %.17g", figure, got, want);
  }
  const uint32_t *bins = nppstats_get_bins(reference, image, 0, channel);
  if (bins && memcmp(bins, nppstats_get_bins(job, image, 0, channel), 256 * sizeof *bins) != 0)
    g_error("The histogram is not the reference's");
  const NppStatsCells *want = nppstats_get_cells(reference, image, 0, channel);
  if (want && want->sum &&
      memcmp(want->sum, nppstats_get_cells(job, image, 0, channel)->sum,
             want->n_cells * sizeof *want->sum) != 0)
    g_error("The cells' sums are not the reference's");
}

/* NaN for kernels that this processor cannot run. */
static double time_kernels(const char *name, Stream *stream, const NppStatsJob *reference) {
  NppStatsOptions options = {NPPSTATS_BACKEND_CPU, .cpu_kernels = name};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, NULL);
  if (!engine)
    return NAN;
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  double microseconds = median_microseconds(job, stream);

  size_t turn = stream->turn;
  for (stream->turn = 0; stream->turn < 2; run(job, stream))
    advance(stream);
  stream->turn = turn;
  for (size_t p = 0; p < stream->request.n_images; p++) {
    for (unsigned c = 0; c < stream->images[p].channels; c++)
      check_channel(job, reference, p, c);
  }
  return microseconds;
}

static void time_work(const char *name, Stream *stream, GString *csv) {
  NppStatsOptions options = {NPPSTATS_BACKEND_CPU, .cpu_kernels = "reference"};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, NULL);
  g_autoptr(NppStatsJob) reference = nppstats_job_new(engine);
  advance(stream);
  memcpy(stream->copies, stream->images[0].pixels.data, stream->frame_bytes);
  advance(stream);
  run(reference, stream);

  /* The read is a limit, so it gets the best of a turn after each set of kernels. */
  double read = INFINITY;
  double times[G_N_ELEMENTS(kernel_names)];
  for (size_t k = 0; k < G_N_ELEMENTS(kernel_names); k++) {
    times[k] = time_kernels(kernel_names[k], stream, reference);
    read = fmin(read, median_microseconds(NULL, stream));
  }
  printf("%-44s %9.0f", name, read);
  for (size_t k = 0; k < G_N_ELEMENTS(kernel_names); k++) {
    double ours = times[k];
    printf(" %9.0f", ours);
    if (!isnan(ours))
      g_string_append_printf(csv, "%s (%s),1080p,smooth,bare read,%.1f,%.1f\n", name,
                             kernel_names[k], read, ours);
  }
  printf("\n");
}

int main(int argc, char **argv) {
  g_autofree char *csv_path = NULL;
  g_autofree char *only = NULL;
  g_autofree char *video = NULL;
  const GOptionEntry entries[] = {
      {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv_path, "Also write the rows here", "FILE"},
      {"only", 0, 0, G_OPTION_ARG_STRING, &only, "Time the works whose names match", "REGEX"},
      {"video", 0, 0, G_OPTION_ARG_FILENAME, &video, "Take the pictures from this", "FILE"},
      {NULL},
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_autoptr(GError) error = NULL;
  g_option_context_add_main_entries(context, entries, NULL);
  if (!g_option_context_parse(context, &argc, &argv, &error))
    g_error("%s", error->message);

  g_autoptr(GString) csv = g_string_new("work,size,content,peer,peer_us,ours_us\n");
  uint8_t *pool = aligned_alloc(64, POOL_BYTES);
  const Format *painted = NULL;
  printf("%-44s %9s %9s %9s %9s\n", "Microseconds for a 1080p frame", "bare read", kernel_names[0],
         kernel_names[1], kernel_names[2]);
  for (const Work *work = works; work < works + G_N_ELEMENTS(works); work++) {
    g_autofree char *name = g_strdup_printf("%s %s", work->format->name, work->name);
    if (only && !g_regex_match_simple(only, name, 0, 0))
      continue;
    Stream stream;
    stream_init(&stream, work, pool);
    if (painted != work->format)
      fill_pool(&stream, video);
    painted = work->format;
    time_work(name, &stream, csv);
    stream_clear(&stream);
  }
  free(pool);
  if (csv_path && !g_file_set_contents(csv_path, csv->str, -1, &error))
    g_error("%s", error->message);
  return 0;
}
