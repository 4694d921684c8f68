#include "tools/files/scores.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tools/common/text.h"

/* The letters end with a 0, which is what result_figure() takes for all components. */
#define ALL (sizeof COMPONENT_LETTERS - 1)

void scores_clear(Scores *scores) {
  for (size_t i = 0; i < WORST_FRAMES; i++)
    gst_clear_structure(&scores->worst[i]);
}

static double psnr_of(const GstStructure *result, char letter) {
  return result_figure(result, letter, "psnr");
}

static void add_plane(PlaneScore *score, const GstStructure *result, char letter) {
  double square = pow(10, -psnr_of(result, letter) / 10);
  if (isnan(square))
    return;
  score->pairs++;
  score->squares += square;
  if (square > 0)
    score->differences +=
        result_figure(result, letter, "mae") * sqrt(square / result_figure(result, letter, "mse"));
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

gboolean scores_add(Scores *scores, const GstStructure *result) {
  scores->unpaired += !gst_structure_has_field(result, "ref-timestamp");
  if (isnan(psnr_of(result, 0)))
    return FALSE;
  for (size_t i = 0; i <= ALL; i++)
    add_plane(&scores->planes[i], result, COMPONENT_LETTERS[i]);
  rank_frame(scores->worst, result);
  return TRUE;
}

guint64 scores_get_pairs(const Scores *scores) {
  return scores->planes[ALL].pairs;
}

static double pooled_psnr(const PlaneScore *score) {
  return 10 * log10((double)score->pairs / score->squares);
}

double scores_get_psnr(const Scores *scores) {
  return pooled_psnr(&scores->planes[ALL]);
}

void scores_print_frame(const GstStructure *result, const char *indent) {
  printf("%sframe %-5.0f %s  psnr %6.2f", indent, result_figure(result, 0, "frame"),
         text_from_time(result_time(result, "stream-time")).text, psnr_of(result, 0));
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    if (!isnan(psnr_of(result, *letter)))
      printf("  %c %6.2f", *letter, psnr_of(result, *letter));
  putchar('\n');
}

void scores_print(const Scores *scores, int depth) {
  double peak = (1 << depth) - 1;
  printf("\n%-6s%10s %11s %9s\n", "Plane", "PSNR dB", "MSE", "MAE");
  for (size_t i = 0; i <= ALL; i++) {
    const PlaneScore *score = &scores->planes[i];
    const char letter[] = {COMPONENT_LETTERS[i], '\0'};
    if (score->pairs > 0)
      printf("  %-4s%10.3f %11.4f %9.4f\n", i == ALL ? "all" : letter, pooled_psnr(score),
             peak * peak * score->squares / (double)score->pairs,
             peak * score->differences / (double)score->pairs);
  }
  puts(scores->worst[0] ? "\nWorst frames" : "\nEvery pair is identical");
  for (size_t i = 0; i < WORST_FRAMES && scores->worst[i]; i++)
    scores_print_frame(scores->worst[i], "  ");
}
