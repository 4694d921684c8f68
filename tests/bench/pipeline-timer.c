#include "tests/bench/pipeline-timer.h"

#include "tests/elements/gpu.h"
#include <math.h>
#include <stdio.h>

#define ROUNDS 5
#define ROUND_MICROSECONDS 40000
/* 150 MB of NV12, three times the largest GPU cache. */
#define GPU_FRAMES (3 * BENCH_PICTURES)
#define LUMA_BYTES ((gsize)BENCH_WIDTH * BENCH_HEIGHT)

static FILE *csv;

void bench_start(int argc, char **argv, const char *title) {
  gst_init(&argc, &argv);
  if (argc == 3 && g_str_equal(argv[1], "--csv") && (csv = fopen(argv[2], "w")))
    fprintf(csv, "work,size,content,peer,peer_us,ours_us\n");
  else if (argc > 1)
    g_error("Usage: %s [--csv WRITABLE-FILE]", argv[0]);
  printf("%s, 1080p, microseconds a frame\n%-50s %9s %9s %7s  peer\n", title, "work", "ours",
         "peer", "ratio");
}

void bench_report(const char *work, const char *peer, double theirs, double ours) {
  printf("%-50s %9.1f", work, ours);
  if (peer)
    printf(" %9.1f %6.2fx  %s", theirs, theirs / ours, peer);
  printf("\n");
  fflush(stdout);
  if (csv && peer)
    fprintf(csv, "%s,1080p,natural,%s,%.2f,%.2f\n", work, peer, theirs, ours);
}

static gpointer paint_scene(gpointer unused) {
  gsize size = 4 * LUMA_BYTES + BENCH_PICTURES * (gsize)BENCH_WIDTH;
  guint8 *scene = g_malloc(size);
  guint32 grain = 1;
  for (gsize i = 0; i < size; i++) {
    gsize row = i / BENCH_WIDTH;
    float x = (float)(i % BENCH_WIDTH), y = (float)row;
    grain = grain * 1664525 + 1013904223;
    scene[i] =
        (guint8)(120 + 60 * sinf(x / 211 + y / 307) + 30 * sinf(x / 37 - y / 53)) + (grain >> 29);
  }
  return scene;
}

/* The first frames of the file that NPPSTATS_BENCH_I420 names, which holds raw 1080p I420. */
static gpointer read_frames(gpointer path) {
  gsize size = 0;
  char *frames = NULL;
  /* The last picture is read past its end as RGB. */
  if (!g_file_get_contents(path, &frames, &size, NULL) ||
      size < (BENCH_PICTURES + 2) * LUMA_BYTES * 3 / 2)
    g_error("%s does not hold %d frames", (char *)path, BENCH_PICTURES + 2);
  return frames;
}

/* Without a file, each picture is the one before, moved up by a row. */
static const guint8 *picture_bytes(guint picture) {
  static GOnce once = G_ONCE_INIT;
  const char *path = g_getenv("NPPSTATS_BENCH_I420");
  if (path)
    return (guint8 *)g_once(&once, read_frames, (gpointer)path) +
           picture % BENCH_PICTURES * LUMA_BYTES * 3 / 2;
  return (guint8 *)g_once(&once, paint_scene, NULL) + picture % BENCH_PICTURES * (gsize)BENCH_WIDTH;
}

void bench_fill_picture(guint8 *bytes, gsize size, guint picture) {
  memcpy(bytes, picture_bytes(picture), size);
}

double bench_luma_mean(guint picture) {
  const guint8 *bytes = picture_bytes(picture);
  guint64 sum = 0;
  for (gsize i = 0; i < LUMA_BYTES; i++)
    sum += bytes[i];
  return (double)sum / LUMA_BYTES;
}

typedef struct {
  Work work;
  GstVideoInfo info;
  GstPad *source, *reference_source, *sink;
  GAsyncQueue *idle; /* frames come back here, so that each push hands over the only reference */
  GPtrArray *references;
  guint64 pushed;
  GstMessage *first_result, *last_message;
} Run;

static GstFlowReturn take_back(GstPad *pad, GstObject *parent, GstBuffer *frame) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(frame, "GstNppStatsMeta");
  if (meta)
    gst_buffer_remove_meta(frame, &meta->meta);
  g_async_queue_push(((Run *)gst_pad_get_element_private(pad))->idle, frame);
  return GST_FLOW_OK;
}

static gboolean drop_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  gst_event_unref(event);
  return TRUE;
}

static GstBusSyncReply keep_message(GstBus *bus, GstMessage *message, gpointer data) {
  Run *run = data;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    g_error("%s", gst_structure_to_string(gst_message_get_structure(message)));
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ELEMENT)
    gst_message_replace(run->first_result ? &run->last_message : &run->first_result, message);
  gst_message_unref(message);
  return GST_BUS_DROP;
}

/* Kept from row to row, since pinning and uploading take longer than the timing does. */
static GPtrArray *get_frames(const Run *run, guint count) {
  static GPtrArray *frames;
  static const char *memory;
  static const GstVideoFormatInfo *format;
  const Path *path = &paths[run->work.path];
  if (frames && frames->len == count && format == run->info.finfo &&
      g_str_equal(memory, path->memory))
    return frames;
  g_clear_pointer(&frames, g_ptr_array_unref);
  frames = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
  memory = path->memory;
  format = run->info.finfo;
  for (guint i = 0; i < count; i++) {
    GstBuffer *frame =
        path_place(path, gst_buffer_new_memdup(picture_bytes(i), run->info.size), &run->info);
    gpu_upload(frame);
    g_ptr_array_add(frames, frame);
  }
  return frames;
}

static void lend_frames(Run *run, GPtrArray *frames) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint i = 0; i < frames->len; i++) {
    if (run->work.has_references)
      g_ptr_array_add(run->references, gst_buffer_new_memdup(picture_bytes(i + 1), run->info.size));
    for (guint box = 0; box < run->work.boxes; box++) {
      guint x = g_rand_int_range(random, 0, BENCH_WIDTH - 128);
      guint y = g_rand_int_range(random, 0, BENCH_HEIGHT - 128);
      gst_buffer_add_video_region_of_interest_meta(frames->pdata[i], "car", x, y, 128, 128);
    }
    g_async_queue_push(run->idle, frames->pdata[i]);
  }
}

static void remove_boxes(gpointer frame, gpointer unused) {
  for (GstMeta *box;
       (box = gst_buffer_get_meta(frame, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));)
    gst_buffer_remove_meta(frame, box);
}

static GstPad *feed(const Run *run, GstPad *taken) {
  g_autoptr(GstPad) sink = taken;
  GstPad *source = gst_object_ref_sink(gst_pad_new("source", GST_PAD_SRC));
  path_imitate_upstream(&paths[run->work.path], source);
  gst_pad_set_active(source, TRUE);
  gst_pad_link(source, sink);
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  g_autoptr(GstCaps) caps = path_caps(&paths[run->work.path], &run->info);
  gst_pad_push_event(source, gst_event_new_stream_start("bench"));
  gst_pad_push_event(source, gst_event_new_caps(caps));
  gst_pad_push_event(source, gst_event_new_segment(&segment));
  return source;
}

static GstElement *start_element(Run *run) {
  GstElement *element = gst_object_ref_sink(gst_parse_launch(run->work.element, NULL));
  if (g_str_has_prefix(run->work.element, "npp"))
    gst_util_set_object_arg(G_OBJECT(element), "backend", paths[run->work.path].backend);
  if (run->work.path != PATH_CPU)
    gst_element_set_context(element, gpu_shared_context());
  g_autoptr(GstBus) bus = gst_bus_new();
  gst_bus_set_sync_handler(bus, keep_message, run, NULL);
  gst_element_set_bus(element, bus);
  run->sink = gst_object_ref_sink(gst_pad_new("sink", GST_PAD_SINK));
  gst_pad_set_element_private(run->sink, run);
  gst_pad_set_chain_function(run->sink, take_back);
  gst_pad_set_event_function(run->sink, drop_event);
  gst_pad_set_active(run->sink, TRUE);
  gst_pad_link(element->srcpads->data, run->sink);
  gst_element_set_state(element, GST_STATE_PLAYING);
  run->source = feed(run, gst_element_get_static_pad(element, "sink"));
  if (run->work.has_references)
    run->reference_source = feed(run, gst_element_request_pad_simple(element, "ref"));
  return element;
}

static void push_frame(Run *run) {
  GstClockTime timestamp = run->pushed * 40 * GST_MSECOND;
  if (run->reference_source) {
    GstBuffer *reference = run->references->pdata[run->pushed % run->references->len];
    GST_BUFFER_PTS(reference) = timestamp;
    gst_pad_push(run->reference_source, gst_buffer_ref(reference));
  }
  GstBuffer *frame = g_async_queue_pop(run->idle);
  GST_BUFFER_PTS(frame) = timestamp;
  if (gst_pad_push(run->source, frame) != GST_FLOW_OK)
    g_error("%s refused a frame", run->work.element);
  run->pushed++;
}

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static double time_round(Run *run) {
  clockid_t clock = run->work.path == PATH_CPU ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  guint64 first = run->pushed;
  double start = now(clock);
  do {
    for (int i = 0; i < BENCH_PICTURES; i++)
      push_frame(run);
  } while (now(clock) - start < ROUND_MICROSECONDS);
  return (now(clock) - start) / (double)(run->pushed - first);
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_answer(const Run *run) {
  const GstStructure *result = gst_message_get_structure(run->first_result);
  const Path *path = &paths[run->work.path];
  if (gst_structure_has_field(result, "backend")) {
    g_assert_cmpstr(gst_structure_get_string(result, "backend"), ==, path->backend);
    g_assert_cmpstr(gst_structure_get_string(result, "memory"), ==, path->memory);
  }
  double mean;
  if (gst_structure_get_double(result, "luma-average", &mean))
    g_assert_cmpfloat_with_epsilon(mean * 255, bench_luma_mean(0), 1);
  if (gst_structure_has_field(result, "frame") && run->info.stride[0] == BENCH_WIDTH &&
      !strstr(run->work.element, "exclude") && gst_structure_get_double(result, "y-mean", &mean))
    g_assert_cmpfloat(mean, ==, bench_luma_mean(0));
}

Timing bench_time(Work work) {
  Run run = {work, .idle = g_async_queue_new(),
             g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref)};
  gst_video_info_set_format(&run.info, gst_video_format_from_string(work.format), BENCH_WIDTH,
                            BENCH_HEIGHT);
  gboolean is_on_device = g_str_equal(paths[work.path].memory, "cuda");
  GPtrArray *frames = get_frames(&run, is_on_device ? GPU_FRAMES : BENCH_PICTURES);
  lend_frames(&run, frames);

  Timing timing = {.device_bytes = work.path == PATH_CPU ? 0 : -gpu_used_bytes()};
  double start = now(CLOCK_MONOTONIC);
  g_autoptr(GstElement) element = start_element(&run);
  push_frame(&run);
  timing.first_result_microseconds = now(CLOCK_MONOTONIC) - start;
  double rounds[ROUNDS];
  for (int i = 1; i < BENCH_PICTURES; i++)
    push_frame(&run);
  for (int i = 0; i < ROUNDS; i++)
    rounds[i] = time_round(&run);
  qsort(rounds, ROUNDS, sizeof *rounds, compare_doubles);
  timing.microseconds = rounds[ROUNDS / 2];
  timing.device_bytes += work.path == PATH_CPU ? 0 : gpu_used_bytes();

  if (run.reference_source)
    gst_pad_push_event(run.reference_source, gst_event_new_eos());
  gst_pad_push_event(run.source, gst_event_new_eos());
  gst_element_set_state(element, GST_STATE_NULL);
  check_answer(&run);
  if (run.last_message)
    gst_structure_get_double(gst_message_get_structure(run.last_message), "psnr", &timing.psnr);
  g_ptr_array_foreach(frames, remove_boxes, NULL);
  gst_clear_message(&run.first_result);
  gst_clear_message(&run.last_message);
  gst_clear_object(&run.source);
  gst_clear_object(&run.reference_source);
  gst_clear_object(&run.sink);
  g_ptr_array_unref(run.references);
  g_async_queue_unref(run.idle);
  return timing;
}
