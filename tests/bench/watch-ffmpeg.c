/* nppwatch on one CPU core beside FFmpeg's blackdetect, freezedetect and scdet.
 *
 *   [FFMPEG=path] watch-ffmpeg [--csv FILE]
 *
 * Both sides go round the same I420 frames, too many for any cache, and are charged processor time.
 * FFmpeg is charged only what its three filters add to a run without them. Both must report the
 * black frames at the start. */
#include "tests/watch/film.h"

#include <glib/gstdio.h>
#include <gst/check/gstharness.h>
#include <sys/resource.h>

#define BYTES_IN_ROTATION (400 << 20)
#define LAPS 16
#define ROUNDS 5
/* The first few frames last a second each, and so make an event. nppwatch surveys twice a second,
 * so its cost follows the rate of the others. */
#define RATE 25
#define BLACK_FRAMES 3
#define SKIPPED 77

typedef struct {
  const char *name;
  int width, height;
  GPtrArray *buffers;
  char *path; /* of the same frames in a file */
} Reel;

static double processor_microseconds(int who) {
  struct rusage usage;
  getrusage(who, &usage);
  return 1e6 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static void make_reel(Reel *reel) {
  gsize size = (gsize)reel->width * reel->height * 3 / 2;
  reel->buffers = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
  FILE *file = fdopen(g_file_open_tmp("watch-XXXXXX.yuv", &reel->path, NULL), "wb");
  for (guint frame = 0; frame < BYTES_IN_ROTATION / size; frame++) {
    Picture picture = picture_new(reel->width, reel->height * 3 / 2, 128);
    picture.height = reel->height;
    picture_fill(&picture, 0, 0, picture.width, picture.height, 16);
    if (frame >= BLACK_FRAMES) {
      picture_draw_scene(&picture, 1, 120, 70);
      picture_add_noise(&picture, frame, 2);
    }
    g_assert_cmpuint(fwrite(picture.luma, 1, size, file), ==, size);
    g_ptr_array_add(reel->buffers, gst_buffer_new_wrapped(picture.luma, size));
  }
  fclose(file);
}

/* Lowers `cost` to this run's, and returns what FFmpeg logged. */
static char *run_ffmpeg(const char *ffmpeg, const Reel *reel, const char *filters, double *cost) {
  g_autofree char *program = g_shell_quote(ffmpeg);
  g_autofree char *input = g_shell_quote(reel->path);
  g_autofree char *command = g_strdup_printf(
      "%s -nostdin -nostats -threads 1 -filter_threads 1 -f rawvideo -pix_fmt yuv420p -s %dx%d "
      "-framerate 1 -i %s -vf loop=%d:%u,%s -f null -",
      program, reel->width, reel->height, input, LAPS - 1, reel->buffers->len, filters);
  char *log = NULL;
  int status = 1;
  double before = processor_microseconds(RUSAGE_CHILDREN);
  if (!g_spawn_command_line_sync(command, NULL, &log, &status, NULL) || status != 0)
    g_error("%s failed: %s", command, log);
  double spent = processor_microseconds(RUSAGE_CHILDREN) - before;
  *cost = MIN(*cost, spent);
  return log;
}

static void run_nppwatch(const Reel *reel, double *cost) {
  GstHarness *harness = gst_harness_new_parse("nppwatch backend=cpu");
  g_autoptr(GstBus) bus = gst_bus_new();
  gst_element_set_bus(harness->element, bus);
  g_autofree char *caps = g_strdup_printf(
      "video/x-raw,format=I420,width=%d,height=%d,framerate=%d/1", reel->width, reel->height, RATE);
  gst_harness_set_src_caps_str(harness, caps);
  gst_harness_set_drop_buffers(harness, TRUE);
  double before = processor_microseconds(RUSAGE_SELF);
  for (guint frame = 0; frame < LAPS * reel->buffers->len; frame++) {
    GstBuffer *buffer = gst_buffer_copy(reel->buffers->pdata[frame % reel->buffers->len]);
    GST_BUFFER_PTS(buffer) = frame < BLACK_FRAMES
                                 ? frame * GST_SECOND
                                 : BLACK_FRAMES * GST_SECOND + frame * GST_SECOND / RATE;
    g_assert_cmpint(gst_harness_push(harness, buffer), ==, GST_FLOW_OK);
  }
  double spent = processor_microseconds(RUSAGE_SELF) - before;
  *cost = MIN(*cost, spent);
  g_autoptr(GstMessage) first = gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT);
  g_assert_cmpstr(gst_structure_get_string(gst_message_get_structure(first), "event"), ==, "black");
  gst_bus_set_flushing(bus, TRUE);
  gst_harness_teardown(harness);
}

static void compare(const char *ffmpeg, Reel reel, FILE *csv) {
  make_reel(&reel);
  double bare = G_MAXDOUBLE;
  double filtered = G_MAXDOUBLE;
  double ours = G_MAXDOUBLE;
  char version[32] = "";
  for (int round = 0; round < ROUNDS; round++) {
    g_free(run_ffmpeg(ffmpeg, &reel, "null", &bare));
    g_autofree char *log = run_ffmpeg(ffmpeg, &reel, "blackdetect,freezedetect,scdet", &filtered);
    g_assert_nonnull(strstr(log, "black_start:0 "));
    sscanf(log, "ffmpeg version %31[^ -]", version);
    run_nppwatch(&reel, &ours);
  }
  double frames = (double)LAPS * reel.buffers->len;
  double peer = (filtered - bare) / frames;
  ours /= frames;
  g_print("%s: FFmpeg %s %.0f us, nppwatch %.0f us, %.1fx\n", reel.name, version, peer, ours,
          peer / ours);
  if (csv)
    fprintf(csv, "nppwatch,%s,drawn,FFmpeg %s,%.1f,%.1f\n", reel.name, version, peer, ours);
  g_remove(reel.path);
  g_free(reel.path);
  g_ptr_array_unref(reel.buffers);
}

int main(int argc, char **argv) {
  gst_init(NULL, NULL);
  g_autofree char *ffmpeg = g_find_program_in_path(g_getenv("FFMPEG") ?: "ffmpeg");
  if (!ffmpeg) {
    g_print("Skipped: no FFmpeg to compare with\n");
    return SKIPPED;
  }
  FILE *csv = argc == 3 && g_str_equal(argv[1], "--csv") ? fopen(argv[2], "w") : NULL;
  if (argc > 1 && !csv) {
    g_printerr("Usage: %s [--csv WRITABLE-FILE]\n", argv[0]);
    return 2;
  }
  if (csv)
    fputs("work,size,content,peer,peer_us,ours_us\n", csv);
  compare(ffmpeg, (Reel){"720p", 1280, 720}, csv);
  compare(ffmpeg, (Reel){"1080p", 1920, 1080}, csv);
  compare(ffmpeg, (Reel){"4K", 3840, 2160}, csv);
  return csv && fclose(csv) != 0;
}
