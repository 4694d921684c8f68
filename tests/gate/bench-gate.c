/* Times nppgate on each backend present, and motioncells if it is installed, on the same frames:
 *
 *   bench-gate HEIGHT still|walkers|VIDEO-FILE [LUMA-FILE]
 *
 * Each line has a name, microseconds a frame, and the share of frames that came out. LUMA-FILE gets
 * the frames, for bench-gate.py to give to another peer. */
#include "tests/elements/gpu.h"
#include "tests/elements/paths.h"
#include "tests/gate/scene.h"
#include <gst/app/gstappsink.h>
#include <gst/check/gstharness.h>
#include <stdio.h>

/* 100 MB of luma at 1080p, which is more than any cache. They play forth and back. */
#define FRAMES 48
#define ROUND_FRAMES (2 * (FRAMES - 1))
#define ROUNDS 7
#define PERIOD (GST_SECOND / 25)
#define WALKERS 8

typedef struct {
  int width, height;
  guint8 *luma[FRAMES];
} Film;

static void draw(Film *film, int walkers) {
  g_auto(Scene) scene = scene_new(film->width, film->height, 1);
  for (int i = 0; i < FRAMES; i++) {
    Shot shot = scene_shoot(&scene, 1, 3);
    for (int walker = 0; walker < walkers; walker++)
      shot_draw_walker(shot, 0.8 * film->width * walker / walkers + 1.6 * i,
                       (walker * 3 % walkers + 1) * film->height / (walkers + 3), 60);
    film->luma[i] = shot.luma;
  }
}

static void decode(Film *film, const char *path) {
  g_autofree char *description = g_strdup_printf(
      "filesrc name=file ! decodebin ! videoconvert ! videoscale add-borders=false ! "
      "video/x-raw,format=GRAY8,width=%d,height=%d ! appsink name=sink sync=false max-buffers=1",
      film->width, film->height);
  g_autoptr(GstElement) pipeline = gst_object_ref_sink(gst_parse_launch(description, NULL));
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", path, NULL);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  for (int i = 0; i < FRAMES; i++) {
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 30 * GST_SECOND);
    if (!sample)
      g_error("%s does not give %d frames", path, FRAMES);
    gsize size;
    gst_buffer_extract_dup(gst_sample_get_buffer(sample), 0, -1, (gpointer *)&film->luma[i], &size);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
}

/* NV12 or RGB, without colour. */
static GstBuffer *make_frame(const guint8 *luma, const GstVideoInfo *info) {
  gsize pixels = (gsize)info->width * info->height;
  guint8 *bytes = memset(g_malloc(info->size), 128, info->size);
  if (GST_VIDEO_INFO_IS_YUV(info))
    memcpy(bytes, luma, pixels);
  for (gsize i = 0; i < pixels && GST_VIDEO_INFO_IS_RGB(info); i++)
    memset(bytes + 3 * i, luma[i], 3);
  return gst_buffer_new_wrapped(bytes, info->size);
}

static GstPadProbeReturn swallow(GstPad *pad, GstPadProbeInfo *info, gpointer passed) {
  if (GST_IS_EVENT(info->data) && GST_EVENT_TYPE(info->data) != GST_EVENT_GAP)
    return GST_PAD_PROBE_OK;
  *(int *)passed += GST_IS_BUFFER(info->data);
  gst_mini_object_unref(info->data);
  return GST_PAD_PROBE_HANDLED;
}

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* motioncells maps its frames for writing, so it gets pixels of its own. */
static double time_round(GstHarness *harness, GstBuffer **frames, int round, gboolean is_peer,
                         clockid_t clock) {
  double total = 0;
  for (int i = 0; i < ROUND_FRAMES; i++) {
    GstBuffer *original = frames[MIN(i, ROUND_FRAMES - i)];
    g_autoptr(GstBuffer) own = is_peer ? gst_buffer_copy_deep(original) : NULL;
    GstBuffer *frame = own ? g_steal_pointer(&own) : gst_buffer_copy(original);
    GST_BUFFER_PTS(frame) = (round * ROUND_FRAMES + i) * PERIOD;
    GST_BUFFER_DURATION(frame) = PERIOD;
    double start = now(clock);
    if (gst_pad_push(harness->srcpad, frame) != GST_FLOW_OK)
      g_error("A frame was refused");
    total += now(clock) - start;
  }
  return total / ROUND_FRAMES;
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median round's time: the thread's on the CPU, and the wall's on the GPU. */
static void time_element(const Film *film, const char *name, const char *description, int path) {
  gboolean is_peer = !g_str_has_prefix(description, "npp");
  GstVideoInfo info;
  gst_video_info_set_format(&info, is_peer ? GST_VIDEO_FORMAT_RGB : GST_VIDEO_FORMAT_NV12,
                            film->width, film->height);
  info.fps_n = GST_SECOND / PERIOD;
  GstBuffer *frames[FRAMES];
  for (int i = 0; i < FRAMES; i++) {
    frames[i] = path_place(&paths[path], make_frame(film->luma[i], &info), &info);
    gpu_upload(frames[i]);
  }
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_parse_launch(description, NULL));
  if (path != PATH_CPU)
    gst_element_set_context(element, gpu_shared_context());
  GstHarness *harness = gst_harness_new_with_element(element, "sink", "src");
  path_imitate_upstream(&paths[path], harness->srcpad);
  int passed = 0;
  gst_pad_add_probe(element->srcpads->data, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, swallow, &passed,
                    NULL);
  gst_harness_set_src_caps(harness, path_caps(&paths[path], &info));
  double rounds[ROUNDS];
  for (int round = 0; round < ROUNDS; round++)
    rounds[round] = time_round(harness, frames, round, is_peer,
                               path == PATH_CPU ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
  qsort(rounds, ROUNDS, sizeof *rounds, compare_doubles);
  printf("%s %.1f %.2f\n", name, rounds[ROUNDS / 2], (double)passed / (ROUNDS * ROUND_FRAMES));
  gst_harness_teardown(harness);
  for (int i = 0; i < FRAMES; i++)
    gst_buffer_unref(frames[i]);
}

static void save(const Film *film, const char *path) {
  FILE *file = fopen(path, "wb");
  for (int i = 0; i < FRAMES; i++) {
    if (!file || fwrite(film->luma[i], (gsize)film->width * film->height, 1, file) != 1)
      g_error("%s cannot be written", path);
  }
  fclose(file);
}

int main(int argc, char **argv) {
  g_setenv("OPENCV_FOR_THREADS_NUM", "1", TRUE);
  gst_init(&argc, &argv);
  int height = argc >= 3 ? (int)g_ascii_strtoll(argv[1], NULL, 10) : 0;
  if (height <= 0 || height % 18 != 0)
    g_error("Usage: %s HEIGHT still|walkers|VIDEO-FILE [LUMA-FILE]", argv[0]);
  Film film = {height * 16 / 9, height};
  if (g_str_equal(argv[2], "still") || g_str_equal(argv[2], "walkers"))
    draw(&film, g_str_equal(argv[2], "still") ? 0 : WALKERS);
  else
    decode(&film, argv[2]);
  if (argc > 3)
    save(&film, argv[3]);

  time_element(&film, "cpu", "nppgate backend=cpu", PATH_CPU);
  if (paths_present() > 1)
    time_element(&film, "cuda", "nppgate backend=cuda", PATH_CUDA);
  g_autoptr(GstElementFactory) peer = gst_element_factory_find("motioncells");
  if (peer)
    time_element(&film, "motioncells", "motioncells display=false", PATH_CPU);
  for (int i = 0; i < FRAMES; i++)
    g_free(film.luma[i]);
  return 0;
}
