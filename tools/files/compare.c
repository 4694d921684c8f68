/* gst-nppstats compare: two files into the two pads of npperror. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tools/commands.h"
#include "tools/common/pipeline.h"
#include "tools/common/result.h"
#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/outputs.h"
#include "tools/files/video.h"

#define WORST_FRAMES 5

enum {
  REFERENCE,
  DISTORTED,
};

typedef struct {
  Outputs outputs;
  Video videos[2];
  GstStructure *first_result;
  GstStructure *summary;
  GstStructure *worst[WORST_FRAMES]; /* the worst first; identical pairs are left out */
} Comparison;

static void comparison_clear(Comparison *comparison) {
  outputs_clear(&comparison->outputs);
  video_clear(&comparison->videos[REFERENCE]);
  video_clear(&comparison->videos[DISTORTED]);
  gst_clear_structure(&comparison->first_result);
  gst_clear_structure(&comparison->summary);
  for (size_t i = 0; i < WORST_FRAMES; i++)
    gst_clear_structure(&comparison->worst[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Comparison, comparison_clear)

static double psnr_of(const GstStructure *result, char letter) {
  return result_figure(result, letter, "psnr");
}

static void print_frame(const GstStructure *result, const char *indent) {
  printf("%sframe %-5.0f %s  psnr %6.2f", indent, result_figure(result, 0, "frame"),
         text_from_time(result_time(result, "stream-time")).text, psnr_of(result, 0));
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    if (!isnan(psnr_of(result, *letter)))
      printf("  %c %6.2f", *letter, psnr_of(result, *letter));
  putchar('\n');
}

static void plot_frame(Plot *plot, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (isnan(psnr_of(result, *letter)))
      continue;
    const char curve[] = {*letter, '\0'};
    plot_add_point(plot, "PSNR in dB", curve, time, psnr_of(result, *letter));
    plot_add_point(plot, "Largest difference", curve, time,
                   result_figure(result, *letter, "diff-inf"));
  }
  if (isinf(psnr_of(result, 0)))
    plot_add_span(plot, "identical", time, time);
}

static void rank_frame(GstStructure **worst, const GstStructure *result) {
  double psnr = psnr_of(result, 0);
  size_t place = 0;
  while (place < WORST_FRAMES && worst[place] && psnr_of(worst[place], 0) <= psnr)
    place++;
  if (place == WORST_FRAMES || isinf(psnr))
    return;
  gst_clear_structure(&worst[WORST_FRAMES - 1]);
  memmove(worst + place + 1, worst + place, (WORST_FRAMES - 1 - place) * sizeof *worst);
  worst[place] = gst_structure_copy(result);
}

static void on_result(const GstStructure *result, gpointer data) {
  Comparison *comparison = data;
  Plot *plot = comparison->outputs.plot;
  if (gst_structure_has_name(result, "npperror-summary"))
    gst_structure_take(&comparison->summary, gst_structure_copy(result));
  if (!gst_structure_has_name(result, "npperror"))
    return;
  if (isnan(psnr_of(result, 0))) {
    GstClockTime time = result_time(result, "stream-time");
    if (plot)
      plot_add_span(plot, "unpaired", time, time);
    return;
  }
  if (!comparison->first_result)
    comparison->first_result = gst_structure_copy(result);
  rank_frame(comparison->worst, result);
  if (comparison->outputs.frames)
    print_frame(result, "");
  if (plot)
    plot_frame(plot, result);
}

static void print_errors(const GstStructure *summary, char letter, const char *name) {
  if (!isnan(psnr_of(summary, letter)))
    printf("  %-4s%10.3f%12.4f%10.4f\n", name, psnr_of(summary, letter),
           result_figure(summary, letter, "mse"), result_figure(summary, letter, "mae"));
}

static void print_summary(const Comparison *comparison) {
  const GstStructure *summary = comparison->summary;
  if (comparison->outputs.frames)
    putchar('\n');
  video_print(&comparison->videos[REFERENCE], "Reference");
  video_print(&comparison->videos[DISTORTED], "Distorted");
  video_print_backend(comparison->first_result);
  printf("%-10s %.0f pairs; unpaired: %.0f reference, %.0f distorted\n", "Frames",
         result_figure(summary, 0, "pairs"), result_figure(summary, 0, "ref-unpaired"),
         result_figure(summary, 0, "unpaired"));
  printf("\n%-6s%10s%12s%10s\n", "Plane", "PSNR dB", "MSE", "MAE");
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    print_errors(summary, *letter, (const char[]){*letter, '\0'});
  print_errors(summary, 0, "all");
  puts(comparison->worst[0] ? "\nWorst frames" : "\nEvery pair is identical");
  for (size_t i = 0; i < WORST_FRAMES && comparison->worst[i]; i++)
    print_frame(comparison->worst[i], "  ");
}

/* True of NV12 and I420, or of RGB and BGRx. Alpha is not compared. */
static gboolean have_same_samples(const GstVideoFormatInfo *a, const GstVideoFormatInfo *b) {
  const GstVideoFormatFlags family =
      GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
  gboolean same = (a->flags & family) == (b->flags & family);
  for (size_t i = 0; i < 3; i++)
    same &= a->depth[i] == b->depth[i] && a->w_sub[i] == b->w_sub[i] && a->h_sub[i] == b->h_sub[i];
  return same;
}

static gboolean open_videos(Video *videos, char **files, gboolean use_nvdec, GError **error) {
  for (size_t i = 0; i < 2; i++) {
    video_clear(&videos[i]);
    if (!video_open(&videos[i], files[i], use_nvdec, error))
      return FALSE;
  }
  return TRUE;
}

/* Scaling or resampling would add an error of its own, so only the layout is ever changed. That
 * is done on the CPU, to the frames that are there anyway. */
static gboolean match_formats(Video *videos, char **files, GError **error) {
  const GstVideoInfo *first = &videos[REFERENCE].info;
  const GstVideoInfo *second = &videos[DISTORTED].info;
  gboolean same_size = first->width == second->width && first->height == second->height;
  if (same_size && first->finfo == second->finfo)
    return TRUE;
  /* NVDEC widens 10-bit 4:4:4 to 16 bits, where software does not. */
  gboolean has_nvdec = videos[REFERENCE].options.use_nvdec || videos[DISTORTED].options.use_nvdec;
  if (same_size && has_nvdec && !have_same_samples(first->finfo, second->finfo) &&
      !open_videos(videos, files, FALSE, error))
    return FALSE;
  if (!same_size || !have_same_samples(first->finfo, second->finfo))
    return fail(error, "%s is %dx%d %s and %s is %dx%d %s; convert one to match the other",
                files[REFERENCE], first->width, first->height, first->finfo->name, files[DISTORTED],
                second->width, second->height, second->finfo->name);
  size_t changed = videos[REFERENCE].options.use_nvdec ? DISTORTED : REFERENCE;
  videos[changed].options.layout = videos[1 - changed].info.finfo->format;
  return TRUE;
}

/* MPEG-TS, and MP4 with B-frames but no edit list, put their first frame after zero. */
static void align_first_frames(Video *videos) {
  GstClockTime latest = MAX(videos[REFERENCE].first_time, videos[DISTORTED].first_time);
  for (size_t i = 0; i < 2 && GST_CLOCK_TIME_IS_VALID(latest); i++)
    videos[i].options.offset = GST_CLOCK_DIFF(videos[i].first_time, latest);
}

static gboolean measure(Comparison *comparison, const GstStructure *settings, GError **error) {
  Video *videos = comparison->videos;
  GstElement *pipeline = pipeline_new(on_result, comparison);
  GstElement *element = pipeline_add(pipeline, NULL, "npperror");
  pipeline_add_sink(pipeline, element, FALSE);
  outputs_attach(comparison->outputs.log_path, element);
  settings_apply(settings, element);
  align_first_frames(videos);
  video_connect(&videos[REFERENCE], pipeline, gst_element_request_pad_simple(element, "ref"));
  video_connect(&videos[DISTORTED], pipeline, gst_element_get_static_pad(element, "sink"));
  if (!video_play(pipeline, videos, 2, outputs_allow_progress(&comparison->outputs), error))
    return FALSE;
  if (!comparison->first_result || !comparison->summary)
    return fail(error,
                "No pair of frames was measured; see --pairing, --roi, --exclude and --mask");
  print_summary(comparison);
  return outputs_finish(&comparison->outputs, error);
}

static gboolean check(const GstStructure *summary, double min_psnr, int max_unpaired,
                      GError **error) {
  double unpaired =
      result_figure(summary, 0, "unpaired") + result_figure(summary, 0, "ref-unpaired");
  if (psnr_of(summary, 0) < min_psnr)
    return fail(error, "The PSNR of %.3f dB is below the minimum of %g dB", psnr_of(summary, 0),
                min_psnr);
  if (unpaired > max_unpaired)
    return fail(error, "%.0f frames are unpaired, and the most allowed is %d", unpaired,
                max_unpaired);
  return TRUE;
}

int compare_command(char ***arguments, GError **error) {
  g_auto(Comparison) comparison = {0};
  g_auto(Settings) settings = {
      .elements = (const char *const[]){"npperror", NULL},
      .withheld = (const char *const[]){"reference", NULL},
  };
  g_auto(GStrv) files = NULL;
  double min_psnr = 0;
  int max_unpaired = G_MAXINT;
  const GOptionEntry entries[] = {
      OUTPUTS_OPTIONS(comparison.outputs),
      {"min-psnr", 0, 0, G_OPTION_ARG_DOUBLE, &min_psnr,
       "Exit with 1 if the PSNR over all planes and pairs is lower", "DB"},
      {"max-unpaired", 0, 0, G_OPTION_ARG_INT, &max_unpaired,
       "Exit with 1 if more frames have no partner", "COUNT"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files},
      {0},
  };
  if (!settings_parse_arguments(&settings, "REFERENCE DISTORTED",
                                "Measures how far a video is from its reference.", entries,
                                arguments, error))
    return EXIT_TROUBLE;
  if (!files || g_strv_length(files) != 2 || isnan(min_psnr)) {
    fail(error, isnan(min_psnr) ? "--min-psnr takes a number"
                                : "compare takes two video files, the reference first");
    return EXIT_TROUBLE;
  }

  g_autofree char *title = g_strdup_printf("%s against %s", files[DISTORTED], files[REFERENCE]);
  if (!outputs_prepare(&comparison.outputs, title, files, error) ||
      !open_videos(comparison.videos, files, settings_allow_gpu(settings.values), error) ||
      !match_formats(comparison.videos, files, error) ||
      !measure(&comparison, settings.values, error))
    return EXIT_TROUBLE;
  return check(comparison.summary, min_psnr, max_unpaired, error) ? EXIT_SUCCESS
                                                                  : EXIT_CHECK_FAILED;
}
