/* One call to an NPP function, in the same form whatever its parameters. */
#pragma once

#include <nppstats/npp/npp.h>
#include <nppstats/nppstats.h>

/* What a function's name says. */
typedef struct {
  NppStatsType type;
  unsigned sample_size;
  unsigned channels;
  unsigned measured; /* the leading channels that have a result: 3 for AC4 */
  NppStatsFigure figure;
  NppStatsFormat format;
} Variant;

/* Its arguments, unchecked. */
typedef struct {
  const Variant *variant;
  NppStatsRows source;
  NppStatsRows second; /* the mask, or the other image or signal */
  int64_t width, height;
  int channel_of_interest;
  int scale;
  void *result;

  /* An entry for each measured channel. */
  Npp32s *const *histograms;
  const void *const *levels;
  const int *n_levels;
  const Npp32s *lower, *upper;

  void *scratch;
  cudaStream_t stream;
  int device;
} Call;

/* Each checks the arguments in NPP's order, and queues the work. */
NppStatus run_image(const Call *call);
NppStatus run_masked(const Call *call);
NppStatus run_masked_channel(const Call *call);
NppStatus run_pair(const Call *call);
NppStatus run_signals(const Call *call);
NppStatus run_even_histogram(const Call *call);
NppStatus run_range_histogram(const Call *call);

/* Each checks the arguments of a function that stores a scratch size in `size`. */
NppStatus check_size_query(const void *size, int64_t width, int64_t height);
NppStatus check_histogram_size_query(const void *size, NppiSize roi, const int *n_levels,
                                     unsigned channels);
