#include "tools/files/ladder-summary.h"

#include <math.h>
#include <stdio.h>

#include "tools/common/text.h"
#include "tools/files/json.h"
#include "tools/reader/formats.h"

static const char *const similarities[] = {"ssim", "ms-ssim"};

static int depth_of(const Ladder *ladder) {
  return format_get_samples(ladder->reference.first->picture->format).depth;
}

const char *ladder_summary_explain_absence(const Rung *rung, const char *figure) {
  gboolean is_multiscale = g_str_equal(figure, "ms-ssim");
  if (!isnan(scores_get(&rung->scores, 0, figure)) || (is_multiscale && !rung->ladder->has_ms_ssim))
    return NULL;
  if (!rung->has_ssim)
    return "There is no SSIM, since the log that is added to has no columns for it";
  if (!is_multiscale)
    return "There is no SSIM over all planes: a plane has no 8x8 samples that are all measured";
  if (isnan(scores_get(&rung->scores, 'y', "psnr")))
    return "There is no MS-SSIM, which is of luma";
  return "There is no MS-SSIM, which needs 176x176 pixels, and room between masked ones";
}

static GPtrArray *list_conversions(const Rung *rung) {
  GPtrArray *sentences = g_ptr_array_copy(rung->conversions, (GCopyFunc)(void *)g_strdup, NULL);
  if (rung->ladder->reference.weaves || rung->video.weaves)
    g_ptr_array_add(sentences, g_strdup("Pairs of fields were woven into frames"));
  return sentences;
}

/* ---- For people ---- */

static void print_lining_up(const Rung *rung) {
  g_autoptr(GPtrArray) sentences = list_conversions(rung);
  for (guint i = 0; i < sentences->len; i++)
    printf("%-10s %s\n", i ? "" : "Converted", (const char *)sentences->pdata[i]);
  const Pairs *pairs = &rung->pairs;
  if (pairs->offset)
    printf("%-10s %+.3f s, %s: the distorted video begins that much %s the reference\n", "Offset",
           seconds_of(pairs->offset),
           pairs->offset_is_told ? "as given" : "found from the pictures",
           pairs->offset > 0 ? "into" : "before");
}

static void print_counts(const Rung *rung) {
  const Pairs *pairs = &rung->pairs;
  printf("%-10s %" G_GUINT64_FORMAT " pairs; unpaired: %" G_GUINT64_FORMAT
         " reference, %" G_GUINT64_FORMAT " distorted\n",
         "Frames", scores_get_pairs(&rung->scores), pairs->unpaired, rung->scores.unpaired);
  if (pairs_lack_time(pairs))
    printf("%-10s The distorted video lacks %.2f s of the reference's %.2f s\n", "",
           seconds_of((gint64)pairs->uncovered), seconds_of((gint64)pairs->length));
}

static void print_absences(const Rung *rung) {
  for (size_t i = 0; i < G_N_ELEMENTS(similarities); i++) {
    const char *reason = ladder_summary_explain_absence(rung, similarities[i]);
    if (reason)
      printf("%-10s %s\n", "Note", reason);
  }
}

static void print_score(const Rung *rung, char letter, const char *figure, int decimals) {
  text_print_number(scores_get(&rung->scores, letter, figure), 10, decimals);
}

static void print_row(const Rung *rung) {
  const AVFrame *picture = rung->video.first->picture;
  g_autofree char *size = g_strdup_printf("%dx%d", picture->width, picture->height);
  g_autofree char *name = text_on_one_line(rung->video.shown);
  printf("%3u %10s", rung->index + 1, size);
  text_print_number(video_get_bit_rate(&rung->video) / 1000, 10, 0);
  print_score(rung, 0, "psnr", 3);
  print_score(rung, 0, "ssim", 6);
  if (rung->ladder->has_ms_ssim)
    print_score(rung, 0, "ms-ssim", 6);
  const GstStructure *worst = rung->scores.worst[0];
  text_print_number(worst ? result_figure(worst, 0, "psnr") : NAN, 10, 2);
  text_print_number(worst ? result_figure(worst, 0, "frame") : NAN, 10, 0);
  printf("  %s\n", name);
}

static void print_table(const Ladder *ladder) {
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++) {
    g_autofree char *label = g_strdup_printf("Rung %u", rung->index + 1);
    putchar('\n');
    video_print(&rung->video, label);
    print_lining_up(rung);
    video_print_backend(rung->first_result);
    print_counts(rung);
    print_absences(rung);
  }
  printf("\n%-4s%10s%10s%10s%10s%s%10s%10s  File\n", "Rung", "Size", "kbit/s", "PSNR dB", "SSIM",
         ladder->has_ms_ssim ? "   MS-SSIM" : "", "Worst dB", "at frame");
  for (guint i = 0; i < ladder->n_rungs; i++)
    print_row(&ladder->rungs[i]);
}

void ladder_summary_print(const Ladder *ladder) {
  if (ladder->outputs->frames)
    putchar('\n');
  video_print(&ladder->reference, "Reference");
  if (ladder->n_rungs > 1) {
    print_table(ladder);
    return;
  }
  const Rung *rung = ladder->rungs;
  video_print(&rung->video, "Distorted");
  print_lining_up(rung);
  video_print_backend(rung->first_result);
  print_counts(rung);
  print_absences(rung);
  scores_print(&rung->scores, depth_of(ladder));
}

/* ---- For programs ---- */

GstStructure *ladder_summary_describe(const Ladder *ladder) {
  g_autoptr(GstStructure) reference = video_describe(&ladder->reference);
  return gst_structure_new("summary", "reference", GST_TYPE_STRUCTURE, reference, NULL);
}

GstStructure *ladder_summary_describe_rung(const Rung *rung) {
  GstStructure *object = video_describe(&rung->video);
  const Pairs *pairs = &rung->pairs;
  video_describe_backend(object, rung->first_result);
  scores_describe(&rung->scores, depth_of(rung->ladder), object);
  gst_structure_set(object, "ref-unpaired", G_TYPE_UINT64, pairs->unpaired, "missing",
                    G_TYPE_DOUBLE, seconds_of((gint64)pairs->uncovered), "offset", G_TYPE_DOUBLE,
                    seconds_of(pairs->offset), NULL);
  json_add_array(object, "notes");
  for (size_t i = 0; i < G_N_ELEMENTS(similarities); i++) {
    const char *reason = ladder_summary_explain_absence(rung, similarities[i]);
    if (reason)
      json_append_text(object, "notes", reason);
  }
  g_autoptr(GPtrArray) sentences = list_conversions(rung);
  json_add_array(object, "conversions");
  for (guint i = 0; i < sentences->len; i++)
    json_append_text(object, "conversions", sentences->pdata[i]);
  return object;
}
