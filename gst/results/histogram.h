/* Reads the counts of one component's code values. Running totals are kept for 256 blocks of
 * values, since making one for each of 65536 takes longer than the GPU does to count them. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define GST_NPP_HISTOGRAM_BLOCKS 256

typedef struct {
  const uint32_t *counts;  /* which add up to less than 2^32; NULL for no histogram */
  const uint64_t *carried; /* optional: more to add to each */
  guint shift;             /* log2 of the values in a block */
  uint64_t below[GST_NPP_HISTOGRAM_BLOCKS + 1];
} GstNppHistogram;

/* Borrows 2^depth counts. */
void gst_npp_histogram_init(GstNppHistogram *histogram, guint depth, const uint32_t *counts,
                            const uint64_t *carried);

/* The samples with first <= value < end. Either may lie outside the code values. */
guint64 gst_npp_histogram_count(const GstNppHistogram *histogram, int first, int end);

/* Writes the count of each bin between `bins` + 1 levels, as a guint32 or else a guint64.
 * `are_values` says that the levels are 0, 1, 2 and so on, within the code values. */
void gst_npp_histogram_rebin(const GstNppHistogram *histogram, const int32_t *levels, guint bins,
                             gboolean are_values, gboolean is_narrow, gpointer counts);

guint gst_npp_histogram_percentile(const GstNppHistogram *histogram, guint percent);
