/* A checked request, broken into the tasks that a backend runs. */
#pragma once

#include <nppstats/nppstats.h>

typedef struct {
  const char *name;
  unsigned size; /* bytes of a sample, both parts of a complex one */
  bool is_signed;
  bool is_real; /* whether its totals are doubles */
  NppStatsMeasure offers;
} SampleType;

const SampleType *nppstats_sample_type(NppStatsType type);

/* Bit c is set for each channel c that the image has and does not skip. */
static inline unsigned nppstats_measured_channels(const NppStatsImage *image) {
  return ((1u << image->channels) - 1) & ~image->skip;
}

/* One rectangle of one image, never empty. */
typedef struct {
  const NppStatsImage *image;
  size_t x, y, width, height;
  NppStatsMeasure measure; /* may be 0, where only the count or the copy is wanted */
  bool copy;               /* write this rectangle of image->copy */
  size_t totals;           /* index of channel 0's RawTotals; the other channels follow */
  size_t bins;             /* index of its first bin; channel c starts Plan.bin_offset[c] later */
} Task;

/* Valid during a backend's submit only, since the tasks point into the caller's request. */
typedef struct {
  /* With the defaults filled in: `depth` is the bits of an integer value, and the bins of every
   * channel that some image measures have their count and, without levels, lower and upper. The
   * other channels have no bins. */
  NppStatsRequest request;
  size_t bin_offset[NPPSTATS_MAX_CHANNELS + 1];

  const Task *tasks; /* those of one image are adjacent */
  size_t n_tasks;
  size_t n_totals;
  size_t n_bins;
} Plan;
