#include "tools/files/thumbnail.h"

#include "tools/files/plane.h"

#define SIDE THUMBNAIL_SIDE
#define CELLS (SIDE * SIDE)
#define ROWS_OF_CELL 4
/* Eight sums let the compiler vectorise without reordering any. */
#define LANES 8

/* Of evenly spaced rows. A picture smaller than the thumbnail repeats its samples. */
static float cell_mean(Plane luma, int column, int row) {
  int left = luma.width * column / SIDE;
  int top = luma.height * row / SIDE;
  int right = MAX(luma.width * (column + 1) / SIDE, left + 1);
  int bottom = MAX(luma.height * (row + 1) / SIDE, top + 1);
  int step = MAX((bottom - top) / ROWS_OF_CELL, 1);
  /* At most 2^10 columns of 2^3 rows of 16 bits. */
  guint32 sum = 0;
  int count = 0;
  for (int y = top + step / 2; y < bottom; y += step, count += right - left)
    for (int x = left; x < right; x++)
      sum += plane_get(luma, x, y);
  return (float)sum / (float)count;
}

static void fill(Thumbnail *thumbnail, const AVFrame *picture, Turn turn) {
  Plane luma = plane_of(picture, 0);
  int depth = format_get_samples(picture->format).depth;
  float white = picture->color_range == AVCOL_RANGE_JPEG ? (1 << depth) - 1 : 219 << (depth - 8);
  float mean = 0;
  for (int i = 0; i < CELLS; i++) {
    int across = turn & TURN_FLIP_X ? SIDE - 1 - i % SIDE : i % SIDE;
    int down = turn & TURN_FLIP_Y ? SIDE - 1 - i / SIDE : i / SIDE;
    float level =
        turn & TURN_TRANSPOSE ? cell_mean(luma, down, across) : cell_mean(luma, across, down);
    thumbnail->cells[i] = level / white;
    mean += level / white / CELLS;
  }
  for (int i = 0; i < CELLS; i++)
    thumbnail->cells[i] -= mean;
}

gboolean thumbnail_make(Thumbnail *thumbnail, Scaler *scaler, const Frame *frame, GError **error) {
  g_autoptr(Frame) copy = frame_copy(frame);
  Samples samples = format_get_samples(frame->picture->format);
  enum AVPixelFormat format =
      samples.family == FAMILY_RGB ? AV_PIX_FMT_GRAY8 : planar_of(frame->picture->format);
  if (!scaler_repack(scaler, copy, format, error))
    return FALSE;
  fill(thumbnail, copy->picture, copy->turn);
  return TRUE;
}

void thumbnail_average(Thumbnail *restrict mean, guint count, const Thumbnail *a,
                       const Thumbnail *b) {
  float weight = 1 / (float)count;
  for (int i = 0; i < CELLS; i++)
    mean->cells[i] += weight * (a->cells[i] - b->cells[i] - mean->cells[i]);
}

double thumbnail_distance(const Thumbnail *a, const Thumbnail *b, const Thumbnail *usual) {
  float lanes[LANES] = {0};
  for (int i = 0; i < CELLS; i += LANES) {
    for (int lane = 0; lane < LANES; lane++) {
      float difference = a->cells[i + lane] - b->cells[i + lane] - usual->cells[i + lane];
      lanes[lane] += difference * difference;
    }
  }
  double sum = 0;
  for (int lane = 0; lane < LANES; lane++)
    sum += lanes[lane];
  return sum / CELLS;
}
