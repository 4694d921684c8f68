#include "gst/results/figures.h"

#include <math.h>

#define NAMED(name)                                                                                \
  {"y-" name, "u-" name, "v-" name, "r-" name, "g-" name, "b-" name, "a-" name}, name

/* In the order of the fields. Those made from bins come last. */
static const GstNppFigure figures[] = {
    {NAMED("count"), 0, GST_NPP_FIGURE_WHOLE, NPPSTATS_COUNT},
    {NAMED("sum"), GST_NPP_FIELDS_SUM, GST_NPP_FIGURE_WHOLE, NPPSTATS_SUM},
    {NAMED("mean"), GST_NPP_FIELDS_SUM, GST_NPP_FIGURE_REAL, NPPSTATS_MEAN},
    {NAMED("min"), GST_NPP_FIELDS_SPREAD, GST_NPP_FIGURE_WHOLE, NPPSTATS_MIN},
    {NAMED("max"), GST_NPP_FIELDS_SPREAD, GST_NPP_FIGURE_WHOLE, NPPSTATS_MAX},
    {NAMED("stddev"), GST_NPP_FIELDS_SPREAD, GST_NPP_FIGURE_REAL, NPPSTATS_STDDEV},
    /* Code values are never negative, so L1 is their sum and Inf their maximum. */
    {NAMED("l1"), GST_NPP_FIELDS_NORM, GST_NPP_FIGURE_WHOLE, NPPSTATS_SUM},
    {NAMED("l2"), GST_NPP_FIELDS_NORM, GST_NPP_FIGURE_REAL, NPPSTATS_L2},
    {NAMED("inf"), GST_NPP_FIELDS_NORM, GST_NPP_FIGURE_WHOLE, NPPSTATS_MAX},
    {NAMED("rms"), GST_NPP_FIELDS_NORM, GST_NPP_FIGURE_REAL, NPPSTATS_RMS},
    {NAMED("mae"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_REAL, NPPSTATS_MAE, TRUE},
    {NAMED("mse"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_REAL, NPPSTATS_MSE, TRUE},
    /* That of regions is made from the column before it. */
    {NAMED("psnr"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_PSNR, NPPSTATS_MSE, TRUE},
    {NAMED("diff-l1"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_WHOLE, NPPSTATS_DIFF_L1},
    {NAMED("diff-l2"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_REAL, NPPSTATS_DIFF_L2},
    {NAMED("diff-inf"), GST_NPP_FIELDS_ERROR, GST_NPP_FIGURE_WHOLE, NPPSTATS_DIFF_INF},
    {NAMED("ssim"), GST_NPP_FIELDS_SSIM, GST_NPP_FIGURE_SIMILARITY, GST_NPP_POOLED_SSIM, TRUE},
    {{NULL},
     "ms-ssim",
     GST_NPP_FIELDS_MS_SSIM,
     GST_NPP_FIGURE_SIMILARITY,
     GST_NPP_LUMA_MS_SSIM,
     TRUE},
    {NAMED("p10"), GST_NPP_FIELDS_HIST, GST_NPP_FIGURE_PERCENTILE, 10},
    {NAMED("median"), GST_NPP_FIELDS_HIST, GST_NPP_FIGURE_PERCENTILE, 50},
    {NAMED("p90"), GST_NPP_FIELDS_HIST, GST_NPP_FIGURE_PERCENTILE, 90},
    {NAMED("outside"), GST_NPP_FIELDS_HIST, GST_NPP_FIGURE_OUTSIDE},
    {NAMED("histogram"), GST_NPP_FIELDS_HIST, GST_NPP_FIGURE_HISTOGRAM},
};

/* A summary can have every component, and two dozen fields that are no figures. */
G_STATIC_ASSERT(G_N_ELEMENTS(figures) <= GST_NPP_MAX_FIGURES);
G_STATIC_ASSERT((GST_NPP_N_LETTERS * GST_NPP_MAX_FIGURES) + 24 <= GST_NPP_MAX_FIELDS);

/* Differences are what brings a frame its reference. */
static NppStatsMeasure needs(const GstNppFigure *figure) {
  if (figure->kind == GST_NPP_FIGURE_SIMILARITY)
    return NPPSTATS_MEASURE_DIFF;
  return figure->group == GST_NPP_FIELDS_HIST ? NPPSTATS_MEASURE_BINS
                                              : nppstats_figure_needs(figure->argument);
}

NppStatsMeasure gst_npp_figures_need(GstNppFields fields) {
  NppStatsMeasure measure = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
    measure |= figures[i].group & fields ? needs(&figures[i]) : 0;
  return measure;
}

void gst_npp_style_choose(GstNppStyle *style, GstNppFields fields, NppStatsMeasure measure) {
  style->has_bins = (fields & GST_NPP_FIELDS_HIST) && (measure & NPPSTATS_MEASURE_BINS);
  const GstNppFigure **next = style->figures;
  for (const GstNppFigure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++) {
    if (!(figure->group & ~fields) && !(needs(figure) & ~measure) &&
        (figure->kind != GST_NPP_FIGURE_HISTOGRAM || style->histogram_format != GST_NPP_LIST_NONE))
      *next++ = figure;
  }
  *next = NULL;
}

guint64 gst_npp_figure_of_bins(const GstNppFigure *figure, const GstNppStyle *style,
                               const GstNppHistogram *histogram) {
  if (figure->kind == GST_NPP_FIGURE_PERCENTILE)
    return gst_npp_histogram_percentile(histogram, figure->argument);
  return histogram->below[GST_NPP_HISTOGRAM_BLOCKS] -
         gst_npp_histogram_count(histogram, style->levels[0], style->levels[style->bins]);
}

static inline GValue of_totals(const GstNppFigure *figure, const GstNppStyle *style,
                               const NppStatsTotals *totals) {
  uint64_t whole;
  if (figure->kind == GST_NPP_FIGURE_WHOLE &&
      nppstats_figure_whole(totals, figure->argument, &whole))
    return GST_NPP_WHOLE(whole);
  return GST_NPP_REAL(figure->kind == GST_NPP_FIGURE_PSNR
                          ? nppstats_psnr(totals, (1 << style->depth) - 1)
                          : nppstats_figure(totals, figure->argument));
}

/* A frame's counts always do; a stream's may not. */
static gboolean counts_fit_32_bits(const GstNppStyle *style, const GstNppHistogram *histogram) {
  for (guint bin = 0; histogram->carried && bin < style->bins; bin++) {
    if (gst_npp_histogram_count(histogram, style->levels[bin], style->levels[bin + 1]) >
        G_MAXUINT32)
      return FALSE;
  }
  return TRUE;
}

static void add_histogram(GstNppRecord *record, const char *name, const GstNppStyle *style,
                          const GstNppHistogram *histogram) {
  gboolean is_packed =
      style->histogram_format == GST_NPP_LIST_BYTES && counts_fit_32_bits(style, histogram);
  gpointer counts = gst_npp_record_add_list(record, name, is_packed ? G_TYPE_UINT : G_TYPE_UINT64,
                                            style->bins, is_packed);
  gst_npp_histogram_rebin(histogram, style->levels, style->bins, style->bins_are_values, is_packed,
                          counts);
}

static GValue of_similarity(const GstNppSimilarity *similarity, guint which) {
  return similarity && !isnan(similarity->of[which]) ? GST_NPP_REAL(similarity->of[which])
                                                     : GST_NPP_ABSENT;
}

static void add_component(GstNppRecord *record, const GstNppStyle *style,
                          const GstNppSource *source, const GstNppSimilarity *similarity) {
  GstNppHistogram histogram;
  gst_npp_histogram_init(&histogram, style->depth, source->counts, source->carried);
  for (const GstNppFigure *const *next = style->figures, *figure; (figure = *next); next++) {
    const char *name = figure->names[source->letter];
    const NppStatsTotals *totals =
        figure->group == GST_NPP_FIELDS_ERROR ? source->differences : source->values;
    if (!name)
      continue;
    if (figure->kind == GST_NPP_FIGURE_SIMILARITY)
      gst_npp_record_add(record, name, of_similarity(similarity, source->letter));
    else if (!totals || (figure->group && !totals->count))
      gst_npp_record_add(record, name, GST_NPP_ABSENT);
    else if (figure->kind == GST_NPP_FIGURE_HISTOGRAM)
      add_histogram(record, name, style, &histogram);
    else if (figure->group == GST_NPP_FIELDS_HIST)
      gst_npp_record_add(record, name,
                         GST_NPP_WHOLE(gst_npp_figure_of_bins(figure, style, &histogram)));
    else
      gst_npp_record_add(record, name, of_totals(figure, style, totals));
  }
}

void gst_npp_figures_add(GstNppRecord *record, const GstNppStyle *style,
                         const GstNppSource *sources, guint n_sources,
                         const GstNppSimilarity *similarity) {
  NppStatsTotals pool = {0};
  for (guint i = 0; i < n_sources; i++) {
    add_component(record, style, &sources[i], similarity);
    if (sources[i].differences)
      nppstats_totals_add(&pool, sources[i].differences);
  }
  for (const GstNppFigure *const *next = style->figures, *figure; (figure = *next); next++) {
    if (figure->kind == GST_NPP_FIGURE_SIMILARITY)
      gst_npp_record_add(record, figure->name, of_similarity(similarity, figure->argument));
    else if (figure->is_pooled)
      gst_npp_record_add(record, figure->name,
                         pool.count ? of_totals(figure, style, &pool) : GST_NPP_ABSENT);
  }
}
