/* The totals of 32-bit, floating-point and complex samples, all gathered in doubles. A block of
 * 32-bit integers sums to less than 2^53, so these stay exact.
 *
 * A row is a run of parts: samples, or the halves of complex ones. Every `period` vectors the lanes
 * hold the same channels again, so each phase of that period has sums of its own. */
#include "cpu/vector/vector.h"

#include <float.h>
#include <math.h>

#define MOST_PHASES 4

/* The compile-time choices of one copy of the loop. */
typedef struct {
  NppStatsType type;
  size_t part_bytes;
  bool is_complex;
  bool masked;
} Variant;

/* A sum of terms that are never negative is NaN only if one of them is. So `squares` and `diff_sum`
 * tell when the extremes have dropped one. */
typedef struct {
  Doubles sum, squares, min, max, diff_sum, diff_squares, diff_max;
  Quads count;
} Sums;

/* Up to RUN_VECTORS periods of one row. */
typedef struct {
  const uint8_t *pixels, *reference;
  size_t parts;
  bool has_values;
  uintptr_t pixels_ahead, reference_ahead;
  /* With room to load eight bytes at its last pixel. */
  uint8_t mask[RUN_VECTORS * DOUBLES + sizeof(uint64_t)];
} Run;

typedef struct {
  Sums sums;
  size_t first_pixel;
  Quads mask_byte; /* picks each lane's pixel from the eight bytes at the vector's first */
} Phase;

typedef struct {
  size_t phases, pixels;
  Phase phase[MOST_PHASES];
} Period;

INLINE Sums no_sums(void) {
  return (Sums){.min = (Doubles){0} + INFINITY, .max = (Doubles){0} - INFINITY};
}

INLINE Doubles load_parts(Variant variant, const uint8_t *from) {
  union {
    Doubles doubles;
    Floats floats;
    Integers integers;
    Shorts shorts;
  } as;
  memcpy(&as, from, DOUBLES * variant.part_bytes);
  switch (variant.type) {
  case NPPSTATS_S16_COMPLEX:
    return widen_integers(__builtin_convertvector(as.shorts, Integers));
  case NPPSTATS_U32:
    return widen_integers(as.integers ^ INT32_MIN) + 0x1p31;
  case NPPSTATS_S32:
  case NPPSTATS_S32_COMPLEX:
    return widen_integers(as.integers);
  case NPPSTATS_F32:
  case NPPSTATS_F32_COMPLEX:
    return widen_floats(as.floats);
  default:
    return as.doubles;
  }
}

INLINE Doubles swap_neighbours(Doubles doubles) {
  Doubles swapped = doubles;
  for (size_t i = 0; i < DOUBLES; i++)
    swapped[i] = doubles[i ^ 1];
  return swapped;
}

/* Both lanes of a sample get its distance. Only parts that are doubles can leave the range of a
 * double when squared. */
INLINE Doubles complex_distances(Variant variant, Doubles differences, Doubles squares) {
  Doubles distances = square_root(squares);
  Quads out_of_range = (Quads)((squares > DBL_MAX) | ((squares < DBL_MIN) & (differences != 0)));
  if (variant.type == NPPSTATS_F64_COMPLEX && G_UNLIKELY(total_of(out_of_range & 1))) {
    Doubles others = swap_neighbours(differences);
    for (size_t i = 0; i < DOUBLES; i++) {
      if (out_of_range[i] | out_of_range[i ^ 1])
        distances[i] = hypot(differences[i], others[i]);
    }
  }
  return distances;
}

INLINE void add_vector(Variant variant, bool has_values, const uint8_t *pixels,
                       const uint8_t *reference, Quads keep, Sums *sums) {
  Doubles values = load_parts(variant, pixels);
  sums->count -= keep;
  if (has_values && !variant.is_complex) {
    Doubles kept = (Doubles)((Quads)values & keep);
    sums->sum += kept;
    sums->squares += kept * kept;
    sums->min = min_doubles(sums->min, CHOOSE(keep, values, no_sums().min));
    sums->max = max_doubles(sums->max, CHOOSE(keep, values, no_sums().max));
  }
  if (reference) {
    Quads differences = (Quads)(values - load_parts(variant, reference)) & keep;
    Doubles distances = (Doubles)(differences & INT64_MAX);
    Doubles squares = distances * distances;
    if (variant.is_complex) {
      squares += swap_neighbours(squares);
      distances = complex_distances(variant, distances, squares);
    }
    sums->diff_sum += distances;
    sums->diff_squares += squares;
    sums->diff_max = max_doubles(sums->diff_max, distances);
  }
}

INLINE Quads unmasked(Variant variant, const Run *run, const Phase *phase, size_t pixel) {
  if (!variant.masked)
    return ~(Quads){0};
  uint64_t bytes;
  memcpy(&bytes, run->mask + pixel, sizeof bytes);
  return is_nonzero(phase->mask_byte & bytes);
}

/* The parts after the run's last whole vector. */
INLINE void add_remainder(Variant variant, const Run *run, size_t part, Quads keep, Sums *sums) {
  uint8_t pixels[VECTOR_BYTES] = {0};
  uint8_t reference[VECTOR_BYTES] = {0};
  size_t left = run->parts - part;
  memcpy(pixels, run->pixels + part * variant.part_bytes, left * variant.part_bytes);
  if (run->reference)
    memcpy(reference, run->reference + part * variant.part_bytes, left * variant.part_bytes);
  Quads lane = {0};
  for (size_t i = 0; i < DOUBLES; i++)
    lane[i] = i;
  add_vector(variant, run->has_values, pixels, run->reference ? reference : NULL,
             keep & (Quads)(lane < left), sums);
}

INLINE void merge(Sums *into, const Sums *sums) {
  into->sum += sums->sum;
  into->squares += sums->squares;
  into->min = min_doubles(into->min, sums->min);
  into->max = max_doubles(into->max, sums->max);
  into->diff_sum += sums->diff_sum;
  into->diff_squares += sums->diff_squares;
  into->diff_max = max_doubles(into->diff_max, sums->diff_max);
  into->count += sums->count;
}

INLINE void add_run(Variant variant, const Run *run, Period *period) {
  for (size_t p = 0; p < period->phases; p++) {
    Phase *phase = &period->phase[p];
    Sums sums = no_sums();
    size_t pixel = phase->first_pixel;
    size_t part = p * DOUBLES;
    for (; part + DOUBLES <= run->parts; part += period->phases * DOUBLES) {
      const uint8_t *pixels = run->pixels + part * variant.part_bytes;
      const uint8_t *reference = run->reference ? run->reference + part * variant.part_bytes : NULL;
      prefetch(run->pixels_ahead + part * variant.part_bytes);
      if (reference)
        prefetch(run->reference_ahead + part * variant.part_bytes);
      add_vector(variant, run->has_values, pixels, reference, unmasked(variant, run, phase, pixel),
                 &sums);
      pixel += period->pixels;
    }
    merge(&phase->sums, &sums);
    if (part < run->parts)
      add_remainder(variant, run, part, unmasked(variant, run, phase, pixel), &phase->sums);
  }
}

INLINE void add_rows(Variant variant, const Format *format, const Block *block,
                     NppStatsMeasure measure, Period *period) {
  Run run;
  run.has_values = measure & NPPSTATS_MEASURE_VALUES;
  size_t most = RUN_VECTORS * period->pixels;
  for (size_t y = 0; y < block->height; y++) {
    for (size_t x = 0; x < block->width; x += most) {
      size_t pixels = MIN(block->width - x, most);
      size_t offset = x * format->pixel_bytes;
      run.pixels = row_of(block->pixels, y) + offset;
      run.reference = block->reference.first ? row_of(block->reference, y) + offset : NULL;
      run.pixels_ahead = ahead_of(block->ahead.pixels, y) + offset;
      run.reference_ahead = ahead_of(block->ahead.reference, y) + offset;
      run.parts = pixels * format->pixel_bytes / variant.part_bytes;
      if (variant.masked) {
        memcpy(run.mask, row_of(block->mask, y) + x, pixels);
        memset(run.mask + pixels, 0, sizeof(uint64_t));
      }
      add_run(variant, &run, period);
      if (block->copy.first)
        memcpy(row_of(block->copy, y) + offset, run.pixels, pixels * format->pixel_bytes);
    }
  }
}

static void start_period(Period *period, size_t pixel_parts) {
  g_assert(pixel_parts > 0);
  period->phases = 1;
  while (period->phases * DOUBLES % pixel_parts != 0)
    period->phases++;
  period->pixels = period->phases * DOUBLES / pixel_parts;
  for (size_t p = 0; p < period->phases; p++) {
    Phase *phase = &period->phase[p];
    *phase = (Phase){no_sums(), p * DOUBLES / pixel_parts};
    for (size_t i = 0; i < DOUBLES; i++) {
      size_t pixel = (p * DOUBLES + i) / pixel_parts - phase->first_pixel;
      phase->mask_byte[i] = GUINT64_FROM_LE(UINT64_C(0xff) << 8 * pixel);
    }
  }
}

/* `witness` is NaN if the lane met one. */
static void keep_extreme(RawValue *kept, double value, double witness, double direction) {
  if (isnan(witness))
    kept->real = NAN;
  else if (value * direction > kept->real * direction)
    kept->real = value;
}

static void fold_real_lane(const Sums *sums, size_t lane, RawValue *word) {
  word[RAW_SUM].real += sums->sum[lane];
  word[RAW_SQUARES].real += sums->squares[lane];
  word[RAW_DIFF_SUM].real += sums->diff_sum[lane];
  word[RAW_DIFF_SQUARES].real += sums->diff_squares[lane];
  keep_extreme(&word[RAW_MIN], sums->min[lane], sums->squares[lane], -1);
  keep_extreme(&word[RAW_MAX], sums->max[lane], sums->squares[lane], 1);
  keep_extreme(&word[RAW_DIFF_MAX], sums->diff_max[lane], sums->diff_sum[lane], 1);
}

static void fold_whole_lane(const Sums *sums, size_t lane, RawValue *word) {
  word[RAW_SUM].whole += (int64_t)sums->sum[lane];
  word[RAW_DIFF_SUM].whole += (int64_t)sums->diff_sum[lane];
  word[RAW_DIFF_MAX].whole = MAX(word[RAW_DIFF_MAX].whole, (uint64_t)sums->diff_max[lane]);
  if (sums->min[lane] <= sums->max[lane]) {
    word[RAW_MIN].whole = MIN((int64_t)word[RAW_MIN].whole, (int64_t)sums->min[lane]);
    word[RAW_MAX].whole = MAX((int64_t)word[RAW_MAX].whole, (int64_t)sums->max[lane]);
  }
}

static void fold_period(const Format *format, const Period *period, size_t sample_parts,
                        RawTotals *totals) {
  bool is_real = nppstats_sample_type(format->type)->is_real;
  size_t channel = 0;
  for (size_t part = 0; part < period->phases * DOUBLES; part += sample_parts) {
    const Sums *sums = &period->phase[part / DOUBLES].sums;
    RawValue *word = totals[channel].word;
    word[RAW_COUNT].whole += sums->count[part % DOUBLES];
    (is_real ? fold_real_lane : fold_whole_lane)(sums, part % DOUBLES, word);
    channel = channel + 1 < format->channels ? channel + 1 : 0;
  }
}

#define DEFINE_LOOPS(name, type, Part, is_complex)                                                 \
  static void name(const Format *format, const Block *block, NppStatsMeasure measure,              \
                   Period *period) {                                                               \
    if (block->mask.first)                                                                         \
      add_rows((Variant){type, sizeof(Part), is_complex, true}, format, block, measure, period);   \
    else                                                                                           \
      add_rows((Variant){type, sizeof(Part), is_complex}, format, block, measure, period);         \
  }

DEFINE_LOOPS(add_u32, NPPSTATS_U32, uint32_t, false)
DEFINE_LOOPS(add_s32, NPPSTATS_S32, int32_t, false)
DEFINE_LOOPS(add_f32, NPPSTATS_F32, float, false)
DEFINE_LOOPS(add_f64, NPPSTATS_F64, double, false)
DEFINE_LOOPS(add_s16_complex, NPPSTATS_S16_COMPLEX, int16_t, true)
DEFINE_LOOPS(add_s32_complex, NPPSTATS_S32_COMPLEX, int32_t, true)
DEFINE_LOOPS(add_f32_complex, NPPSTATS_F32_COMPLEX, float, true)
DEFINE_LOOPS(add_f64_complex, NPPSTATS_F64_COMPLEX, double, true)

void PER_SET(add_wide)(const Format *format, const Block *block, NppStatsMeasure measure,
                       RawTotals *totals) {
  static const struct {
    void (*add)(const Format *, const Block *, NppStatsMeasure, Period *);
    size_t sample_parts;
  } loops[] = {
      [NPPSTATS_U32] = {add_u32, 1},
      [NPPSTATS_S32] = {add_s32, 1},
      [NPPSTATS_F32] = {add_f32, 1},
      [NPPSTATS_F64] = {add_f64, 1},
      [NPPSTATS_S16_COMPLEX] = {add_s16_complex, 2},
      [NPPSTATS_S32_COMPLEX] = {add_s32_complex, 2},
      [NPPSTATS_F32_COMPLEX] = {add_f32_complex, 2},
      [NPPSTATS_F64_COMPLEX] = {add_f64_complex, 2},
  };
  size_t sample_parts = loops[format->type].sample_parts;
  Period period;
  start_period(&period, sample_parts * format->channels);
  loops[format->type].add(format, block, measure, &period);
  fold_period(format, &period, sample_parts, totals);
}
