#include "cpu/reference.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A double holds every value of every sample type exactly. */
typedef struct {
  double real, imaginary;
} Sample;

/* A sum that carries its rounding errors, and so is as good as exact. */
typedef struct {
  double sum, error;
} CarefulSum;

typedef struct {
  uint64_t count;
  double min, max, diff_max;
  /* Modulo 2^64, which the limits on a request keep the true totals within. */
  uint64_t sum, squares, diff_sum, diff_squares;
  CarefulSum real_sum, real_squares, real_diff_sum, real_diff_squares;
} Tally;

static const uint8_t *address(const NppStatsRows *rows, size_t y, size_t offset) {
  return (const uint8_t *)rows->data + (ptrdiff_t)y * rows->stride + offset;
}

static Sample read_sample(const NppStatsRequest *request, const uint8_t *bytes, size_t size) {
  union {
    uint8_t u8;
    int8_t s8;
    uint16_t u16;
    uint32_t u32;
    int16_t s16[2];
    int32_t s32[2];
    float f32[2];
    double f64[2];
  } as = {.f64 = {0, 0}};
  memcpy(&as, bytes, size);

  switch (request->type) {
  case NPPSTATS_U8:
    return (Sample){as.u8};
  case NPPSTATS_S8:
    return (Sample){as.s8};
  case NPPSTATS_U16: {
    unsigned word = request->swap_bytes ? GUINT16_SWAP_LE_BE(as.u16) : as.u16;
    return (Sample){(word >> request->shift) & ((1U << request->depth) - 1)};
  }
  case NPPSTATS_U32:
    return (Sample){as.u32};
  case NPPSTATS_S16:
  case NPPSTATS_S16_COMPLEX:
    return (Sample){as.s16[0], as.s16[1]};
  case NPPSTATS_S32:
  case NPPSTATS_S32_COMPLEX:
    return (Sample){as.s32[0], as.s32[1]};
  case NPPSTATS_F32:
  case NPPSTATS_F32_COMPLEX:
    return (Sample){as.f32[0], as.f32[1]};
  default:
    return (Sample){as.f64[0], as.f64[1]};
  }
}

static void careful_add(CarefulSum *total, double value) {
  double sum = total->sum + value;
  double taken = sum - total->sum;
  total->error += (total->sum - (sum - taken)) + (value - taken);
  total->sum = sum;
}

static RawValue careful_result(CarefulSum total) {
  return (RawValue){.real = isfinite(total.error) ? total.sum + total.error : total.sum};
}

/* Unlike fmax(), these keep a NaN. */
static double larger(double kept, double value) {
  return isnan(value) || value > kept ? value : kept;
}

static double smaller(double kept, double value) {
  return isnan(value) || value < kept ? value : kept;
}

static void add_value(Tally *tally, double value, bool is_real) {
  tally->count++;
  tally->min = smaller(tally->min, value);
  tally->max = larger(tally->max, value);
  if (is_real) {
    careful_add(&tally->real_sum, value);
    careful_add(&tally->real_squares, value * value);
  } else {
    uint64_t whole = (uint64_t)(int64_t)value;
    tally->sum += whole;
    tally->squares += whole * whole;
  }
}

static void add_difference(Tally *tally, Sample a, Sample b, bool is_real) {
  double real = a.real - b.real;
  double imaginary = a.imaginary - b.imaginary;
  double square = real * real + imaginary * imaginary;
  double distance = square > DBL_MAX || square < DBL_MIN ? hypot(real, imaginary) : sqrt(square);

  tally->diff_max = larger(tally->diff_max, distance);
  if (is_real) {
    careful_add(&tally->real_diff_sum, distance);
    careful_add(&tally->real_diff_squares, square);
  } else {
    uint64_t whole = (uint64_t)fabs(real);
    tally->diff_sum += whole;
    tally->diff_squares += whole * whole;
  }
}

static double level(NppStatsType type, const NppStatsBins *bins, size_t k) {
  if (bins->levels.data) {
    NppStatsRequest format = {.type = type == NPPSTATS_F32 ? NPPSTATS_F32 : NPPSTATS_S32};
    return read_sample(&format, address(&bins->levels, 0, 4 * k), 4).real;
  }
  int64_t range = (int64_t)bins->upper - bins->lower;
  int64_t width = range / bins->count;
  return (double)(bins->lower + (int64_t)k * width + MIN((int64_t)k, range % bins->count));
}

static void add_to_bin(NppStatsType type, const NppStatsBins *bins, double value,
                       uint32_t *counts) {
  size_t low = 0;
  size_t high = bins->count;
  if (!(level(type, bins, low) <= value && value < level(type, bins, high)))
    return;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    if (level(type, bins, middle) <= value)
      low = middle;
    else
      high = middle;
  }
  counts[low]++;
}

static RawTotals raw_totals(const Tally *tally, bool is_real) {
  RawTotals totals = {.word[RAW_COUNT].whole = tally->count};
  if (is_real) {
    totals.word[RAW_SUM] = careful_result(tally->real_sum);
    totals.word[RAW_SQUARES] = careful_result(tally->real_squares);
    totals.word[RAW_MIN].real = tally->min;
    totals.word[RAW_MAX].real = tally->max;
    totals.word[RAW_DIFF_SUM] = careful_result(tally->real_diff_sum);
    totals.word[RAW_DIFF_SQUARES] = careful_result(tally->real_diff_squares);
    totals.word[RAW_DIFF_MAX].real = tally->diff_max;
  } else if (tally->count > 0) {
    totals.word[RAW_SUM].whole = tally->sum;
    totals.word[RAW_SQUARES].whole = tally->squares;
    totals.word[RAW_MIN].whole = (uint64_t)(int64_t)tally->min;
    totals.word[RAW_MAX].whole = (uint64_t)(int64_t)tally->max;
    totals.word[RAW_DIFF_SUM].whole = tally->diff_sum;
    totals.word[RAW_DIFF_SQUARES].whole = tally->diff_squares;
    totals.word[RAW_DIFF_MAX].whole = (uint64_t)tally->diff_max;
  }
  return totals;
}

static RawTotals measure_channel(const NppStatsRequest *request, const Task *task, unsigned channel,
                                 uint32_t *counts) {
  const NppStatsImage *image = task->image;
  const SampleType *type = nppstats_sample_type(request->type);
  Tally tally = {.min = INFINITY, .max = -INFINITY};

  for (size_t y = task->y; y < task->y + task->height; y++) {
    for (size_t x = task->x; x < task->x + task->width; x++) {
      if (image->mask.data && *address(&image->mask, y, x) == 0)
        continue;
      size_t offset = (x * image->channels + channel) * type->size;
      Sample sample = read_sample(request, address(&image->pixels, y, offset), type->size);
      add_value(&tally, sample.real, type->is_real);
      if (task->measure & NPPSTATS_MEASURE_DIFF) {
        Sample other = read_sample(request, address(&image->reference, y, offset), type->size);
        add_difference(&tally, sample, other, type->is_real);
      }
      if (counts)
        add_to_bin(request->type, &request->bins[channel], sample.real, counts);
    }
  }
  return raw_totals(&tally, type->is_real);
}

void nppstats_reference_run(const Plan *plan, const Task *task, RawTotals *totals, uint32_t *bins) {
  const NppStatsImage *image = task->image;
  bool has_bins = task->measure & NPPSTATS_MEASURE_BINS;

  for (unsigned c = 0; c < image->channels; c++) {
    if (!(image->skip >> c & 1))
      totals[c] =
          measure_channel(&plan->request, task, c, has_bins ? bins + plan->bin_offset[c] : NULL);
  }

  size_t pixel_bytes = (size_t)image->channels * nppstats_sample_type(plan->request.type)->size;
  size_t left = task->x * pixel_bytes;
  for (size_t y = task->y; task->copy && y < task->y + task->height; y++)
    memcpy((uint8_t *)image->copy + y * image->copy_stride + left, address(&image->pixels, y, left),
           task->width * pixel_bytes);
}

/* A map operation gives the words of one channel of one cell. `map` is the task that it is part of,
 * and bounds the neighbours that it may read. */
typedef RawTotals MapOperation(const NppStatsRequest *request, const Task *map, const Task *cell,
                               unsigned channel);

static RawTotals cell_moments(const NppStatsRequest *request, const Task *map, const Task *cell,
                              unsigned channel) {
  return measure_channel(request, cell, channel, NULL);
}

double nppstats_reference_sample(const NppStatsRequest *request, const Task *map,
                                 const NppStatsRows *rows, size_t x, size_t y, unsigned channel) {
  const NppStatsImage *image = map->image;
  if (x >= map->x + map->width || y >= map->y + map->height ||
      (image->mask.data && *address(&image->mask, y, x) == 0))
    return NAN;
  size_t size = nppstats_sample_type(request->type)->size;
  size_t offset = (x * image->channels + channel) * size;
  return read_sample(request, address(rows, y, offset), size).real;
}

static double map_sample(const NppStatsRequest *request, const Task *map, size_t x, size_t y,
                         unsigned channel) {
  return nppstats_reference_sample(request, map, &map->image->pixels, x, y, channel);
}

/* A cell has fewer than 2^32 steps, each below 2^16. */
static void add_step(RawValue *count_sum_squares, double step) {
  if (isnan(step))
    return;
  count_sum_squares[0].whole++;
  count_sum_squares[1].whole += (uint64_t)fabs(step);
  count_sum_squares[2].whole += (uint64_t)(step * step);
}

static RawTotals cell_gradient(const NppStatsRequest *request, const Task *map, const Task *cell,
                               unsigned channel) {
  RawTotals totals = {0};
  for (size_t y = cell->y; y < cell->y + cell->height; y++) {
    for (size_t x = cell->x; x < cell->x + cell->width; x++) {
      double here = map_sample(request, map, x, y, channel);
      add_step(&totals.word[STEP_X_COUNT], map_sample(request, map, x + 1, y, channel) - here);
      add_step(&totals.word[STEP_Y_COUNT], map_sample(request, map, x, y + 1, channel) - here);
    }
  }
  return totals;
}

static const struct {
  MapOperation *of_cell;
  ReferenceWindows *of_windows;
} map_operations[] = {
    [NPPSTATS_MAP_MOMENTS] = {cell_moments},
    [NPPSTATS_MAP_GRADIENT] = {cell_gradient},
    [NPPSTATS_MAP_SSIM] = {.of_windows = nppstats_reference_ssim},
    [NPPSTATS_MAP_MS_SSIM] = {.of_windows = nppstats_reference_ms_ssim},
};

static void measure_cells(const Plan *plan, const Task *task, uint64_t *cell_totals) {
  const MapPlan *map = task->map;
  for (size_t index = 0; index < map_cells(map); index++) {
    Span columns = cell_span(map->across, index % map->across.cells);
    Span rows = cell_span(map->down, index / map->across.cells);
    const Task cell = {task->image,           task->x + columns.first,
                       task->y + rows.first,  columns.end - columns.first,
                       rows.end - rows.first, task->measure};
    for (unsigned channels = map->channels; channels; channels &= channels - 1) {
      unsigned channel = __builtin_ctz(channels);
      RawTotals totals =
          map_operations[map->operation].of_cell(&plan->request, task, &cell, channel);
      for (unsigned word = 0; word < CELL_WORDS; word++) {
        if (map->words >> word & 1)
          cell_totals[map_array(map, channel, word) + index] = totals.word[word].whole;
      }
    }
  }
}

void nppstats_reference_map(const Plan *plan, const Task *task, uint64_t *cell_totals) {
  const MapPlan *map = task->map;
  if (map_operations[map->operation].of_cell) {
    measure_cells(plan, task, cell_totals);
    return;
  }
  map_clear(map, cell_totals);
  for (unsigned channels = map->channels; channels; channels &= channels - 1) {
    unsigned channel = __builtin_ctz(channels);
    map_operations[map->operation].of_windows(&plan->request, task, channel,
                                              cell_totals + map_array(map, channel, 0));
  }
}
