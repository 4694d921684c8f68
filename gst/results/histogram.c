#include "gst/results/histogram.h"

#include <nppstats/results.h>

static inline guint64 add_up(const GstNppHistogram *histogram, size_t first, size_t end) {
  uint32_t sum = 0;
  guint64 carried = 0;
#pragma GCC unroll 4
  for (size_t value = first; value < end; value++)
    sum += histogram->counts[value];
  for (size_t value = first; histogram->carried && value < end; value++)
    carried += histogram->carried[value];
  return sum + carried;
}

void gst_npp_histogram_init(GstNppHistogram *histogram, guint depth, const uint32_t *counts,
                            const uint64_t *carried) {
  histogram->counts = counts;
  histogram->carried = carried;
  histogram->shift = depth - 8;
  if (counts && !carried && histogram->shift == 0) {
    nppstats_cumulate(counts, GST_NPP_HISTOGRAM_BLOCKS, histogram->below);
    return;
  }
  histogram->below[0] = 0;
  for (guint block = 0; counts && block < GST_NPP_HISTOGRAM_BLOCKS; block++)
    histogram->below[block + 1] =
        histogram->below[block] +
        add_up(histogram, block << histogram->shift, (block + 1) << histogram->shift);
}

static inline guint64 count(const GstNppHistogram *histogram, int lower, int upper) {
  guint shift = histogram->shift;
  int values = GST_NPP_HISTOGRAM_BLOCKS << shift;
  guint first = CLAMP(lower, 0, values), end = CLAMP(upper, 0, values);
  if (shift == 0)
    return histogram->below[end] - histogram->below[first];
  guint first_block = (first + (1u << shift) - 1) >> shift, end_block = end >> shift;
  if (first_block > end_block)
    return add_up(histogram, first, end);
  return add_up(histogram, first, first_block << shift) + histogram->below[end_block] -
         histogram->below[first_block] + add_up(histogram, end_block << shift, end);
}

guint64 gst_npp_histogram_count(const GstNppHistogram *histogram, int first, int end) {
  return count(histogram, first, end);
}

void gst_npp_histogram_rebin(const GstNppHistogram *histogram, const int32_t *levels, guint bins,
                             gboolean are_values, gboolean is_narrow, gpointer counts) {
  const uint32_t *of_values = histogram->counts;
  if (are_values && !histogram->carried && is_narrow) {
    memcpy(counts, of_values, bins * sizeof *of_values);
  } else if (are_values && !histogram->carried) {
    for (guint bin = 0; bin < bins; bin++)
      ((guint64 *)counts)[bin] = of_values[bin];
  } else {
    for (guint bin = 0; bin < bins; bin++) {
      guint64 samples = count(histogram, levels[bin], levels[bin + 1]);
      if (is_narrow)
        ((guint32 *)counts)[bin] = samples;
      else
        ((guint64 *)counts)[bin] = samples;
    }
  }
}

/* First the block, and then the value in it. What lies before the block counts for its first value,
 * and what lies after it for one more. */
guint gst_npp_histogram_percentile(const GstNppHistogram *histogram, guint percent) {
  guint block = nppstats_percentile(histogram->below, GST_NPP_HISTOGRAM_BLOCKS, percent);
  guint first = block << histogram->shift, length = 1u << histogram->shift;
  if (length == 1)
    return block;
  uint64_t below[GST_NPP_HISTOGRAM_BLOCKS + 2], running = histogram->below[block];
  below[0] = 0;
  for (guint i = 0; i < length; i++)
    below[i + 1] = running += add_up(histogram, first + i, first + i + 1);
  below[length + 1] = histogram->below[GST_NPP_HISTOGRAM_BLOCKS];
  return first + nppstats_percentile(below, length + 1, percent);
}
