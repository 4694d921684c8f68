/* Makes the results of the frames of one geometry, and of their summary. */
#pragma once

#include "gst/measure/frame.h"
#include "gst/results/summary.h"

typedef struct {
  GstNppFields fields;
  int bins, lower, upper;
  GArray *levels; /* int32_t; empty for even bins */
  GstNppListFormat histogram_format, region_format;
} GstNppReportSettings;

typedef struct GstNppReport GstNppReport;

GstNppReport *gst_npp_report_new(const GstNppReportSettings *settings,
                                 const GstNppGeometry *geometry, gboolean has_detections,
                                 GError **error);
void gst_npp_report_free(GstNppReport *report);

/* The frame's fields, to which an element may add. They last until the next call. */
GstNppRecord *gst_npp_report_describe(GstNppReport *report, const GstNppFrame *frame);

/* Every field that a result can have, in the order of a CSV log's columns, and then NULL. */
GPtrArray *gst_npp_report_list_columns(const GstNppReport *report, const GstNppGeometry *geometry,
                                       GstNppOrigin origin);

/* Totals of another depth, or of other statistics, cannot be pooled with those so far. */
gboolean gst_npp_report_pools_with(const GstNppReport *report, const GstNppReport *other);
void gst_npp_report_pool(const GstNppFrame *frame, GstNppSummary *summary);

/* Adds the figures of a summary that pooled this report's frames. */
void gst_npp_report_summarize(const GstNppReport *report, const GstNppSummary *summary,
                              GstNppRecord *record);
