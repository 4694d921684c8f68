/* gst-nppstats analyze: one file through nppstats and nppwatch. */
#include <stdio.h>

#include "gst/locking.h"
#include "tools/commands.h"
#include "tools/common/result.h"
#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/health.h"
#include "tools/files/holes.h"
#include "tools/files/json.h"
#include "tools/files/levels.h"
#include "tools/files/outputs.h"
#include "tools/files/progress.h"
#include "tools/files/run.h"
#include "tools/files/video.h"

typedef struct {
  Outputs outputs;
  int n_decoders;
  guint fatal_events; /* the kinds that --fail-on names */
  Video video;
  GMutex lock; /* the two elements may post from different threads */
  GstStructure *first_result;
  const char *format;   /* of the latest frame; interned */
  GPtrArray *summaries; /* one for each stretch of one bit depth, with its last `format` added */
  gboolean has_samples;
  Events *events;
  GstElement *watch;
  Health health;
  GError *failure; /* of its log */
} Analysis;

static void analysis_clear(Analysis *analysis) {
  outputs_clear(&analysis->outputs);
  gst_clear_structure(&analysis->first_result);
  video_clear(&analysis->video);
  g_ptr_array_unref(analysis->summaries);
  g_array_unref(analysis->events);
  gst_clear_object(&analysis->watch);
  health_clear(&analysis->health);
  g_clear_error(&analysis->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static void on_result(const GstStructure *result, gpointer data) {
  Analysis *analysis = data;
  GST_NPP_HOLD(&analysis->lock);
  if (gst_structure_has_name(result, "nppwatch")) {
    events_add_result(analysis->events, result);
  } else if (gst_structure_has_name(result, "nppstats-summary")) {
    GstStructure *summary = gst_structure_copy(result);
    gst_structure_set(summary, "format", G_TYPE_STRING, analysis->format, NULL);
    g_ptr_array_add(analysis->summaries, summary);
  } else if (gst_structure_has_name(result, "nppstats")) {
    analysis->format = g_intern_string(gst_structure_get_string(result, "format"));
    analysis->has_samples |= levels_have_samples(result);
    if (!analysis->first_result)
      analysis->first_result = gst_structure_copy(result);
    if (analysis->outputs.frames)
      levels_print_frame(result);
    if (analysis->outputs.plot)
      levels_plot_frame(analysis->outputs.plot, result);
  }
}

static GstPadProbeReturn on_watched(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  Analysis *analysis = data;
  const GstStructure *result =
      result_find_attached(GST_PAD_PROBE_INFO_BUFFER(info), analysis->watch);
  GST_NPP_HOLD(&analysis->lock);
  if (result && !analysis->failure)
    health_add(&analysis->health, result, analysis->outputs.plot, &analysis->failure);
  return GST_PAD_PROBE_OK;
}

static gboolean check_health_log(Analysis *analysis, GError **error) {
  GST_NPP_HOLD(&analysis->lock);
  return !analysis->failure || fail(error, "%s", analysis->failure->message);
}

static void print_summary(const Analysis *analysis) {
  if (analysis->outputs.frames)
    putchar('\n');
  video_print(&analysis->video, "File");
  video_print_backend(analysis->first_result);
  levels_print(analysis->summaries);
  health_print(&analysis->health, analysis->watch);
  events_print(analysis->events);
}

static void print_json(const Analysis *analysis) {
  g_autoptr(GstStructure) object = video_describe(&analysis->video);
  const GPtrArray *summaries = analysis->summaries;
  video_describe_backend(object, analysis->first_result);
  gst_structure_set(object, "frames", G_TYPE_UINT64, levels_count_frames(summaries), NULL);
  if (summaries->len == 1)
    result_override(object, summaries->pdata[0]);
  else
    json_add_array(object, "stretches");
  for (guint i = 0; summaries->len > 1 && i < summaries->len; i++)
    json_append_object(object, "stretches", gst_structure_copy(summaries->pdata[i]));
  health_describe(&analysis->health, object);
  events_describe(analysis->events, object);
  json_print(object);
}

static void note_frame(Analysis *analysis, Holes *holes, const Frame *frame) {
  GST_NPP_HOLD(&analysis->lock);
  holes_add_frame(holes, frame->time, analysis->events);
  if (analysis->outputs.plot)
    levels_plot_legal_range(analysis->outputs.plot, frame->picture);
}

static gboolean feed_all(Analysis *analysis, Run *run, Feed *feed, GError **error) {
  g_auto(Progress) progress =
      progress_start(analysis->video.film.length, outputs_allow_progress(&analysis->outputs));
  Holes holes = {0};
  for (Frame *next; (next = video_take(&analysis->video, error));) {
    g_autoptr(Frame) frame = next;
    progress_show(&progress, frame->time);
    note_frame(analysis, &holes, frame);
    if (!run_advance(run, frame, feed_push(feed, frame, 0), error) ||
        !check_health_log(analysis, error))
      return FALSE;
  }
  if (*error)
    return FALSE;
  feed_end(feed);
  holes_finish(&holes, analysis->events);
  return run_check(run, error) && check_health_log(analysis, error);
}

static gboolean measure(Analysis *analysis, const GstStructure *settings, GError **error) {
  g_auto(Feed) feed = {0};
  g_auto(Run) run = {0};
  run_init(&run, on_result, analysis);
  GstElement *stats = pipeline_add(run.pipeline, NULL, "nppstats");
  GstElement *watch = pipeline_add(run.pipeline, stats, "nppwatch");
  gst_util_set_object_arg(G_OBJECT(stats), "histogram-format", "none");
  settings_apply(settings, stats);
  settings_apply(settings, watch);
  video_share_cores(&analysis->video, stats);
  outputs_attach(&analysis->outputs, OUTPUT_LOG, stats);
  outputs_attach(&analysis->outputs, OUTPUT_EVENTS, watch);
  analysis->watch = gst_object_ref(watch);
  g_object_set(watch, "attach-meta", TRUE, NULL);
  g_autoptr(GstPad) watched = gst_element_get_static_pad(watch, "src");
  gst_pad_add_probe(watched, GST_PAD_PROBE_TYPE_BUFFER, on_watched, analysis, NULL);
  feed_link(&feed, gst_element_get_static_pad(stats, "sink"), analysis->video.film.rate);
  return run_start(&run, watch, error) && feed_all(analysis, &run, &feed, error);
}

/* A gate that could never close is a mistake that nobody would notice. */
static gboolean parse_gate(Analysis *analysis, char **lists, const GstStructure *settings,
                           GError **error) {
  for (char **list = lists; list && *list; list++) {
    if (!events_parse_names(*list, &analysis->fatal_events, error)) {
      g_prefix_error(error, "--fail-on: ");
      return FALSE;
    }
  }
  return !events_include(analysis->fatal_events, "motion") ||
         gst_structure_get_string(settings, "regions") ||
         gst_structure_get_string(settings, "grid") ||
         fail(error, "--fail-on: Motion is looked for only in --regions or a --grid");
}

static gboolean analyze(Analysis *analysis, char **files, const GstStructure *settings,
                        GError **error) {
  Outputs *outputs = &analysis->outputs;
  Video *video = &analysis->video;
  Decoding decoding = {settings_allow_gpu(settings), analysis->n_decoders, 1};
  if (!files || files[1])
    return fail(error, "analyze takes one video file");
  if (!outputs_prepare(outputs, files, settings, error) ||
      !health_open_log(&analysis->health, outputs->drafts[OUTPUT_HEALTH].path, error) ||
      !video_open(video, files[0], decoding, error) || !measure(analysis, settings, error) ||
      !outputs_spare(outputs, video_finish(video), error))
    return FALSE;
  if (!analysis->has_samples)
    return fail(error, "%s: No sample was measured; see --roi, --exclude and --mask", video->shown);

  events_sort(analysis->events);
  if (outputs->plot)
    events_plot(analysis->events, outputs->plot);
  (outputs->json ? print_json : print_summary)(analysis);
  return outputs_commit(outputs, error) && video_check_whole(video, error);
}

int analyze_command(char ***arguments, GError **error) {
  g_auto(Analysis) analysis = {
      .summaries = g_ptr_array_new_with_free_func((GDestroyNotify)gst_structure_free),
      .events = events_new(),
  };
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"nppstats", "nppwatch", NULL},
      .withheld = (const char *const[]){"pairing", "reference", "timeout", "bins", "lower", "upper",
                                        "levels", NULL},
  };
  g_auto(GStrv) files = NULL;
  g_auto(GStrv) fail_on = NULL;
  const GOptionEntry entries[] = {
      OUTPUTS_OPTIONS(analysis.outputs),
      {"events", 'e', 0, G_OPTION_ARG_FILENAME, &analysis.outputs.names[OUTPUT_EVENTS],
       "Write the events to this .csv or .jsonl file", "FILE"},
      {"health", 0, 0, G_OPTION_ARG_FILENAME, &analysis.outputs.names[OUTPUT_HEALTH],
       "Write the figures that each frame's events go by to this .csv or .jsonl file", "FILE"},
      {"fail-on", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &fail_on,
       "Exit with 1 if one of these events occurs, such as black,frozen,hole", "EVENT,..."},
      VIDEO_DECODERS_OPTION(analysis.n_decoders),
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files},
      {0},
  };
  if (settings_parse_arguments(&settings, "FILE", "Measures a video and lists its events.", entries,
                               arguments, error) &&
      parse_gate(&analysis, fail_on, settings.values, error) &&
      analyze(&analysis, files, settings.values, error))
    return events_check_absent(analysis.events, analysis.fatal_events, error) ? EXIT_SUCCESS
                                                                              : EXIT_CHECK_FAILED;
  outputs_reword(&analysis.outputs, *error);
  return EXIT_TROUBLE;
}
