#include "tools/files/video.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/common/address.h"
#include "tools/common/pipeline.h"
#include "tools/common/text.h"

#define TICK (200 * GST_MSECOND)
#define PROGRESS_COLUMNS 30

static gboolean read_first_frame(Video *video, GstElement *sink, GError **error) {
  g_autoptr(GstSample) sample = NULL;
  g_object_get(sink, "last-sample", &sample, NULL);
  if (!sample || !gst_video_info_from_caps(&video->info, gst_sample_get_caps(sample)))
    return fail(error, "It has no frame that can be decoded; it may be truncated");
  video->first_time = gst_segment_to_running_time(gst_sample_get_segment(sample), GST_FORMAT_TIME,
                                                  gst_sample_get_buffer(sample)->pts);
  return TRUE;
}

static gboolean preroll(Video *video, GstElement *pipeline, GstElement *sink, GError **error) {
  if (gst_element_set_state(pipeline, GST_STATE_PAUSED) == GST_STATE_CHANGE_NO_PREROLL)
    return fail(error, "This is a live source, which \"gst-nppstats watch\" takes");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  const GstMessageType outcomes = GST_MESSAGE_ASYNC_DONE | GST_MESSAGE_ERROR;
  g_autoptr(GstMessage) message = NULL;
  while (!(message = gst_bus_timed_pop_filtered(bus, TICK, outcomes)))
    source_poll(video->source);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ASYNC_DONE)
    return read_first_frame(video, sink, error);
  g_autofree char *problem = source_explain(video->source, message);
  return fail(error, "%s", problem);
}

static gboolean probe(Video *video, GError **error) {
  GstElement *pipeline = pipeline_new(NULL, NULL);
  GstElement *filter = pipeline_add(pipeline, NULL, "capsfilter");
  GstElement *sink = pipeline_add(pipeline, filter, "fakesink");
  g_autoptr(GstCaps) caps = source_measurable_caps();
  g_object_set(filter, "caps", caps, NULL);
  video_connect(video, pipeline, gst_element_get_static_pad(filter, "sink"));
  gboolean ok = preroll(video, pipeline, sink, error);
  pipeline_free(pipeline);
  video->decoder = source_get_decoder(video->source);
  video->options.use_nvdec = source_is_using_nvdec(video->source);
  g_clear_pointer(&video->source, source_free);
  return ok;
}

static gboolean probe_decoders(Video *video, GError **error) {
  if (probe(video, error))
    return TRUE;
  if (!video->options.use_nvdec)
    return FALSE;
  g_clear_error(error);
  video->options.use_nvdec = FALSE;
  return probe(video, error);
}

gboolean video_open(Video *video, const char *name, gboolean use_nvdec, GError **error) {
  *video = (Video){.name = name, .uri = address_to_uri(name, NULL, error)};
  video->options = (SourceOptions){.uri = video->uri, .use_nvdec = use_nvdec};
  if (video->uri && probe_decoders(video, error))
    return TRUE;
  g_prefix_error(error, "%s: ", name);
  return FALSE;
}

void video_clear(Video *video) {
  g_clear_pointer(&video->source, source_free);
  g_clear_pointer(&video->uri, g_free);
}

void video_connect(Video *video, GstElement *pipeline, GstPad *target) {
  video->source = source_new(pipeline, target, &video->options);
  gst_object_unref(target);
}

static void draw_progress(GstElement *pipeline, gint64 started) {
  gint64 position = 0;
  gint64 duration = 0;
  if (!gst_element_query_position(pipeline, GST_FORMAT_TIME, &position) || position <= 0)
    return;
  double elapsed = (double)(g_get_monotonic_time() - started) * GST_USECOND;
  double speed = (double)position / elapsed;
  if (!gst_element_query_duration(pipeline, GST_FORMAT_TIME, &duration) || duration < position) {
    fprintf(stderr, "\r%s  %.1fx\033[K", text_from_time(position).text, speed);
    return;
  }
  double share = (double)position / (double)duration;
  g_autofree char *bar = g_strnfill((gsize)(share * PROGRESS_COLUMNS), '#');
  fprintf(stderr, "\r[%-*s] %3.0f%%  %s  %.1fx  %.0f s left\033[K", PROGRESS_COLUMNS, bar,
          100 * share, text_from_time(position).text, speed,
          (double)(duration - position) / speed / GST_SECOND);
}

/* Returns the end of the stream, or the first error. */
static GstMessage *wait_for_end(GstElement *pipeline, gboolean draws) {
  g_autoptr(GHashTable) warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gint64 started = g_get_monotonic_time();
  for (;;) {
    g_autoptr(GstMessage) message = pipeline_pop(pipeline, TICK);
    if (!message) {
      if (draws)
        draw_progress(pipeline, started);
    } else if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
      char *warning = text_from_message(message);
      if (g_hash_table_add(warnings, warning))
        complain("Warning: %s", warning);
    } else if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ASYNC_DONE) {
      return g_steal_pointer(&message);
    }
  }
}

static gboolean explain_error(GstMessage *message, Video *videos, guint count, GError **error) {
  for (guint i = 0; i < count; i++) {
    if (source_sent(videos[i].source, message)) {
      g_autofree char *problem = source_explain(videos[i].source, message);
      return fail(error, "%s: %s", videos[i].name, problem);
    }
  }
  g_autofree char *problem = text_from_message(message);
  return fail(error, "%s", problem);
}

gboolean video_play(GstElement *pipeline, Video *videos, guint count, gboolean may_draw,
                    GError **error) {
  gboolean draws = may_draw && isatty(STDERR_FILENO);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end = wait_for_end(pipeline, draws);
  gboolean ok =
      GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS || explain_error(end, videos, count, error);
  pipeline_free(pipeline);
  if (draws)
    fputs("\r\033[K", stderr);
  for (guint i = 0; ok && i < count; i++) {
    ok = source_check_complete(videos[i].source, error);
    if (!ok)
      g_prefix_error(error, "%s: ", videos[i].name);
  }
  return ok;
}

void video_print(const Video *video, const char *label) {
  const GstVideoInfo *info = &video->info;
  g_autofree char *name = text_for_display(video->name);
  printf("%-10s %s\n%-10s %dx%d %s", label, name, "", info->width, info->height, info->finfo->name);
  if (info->fps_n > 0)
    printf(" at %.4g fps", (double)info->fps_n / info->fps_d);
  printf(", decoder %s\n", video->decoder ? video->decoder : "not needed");
}

void video_print_backend(const GstStructure *result) {
  printf("%-10s %s, on frames in %s memory\n", "Backend",
         gst_structure_get_string(result, "backend"), gst_structure_get_string(result, "memory"));
}
