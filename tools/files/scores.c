#include "tools/files/scores.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tools/common/text.h"
#include "tools/files/json.h"

/* The letters end with a 0, which is what result_figure() takes for all components. */
#define ALL (sizeof COMPONENT_LETTERS - 1)

void scores_clear(Scores *scores) {
  for (size_t i = 0; i < WORST_FRAMES; i++)
    gst_clear_structure(&scores->worst[i]);
  gst_clear_structure(&scores->summary);
  *scores = (Scores){0};
}

static void mean_add(Mean *mean, double value) {
  if (!isnan(value))
    *mean = (Mean){mean->count + 1, mean->sum + value};
}

static double mean_get(Mean mean) {
  return mean.count ? mean.sum / (double)mean.count : NAN;
}

static double psnr_of(const GstStructure *result, char letter) {
  return result_figure(result, letter, "psnr");
}

static void add_plane(PlaneScore *score, const GstStructure *result, char letter) {
  double square = pow(10, -psnr_of(result, letter) / 10);
  if (isnan(square))
    return;
  double share = square > 0 ? sqrt(square / result_figure(result, letter, "mse")) : 0;
  mean_add(&score->squares, square);
  mean_add(&score->differences, result_figure(result, letter, "mae") * share);
  mean_add(&score->ssim, result_figure(result, letter, "ssim"));
  mean_add(&score->ms_ssim, result_figure(result, letter, "ms-ssim"));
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

void scores_add_summary(Scores *scores, const GstStructure *summary) {
  if (scores->n_summaries++ == 0)
    scores->summary = gst_structure_copy(summary);
}

guint64 scores_get_pairs(const Scores *scores) {
  return scores->planes[ALL].squares.count;
}

static const PlaneScore *plane_of(const Scores *scores, char letter) {
  static const char letters[] = COMPONENT_LETTERS;
  return &scores->planes[strchr(letters, letter) - letters];
}

double scores_get(const Scores *scores, char letter, const char *figure) {
  const PlaneScore *score = plane_of(scores, letter);
  if (g_str_equal(figure, "psnr"))
    return 10 * log10(1 / mean_get(score->squares));
  return mean_get(g_str_equal(figure, "ssim") ? score->ssim : score->ms_ssim);
}

/* The table's columns. */
static const struct {
  const char *figure, *heading;
  int width, decimals;
} columns[] = {{"psnr", "PSNR dB", 10, 3},
               {"mse", "MSE", 12, 4},
               {"mae", "MAE", 10, 4},
               {"ssim", "SSIM", 10, 6},
               {"ms-ssim", "MS-SSIM", 10, 6}};

static double get_column(const Scores *scores, char letter, const char *figure, int depth) {
  double peak = (1 << depth) - 1;
  if (g_str_equal(figure, "mse"))
    return peak * peak * mean_get(plane_of(scores, letter)->squares);
  if (g_str_equal(figure, "mae"))
    return peak * mean_get(plane_of(scores, letter)->differences);
  return scores_get(scores, letter, figure);
}

void scores_print_frame(const GstStructure *result, const char *indent) {
  printf("%sframe %-5.0f %s  psnr %6.2f", indent, result_figure(result, 0, "frame"),
         text_from_time(result_time(result, "stream-time")).text, psnr_of(result, 0));
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    if (!isnan(psnr_of(result, *letter)))
      printf("  %c %6.2f", *letter, psnr_of(result, *letter));
  for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
    if (strstr(columns[i].figure, "ssim") && gst_structure_has_field(result, columns[i].figure))
      printf("  %s %.4f", columns[i].figure, result_figure(result, 0, columns[i].figure));
  putchar('\n');
}

void scores_print(const Scores *scores, int depth) {
  size_t n_columns = G_N_ELEMENTS(columns) - (scores->planes[ALL].ms_ssim.count == 0);
  printf("\n%-6s", "Plane");
  for (size_t column = 0; column < n_columns; column++)
    printf("%*s", columns[column].width, columns[column].heading);
  for (size_t i = 0; i <= ALL; i++) {
    const char letter[] = {COMPONENT_LETTERS[i], '\0'};
    if (scores->planes[i].squares.count == 0)
      continue;
    printf("\n  %-4s", i == ALL ? "all" : letter);
    for (size_t column = 0; column < G_N_ELEMENTS(columns) - 1; column++)
      text_print_number(get_column(scores, *letter, columns[column].figure, depth),
                        columns[column].width, columns[column].decimals);
    /* MS-SSIM has no letter in its name, but is of luma alone. */
    if (*letter == 'y' && n_columns == G_N_ELEMENTS(columns))
      text_print_number(scores_get(scores, 0, "ms-ssim"), columns[n_columns - 1].width,
                        columns[n_columns - 1].decimals);
  }
  puts(scores->worst[0] ? "\n\nWorst frames" : "\n\nEvery pair is identical");
  for (size_t i = 0; i < WORST_FRAMES && scores->worst[i]; i++)
    scores_print_frame(scores->worst[i], "  ");
}

static GstStructure *describe_frame(const GstStructure *result) {
  GstStructure *object = gst_structure_new(
      "frame", "frame", G_TYPE_UINT64, result_time(result, "frame"), "time", G_TYPE_DOUBLE,
      seconds_of((gint64)result_time(result, "stream-time")), NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
    if (gst_structure_has_field(result, columns[i].figure))
      gst_structure_set_value(object, columns[i].figure,
                              gst_structure_get_value(result, columns[i].figure));
  return object;
}

/* The element's other figures are in code values, so they are given only if all had one depth. */
void scores_describe(const Scores *scores, int depth, GstStructure *object) {
  if (scores->n_summaries == 1)
    result_override(object, scores->summary);
  gst_structure_set(object, "pairs", G_TYPE_UINT64, scores_get_pairs(scores), "unpaired",
                    G_TYPE_UINT64, scores->unpaired, NULL);
  for (size_t i = 0; i <= ALL; i++) {
    for (size_t column = 0; column < G_N_ELEMENTS(columns); column++) {
      const char *figure = columns[column].figure;
      double value = get_column(scores, COMPONENT_LETTERS[i], figure, depth);
      g_autofree char *field =
          i == ALL ? g_strdup(figure) : g_strdup_printf("%c-%s", COMPONENT_LETTERS[i], figure);
      if (!isnan(value))
        gst_structure_set(object, field, G_TYPE_DOUBLE, value, NULL);
    }
  }
  json_add_array(object, "worst");
  for (size_t i = 0; i < WORST_FRAMES && scores->worst[i]; i++)
    json_append_object(object, "worst", describe_frame(scores->worst[i]));
}
