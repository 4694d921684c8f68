/* The figures of one area, as result fields. A new statistic is a row in figures.c. */
#pragma once

#include "gst/builder.h"
#include "gst/settings.h"

/* Which figures, and in what form. */
typedef struct {
  guint depth;
  const int32_t *levels;
  guint bins;
  GstNppHistogramFormat histogram_format;
  GstNppFields fields;
  guint64 figures; /* a set of rows of the table */
  gboolean has_bins;
} GstNppStyle;

/* Sets the last three members: the figures of `fields` that can be made from `measure`. */
void gst_npp_style_choose(GstNppStyle *style, GstNppFields fields, NppStatsMeasure measure);

/* One component's totals over an area or a stream. */
typedef struct {
  GstNppLetter letter;
  const NppStatsTotals *values;
  const NppStatsTotals *differences; /* NULL with nothing to compare against */
  const uint64_t *below;             /* 2^depth + 1 running totals, if the style has bins */
} GstNppSource;

/* Adds fields to a builder: single values, or with `rows`, flat arrays that grow a row at a time.
 */
typedef struct {
  GstNppBuilder *builder;
  guint rows;
  guint row, column; /* of the next value */
} GstNppTable;

/* Takes the value. */
void gst_npp_table_put(GstNppTable *table, const char *name, GValue value);

/* The totals that the fields are made from. */
NppStatsMeasure gst_npp_figures_need(GstNppFields fields);

/* With no samples, a row has zeros and NaNs, and single values are left out. */
void gst_npp_figures_put(GstNppTable *table, const GstNppStyle *style, const GstNppSource *sources,
                         guint n_sources);

/* Appends the name of every field that gst_npp_figures_put() can give these components. */
void gst_npp_figures_list(const GstNppStyle *style, const GstNppComponent *components,
                          guint n_components, GPtrArray *names);
