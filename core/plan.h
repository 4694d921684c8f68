/* A checked request, broken into the tasks that a backend runs. */
#pragma once

#include <nppstats/nppstats.h>
#include <string.h>

#include "core/cells.h"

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

static inline bool map_compares(NppStatsMapOperation operation) {
  return operation == NPPSTATS_MAP_SSIM || operation == NPPSTATS_MAP_MS_SSIM;
}

static inline bool nppstats_reads_reference(const NppStatsImage *image, NppStatsMeasure measure) {
  bool reads = measure & NPPSTATS_MEASURE_DIFF;
  for (size_t i = 0; i < image->n_maps && !reads; i++)
    reads = map_compares(image->maps[i].operation);
  return reads;
}

/* A map's results are an array of 64-bit totals for each word of each measured channel. */
typedef struct {
  NppStatsMapOperation operation;
  Axis across, down;
  unsigned channels;  /* a bit for each that is measured */
  unsigned words;     /* a bit for each of the operation's that is wanted */
  size_t first_total; /* among the plan's cell totals */
} MapPlan;

static inline size_t map_cells(const MapPlan *map) {
  return (size_t)map->across.cells * map->down.cells;
}

static inline size_t map_arrays(const MapPlan *map) {
  return (size_t)__builtin_popcount(map->channels) * __builtin_popcount(map->words);
}

/* Where an array that the map has starts, among the plan's cell totals. */
static inline size_t map_array(const MapPlan *map, unsigned channel, unsigned word) {
  size_t channels_before = __builtin_popcount(map->channels & ((1u << channel) - 1));
  size_t words_before = __builtin_popcount(map->words & ((1u << word) - 1));
  return map->first_total +
         (channels_before * __builtin_popcount(map->words) + words_before) * map_cells(map);
}

static inline void map_clear(const MapPlan *map, uint64_t *cell_totals) {
  memset(cell_totals + map->first_total, 0, map_arrays(map) * map_cells(map) * sizeof *cell_totals);
}

/* One rectangle of one image, never empty. */
typedef struct {
  const NppStatsImage *image;
  size_t x, y, width, height;
  NppStatsMeasure measure; /* may be 0, where only the count or the copy is wanted */
  bool copy;               /* write this rectangle of image->copy */
  size_t totals;           /* index of channel 0's RawTotals; the other channels follow */
  size_t bins;             /* index of its first bin; channel c starts Plan.bin_offset[c] later */
  const MapPlan *map;      /* if set, it has cells, and no copy, RawTotals or bins */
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
  size_t n_cell_totals;
} Plan;
