/* What nppoverlay adds to a frame, on one core. */
#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <math.h>
#include <stdio.h>

/* Enough that a frame has left the L2 cache when its turn comes again. */
#define FRAMES 4
#define ROUNDS 7

typedef struct {
  const char *elements, *format;
  int height;
  gboolean is_attached;
} Work;

static double thread_microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* Waves that change from frame to frame, so that the histograms are wide and the figures move. */
static GstBuffer *make_frame(const GstVideoInfo *info, int index) {
  guint8 *bytes = g_malloc(info->size);
  for (gsize i = 0; i < info->size; i++)
    bytes[i] = (guint8)(120 + (80 + 4 * (float)index) * sinf((float)(i % 4099) / 211));
  GstBuffer *frame = gst_buffer_new_wrapped(bytes, info->size);
  GST_BUFFER_PTS(frame) = index * GST_SECOND;
  return frame;
}

static double time_work(Work work) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(work.format), work.height * 16 / 9,
                            work.height);
  g_autofree char *measuring = g_strconcat(work.elements, " backend=cpu attach-meta=true", NULL);
  GstHarness *meter = gst_harness_new_parse(measuring);
  GstHarness *overlay = gst_harness_new("nppoverlay");
  if (work.is_attached)
    gst_harness_add_propose_allocation_meta(overlay, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE,
                                            NULL);
  gst_harness_set_src_caps(meter, gst_video_info_to_caps(&info));
  gst_harness_set_src_caps(overlay, gst_video_info_to_caps(&info));
  GstBuffer *frames[FRAMES];
  for (int i = 0; i < FRAMES; i++)
    frames[i] = gst_harness_push_and_pull(meter, make_frame(&info, i));
  gst_harness_teardown(meter);

  double least = INFINITY;
  for (int round = 0; round < ROUNDS; round++) {
    double start = thread_microseconds();
    for (int i = 0; i < FRAMES; i++) {
      frames[i] = gst_harness_push_and_pull(overlay, frames[i]);
      GstMeta *picture =
          gst_buffer_get_meta(frames[i], GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE);
      g_assert_cmpint(picture != NULL, ==, work.is_attached);
      if (picture)
        gst_buffer_remove_meta(frames[i], picture);
    }
    least = fmin(least, (thread_microseconds() - start) / FRAMES);
  }
  for (int i = 0; i < FRAMES; i++)
    gst_buffer_unref(frames[i]);
  gst_harness_teardown(overlay);
  return least;
}

int main(int argc, char **argv) {
  static const Work works[] = {
      {"nppstats", "I420", 1080},
      {"nppstats", "NV12", 1080},
      {"nppstats", "P010_10LE", 1080},
      {"nppstats", "YUY2", 1080},
      {"nppstats", "BGRx", 1080},
      {"nppstats", "NV12", 1080, TRUE},
      {"nppstats grid=16x9", "I420", 2160},
      {"nppstats grid=16x9", "NV12", 2160},
      {"nppstats grid=16x9", "NV12", 2160, TRUE},
  };
  gst_init(&argc, &argv);
  printf("nppoverlay, microseconds of CPU time a frame\n");
  for (const Work *work = works; work < works + G_N_ELEMENTS(works); work++)
    printf("%4dp %-10s after %-19s %-8s %8.0f\n", work->height, work->format, work->elements,
           work->is_attached ? "attached" : "painted", time_work(*work));
  return 0;
}
