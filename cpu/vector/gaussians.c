/* The rows of MS-SSIM's scales. These are plain loops, of which the compiler makes vector code. */
#include "cpu/vector/vector.h"

enum {
  LANES = VECTOR_BYTES / sizeof(float),
  /* Columns that the windows of a run reach beyond it, in whole vectors. */
  OVERHANG = MAX_VECTOR_BYTES / sizeof(float),
};
G_STATIC_ASSERT(OVERHANG >= GAUSSIAN_TAPS - 1);
G_STATIC_ASSERT(SCALE_PADDING_BYTES >= (OVERHANG + 2 * LANES) * sizeof(float));

INLINE size_t whole_vectors(size_t floats) {
  return (floats + LANES - 1) / LANES * LANES;
}

INLINE void read_bytes(const uint8_t *restrict from, size_t step, size_t width,
                       float *restrict to) {
  for (size_t x = 0; x < width; x++)
    to[x] = from[x * step];
}

INLINE void read_words(Format format, const uint8_t *restrict from, size_t step, size_t width,
                       float *restrict to) {
  const int keep = (1 << format.depth) - 1;
  const unsigned shift = format.shift + (format.swap_bytes ? 8 : 0);
  const float unit = to_eight_bits(format.depth);
  for (size_t x = 0; x < width; x++) {
    uint16_t word = 0;
    memcpy(&word, from + x * step, sizeof word);
    /* With the word twice over, its swapped bytes start at bit 8. */
    to[x] = (float)((int)(((uint32_t)word << 16 | word) >> shift) & keep) * unit;
  }
}

void PER_SET(read_floats)(const Format *format, const uint8_t *from, size_t width, float *to) {
  if (format->pixel_bytes == 1)
    read_bytes(from, 1, width, to);
  else if (format->sample_bytes == 1)
    read_bytes(from, format->pixel_bytes, width, to);
  else if (format->channels == 1)
    read_words(*format, from, 2, width, to);
  else
    read_words(*format, from, format->pixel_bytes, width, to);
}

static void halve_down(const float *const *rows, size_t width, float *restrict to) {
  for (size_t x = 0; x < whole_vectors(width); x++) {
    float sum = halving_weight(HALVING_REACH) * rows[HALVING_REACH][x];
#pragma GCC unroll 4
    for (int tap = 0; tap < HALVING_REACH; tap++)
      sum += halving_weight(tap) * (rows[tap][x] + rows[HALVING_TAPS - 1 - tap][x]);
    to[x] = sum;
  }
}

static void halve_across(const float *restrict from, size_t width, float *restrict to) {
  for (size_t x = 0; x < whole_vectors(width); x++) {
    float sum = halving_weight(HALVING_REACH) * from[2 * x + HALVING_REACH];
#pragma GCC unroll 4
    for (int tap = 0; tap < HALVING_REACH; tap++)
      sum += halving_weight(tap) * (from[2 * x + tap] + from[2 * x + HALVING_TAPS - 1 - tap]);
    to[x] = sum;
  }
}

void PER_SET(halve_rows)(const float *const *rows, int width, float *spare, float *half) {
  float *row = spare + HALVING_REACH;
  halve_down(rows, width, row);
  for (int i = 0; i < HALVING_REACH; i++) {
    row[-1 - i] = row[mirrored(-1 - i, width)];
    row[width + i] = row[mirrored(width + i, width)];
  }
  halve_across(spare, length_at_scale(width, 1), half);
}

typedef struct {
  _Alignas(MAX_VECTOR_BYTES) float of[WINDOW_MEANS][GAUSSIAN_RUN + OVERHANG];
} ColumnMeans;

/* Taps of equal weight are added before they are weighted. */
static void weigh_down(const float *const *pixels, const float *const *reference, size_t first,
                       size_t columns, ColumnMeans *restrict means) {
  const int centre = GAUSSIAN_TAPS / 2;
  for (size_t x = 0; x < whole_vectors(columns); x++) {
    float sums[WINDOW_MEANS] = {0};
#pragma GCC unroll 6
    for (int tap = 0; tap <= centre; tap++) {
      float weight = gaussian_weight(tap) / (tap == centre ? 2.0F : 1.0F);
      float a = pixels[tap][first + x];
      float b = reference[tap][first + x];
      float other_a = pixels[GAUSSIAN_TAPS - 1 - tap][first + x];
      float other_b = reference[GAUSSIAN_TAPS - 1 - tap][first + x];
      sums[MEAN_PIXEL] += weight * (a + other_a);
      sums[MEAN_REFERENCE] += weight * (b + other_b);
      sums[MEAN_PIXEL_SQUARE] += weight * (a * a + other_a * other_a);
      sums[MEAN_REFERENCE_SQUARE] += weight * (b * b + other_b * other_b);
      sums[MEAN_PRODUCT] += weight * (a * b + other_a * other_b);
    }
#pragma GCC unroll 5
    for (WindowMean mean = 0; mean < WINDOW_MEANS; mean++)
      means->of[mean][x] = sums[mean];
  }
}

INLINE float weigh_across(const float *columns) {
  float sum = gaussian_weight(0) * (columns[0] + columns[GAUSSIAN_TAPS - 1]);
#pragma GCC unroll 4
  for (int tap = 1; tap < GAUSSIAN_TAPS / 2; tap++)
    sum += gaussian_weight(tap) * (columns[tap] + columns[GAUSSIAN_TAPS - 1 - tap]);
  return sum + gaussian_weight(GAUSSIAN_TAPS / 2) * columns[GAUSSIAN_TAPS / 2];
}

/* In units that keep the scores of a run, each below 5, within 32 bits. */
#define RUN_SCORE_ONE (1 << 21)
G_STATIC_ASSERT((uint64_t)5 * RUN_SCORE_ONE * GAUSSIAN_RUN <= UINT32_MAX);

INLINE uint32_t run_score(float value, bool counts) {
  return (int32_t)(counts ? value * RUN_SCORE_ONE + (RUN_SCORE_ONE + 0.5F) : 0);
}

INLINE void score_run(const ColumnMeans *columns, int windows, bool has_luminance,
                      uint64_t *totals) {
  uint32_t sums[SCALE_WORDS] = {0};
  for (int x = 0; x < (int)whole_vectors(windows); x++) {
    float means[WINDOW_MEANS];
#pragma GCC unroll 5
    for (WindowMean mean = 0; mean < WINDOW_MEANS; mean++)
      means[mean] = weigh_across(&columns->of[mean][x]);
    Likeness likeness = window_likeness(means);
    bool counts = (x < windows) & !isnan(means[MEAN_PIXEL]);
    sums[SCALE_WINDOWS] += counts;
    sums[SCALE_LUMINANCE] += has_luminance ? run_score(likeness.luminance, counts) : 0;
    sums[SCALE_CONTRAST] += run_score(likeness.contrast, counts);
    sums[SCALE_STRUCTURE] += run_score(likeness.structure, counts);
  }
  totals[SCALE_WINDOWS] += sums[SCALE_WINDOWS];
  for (ScaleWord word = SCALE_LUMINANCE; word < SCALE_WORDS; word++)
    totals[word] += (uint64_t)sums[word] * (NPPSTATS_SCORE_ONE / RUN_SCORE_ONE);
}

void PER_SET(score_gaussians)(const float *const *pixels, const float *const *reference,
                              size_t windows, bool has_luminance, uint64_t *totals) {
  ColumnMeans columns = {0};
  for (size_t first = 0; first < windows; first += GAUSSIAN_RUN) {
    size_t count = MIN(windows - first, GAUSSIAN_RUN);
    weigh_down(pixels, reference, first, whole_vectors(count) + GAUSSIAN_TAPS - 1, &columns);
    if (has_luminance)
      score_run(&columns, (int)count, true, totals);
    else
      score_run(&columns, (int)count, false, totals);
  }
}
