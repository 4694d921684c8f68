/* The definitions of SSIM and MS-SSIM, a window at a time. */
#include "core/similarity.h"
#include "cpu/reference.h"

/* ---- SSIM ---- */

/* False if one of its samples is masked. */
static bool score_window(const NppStatsRequest *request, const Task *map, size_t left, size_t top,
                         unsigned channel, uint32_t *score) {
  int64_t sum_a = 0;
  int64_t sum_b = 0;
  int64_t squares = 0;
  int64_t products = 0;
  for (size_t i = 0; i < WINDOW_SAMPLES; i++) {
    size_t x = map->x + left + i % WINDOW_SIDE;
    size_t y = map->y + top + i / WINDOW_SIDE;
    double pixel = nppstats_reference_sample(request, map, &map->image->pixels, x, y, channel);
    if (isnan(pixel))
      return false;
    int64_t a = (int64_t)pixel;
    int64_t b =
        (int64_t)nppstats_reference_sample(request, map, &map->image->reference, x, y, channel);
    sum_a += a;
    sum_b += b;
    squares += a * a + b * b;
    products += a * b;
  }
  SsimConstants constants = ssim_constants(request->depth);
  int64_t variances = WINDOW_SAMPLES * squares - sum_a * sum_a - sum_b * sum_b;
  int64_t covariance = WINDOW_SAMPLES * products - sum_a * sum_b;
  *score = window_score((float)sum_a, (float)sum_b, constants.for_means,
                        (float)(2 * covariance + (int64_t)constants.for_variances),
                        (float)(variances + (int64_t)constants.for_variances));
  return true;
}

/* The last cell from `cell` on that starts at or before a sample. */
static uint32_t advance_to(Axis axis, uint32_t cell, size_t sample) {
  while (cell + 1 < axis.cells && cell_span(axis, cell + 1).first <= sample)
    cell++;
  return cell;
}

void nppstats_reference_ssim(const NppStatsRequest *request, const Task *task, unsigned channel,
                             uint64_t *totals) {
  const MapPlan *map = task->map;
  uint32_t row = 0;
  for (size_t top = 0; top + WINDOW_SIDE <= task->height; top += BLOCK_SIDE) {
    row = advance_to(map->down, row, top + BLOCK_SIDE);
    uint32_t column = 0;
    for (size_t left = 0; left + WINDOW_SIDE <= task->width; left += BLOCK_SIDE) {
      column = advance_to(map->across, column, left + BLOCK_SIDE);
      uint64_t *cell = totals + (size_t)row * map->across.cells + column;
      uint32_t score = 0;
      cell[SSIM_WINDOWS * map_cells(map)] +=
          score_window(request, task, left, top, channel, &score);
      cell[SSIM_SCORES * map_cells(map)] += score;
    }
  }
}

/* ---- MS-SSIM ---- */

typedef struct {
  float *samples;
  int width, height;
} Picture;

static Picture picture_new(int width, int height) {
  return (Picture){g_new0(float, (size_t)width *height), width, height};
}

static float *at(Picture picture, int x, int y) {
  return &picture.samples[(size_t)mirrored(y, picture.height) * picture.width +
                          mirrored(x, picture.width)];
}

static Picture read_picture(const NppStatsRequest *request, const Task *task,
                            const NppStatsRows *rows, unsigned channel) {
  Picture picture = picture_new((int)task->width, (int)task->height);
  for (int y = 0; y < picture.height; y++) {
    for (int x = 0; x < picture.width; x++)
      *at(picture, x, y) =
          (float)nppstats_reference_sample(request, task, rows, task->x + x, task->y + y, channel) *
          to_eight_bits(request->depth);
  }
  return picture;
}

/* Frees the picture. */
static Picture halve(Picture picture) {
  Picture half = picture_new((picture.width + 1) / 2, (picture.height + 1) / 2);
  for (int y = 0; y < half.height; y++) {
    for (int x = 0; x < half.width; x++) {
      double sum = 0;
      for (int down = 0; down < HALVING_TAPS; down++) {
        for (int across = 0; across < HALVING_TAPS; across++)
          sum += (double)halving_weight(down) * halving_weight(across) *
                 *at(picture, 2 * x + across - HALVING_REACH, 2 * y + down - HALVING_REACH);
      }
      *at(half, x, y) = (float)sum;
    }
  }
  g_free(picture.samples);
  return half;
}

static void find_means(Picture pixels, Picture reference, int left, int top, float *means) {
  double sums[WINDOW_MEANS] = {0};
  for (int down = 0; down < GAUSSIAN_TAPS; down++) {
    const float *a = at(pixels, left, top + down);
    const float *b = at(reference, left, top + down);
    for (int across = 0; across < GAUSSIAN_TAPS; across++) {
      double weight = (double)gaussian_weight(down) * gaussian_weight(across);
      sums[MEAN_PIXEL] += weight * a[across];
      sums[MEAN_REFERENCE] += weight * b[across];
      sums[MEAN_PIXEL_SQUARE] += weight * a[across] * a[across];
      sums[MEAN_REFERENCE_SQUARE] += weight * b[across] * b[across];
      sums[MEAN_PRODUCT] += weight * a[across] * b[across];
    }
  }
  for (WindowMean mean = 0; mean < WINDOW_MEANS; mean++)
    means[mean] = (float)sums[mean];
}

static void score_scale(Picture pixels, Picture reference, unsigned scale, uint64_t *totals) {
  for (int top = 0; top + GAUSSIAN_TAPS <= pixels.height; top++) {
    for (int left = 0; left + GAUSSIAN_TAPS <= pixels.width; left++) {
      float means[WINDOW_MEANS];
      find_means(pixels, reference, left, top, means);
      if (isnan(means[MEAN_PIXEL]))
        continue;
      Likeness likeness = window_likeness(means);
      const double values[SCALE_WORDS] = {[SCALE_LUMINANCE] =
                                              scale == LAST_SCALE ? likeness.luminance : -1,
                                          [SCALE_CONTRAST] = likeness.contrast,
                                          [SCALE_STRUCTURE] = likeness.structure};
      totals[SCALE_WINDOWS * NPPSTATS_SCALES + scale]++;
      for (ScaleWord word = SCALE_LUMINANCE; word < SCALE_WORDS; word++)
        totals[word * NPPSTATS_SCALES + scale] += llround((1 + values[word]) * NPPSTATS_SCORE_ONE);
    }
  }
}

void nppstats_reference_ms_ssim(const NppStatsRequest *request, const Task *task, unsigned channel,
                                uint64_t *totals) {
  Picture pixels = read_picture(request, task, &task->image->pixels, channel);
  Picture reference = read_picture(request, task, &task->image->reference, channel);
  for (unsigned scale = 0; scale < NPPSTATS_SCALES; scale++) {
    score_scale(pixels, reference, scale, totals);
    pixels = halve(pixels);
    reference = halve(reference);
  }
  g_free(pixels.samples);
  g_free(reference.samples);
}
