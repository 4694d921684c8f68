/* Totals pooled over a stream. All zero is empty. */
#pragma once

#include "gst/results/figures.h"

typedef struct {
  NppStatsTotals values, differences;
  /* Frames are added to the narrow counts, which are carried over before they can overflow. The
   * largest frames, 60 a second, take nine years to fill the wide ones. */
  uint32_t *counts;
  uint64_t *carried;
  guint64 uncarried; /* samples in the narrow counts */
} GstNppPool;

typedef struct {
  guint64 frames;
  guint64 pairs, unpaired; /* measured frames, while the ref pad was linked */
  guint letters;
  GstNppPool pools[GST_NPP_N_LETTERS];
  /* Over the frames that have each. */
  GstNppSimilarity similarity_sums;
  guint64 similarity_frames[GST_NPP_SIMILARITIES];
} GstNppSummary;

/* Adds one frame. All frames of a summary have the same depth and the same totals. */
void gst_npp_summary_add(GstNppSummary *summary, const GstNppSource *sources, guint n_sources,
                         guint depth);
void gst_npp_summary_add_similarity(GstNppSummary *summary, GstNppSimilarity similarity);

void gst_npp_summary_describe(const GstNppSummary *summary, const GstNppStyle *style,
                              GstNppRecord *record);
void gst_npp_summary_clear(GstNppSummary *summary);
