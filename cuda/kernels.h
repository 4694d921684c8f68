/* The table of kernels, and how each kind of sample is cut into packs. Shared with device code. */
#pragma once

#include <nppstats/request.h>

/* Signed integers are biased into the unsigned kinds. */
typedef enum {
  KIND_INT8,
  KIND_INT16,
  KIND_INT32,
  KIND_FLOAT,
  KIND_DOUBLE,
  KIND_COMPLEX_INT16,
  KIND_COMPLEX_INT32,
  KIND_COMPLEX_FLOAT,
  KIND_COMPLEX_DOUBLE,
} Kind;

/* What a kernel can do: the NPPSTATS_MEASURE flags, and some more. */
enum {
  DOES_SUM = NPPSTATS_MEASURE_SUM,
  DOES_SQUARES = NPPSTATS_MEASURE_SQUARES,
  DOES_VALUES = NPPSTATS_MEASURE_VALUES,
  DOES_DIFF_SUM = NPPSTATS_MEASURE_DIFF_SUM,
  DOES_DIFF_SQUARES = NPPSTATS_MEASURE_DIFF_SQUARES,
  DOES_DIFF_MAX = NPPSTATS_MEASURE_DIFF_MAX,
  DOES_DIFF = NPPSTATS_MEASURE_DIFF,
  DOES_BINS = NPPSTATS_MEASURE_BINS,
  DOES_COPY = 1 << 16,
  DOES_MAPS = 1 << 17, /* of every kind; only with DOES_BINS */
  DOES_SSIM = 1 << 23, /* maps of SSIM that have one cell */
  /* The two ways to find the bin of a 16-bit sample. */
  DOES_DIVIDE = 1 << 18,
  DOES_SEARCH = 1 << 19,
  /* Pixels of two, three and four channels. Every kernel does one. */
  DOES_PAIRS = 1 << 20,
  DOES_TRIPLES = 1 << 21,
  DOES_QUADS = 1 << 22,
  DOES_CHANNELS = DOES_PAIRS | DOES_TRIPLES | DOES_QUADS,
  DOES_EVEN_BINS = DOES_BINS | DOES_DIVIDE,
  DOES_UNEVEN_BINS = DOES_BINS | DOES_SEARCH,
  DOES_ANY_BINS = DOES_EVEN_BINS | DOES_UNEVEN_BINS,
  DOES_ANY_DIFF = DOES_DIFF | DOES_COPY | DOES_CHANNELS,
  DOES_MOMENTS = DOES_VALUES | DOES_ANY_DIFF,
};

#define DOES_PIXELS_OF(channels) ((channels) > 1 ? DOES_PAIRS << (channels) >> 2 : 0)

/* All are instances of one template. A launch takes the first of its kind that does all it needs,
 * so each kind ends with one that does everything, and the others exist only for speed:
 * code that a launch does not run still takes registers from the code that it does. */
#define NPPSTATS_KERNELS(KERNEL)                                                                   \
  KERNEL(int8_sum, KIND_INT8, DOES_SUM | DOES_CHANNELS)                                            \
  KERNEL(int8_squares, KIND_INT8, DOES_SUM | DOES_SQUARES | DOES_CHANNELS)                         \
  KERNEL(int8_values, KIND_INT8, DOES_VALUES | DOES_CHANNELS)                                      \
  KERNEL(int8_error, KIND_INT8, DOES_DIFF_SUM)                                                     \
  KERNEL(int8_diff, KIND_INT8, DOES_ANY_DIFF)                                                      \
  KERNEL(int8_ssim, KIND_INT8, DOES_ANY_DIFF | DOES_SSIM)                                          \
  KERNEL(int8_bins_triples, KIND_INT8, DOES_BINS | DOES_TRIPLES)                                   \
  KERNEL(int8_bins, KIND_INT8, DOES_BINS | DOES_CHANNELS)                                          \
  KERNEL(int8_bins_diff, KIND_INT8, DOES_ANY_DIFF | DOES_BINS)                                     \
  KERNEL(int8_moments, KIND_INT8, DOES_MOMENTS)                                                    \
  KERNEL(int8_all, KIND_INT8, DOES_MOMENTS | DOES_BINS | DOES_MAPS | DOES_SSIM)                    \
  KERNEL(int16_sum, KIND_INT16, DOES_SUM | DOES_CHANNELS)                                          \
  KERNEL(int16_squares, KIND_INT16, DOES_SUM | DOES_SQUARES | DOES_CHANNELS)                       \
  KERNEL(int16_values, KIND_INT16, DOES_VALUES | DOES_CHANNELS)                                    \
  KERNEL(int16_error, KIND_INT16, DOES_DIFF_SUM)                                                   \
  KERNEL(int16_squared_error, KIND_INT16, DOES_DIFF_SQUARES)                                       \
  KERNEL(int16_largest_error, KIND_INT16, DOES_DIFF_MAX)                                           \
  KERNEL(int16_diff, KIND_INT16, DOES_ANY_DIFF)                                                    \
  KERNEL(int16_ssim, KIND_INT16, DOES_ANY_DIFF | DOES_SSIM)                                        \
  KERNEL(int16_even_gray, KIND_INT16, DOES_EVEN_BINS)                                              \
  KERNEL(int16_even_pairs, KIND_INT16, DOES_EVEN_BINS | DOES_PAIRS)                                \
  KERNEL(int16_even_triples, KIND_INT16, DOES_EVEN_BINS | DOES_TRIPLES)                            \
  KERNEL(int16_even_quads, KIND_INT16, DOES_EVEN_BINS | DOES_QUADS)                                \
  KERNEL(int16_uneven_gray, KIND_INT16, DOES_UNEVEN_BINS)                                          \
  KERNEL(int16_uneven_pairs, KIND_INT16, DOES_UNEVEN_BINS | DOES_PAIRS)                            \
  KERNEL(int16_uneven_triples, KIND_INT16, DOES_UNEVEN_BINS | DOES_TRIPLES)                        \
  KERNEL(int16_uneven_quads, KIND_INT16, DOES_UNEVEN_BINS | DOES_QUADS)                            \
  KERNEL(int16_bins_diff, KIND_INT16, DOES_ANY_DIFF | DOES_EVEN_BINS)                              \
  KERNEL(int16_moments, KIND_INT16, DOES_MOMENTS)                                                  \
  KERNEL(int16_all, KIND_INT16, DOES_MOMENTS | DOES_ANY_BINS | DOES_MAPS | DOES_SSIM)              \
  KERNEL(int32_error, KIND_INT32, DOES_DIFF_SUM)                                                   \
  KERNEL(int32_all, KIND_INT32, DOES_MOMENTS)                                                      \
  KERNEL(float_squares, KIND_FLOAT, DOES_SUM | DOES_SQUARES | DOES_CHANNELS)                       \
  KERNEL(float_error, KIND_FLOAT, DOES_DIFF_SUM)                                                   \
  KERNEL(float_squared_error, KIND_FLOAT, DOES_DIFF_SQUARES)                                       \
  KERNEL(float_largest_error, KIND_FLOAT, DOES_DIFF_MAX)                                           \
  KERNEL(float_diff, KIND_FLOAT, DOES_DIFF)                                                        \
  KERNEL(float_bins, KIND_FLOAT, DOES_BINS | DOES_CHANNELS)                                        \
  KERNEL(float_all, KIND_FLOAT, DOES_MOMENTS | DOES_BINS)                                          \
  KERNEL(double_diff, KIND_DOUBLE, DOES_DIFF)                                                      \
  KERNEL(double_all, KIND_DOUBLE, DOES_MOMENTS)                                                    \
  KERNEL(complex_int16_error, KIND_COMPLEX_INT16, DOES_DIFF_SUM)                                   \
  KERNEL(complex_int16_all, KIND_COMPLEX_INT16, DOES_ANY_DIFF)                                     \
  KERNEL(complex_int32_error, KIND_COMPLEX_INT32, DOES_DIFF_SUM)                                   \
  KERNEL(complex_int32_all, KIND_COMPLEX_INT32, DOES_ANY_DIFF)                                     \
  KERNEL(complex_float_diff, KIND_COMPLEX_FLOAT, DOES_DIFF)                                        \
  KERNEL(complex_float_all, KIND_COMPLEX_FLOAT, DOES_ANY_DIFF)                                     \
  KERNEL(complex_double_diff, KIND_COMPLEX_DOUBLE, DOES_DIFF)                                      \
  KERNEL(complex_double_all, KIND_COMPLEX_DOUBLE, DOES_ANY_DIFF)

/* A pack is what a thread takes at once: the fewest 16-byte vectors that hold whole pixels. */
#define PACK_PIXELS(sample_bytes, channels)                                                        \
  ((channels) == 3                     ? 16 / (sample_bytes)                                       \
   : (sample_bytes) * (channels) >= 16 ? 1                                                         \
                                       : 16 / ((sample_bytes) * (channels)))
