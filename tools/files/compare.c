/* gst-nppstats compare: pairs of frames into the two pads of npperror. */
#include <math.h>
#include <stdio.h>

#include "tools/commands.h"
#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/converter.h"
#include "tools/files/offset.h"
#include "tools/files/outputs.h"
#include "tools/files/run.h"
#include "tools/files/scores.h"
#include "tools/reader/feed.h"
#include "tools/reader/formats.h"

/* An encode covers clearly less time than its reference if it misses more than either of these. */
#define MOST_UNCOVERED (500 * GST_MSECOND)
#define MOST_UNCOVERED_SHARE 0.25
#define LONGEST_OFFSET_SECONDS 86400

/* Values that nobody types, for options that were not given. */
#define NO_NUMBER (-G_MAXDOUBLE)
#define NO_COUNT G_MININT

typedef struct {
  Outputs outputs;
  double offset, min_psnr;
  int max_unpaired;

  Video reference, distorted;
  Pairs pairs;
  Converter converter;
  GstStructure *first_result;
  Scores scores;
} Comparison;

static void comparison_clear(Comparison *comparison) {
  outputs_clear(&comparison->outputs);
  pairs_clear(&comparison->pairs);
  video_clear(&comparison->reference);
  video_clear(&comparison->distorted);
  converter_clear(&comparison->converter);
  gst_clear_structure(&comparison->first_result);
  scores_clear(&comparison->scores);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static double seconds_of(gint64 time) {
  return (double)time / GST_SECOND;
}

/* ---- Measuring ---- */

static void plot_frame(Plot *plot, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    double psnr = result_figure(result, *letter, "psnr");
    if (isnan(psnr))
      continue;
    const char curve[] = {*letter, '\0'};
    plot_add_point(plot, "PSNR in dB", curve, time, psnr);
    plot_add_point(plot, "Largest difference", curve, time,
                   result_figure(result, *letter, "diff-inf"));
  }
  if (!isfinite(result_figure(result, 0, "psnr")))
    plot_add_span(plot, gst_structure_has_field(result, "psnr") ? "identical" : "unpaired", time,
                  time);
}

static void on_result(const GstStructure *result, gpointer data) {
  Comparison *comparison = data;
  if (!gst_structure_has_name(result, "npperror"))
    return;
  if (comparison->outputs.plot)
    plot_frame(comparison->outputs.plot, result);
  if (!scores_add(&comparison->scores, result))
    return;
  if (!comparison->first_result)
    comparison->first_result = gst_structure_copy(result);
  if (comparison->outputs.frames)
    scores_print_frame(result, "");
}

/* A reference gets the running time of its frame, so the element pairs them as was decided here. */
static GstFlowReturn push_pair(const Pair *pair, Feed *frames, Feed *references) {
  feed_announce(frames, pair->distorted);
  if (pair->is_paired)
    feed_push(references, pair->reference,
              GST_CLOCK_DIFF(pair->reference->time, pair->distorted->time));
  else
    feed_skip(references, pair->distorted);
  return feed_push(frames, pair->distorted, 0);
}

static gboolean measure(Comparison *comparison, const GstStructure *settings, GError **error) {
  g_auto(Feed) frames = {0};
  g_auto(Feed) references = {0};
  g_auto(Run) run = {0};
  run_init(&run, on_result, comparison);
  GstElement *element = pipeline_add(run.pipeline, NULL, "npperror");
  settings_apply(settings, element);
  gst_util_set_object_arg(G_OBJECT(element), "pairing", "time");
  outputs_attach(&comparison->outputs, OUTPUT_LOG, element);
  const Film *film = &comparison->distorted.film;
  feed_link(&frames, gst_element_get_static_pad(element, "sink"), film->rate);
  feed_link(&references, gst_element_request_pad_simple(element, "ref"), film->rate);
  if (!run_start(&run, element, film->length, outputs_allow_progress(&comparison->outputs), error))
    return FALSE;

  for (g_auto(Pair) pair = {0}; pairs_next(&comparison->pairs, &pair, error);) {
    if (!converter_match(&comparison->converter, pair.reference, pair.distorted, error) ||
        !run_advance(&run, pair.distorted, push_pair(&pair, &frames, &references), error))
      return FALSE;
  }
  if (*error)
    return FALSE;
  feed_end(&references);
  feed_end(&frames);
  return run_check(&run, error);
}

/* Fields make a frame only against one; against other fields, they pair as they are. */
static void weave_to_match(Video *video, const Video *other) {
  video->weaves = video->first->field && !other->first->field &&
                  other->first->picture->height != video->first->picture->height;
}

static gboolean line_up(Comparison *comparison, const GstStructure *settings, GError **error) {
  Video *reference = &comparison->reference;
  Video *distorted = &comparison->distorted;
  weave_to_match(reference, distorted);
  weave_to_match(distorted, reference);
  const GValue *value = gst_structure_get_value(settings, "pairing");
  g_autofree char *pairing = value ? gst_value_serialize(value) : NULL;
  gboolean has_images = reference->film.is_images || distorted->film.is_images;
  gboolean is_told_index = g_strcmp0(pairing, "index") == 0;

  Pairs *pairs = &comparison->pairs;
  *pairs = (Pairs){reference, distorted, .offset_is_told = comparison->offset != NO_NUMBER};
  const Video *timed = reference->film.is_images ? distorted : reference;
  if (is_told_index || (has_images && !pairing))
    pairs->period = MAX(av_rescale_q(1, av_inv_q(timed->film.rate), NANOSECONDS), 1);
  if (pairs->offset_is_told)
    pairs->offset = llround(comparison->offset * GST_SECOND);
  return pairs->offset_is_told || is_told_index || offset_find(pairs, error);
}

/* ---- The summary and the gates ---- */

static gboolean covers_clearly_less(const Pairs *pairs) {
  return (double)pairs->uncovered >
         MIN(MOST_UNCOVERED, MOST_UNCOVERED_SHARE * (double)pairs->length);
}

static void print_summary(const Comparison *comparison) {
  const Pairs *pairs = &comparison->pairs;
  if (comparison->outputs.frames)
    putchar('\n');
  video_print(&comparison->reference, "Reference");
  video_print(&comparison->distorted, "Distorted");
  GPtrArray *sentences = comparison->converter.sentences;
  for (guint i = 0; i < sentences->len; i++)
    printf("%-10s %s\n", i ? "" : "Converted", (const char *)sentences->pdata[i]);
  if (comparison->reference.weaves || comparison->distorted.weaves)
    printf("%-10s Pairs of fields were woven into frames\n", sentences->len ? "" : "Converted");
  if (pairs->offset)
    printf("%-10s %+.3f s, %s: the distorted video begins that much %s the reference\n", "Offset",
           seconds_of(pairs->offset),
           pairs->offset_is_told ? "as given" : "found from the pictures",
           pairs->offset > 0 ? "into" : "before");
  video_print_backend(comparison->first_result);
  printf("%-10s %" G_GUINT64_FORMAT " pairs; unpaired: %" G_GUINT64_FORMAT
         " reference, %" G_GUINT64_FORMAT " distorted\n",
         "Frames", scores_get_pairs(&comparison->scores), pairs->unpaired,
         comparison->scores.unpaired);
  if (covers_clearly_less(pairs))
    printf("%-10s The distorted video lacks %.2f s of the reference's %.2f s\n", "",
           seconds_of((gint64)pairs->uncovered), seconds_of((gint64)pairs->length));
  scores_print(&comparison->scores,
               format_get_samples(comparison->reference.first->picture->format).depth);
}

static gboolean passes_gates(const Comparison *comparison, GError **error) {
  const Pairs *pairs = &comparison->pairs;
  double psnr = scores_get_psnr(&comparison->scores);
  guint64 unpaired = comparison->scores.unpaired + pairs->unpaired;
  if (psnr < comparison->min_psnr)
    return fail(error, "The PSNR of %.3f dB is below the minimum of %g dB", psnr,
                comparison->min_psnr);
  if (comparison->max_unpaired != NO_COUNT)
    return unpaired <= (guint64)comparison->max_unpaired ||
           fail(error, "%" G_GUINT64_FORMAT " frames are unpaired, and the most allowed is %d",
                unpaired, comparison->max_unpaired);
  return !covers_clearly_less(pairs) ||
         fail(error,
              "The distorted video lacks %.2f s of the reference's %.2f s; --max-unpaired "
              "%" G_GUINT64_FORMAT " would allow that",
              seconds_of((gint64)pairs->uncovered), seconds_of((gint64)pairs->length), unpaired);
}

static int judge(const Comparison *comparison, GError **error) {
  gboolean has_gate = comparison->min_psnr != NO_NUMBER || comparison->max_unpaired != NO_COUNT;
  if (!video_check_whole(&comparison->reference, error))
    return EXIT_TROUBLE;
  if (!video_check_whole(&comparison->distorted, error))
    return has_gate ? EXIT_CHECK_FAILED : EXIT_TROUBLE;
  return !has_gate || passes_gates(comparison, error) ? EXIT_SUCCESS : EXIT_CHECK_FAILED;
}

/* ---- The command ---- */

static gboolean compare(Comparison *comparison, char **files, const GstStructure *settings,
                        GError **error) {
  Outputs *outputs = &comparison->outputs;
  gboolean use_nvdec = settings_allow_gpu(settings);
  if (!outputs_prepare(outputs, files, settings, error) ||
      !video_open(&comparison->reference, files[0], use_nvdec, error) ||
      !video_open(&comparison->distorted, files[1], use_nvdec, error) ||
      !line_up(comparison, settings, error) || !measure(comparison, settings, error) ||
      !outputs_spare(outputs, video_finish(&comparison->reference), error) ||
      !outputs_spare(outputs, video_finish(&comparison->distorted), error))
    return FALSE;
  if (!comparison->first_result)
    return fail(error, "No pair of frames was measured; see --offset, --pairing, --roi, --exclude "
                       "and --mask");
  print_summary(comparison);
  return outputs_commit(outputs, error);
}

static gboolean check_arguments(const Comparison *comparison, char **files, GError **error) {
  if (!files || g_strv_length(files) != 2)
    return fail(error, "compare takes two video files, the reference first");
  if (g_str_equal(files[0], "-") && g_str_equal(files[1], "-"))
    return fail(error, "Only one of the videos can come from standard input");
  if (isnan(comparison->min_psnr))
    return fail(error, "--min-psnr takes a number");
  if (comparison->max_unpaired < 0 && comparison->max_unpaired != NO_COUNT)
    return fail(error, "--max-unpaired takes a count, from 0");
  return comparison->offset == NO_NUMBER || fabs(comparison->offset) <= LONGEST_OFFSET_SECONDS ||
         fail(error, "--offset takes up to %d seconds either way", LONGEST_OFFSET_SECONDS);
}

int compare_command(char ***arguments, GError **error) {
  g_auto(Comparison)
      comparison = {.offset = NO_NUMBER, .min_psnr = NO_NUMBER, .max_unpaired = NO_COUNT};
  converter_init(&comparison.converter);
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"npperror", NULL},
      .withheld = (const char *const[]){"reference", NULL},
  };
  g_auto(GStrv) files = NULL;
  const GOptionEntry entries[] = {
      OUTPUTS_OPTIONS(comparison.outputs),
      {"min-psnr", 0, 0, G_OPTION_ARG_DOUBLE, &comparison.min_psnr,
       "Exit with 1 if the PSNR over all planes and pairs is lower", "DB"},
      {"max-unpaired", 0, 0, G_OPTION_ARG_INT, &comparison.max_unpaired,
       "Exit with 1 if more frames have no partner", "COUNT"},
      {"offset", 0, 0, G_OPTION_ARG_DOUBLE, &comparison.offset,
       "How far into the reference the distorted video begins; unset to find it from the pictures",
       "SECONDS"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files},
      {0},
  };
  if (settings_parse_arguments(&settings, "REFERENCE DISTORTED",
                               "Measures how far a video is from its reference.", entries,
                               arguments, error) &&
      check_arguments(&comparison, files, error) &&
      compare(&comparison, files, settings.values, error))
    return judge(&comparison, error);
  outputs_reword(&comparison.outputs, *error);
  return EXIT_TROUBLE;
}
