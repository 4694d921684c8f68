/* gst-nppstats analyze: one file through nppstats and nppwatch. */
#include <math.h>
#include <stdio.h>

#include "gst/locking.h"
#include "tools/commands.h"
#include "tools/common/result.h"
#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/health.h"
#include "tools/files/outputs.h"
#include "tools/files/run.h"
#include "tools/files/video.h"
#include "tools/reader/feed.h"

/* Motion in a fine grid is thousands of events, which would bury the faults. */
#define MAX_LISTED_MOTIONS 20

typedef struct {
  const char *name; /* interned, like the region */
  const char *region;
  GstClockTime start, end;
} Event;

typedef struct {
  Outputs outputs;
  Video video;
  GMutex lock; /* the two elements may post from different threads */
  GstStructure *first_result;
  const char *format;   /* of the latest frame; interned */
  GPtrArray *summaries; /* one for each stretch of one bit depth, with its last `format` added */
  gboolean has_samples;
  GArray *events;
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

static gboolean has_component(const GstStructure *result, char letter) {
  return !isnan(result_figure(result, letter, "mean"));
}

static gboolean has_samples(const GstStructure *result) {
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    if (has_component(result, *letter))
      return TRUE;
  return FALSE;
}

static void print_frame(const GstStructure *result) {
  printf("frame %-5.0f %s", result_figure(result, 0, "frame"),
         text_from_time(result_time(result, "stream-time")).text);
  gboolean is_first = TRUE;
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (!has_component(result, *letter))
      continue;
    printf("  %c mean %6.2f", *letter, result_figure(result, *letter, "mean"));
    if (is_first) {
      double change = result_figure(result, *letter, "mae");
      printf(" min %3.0f max %3.0f", result_figure(result, *letter, "min"),
             result_figure(result, *letter, "max"));
      printf(isnan(change) ? " change      -" : " change %6.2f", change);
    }
    is_first = FALSE;
  }
  putchar('\n');
}

static void plot_frame(Plot *plot, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (!has_component(result, *letter))
      continue;
    const char curve[] = {*letter, '\0'};
    plot_add_point(plot, "Mean level", curve, time, result_figure(result, *letter, "mean"));
    plot_add_point(plot, "Standard deviation", curve, time,
                   result_figure(result, *letter, "stddev"));
    plot_add_point(plot, "Mean difference from the previous frame", curve, time,
                   result_figure(result, *letter, "mae"));
  }
}

static void record_event(GArray *events, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  Event event = {g_intern_string(gst_structure_get_string(result, "event")),
                 g_intern_string(result_region(result)), time, time};
  if (result_is_start(result)) {
    g_array_append_val(events, event);
    return;
  }
  for (guint i = events->len; i-- > 0;) {
    Event *started = &g_array_index(events, Event, i);
    if (started->name == event.name && started->region == event.region) {
      started->end = time;
      return;
    }
  }
}

static void on_result(const GstStructure *result, gpointer data) {
  Analysis *analysis = data;
  GST_NPP_HOLD(&analysis->lock);
  if (gst_structure_has_name(result, "nppwatch")) {
    record_event(analysis->events, result);
  } else if (gst_structure_has_name(result, "nppstats-summary")) {
    GstStructure *summary = gst_structure_copy(result);
    gst_structure_set(summary, "format", G_TYPE_STRING, analysis->format, NULL);
    g_ptr_array_add(analysis->summaries, summary);
  } else if (gst_structure_has_name(result, "nppstats")) {
    analysis->format = g_intern_string(gst_structure_get_string(result, "format"));
    analysis->has_samples |= has_samples(result);
    if (!analysis->first_result)
      analysis->first_result = gst_structure_copy(result);
    if (analysis->outputs.frames)
      print_frame(result);
    if (analysis->outputs.plot)
      plot_frame(analysis->outputs.plot, result);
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

static void print_levels(const GstStructure *summary) {
  static const struct {
    const char *figure;
    const char *heading;
    int decimals;
  } columns[] = {{"mean", "mean", 2}, {"stddev", "stddev", 2}, {"min", "min", 0},
                 {"p10", "p10", 0},   {"median", "median", 0}, {"p90", "p90", 0},
                 {"max", "max", 0},   {"mae", "change", 2}};
  printf("Levels");
  for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
    printf("%9s", columns[i].heading);
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (!has_component(summary, *letter))
      continue;
    printf("\n  %-4c", *letter);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
      double value = result_figure(summary, *letter, columns[i].figure);
      if (isnan(value))
        printf("%9s", "-");
      else
        printf("%9.*f", columns[i].decimals, value);
    }
  }
  putchar('\n');
}

static void print_event(const Event *event) {
  printf("  %s", text_from_time(event->start).text);
  if (g_str_equal(event->name, "cut")) {
    printf("%15s  cut\n", "");
    return;
  }
  g_autofree char *region = text_for_display(event->region ? event->region : "");
  printf(" to %s  %s%s%s for %.1f s\n", text_from_time(event->end).text, event->name,
         event->region ? " in " : "", region, (double)(event->end - event->start) / GST_SECOND);
}

static int by_start(gconstpointer a, gconstpointer b) {
  const Event *first = a;
  const Event *second = b;
  return (first->start > second->start) - (first->start < second->start);
}

static void print_events(GArray *events) {
  g_array_sort(events, by_start);
  puts(events->len ? "\nEvents" : "\nNo events");
  guint motions = 0;
  for (guint i = 0; i < events->len; i++) {
    const Event *event = &g_array_index(events, Event, i);
    if (!event->region || ++motions <= MAX_LISTED_MOTIONS)
      print_event(event);
  }
  if (motions > MAX_LISTED_MOTIONS)
    printf("  and %u more of motion, which --events writes out\n", motions - MAX_LISTED_MOTIONS);
}

/* Code values of different depths cannot be pooled, so each stretch has levels of its own. */
static void print_summaries(const GPtrArray *summaries) {
  double frames = 0;
  for (guint i = 0; i < summaries->len; i++)
    frames += result_figure(summaries->pdata[i], 0, "frames");
  printf("%-10s %.0f measured\n", "Frames", frames);
  for (guint i = 0; i < summaries->len; i++) {
    const GstStructure *summary = summaries->pdata[i];
    putchar('\n');
    if (summaries->len > 1)
      printf("The %s %.0f frames, in %s\n", i ? "next" : "first",
             result_figure(summary, 0, "frames"), gst_structure_get_string(summary, "format"));
    print_levels(summary);
  }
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
  outputs_attach(&analysis->outputs, OUTPUT_LOG, stats);
  outputs_attach(&analysis->outputs, OUTPUT_EVENTS, watch);
  analysis->watch = gst_object_ref(watch);
  g_object_set(watch, "attach-meta", TRUE, NULL);
  g_autoptr(GstPad) watched = gst_element_get_static_pad(watch, "src");
  gst_pad_add_probe(watched, GST_PAD_PROBE_TYPE_BUFFER, on_watched, analysis, NULL);
  const Film *film = &analysis->video.film;
  feed_link(&feed, gst_element_get_static_pad(stats, "sink"), film->rate);
  if (!run_start(&run, watch, film->length, outputs_allow_progress(&analysis->outputs), error))
    return FALSE;

  for (Frame *next; (next = video_take(&analysis->video, error));) {
    g_autoptr(Frame) frame = next;
    if (!run_advance(&run, frame, feed_push(&feed, frame, 0), error) ||
        !check_health_log(analysis, error))
      return FALSE;
  }
  if (*error)
    return FALSE;
  feed_end(&feed);
  return run_check(&run, error) && check_health_log(analysis, error);
}

static gboolean analyze(Analysis *analysis, char **files, const GstStructure *settings,
                        GError **error) {
  Outputs *outputs = &analysis->outputs;
  Video *video = &analysis->video;
  if (!files || files[1])
    return fail(error, "analyze takes one video file");
  if (!outputs_prepare(outputs, files, settings, error) ||
      !health_open_log(&analysis->health, outputs->drafts[OUTPUT_HEALTH].path, error) ||
      !video_open(video, files[0], settings_allow_gpu(settings), error) ||
      !measure(analysis, settings, error) || !outputs_spare(outputs, video_finish(video), error))
    return FALSE;
  if (!analysis->has_samples)
    return fail(error, "%s: No sample was measured; see --roi, --exclude and --mask", video->shown);

  for (guint i = 0; outputs->plot && i < analysis->events->len; i++) {
    const Event *event = &g_array_index(analysis->events, Event, i);
    plot_add_span(outputs->plot, event->name, event->start, event->end);
  }
  if (outputs->frames)
    putchar('\n');
  video_print(video, "File");
  video_print_backend(analysis->first_result);
  print_summaries(analysis->summaries);
  health_print(&analysis->health, analysis->watch);
  print_events(analysis->events);
  return outputs_commit(outputs, error) && video_check_whole(video, error);
}

int analyze_command(char ***arguments, GError **error) {
  g_auto(Analysis) analysis = {
      .summaries = g_ptr_array_new_with_free_func((GDestroyNotify)gst_structure_free),
      .events = g_array_new(FALSE, FALSE, sizeof(Event)),
  };
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"nppstats", "nppwatch", NULL},
      .withheld = (const char *const[]){"pairing", "reference", "timeout", "bins", "lower", "upper",
                                        "levels", NULL},
  };
  g_auto(GStrv) files = NULL;
  const GOptionEntry entries[] = {
      OUTPUTS_OPTIONS(analysis.outputs),
      {"events", 'e', 0, G_OPTION_ARG_FILENAME, &analysis.outputs.names[OUTPUT_EVENTS],
       "Write the events to this .csv or .jsonl file", "FILE"},
      {"health", 0, 0, G_OPTION_ARG_FILENAME, &analysis.outputs.names[OUTPUT_HEALTH],
       "Write the figures that each frame's events go by to this .csv or .jsonl file", "FILE"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files},
      {0},
  };
  if (settings_parse_arguments(&settings, "FILE", "Measures a video and lists its events.", entries,
                               arguments, error) &&
      analyze(&analysis, files, settings.values, error))
    return EXIT_SUCCESS;
  outputs_reword(&analysis.outputs, *error);
  return EXIT_TROUBLE;
}
