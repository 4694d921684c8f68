/* The windows of SSIM and of MS-SSIM: where they lie, and what each scores. Shared with device
 * code. On the host, score only in files that are compiled without fused multiply-adds. */
#pragma once

#include <nppstats/results.h>

#include "core/cells.h"

#ifdef __CUDACC__
SHARED float quick_quotient(float dividend, float divisor) {
  float inverse;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(divisor));
  return dividend * inverse;
}

/* Rounds as division does, without its branch for numbers near the ends of a float's range. */
SHARED float exact_quotient(float dividend, float divisor) {
  float inverse = quick_quotient(1, divisor);
  inverse = fmaf(inverse, fmaf(-divisor, inverse, 1), inverse);
  float quotient = __fmul_rn(dividend, inverse);
  return fmaf(fmaf(-divisor, quotient, dividend), inverse, quotient);
}

/* Exact if they are equal. */
SHARED float geometric_mean(float a, float b) {
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(a * b));
  return a == b ? a : root;
}

#define unfused_product __fmul_rn
/* Left to itself, the compiler would fuse only the products that nothing else uses. */
#define less_product(from, a, b) fmaf(-(a), b, from)
#else
#define unfused_product(a, b) ((a) * (b))
#define less_product(from, a, b) ((from) - (a) * (b))
#define exact_quotient(a, b) ((a) / (b))
#define quick_quotient(a, b) ((a) / (b))
#define geometric_mean(a, b) sqrtf((a) * (b))
#endif

/* ---- SSIM, as FFmpeg's filter has it ----
 *
 * A map's samples are cut into blocks of 4x4 from its corner, and every 2x2 blocks are a window. A
 * window's sums are exact, and its score is an integer that every backend rounds alike. */

typedef enum {
  SSIM_WINDOWS,
  SSIM_SCORES,
  SSIM_WORDS,
} SsimWord;

enum {
  BLOCK_SIDE = 4,
  WINDOW_SIDE = 2 * BLOCK_SIDE,
  WINDOW_SAMPLES = WINDOW_SIDE * WINDOW_SIDE,
  /* Up to this depth, a window's variances with their constant stay below 2^31. */
  MOST_NARROW_DEPTH = 10,
  /* A score is at most 2^25, so this many fit in 32 bits. */
  MOST_NARROW_SCORES = 127,
};

/* What keeps dark windows, and flat ones, from dividing by zero. Both are whole numbers. */
typedef struct {
  double for_variances;
  float for_means;
} SsimConstants;

SHARED SsimConstants ssim_constants(unsigned depth) {
  double peak = (1U << depth) - 1;
  SsimConstants constants = {floor(0.03 * 0.03 * peak * peak * 64 * 63 + 0.5),
                             (float)fmax(floor(0.01 * 0.01 * peak * peak * 64 + 0.5), 1.0)};
  return constants;
}

SHARED uint32_t windows_along(uint32_t samples) {
  return samples < WINDOW_SIDE ? 0 : samples / BLOCK_SIDE - 1;
}

/* A window is in the cell of its fifth sample; or the later cell, if two share that. */
SHARED uint32_t cell_of_window(Axis axis, uint32_t window) {
  uint32_t pixels = ((BLOCK_SIDE * (window + 1) + 1) << axis.shift) - axis.phase;
  return (pixels * axis.cells - 1) / axis.length;
}

/* The first of all `windows` that is in this cell or a later one. `cell` may be one past the last.
 */
SHARED uint32_t first_window_from(Axis axis, uint32_t cell, uint32_t windows) {
  uint32_t sample = (axis.phase + axis.length * cell / axis.cells) >> axis.shift;
  uint32_t window = sample ? (sample - 1) / BLOCK_SIDE : 0;
  return window < windows ? window : windows;
}

/* 1 + SSIM in units of NPPSTATS_SCORE_ONE. The last two include their constant. */
SHARED uint32_t window_score(float sum, float other_sum, float for_means, float twice_covariance,
                             float variances) {
  float gap = sum - other_sum;
  float agreement = unfused_product(2 * sum, other_sum) + for_means;
  float energy = agreement + unfused_product(gap, gap);
  float ssim = exact_quotient(agreement * twice_covariance, energy * variances);
  return NPPSTATS_SCORE_ONE + (int32_t)(ssim * NPPSTATS_SCORE_ONE);
}

/* `squares` are those of both images, and `errors` those of their differences. The products wrap,
 * and the results fit. */
SHARED uint32_t narrow_window_score(uint32_t sum, uint32_t other_sum, uint32_t squares,
                                    uint32_t errors, float for_means, uint32_t for_variances) {
  uint32_t variances = WINDOW_SAMPLES * squares - sum * sum - other_sum * other_sum + for_variances;
  uint32_t gap = sum - other_sum;
  uint32_t twice_covariance = variances - (WINDOW_SAMPLES * errors - gap * gap);
  return window_score((float)(int32_t)sum, (float)(int32_t)other_sum, for_means,
                      (float)(int32_t)twice_covariance, (float)(int32_t)variances);
}

/* The same at any depth. Every term is a whole number below 2^46, and so exact. */
SHARED uint32_t wide_window_score(double sum, double other_sum, double squares, double errors,
                                  SsimConstants constants) {
  double variances =
      WINDOW_SAMPLES * squares - sum * sum - other_sum * other_sum + constants.for_variances;
  double gap = sum - other_sum;
  double twice_covariance = variances - (WINDOW_SAMPLES * errors - gap * gap);
  return window_score((float)sum, (float)other_sum, constants.for_means, (float)twice_covariance,
                      (float)variances);
}

/* ---- MS-SSIM, as libvmaf's float_ms_ssim has it ----
 *
 * Samples are scaled to 8 bits, and halved four times. Each scale has a Gaussian window at every
 * place where one fits. A masked sample is NaN, which spreads to all that it would have changed. */

typedef enum {
  SCALE_WINDOWS,
  SCALE_LUMINANCE,
  SCALE_CONTRAST,
  SCALE_STRUCTURE,
  SCALE_WORDS,
} ScaleWord;

enum {
  GAUSSIAN_TAPS = 11,
  HALVING_TAPS = 9,
  HALVING_REACH = HALVING_TAPS / 2,
  LAST_SCALE = NPPSTATS_SCALES - 1,
};

/* A deviation of 1.5, to six places. They add up to 1.000002, which lowers the variance of a bright
 * window enough to show in the result, so they must not be normalised. */
SHARED float gaussian_weight(int tap) {
  const float from_centre[] = {0.266012F, 0.213006F, 0.109361F, 0.036001F, 0.007599F, 0.001028F};
  return from_centre[tap < GAUSSIAN_TAPS / 2 ? GAUSSIAN_TAPS / 2 - tap : tap - GAUSSIAN_TAPS / 2];
}

/* The low pass of the 9/7 wavelet. Sample i of the next scale is centred on sample 2i. */
SHARED float halving_weight(int tap) {
  const float from_centre[] = {0.602914F, 0.266846F, -0.078201F, -0.016828F, 0.026727F};
  return from_centre[tap < HALVING_REACH ? HALVING_REACH - tap : tap - HALVING_REACH];
}

/* Halving reads past an edge as in a mirror. Negative where that would pass the other edge. */
SHARED int mirrored(int place, int length) {
  return place < 0 ? -1 - place : place < length ? place : 2 * length - 1 - place;
}

SHARED uint32_t length_at_scale(uint32_t length, unsigned scale) {
  return (length + (1U << scale) - 1) >> scale;
}

SHARED float to_eight_bits(unsigned depth) {
  return 256.0F / (float)(1U << depth);
}

/* The weighted means that a window needs. */
typedef enum {
  MEAN_PIXEL,
  MEAN_REFERENCE,
  MEAN_PIXEL_SQUARE,
  MEAN_REFERENCE_SQUARE,
  MEAN_PRODUCT,
  WINDOW_MEANS,
} WindowMean;

/* Each is above -1 and below 4. */
typedef struct {
  float luminance, contrast, structure;
} Likeness;

SHARED Likeness window_likeness(const float means[WINDOW_MEANS]) {
  const float for_means = 2.55F * 2.55F;
  const float for_variances = 7.65F * 7.65F;
  float a = means[MEAN_PIXEL];
  float b = means[MEAN_REFERENCE];
  float variance_a = less_product(means[MEAN_PIXEL_SQUARE], a, a);
  float variance_b = less_product(means[MEAN_REFERENCE_SQUARE], b, b);
  float covariance = less_product(means[MEAN_PRODUCT], a, b);
  variance_a = variance_a > 0 ? variance_a : 0;
  variance_b = variance_b > 0 ? variance_b : 0;
  float deviations = geometric_mean(variance_a, variance_b);
  float least_covariance = deviations > 0 ? covariance : 0;
  covariance = covariance > least_covariance ? covariance : least_covariance;
  float variances = variance_a + variance_b;
  /* As shortfalls from 1, so that equal windows score just that however the quotients round. */
  Likeness likeness = {1 - quick_quotient((a - b) * (a - b), a * a + b * b + for_means),
                       1 - quick_quotient(variances - 2 * deviations, variances + for_variances),
                       1 - quick_quotient(deviations - covariance, deviations + for_variances / 2)};
  return likeness;
}
