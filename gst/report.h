/* Turns frames' totals into result structures, and pools them for the summary. */
#pragma once

#include "gst/figures.h"
#include "gst/geometry.h"
#include "gst/summary.h"

/* Entries of one result's histograms, over all its components and regions. */
#define GST_NPP_MAX_HISTOGRAM_ENTRIES (1 << 22)

typedef struct {
  GstNppStyle style, region_style;
  gboolean has_uneven_bins;
  guint n_components;
  /* Running totals for each component: of the last frame read, and of one region at a time. */
  uint64_t *below[GST_NPP_MAX_COMPONENTS], *region_below[GST_NPP_MAX_COMPONENTS];
  GstNppSource sources[GST_NPP_MAX_COMPONENTS];
  GstNppBuilder builder, region_builder;
} GstNppReport;

GstNppReport *gst_npp_report_new(const GstNppSettings *settings, const GstNppGeometry *geometry,
                                 GError **error);
void gst_npp_report_free(GstNppReport *report);

/* Refuses more regions than the limits allow with these components and bins. */
gboolean gst_npp_report_check_size(const GstNppReport *report, guint n_regions, GError **error);

/* Fills `sources` with the frame's roi. They last until its job is used again. */
void gst_npp_report_read(GstNppReport *report, const GstNppFrame *frame);

/* The result of the frame that was read last. */
GstStructure *gst_npp_report_describe(GstNppReport *report, const GstNppFrame *frame,
                                      const char *name);

/* Every field that a result can have, in the order of a CSV log's columns, and then NULL. */
GPtrArray *gst_npp_report_list_columns(const GstNppReport *report, const GstNppGeometry *geometry);

/* Adds the figures of a summary that pooled this report's frames. */
void gst_npp_report_summarize(const GstNppReport *report, const GstNppSummary *summary,
                              GstNppBuilder *builder);
