#include "tools/files/levels.h"

#include <math.h>
#include <stdio.h>

#include "tools/common/result.h"
#include "tools/common/text.h"
#include "tools/reader/formats.h"

#define LUMA_PANEL "Luma: mean, extremes and legal range"
#define CHROMA_PANEL "Chroma: mean, extremes and legal range"
#define RGB_PANEL "Mean, extremes and legal range"
#define CHANGE_PANEL "Mean difference from the previous frame"

static gboolean has_component(const GstStructure *result, char letter) {
  return !isnan(result_figure(result, letter, "mean"));
}

gboolean levels_have_samples(const GstStructure *result) {
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++)
    if (has_component(result, *letter))
      return TRUE;
  return FALSE;
}

void levels_print_frame(const GstStructure *result) {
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

static const char *level_panel_of(char letter) {
  return letter == 'y' ? LUMA_PANEL : strchr("uv", letter) ? CHROMA_PANEL : RGB_PANEL;
}

void levels_plot_frame(Plot *plot, const GstStructure *result) {
  GstClockTime time = result_time(result, "stream-time");
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (!has_component(result, *letter))
      continue;
    const char curve[] = {*letter, '\0'};
    const char *panel = level_panel_of(*letter);
    plot_add_point(plot, panel, curve, time, result_figure(result, *letter, "mean"));
    plot_add_extremes(plot, panel, curve, time, result_figure(result, *letter, "min"),
                      result_figure(result, *letter, "max"));
  }
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    if (!has_component(result, *letter))
      continue;
    const char curve[] = {*letter, '\0'};
    plot_add_point(plot, "Standard deviation", curve, time,
                   result_figure(result, *letter, "stddev"));
    plot_add_point(plot, CHANGE_PANEL, curve, time, result_figure(result, *letter, "mae"));
  }
  /* A cut is a thousand times the change of a still scene, which is not yet a frozen one. */
  plot_set_logarithmic(plot, CHANGE_PANEL);
}

void levels_plot_legal_range(Plot *plot, const AVFrame *picture) {
  int depth = format_get_samples(picture->format).depth;
  gboolean is_full = picture->color_range == AVCOL_RANGE_JPEG;
  const struct {
    const char *panel;
    int white;
  } panels[] = {{LUMA_PANEL, 235}, {CHROMA_PANEL, 240}, {RGB_PANEL, 235}};
  for (size_t i = 0; i < G_N_ELEMENTS(panels); i++) {
    plot_add_limit(plot, panels[i].panel, is_full ? 0 : 16 << (depth - 8));
    plot_add_limit(plot, panels[i].panel,
                   is_full ? (1 << depth) - 1 : panels[i].white << (depth - 8));
  }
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
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
      text_print_number(result_figure(summary, *letter, columns[i].figure), 9, columns[i].decimals);
  }
  putchar('\n');
}

guint64 levels_count_frames(const GPtrArray *summaries) {
  guint64 frames = 0;
  for (guint i = 0; i < summaries->len; i++)
    frames += (guint64)result_figure(summaries->pdata[i], 0, "frames");
  return frames;
}

/* Code values of different depths cannot be pooled, so each stretch has levels of its own. */
void levels_print(const GPtrArray *summaries) {
  printf("%-10s %" G_GUINT64_FORMAT " measured\n", "Frames", levels_count_frames(summaries));
  for (guint i = 0; i < summaries->len; i++) {
    const GstStructure *summary = summaries->pdata[i];
    putchar('\n');
    if (summaries->len > 1)
      printf("The %s %.0f frames, in %s\n", i ? "next" : "first",
             result_figure(summary, 0, "frames"), gst_structure_get_string(summary, "format"));
    print_levels(summary);
  }
}
