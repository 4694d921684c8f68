/* The figures that results can have. A new statistic is a row in figures.c. */
#pragma once

#include "gst/results/histogram.h"
#include "gst/results/record.h"
#include "gst/video/formats.h"

/* Groups of figures. The first four are the flags of the `measure` property. */
typedef enum {
  GST_NPP_FIELDS_SUM = 1 << 0,
  GST_NPP_FIELDS_NORM = 1 << 1,
  GST_NPP_FIELDS_HIST = 1 << 2,
  GST_NPP_FIELDS_ERROR = 1 << 3,
  GST_NPP_FIELDS_SPREAD = 1 << 4,
  GST_NPP_FIELDS_SSIM = 1 << 5,
  GST_NPP_FIELDS_MS_SSIM = 1 << 6, /* only of the roi, and of no component */
  GST_NPP_FIELDS_COMPARED = GST_NPP_FIELDS_ERROR | GST_NPP_FIELDS_SSIM | GST_NPP_FIELDS_MS_SSIM,
} GstNppFields;

/* How a structure holds a list of numbers. */
typedef enum {
  GST_NPP_LIST_ARRAY,
  GST_NPP_LIST_BYTES,
  GST_NPP_LIST_NONE,
} GstNppListFormat;

typedef enum {
  GST_NPP_FIGURE_WHOLE, /* a double only past 64 bits, which takes months of pooled frames */
  GST_NPP_FIGURE_REAL,
  GST_NPP_FIGURE_PSNR,
  GST_NPP_FIGURE_SIMILARITY,
  GST_NPP_FIGURE_PERCENTILE,
  GST_NPP_FIGURE_OUTSIDE,
  GST_NPP_FIGURE_HISTOGRAM,
} GstNppFigureKind;

typedef struct {
  const char *names[GST_NPP_N_LETTERS];
  const char *name;   /* without a component */
  GstNppFields group; /* 0 for always */
  GstNppFigureKind kind;
  unsigned argument;  /* an NppStatsFigure, the percentage, or the pooled similarity */
  gboolean is_pooled; /* also given over all components */
} GstNppFigure;

#define GST_NPP_MAX_FIGURES 23

/* Which figures, and in what form. */
typedef struct {
  guint depth;
  const int32_t *levels;
  guint bins;
  gboolean bins_are_values; /* bin k counts the value k */
  GstNppListFormat histogram_format;
  gboolean has_bins;
  const GstNppFigure *figures[GST_NPP_MAX_FIGURES + 1]; /* ending with NULL */
} GstNppStyle;

/* The totals that the fields are made from. */
NppStatsMeasure gst_npp_figures_need(GstNppFields fields);

/* Sets the last two members: the figures of `fields` that can be made from `measure`. */
void gst_npp_style_choose(GstNppStyle *style, GstNppFields fields, NppStatsMeasure measure);

/* One component's totals over an area or a stream. */
typedef struct {
  GstNppLetter letter;
  const NppStatsTotals *values;
  const NppStatsTotals *differences; /* NULL with nothing to compare against */
  const uint32_t *counts;            /* as a GstNppHistogram takes them */
  const uint64_t *carried;
} GstNppSource;

/* The SSIM of each letter comes before these. */
enum {
  GST_NPP_POOLED_SSIM = GST_NPP_N_LETTERS,
  GST_NPP_LUMA_MS_SSIM,
  GST_NPP_SIMILARITIES,
};

/* NaN where there is none. */
typedef struct {
  double of[GST_NPP_SIMILARITIES];
} GstNppSimilarity;

/* A percentile, or the samples outside the bins. */
guint64 gst_npp_figure_of_bins(const GstNppFigure *figure, const GstNppStyle *style,
                               const GstNppHistogram *histogram);

/* Adds every figure of the style, as absent where there are no samples for it. `similarity` may
 * be NULL. */
void gst_npp_figures_add(GstNppRecord *record, const GstNppStyle *style,
                         const GstNppSource *sources, guint n_sources,
                         const GstNppSimilarity *similarity);
