/* gst-nppstats compare: its options, and the gates that give its exit status. */
#include <math.h>

#include "tools/commands.h"
#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/json.h"
#include "tools/files/ladder-plot.h"
#include "tools/files/ladder-summary.h"

#define LONGEST_OFFSET_SECONDS 86400

/* Values that nobody types, for options that were not given. */
#define NO_NUMBER (-G_MAXDOUBLE)
#define NO_COUNT G_MININT

typedef struct {
  double min_psnr, min_frame_psnr, min_ssim;
  int max_unpaired;
} Gates;

/* ---- The gates ---- */

static gboolean has_gate(const Gates *gates) {
  return gates->min_psnr != NO_NUMBER || gates->min_frame_psnr != NO_NUMBER ||
         gates->min_ssim != NO_NUMBER || gates->max_unpaired != NO_COUNT;
}

static gboolean check_scores(const Gates *gates, const Rung *rung, GError **error) {
  double psnr = scores_get(&rung->scores, 0, "psnr");
  double ssim = scores_get(&rung->scores, 0, "ssim");
  const GstStructure *worst = rung->scores.worst[0];
  if (psnr < gates->min_psnr)
    return fail(error, "The PSNR of %.3f dB is below the minimum of %g dB", psnr, gates->min_psnr);
  if (gates->min_ssim != NO_NUMBER && isnan(ssim))
    return fail(error, "%s", ladder_summary_explain_absence(rung, "ssim"));
  if (ssim < gates->min_ssim)
    return fail(error, "The SSIM of %.6f is below the minimum of %g", ssim, gates->min_ssim);
  return !worst || result_figure(worst, 0, "psnr") >= gates->min_frame_psnr ||
         fail(error, "Frame %.0f, at %s, has a PSNR of %.3f dB, below the minimum of %g dB",
              result_figure(worst, 0, "frame"),
              text_from_time(result_time(worst, "stream-time")).text,
              result_figure(worst, 0, "psnr"), gates->min_frame_psnr);
}

static gboolean check_pairs(const Gates *gates, const Rung *rung, GError **error) {
  const Pairs *pairs = &rung->pairs;
  guint64 unpaired = rung->scores.unpaired + pairs->unpaired;
  if (gates->max_unpaired != NO_COUNT)
    return unpaired <= (guint64)gates->max_unpaired ||
           fail(error, "%" G_GUINT64_FORMAT " frames are unpaired, and the most allowed is %d",
                unpaired, gates->max_unpaired);
  return !pairs_lack_time(pairs) ||
         fail(error,
              "The distorted video lacks %.2f s of the reference's %.2f s; --max-unpaired "
              "%" G_GUINT64_FORMAT " would allow that",
              seconds_of((gint64)pairs->uncovered), seconds_of((gint64)pairs->length), unpaired);
}

static gboolean passes(const Gates *gates, const Rung *rung, GError **error) {
  if (!video_check_whole(&rung->video, error))
    return FALSE;
  if (!has_gate(gates) || (check_scores(gates, rung, error) && check_pairs(gates, rung, error)))
    return TRUE;
  if (rung->ladder->n_rungs > 1)
    g_prefix_error(error, "%s: ", rung->video.shown);
  return FALSE;
}

/* Each rung that fails has a line, of which the last is the error. */
static int judge(const Gates *gates, const Ladder *ladder, GError **error) {
  if (!video_check_whole(&ladder->reference, error))
    return EXIT_TROUBLE;
  for (guint i = 0; i < ladder->n_rungs; i++) {
    GError *failure = NULL;
    if (passes(gates, &ladder->rungs[i], &failure))
      continue;
    if (*error)
      complain("%s", (*error)->message);
    g_clear_error(error);
    *error = failure;
  }
  if (!*error)
    return EXIT_SUCCESS;
  return has_gate(gates) ? EXIT_CHECK_FAILED : EXIT_TROUBLE;
}

/* ---- The command ---- */

static void print_json(const Gates *gates, const Ladder *ladder) {
  g_autoptr(GstStructure) summary = ladder_summary_describe(ladder);
  json_add_array(summary, "results");
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++) {
    GstStructure *result = ladder_summary_describe_rung(rung);
    if (has_gate(gates))
      gst_structure_set(result, "passed", G_TYPE_BOOLEAN, passes(gates, rung, NULL), NULL);
    json_append_object(summary, "results", result);
  }
  json_print(summary);
}

static gboolean check_measured(Ladder *ladder, GError **error) {
  if (!outputs_spare(ladder->outputs, video_finish(&ladder->reference), error))
    return FALSE;
  for (Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++) {
    if (!outputs_spare(ladder->outputs, video_finish(&rung->video), error))
      return FALSE;
    if (!rung->first_result)
      return fail(error,
                  "%s: No pair of frames was measured; see --offset, --pairing, --roi, --exclude "
                  "and --mask",
                  rung->video.shown);
  }
  return TRUE;
}

static gboolean compare(Ladder *ladder, const Gates *gates, char **files, GError **error) {
  Outputs *outputs = ladder->outputs;
  if (!outputs_prepare(outputs, files, ladder->settings, error) ||
      !ladder_open(ladder, files, error) || !ladder_measure(ladder, error) ||
      !check_measured(ladder, error))
    return FALSE;
  if (outputs->plot)
    ladder_plot_finish(ladder);
  if (outputs->json)
    print_json(gates, ladder);
  else
    ladder_summary_print(ladder);
  return outputs_commit(outputs, error);
}

static gboolean check_files(char **files, GError **error) {
  guint count = files ? g_strv_length(files) : 0;
  if (count < 2)
    return fail(error, "compare takes two video files or more, the reference first");
  if (count > MAX_RUNGS + 1)
    return fail(error, "compare takes up to %d distorted videos at once", MAX_RUNGS);
  guint piped = 0;
  for (guint i = 0; i < count; i++)
    piped += g_str_equal(files[i], "-");
  return piped < 2 || fail(error, "Only one of the videos can come from standard input");
}

static gboolean check_numbers(const Gates *gates, double offset, GError **error) {
  if (isnan(gates->min_psnr) || isnan(gates->min_frame_psnr))
    return fail(error, "--min-%spsnr takes a number", isnan(gates->min_psnr) ? "" : "frame-");
  if (gates->min_ssim != NO_NUMBER && !(fabs(gates->min_ssim) <= 1))
    return fail(error, "--min-ssim takes a number up to 1, such as 0.95");
  if (gates->max_unpaired < 0 && gates->max_unpaired != NO_COUNT)
    return fail(error, "--max-unpaired takes a count, from 0");
  return offset == NO_NUMBER || fabs(offset) <= LONGEST_OFFSET_SECONDS ||
         fail(error, "--offset takes up to %d seconds either way", LONGEST_OFFSET_SECONDS);
}

int compare_command(char ***arguments, GError **error) {
  g_auto(Outputs) outputs = {0};
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"npperror", NULL},
      .withheld = (const char *const[]){"reference", "similarity", NULL},
  };
  g_auto(GStrv) files = NULL;
  g_auto(Ladder) ladder = {&outputs};
  Gates gates = {NO_NUMBER, NO_NUMBER, NO_NUMBER, NO_COUNT};
  double offset = NO_NUMBER;
  const GOptionEntry entries[] = {
      OUTPUTS_OPTIONS(outputs),
      {"ms-ssim", 0, 0, G_OPTION_ARG_NONE, &ladder.has_ms_ssim, "Measure the MS-SSIM of luma too"},
      {"min-psnr", 0, 0, G_OPTION_ARG_DOUBLE, &gates.min_psnr,
       "Exit with 1 if the PSNR over all planes and pairs is lower", "DB"},
      {"min-frame-psnr", 0, 0, G_OPTION_ARG_DOUBLE, &gates.min_frame_psnr,
       "Exit with 1 if the PSNR over all planes of any one pair is lower", "DB"},
      {"min-ssim", 0, 0, G_OPTION_ARG_DOUBLE, &gates.min_ssim,
       "Exit with 1 if the SSIM over all planes and pairs is lower", "0..1"},
      {"max-unpaired", 0, 0, G_OPTION_ARG_INT, &gates.max_unpaired,
       "Exit with 1 if more frames have no partner", "COUNT"},
      {"offset", 0, 0, G_OPTION_ARG_DOUBLE, &offset,
       "How far into the reference the distorted video begins; unset to find it from the pictures",
       "SECONDS"},
      VIDEO_DECODERS_OPTION(ladder.n_decoders),
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files},
      {0},
  };
  if (!settings_parse_arguments(&settings, "REFERENCE DISTORTED...",
                                "Measures how far videos are from their reference.", entries,
                                arguments, error) ||
      !check_files(files, error) || !check_numbers(&gates, offset, error))
    return EXIT_TROUBLE;
  ladder.settings = settings.values;
  ladder.needs_ssim = gates.min_ssim != NO_NUMBER;
  ladder.offset_is_told = offset != NO_NUMBER;
  ladder.offset = ladder.offset_is_told ? llround(offset * GST_SECOND) : 0;
  if (compare(&ladder, &gates, files, error))
    return judge(&gates, &ladder, error);
  outputs_reword(&outputs, *error);
  return EXIT_TROUBLE;
}
