#include "tools/files/ladder-plot.h"

#include <math.h>

static const struct {
  const char *figure, *panel;
  int decimals;
} measures[] = {{"psnr", "PSNR in dB", 2}, {"ssim", "SSIM", 4}, {"ms-ssim", "MS-SSIM of luma", 4}};

typedef struct {
  char text[32];
} Name;

static gboolean is_alone(const Rung *rung) {
  return rung->ladder->n_rungs == 1;
}

/* In a ladder, curves and rows go by the rungs' numbers. */
static Name name_curve(const Rung *rung) {
  Name name = {"all"};
  if (!is_alone(rung))
    g_snprintf(name.text, sizeof name.text, "%u", rung->index + 1);
  return name;
}

static void mark(const Rung *rung, const char *what, GstClockTime start, GstClockTime end) {
  Name name;
  g_snprintf(name.text, sizeof name.text, "%s %s", is_alone(rung) ? "" : name_curve(rung).text,
             what);
  plot_add_span(rung->ladder->outputs->plot, g_strchug(name.text), start, end);
}

static size_t count_measures(const Ladder *ladder) {
  return G_N_ELEMENTS(measures) - !ladder->has_ms_ssim;
}

void ladder_plot_begin(const Ladder *ladder) {
  for (size_t i = 0; i < count_measures(ladder); i++)
    for (guint rung = 0; rung < ladder->n_rungs; rung++)
      plot_add_point(ladder->outputs->plot, measures[i].panel,
                     name_curve(&ladder->rungs[rung]).text, 0, NAN);
}

static void plot_components(Plot *plot, const GstStructure *result, GstClockTime time) {
  for (const char *letter = COMPONENT_LETTERS; *letter; letter++) {
    const char curve[] = {*letter, '\0'};
    if (isnan(result_figure(result, *letter, "count")))
      continue;
    plot_add_point(plot, measures[0].panel, curve, time, result_figure(result, *letter, "psnr"));
    plot_add_point(plot, "Largest difference", curve, time,
                   result_figure(result, *letter, "diff-inf"));
  }
}

void ladder_plot_result(const Rung *rung, const GstStructure *result) {
  Plot *plot = rung->ladder->outputs->plot;
  GstClockTime time = result_time(result, "stream-time");
  /* The rungs of a ladder may each begin elsewhere, so they are drawn at the reference's times. */
  if (!is_alone(rung))
    time = MAX((gint64)time + rung->pairs.offset, 0);
  gboolean is_paired = gst_structure_has_field(result, "ref-timestamp");
  if (!is_paired || isinf(result_figure(result, 0, "psnr")))
    mark(rung, is_paired ? "identical" : "unpaired", time, time);
  if (!is_paired)
    return;
  for (size_t i = 0; i < count_measures(rung->ladder); i++)
    plot_add_point(plot, measures[i].panel, name_curve(rung).text, time,
                   result_figure(result, 0, measures[i].figure));
  if (is_alone(rung))
    plot_components(plot, result, time);
}

void ladder_plot_missing(const Rung *rung, const Frame *reference) {
  Moment moment = moment_of(reference, rung->pairs.period);
  GstClockTime time = MAX(moment.at - (is_alone(rung) ? rung->pairs.offset : 0), 0);
  mark(rung, "missing", time, time + moment.duration);
  if (rung->pairs.gap > PAIRS_LONGEST_HOLD)
    plot_break(rung->ladder->outputs->plot, is_alone(rung) ? NULL : name_curve(rung).text, time);
}

void ladder_plot_finish(const Ladder *ladder) {
  Plot *plot = ladder->outputs->plot;
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++) {
    const AVFrame *picture = rung->video.first->picture;
    g_autofree char *label =
        g_strdup_printf("%dx%d  %s", picture->width, picture->height, rung->video.shown);
    Name curve = name_curve(rung);
    if (!is_alone(rung))
      plot_add_key(plot, curve.text, label);
    for (size_t i = 0; i < count_measures(ladder); i++) {
      double score = scores_get(&rung->scores, 0, measures[i].figure);
      plot_set_pooled(plot, measures[i].panel, curve.text, score, measures[i].decimals);
      if (!is_alone(rung))
        plot_add_rate(plot, measures[i].panel, curve.text, video_get_bit_rate(&rung->video),
                      picture->height);
    }
  }
}
