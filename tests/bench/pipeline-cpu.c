/* The elements on one CPU core, against videoanalyse and FFmpeg where those are installed. */
#include "tests/bench/pipeline-timer.h"

#include <glib/gstdio.h>
#include <math.h>
#include <sys/resource.h>

#define FRAME_BYTES ((gsize)BENCH_WIDTH * BENCH_HEIGHT * 3 / 2)

static char *write_pictures(guint first) {
  char *path;
  g_close(g_file_open_tmp("pictures-XXXXXX.yuv", &path, NULL), NULL);
  g_autofree guint8 *bytes = g_malloc(BENCH_PICTURES * FRAME_BYTES);
  for (guint i = 0; i < BENCH_PICTURES; i++)
    bench_fill_picture(bytes + i * FRAME_BYTES, FRAME_BYTES, first + i);
  g_assert_true(g_file_set_contents_full(path, (char *)bytes, BENCH_PICTURES * FRAME_BYTES,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

/* Returns the user time that it took, which leaves out reading the files. */
static double run_ffmpeg(char **files, const char *filter, guint passes, char **log) {
  g_autofree char *command = g_strdup_printf(
      "ffmpeg -nostdin -filter_complex_threads 1 -s 1920x1080 -i '%s' -s 1920x1080 -i '%s' "
      "-filter_complex [0]loop=%u:%d[a];[1]loop=%u:%d[b];%s -f null -",
      files[0], files[1], passes - 1, BENCH_PICTURES, passes - 1, BENCH_PICTURES, filter);
  struct rusage before, after;
  int status;
  getrusage(RUSAGE_CHILDREN, &before);
  if (!g_spawn_command_line_sync(command, NULL, log, &status, NULL) || status != 0)
    g_error("%s failed: %s", command, *log);
  getrusage(RUSAGE_CHILDREN, &after);
  return (double)(after.ru_utime.tv_sec - before.ru_utime.tv_sec) * 1e6 +
         (double)(after.ru_utime.tv_usec - before.ru_utime.tv_usec);
}

/* Less the time of the same run with a filter that does nothing. */
static double time_ffmpeg(char **files, const char *filter, guint passes, const char *label,
                          double *answer) {
  g_autofree char *log = NULL, *idle_log = NULL;
  double microseconds = run_ffmpeg(files, filter, passes, &log) -
                        run_ffmpeg(files, "[b]nullsink;[a]null", passes, &idle_log);
  const char *found = strstr(log, label);
  *answer = found ? g_ascii_strtod(found + strlen(label), NULL) : NAN;
  return microseconds / (passes * BENCH_PICTURES);
}

static void compare_with_ffmpeg(void) {
  char *files[] = {write_pictures(0), write_pictures(1)};
  double mean, psnr;
  double theirs =
      time_ffmpeg(files, "[b]nullsink;[a]signalstats,metadata=print:key=lavfi.signalstats.YAVG", 5,
                  "YAVG=", &mean);
  g_assert_cmpfloat_with_epsilon(mean, bench_luma_mean(0), 1e-3);
  bench_report("nppstats I420", "FFmpeg signalstats", theirs,
               bench_time((Work){"nppstats", "I420", PATH_CPU}).microseconds);

  theirs = time_ffmpeg(files, "[a][b]psnr", 200, "average:", &psnr);
  Timing ours = bench_time((Work){"npperror", "I420", PATH_CPU, .has_references = TRUE});
  g_assert_cmpfloat_with_epsilon(ours.psnr, psnr, 1e-3);
  bench_report("npperror with ref I420", "FFmpeg psnr", theirs, ours.microseconds);
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_unlink(files[i]);
    g_free(files[i]);
  }
}

int main(int argc, char **argv) {
  bench_start(argc, argv, "Elements on one CPU core");
  Timing sum = bench_time((Work){"nppsum", "I420", PATH_CPU});
  g_autoptr(GstElementFactory) peer = gst_element_factory_find("videoanalyse");
  bench_report("nppsum I420", peer ? "videoanalyse (luma only)" : NULL,
               peer ? bench_time((Work){"videoanalyse", "I420", PATH_CPU}).microseconds : 0,
               sum.microseconds);
  g_autofree char *ffmpeg = g_find_program_in_path("ffmpeg");
  if (ffmpeg)
    compare_with_ffmpeg();
  bench_features(PATH_CPU);
  bench_report("Loading the plugin, to nppsum's first result", NULL, 0,
               sum.first_result_microseconds);
  return 0;
}
