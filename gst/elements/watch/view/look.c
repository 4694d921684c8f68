#include "gst/elements/watch/view/look.h"

#include "gst/vectors.h"
#include <math.h>
#include <string.h>

#define MARGIN WATCH_PLANE_MARGIN
#define COLUMNS WATCH_SHAPE_COLUMNS
#define ROWS WATCH_SHAPE_ROWS
#define SIDE WATCH_BLOCK_SIDE

/* White noise leaves this much in the middle scale for each part that it has in the fine one. */
#define NOISE_IN_MIDDLE 0.19F
/* This share of the blocks has hardly any fine detail but noise, whose RMS is at most this. */
#define CALM_SHARE 0.15F
#define MAX_NOISE 0.012F
/* Aligning counts detail up to this height only, so that a caption cannot outvote the scene. */
#define ALIGNED_HEIGHT 0.01F
/* The correlation at which a shifted block is the same thing. */
#define FOUND_NEARBY 0.8F

G_STATIC_ASSERT(WATCH_MAX_SHIFT <= MARGIN && ROWS == SIDE * WATCH_BLOCK_ROWS &&
                COLUMNS == SIDE * WATCH_BLOCK_COLUMNS);

#define ROW(plane, y) (&(plane)[MARGIN + (y)][MARGIN])

/* ---- Scales ---- */

static void repeat_edges(WatchPlane plane) {
  for (int y = 0; y < ROWS; y++) {
    float *row = ROW(plane, y);
    for (int x = 1; x <= MARGIN; x++) {
      row[-x] = row[0];
      row[COLUMNS - 1 + x] = row[COLUMNS - 1];
    }
  }
  for (int y = 0; y < MARGIN; y++) {
    memcpy(plane[y], plane[MARGIN], sizeof *plane);
    memcpy(plane[MARGIN + ROWS + y], plane[MARGIN + ROWS - 1], sizeof *plane);
  }
}

/* Gives `broad` the mean of the 5 by 5 points around each point, and `detail` the rest. */
static void separate(WatchPlane plane, WatchPlane detail, WatchPlane broad) {
  for (int y = 0; y < ROWS; y++) {
    float down[COLUMNS + 2 * MARGIN];
    for (int x = 0; x < COLUMNS + 2 * MARGIN; x++)
      down[x] = plane[MARGIN + y - 2][x] + plane[MARGIN + y - 1][x] + plane[MARGIN + y][x] +
                plane[MARGIN + y + 1][x] + plane[MARGIN + y + 2][x];
    for (int x = MARGIN; x < MARGIN + COLUMNS; x++) {
      float mean = (down[x - 2] + down[x - 1] + down[x] + down[x + 1] + down[x + 2]) * (1.0F / 25);
      detail[MARGIN + y][x] = plane[MARGIN + y][x] - mean;
      broad[MARGIN + y][x] = mean;
    }
  }
  repeat_edges(detail);
  repeat_edges(broad);
}

/* The square of how far each mean lies from that of its four neighbours. */
static void square_fine_detail(const WatchSurvey *survey, int y, float *restrict squares) {
  const float *above = survey->means[MAX(y - 1, 0)];
  const float *row = survey->means[y];
  const float *below = survey->means[MIN(y + 1, WATCH_SURVEY_ROWS - 1)];
  for (int x = 1; x < WATCH_SURVEY_COLUMNS - 1; x++) {
    float detail = row[x] - (row[x - 1] + row[x + 1] + above[x] + below[x]) * 0.25F;
    squares[x] = detail * detail;
  }
  squares[0] = squares[1];
  squares[WATCH_SURVEY_COLUMNS - 1] = squares[WATCH_SURVEY_COLUMNS - 2];
}

static void halve(const float *upper, const float *lower, float *restrict half) {
  for (int x = 0; x < COLUMNS; x++)
    half[x] = (upper[2 * x] + lower[2 * x] + (upper[2 * x + 1] + lower[2 * x + 1])) * 0.25F;
}

/* A block with a hole has no say. The hole takes the level beside it, so that its rim is no edge
 * for the blocks around. */
static void fill_holes(WatchScales *scales) {
  for (int y = 0; y < ROWS; y++) {
    float *level = ROW(scales->level, y);
    int first = 0;
    while (first < COLUMNS && isnan(level[first]))
      first++;
    for (int x = 0; x < COLUMNS; x++) {
      float *fine = ROW(scales->fine_squares, y) + x;
      *fine = isnan(*fine) ? 0 : *fine;
      if (!isnan(level[x]))
        continue;
      scales->is_masked[y / SIDE * WATCH_BLOCK_COLUMNS + x / SIDE] = TRUE;
      if (first < COLUMNS)
        level[x] = level[x < first ? first : x - 1];
      else
        level[x] = y > 0 ? ROW(scales->level, y - 1)[x] : 0;
    }
  }
}

GST_NPP_VECTORISED void watch_scales_split(WatchScales *scales, const WatchSurvey *survey) {
  for (int y = 0; y < ROWS; y++) {
    float squares[2][WATCH_SURVEY_COLUMNS];
    square_fine_detail(survey, 2 * y, squares[0]);
    square_fine_detail(survey, 2 * y + 1, squares[1]);
    halve(squares[0], squares[1], ROW(scales->fine_squares, y));
    halve(survey->means[2 * y], survey->means[2 * y + 1], ROW(scales->level, y));
  }
  memset(scales->is_masked, FALSE, sizeof scales->is_masked);
  if (survey->has_holes)
    fill_holes(scales);
  repeat_edges(scales->fine_squares);
  repeat_edges(scales->level);
  WatchPlane smooth, rest;
  separate(scales->level, scales->middle, smooth);
  separate(smooth, scales->coarse, rest);
}

static float clip(float detail) {
  detail = detail < ALIGNED_HEIGHT ? detail : ALIGNED_HEIGHT;
  return detail > -ALIGNED_HEIGHT ? detail : -ALIGNED_HEIGHT;
}

GST_NPP_VECTORISED WatchShift watch_scales_align(const WatchScales *scales, const WatchLook *look) {
  enum {
    SHIFTS = 2 * WATCH_MAX_SHIFT + 1,
    LANES = 8,
    ROW_STEP = 3
  };
  float scores[SHIFTS][SHIFTS][LANES] = {0};
  for (int y = 0; y < ROWS; y += ROW_STEP) {
    float known[COLUMNS], seen[COLUMNS + 2 * WATCH_MAX_SHIFT];
    for (int x = 0; x < COLUMNS; x++)
      known[x] = clip(look->shape[y][x]);
    for (int down = 0; down < SHIFTS; down++) {
      for (int x = 0; x < COLUMNS + 2 * WATCH_MAX_SHIFT; x++)
        seen[x] = clip(ROW(scales->middle, y + down - WATCH_MAX_SHIFT)[x - WATCH_MAX_SHIFT]);
      for (int right = 0; right < SHIFTS; right++) {
        for (int x = 0; x < COLUMNS; x += LANES) {
          for (int lane = 0; lane < LANES; lane++)
            scores[down][right][lane] += known[x + lane] * seen[x + right + lane];
        }
      }
    }
  }
  WatchShift best = {0};
  float best_score = 0;
  for (int i = 0; i < SHIFTS * SHIFTS; i++) {
    float score = 0;
    for (int lane = 0; lane < LANES; lane++)
      score += scores[i / SHIFTS][i % SHIFTS][lane];
    if (score > best_score) {
      best_score = score;
      best = (WatchShift){i % SHIFTS - WATCH_MAX_SHIFT, i / SHIFTS - WATCH_MAX_SHIFT};
    }
  }
  return best;
}

/* ---- Looks ---- */

/* `columns` are totals down a row of blocks. */
static float mean_of_block(const float *columns, int block_column) {
  float sum = 0;
  for (int x = 0; x < SIDE; x++)
    sum += columns[block_column * SIDE + x];
  return sum * (1.0F / (SIDE * SIDE));
}

GST_NPP_VECTORISED void watch_look_take(WatchLook *restrict look, const WatchScales *scales,
                                        WatchShift shift) {
  for (int row = 0; row < WATCH_BLOCK_ROWS; row++) {
    float level[COLUMNS] = {0}, fine[COLUMNS] = {0}, middle[COLUMNS] = {0}, coarse[COLUMNS] = {0};
    for (int y = row * SIDE; y < (row + 1) * SIDE; y++) {
      for (int x = 0; x < COLUMNS; x++) {
        float detail = ROW(scales->middle, y + shift.y)[x + shift.x];
        float broad = ROW(scales->coarse, y + shift.y)[x + shift.x];
        look->shape[y][x] = detail;
        level[x] += ROW(scales->level, y + shift.y)[x + shift.x];
        fine[x] += ROW(scales->fine_squares, y + shift.y)[x + shift.x];
        middle[x] += detail * detail;
        coarse[x] += broad * broad;
      }
    }
    for (int column = 0; column < WATCH_BLOCK_COLUMNS; column++) {
      int block = row * WATCH_BLOCK_COLUMNS + column;
      look->blocks[block] =
          (WatchBlock){mean_of_block(level, column), mean_of_block(fine, column),
                       mean_of_block(middle, column), mean_of_block(coarse, column)};
      /* Pure black is not to be taken for a mask. */
      look->blocks[block].middle += WATCH_TINY_POWER;
      if (scales->is_masked[block])
        look->blocks[block] = (WatchBlock){0};
    }
  }
}

GST_NPP_VECTORISED void watch_look_correlate(const WatchLook *a, const WatchLook *b,
                                             float correlations[WATCH_BLOCKS]) {
  for (int row = 0; row < WATCH_BLOCK_ROWS; row++) {
    float products[COLUMNS] = {0}, a_squares[COLUMNS] = {0}, b_squares[COLUMNS] = {0};
    for (int y = row * SIDE; y < (row + 1) * SIDE; y++) {
      for (int x = 0; x < COLUMNS; x++) {
        products[x] += a->shape[y][x] * b->shape[y][x];
        a_squares[x] += a->shape[y][x] * a->shape[y][x];
        b_squares[x] += b->shape[y][x] * b->shape[y][x];
      }
    }
    for (int column = 0; column < WATCH_BLOCK_COLUMNS; column++)
      correlations[row * WATCH_BLOCK_COLUMNS + column] =
          mean_of_block(products, column) /
          sqrtf(mean_of_block(a_squares, column) * mean_of_block(b_squares, column) + 1e-20F);
  }
}

static int left_of(int block) {
  return block % WATCH_BLOCK_COLUMNS * SIDE;
}

static int top_of(int block) {
  return block / WATCH_BLOCK_COLUMNS * SIDE;
}

static gboolean is_found_at(const WatchLook *look, const WatchLook *from, int block,
                            WatchShift shift) {
  int left = left_of(block);
  int top = top_of(block);
  if (left + shift.x < 0 || left + shift.x + SIDE > COLUMNS || top + shift.y < 0 ||
      top + shift.y + SIDE > ROWS)
    return FALSE;
  float product = 0, known_squares = 0, seen_squares = 0;
  for (int y = top; y < top + SIDE; y++) {
    for (int x = left; x < left + SIDE; x++) {
      float known = from->shape[y][x];
      float seen = look->shape[y + shift.y][x + shift.x];
      product += known * seen;
      known_squares += known * known;
      seen_squares += seen * seen;
    }
  }
  return product > FOUND_NEARBY * sqrtf(known_squares * seen_squares);
}

gboolean watch_look_finds_nearby(const WatchLook *look, const WatchLook *from, int block) {
  for (int y = -SIDE; y <= SIDE; y++) {
    for (int x = -SIDE; x <= SIDE; x++) {
      if (is_found_at(look, from, block, (WatchShift){x, y}))
        return TRUE;
    }
  }
  return FALSE;
}

void watch_look_copy_block(WatchLook *to, const WatchLook *from, int block) {
  to->blocks[block] = from->blocks[block];
  for (int y = top_of(block); y < top_of(block) + SIDE; y++)
    memcpy(&to->shape[y][left_of(block)], &from->shape[y][left_of(block)], SIDE * sizeof(float));
}

/* ---- Blocks ---- */

float watch_look_noise(const WatchLook *look) {
  float fine[WATCH_BLOCKS];
  int length = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (!watch_block_is_masked(&look->blocks[block]))
      fine[length++] = look->blocks[block].fine;
  }
  return fminf(watch_rank(fine, length, CALM_SHARE), MAX_NOISE * MAX_NOISE);
}

void watch_block_remove_noise(WatchBlock *block, float noise) {
  block->fine = MAX(block->fine - noise, 0);
  block->middle =
      MAX(block->middle - NOISE_IN_MIDDLE * noise, MIN(block->middle, WATCH_TINY_POWER));
}

float watch_block_strength(const WatchBlock *block) {
  return sqrtf(MAX(block->middle - NOISE_IN_MIDDLE * block->fine, 0));
}

GST_NPP_VECTORISED float watch_rank(const float *values, int length, float share) {
  int reached[WATCH_BLOCKS] = {0};
  for (int voter = 0; voter < length; voter++) {
    for (int i = 0; i < length; i++)
      reached[i] += values[voter] <= values[i];
  }
  float lowest = INFINITY;
  for (int i = 0; i < length; i++)
    lowest = MIN(lowest, (float)reached[i] > share * (float)length ? values[i] : INFINITY);
  return length > 0 ? lowest : 0;
}
