/* Totals pooled over a stream. All zero is empty. */
#pragma once

#include "gst/figures.h"

typedef struct {
  guint64 frames;
  guint64 pairs, unpaired; /* measured frames, while the ref pad was linked */
  guint letters;
  NppStatsTotals values[GST_NPP_N_LETTERS], differences[GST_NPP_N_LETTERS];
  /* The largest frames, 60 a second, take nine years to fill 64 bits. */
  uint64_t *below[GST_NPP_N_LETTERS];
} GstNppSummary;

/* Adds one frame. All frames of a summary have the same depth and the same totals. */
void gst_npp_summary_add(GstNppSummary *summary, const GstNppSource *sources, guint n_sources,
                         guint depth);

/* Fills in up to GST_NPP_N_LETTERS, and returns how many. */
guint gst_npp_summary_get_sources(const GstNppSummary *summary, GstNppSource *sources);

void gst_npp_summary_clear(GstNppSummary *summary);
