#include "tools/files/thumbnail.h"

#include "tools/files/plane.h"
#include "tools/reader/nvdec.h"

#define SIDE THUMBNAIL_SIDE
#define CELLS (SIDE * SIDE)
#define ROWS_OF_CELL 4
/* Eight sums let the compiler vectorise without reordering any. */
#define LANES 8

/* In pieces of a fixed length, which the compiler vectorises. */
static void add_row(guint32 *restrict sums, Plane luma, int y) {
  enum {
    PIECE = 16
  };
  const guint8 *restrict bytes = luma.data + y * luma.stride;
  int x = 0;
  for (; luma.bytes == 1 && x + PIECE <= luma.width; x += PIECE)
    for (size_t i = 0; i < PIECE; i++)
      (sums + x)[i] += (bytes + x)[i];
  for (; x < luma.width; x++)
    sums[x] += plane_get(luma, x, y);
}

/* A picture smaller than the thumbnail repeats its samples. */
static void find_means(Plane luma, int row, float *means) {
  int top = luma.height * row / SIDE;
  int bottom = MAX(luma.height * (row + 1) / SIDE, top + 1);
  g_autofree guint32 *sums = g_new0(guint32, luma.width);
  for (int y = top; y < bottom; y++)
    add_row(sums, luma, y);
  for (int column = 0; column < SIDE; column++) {
    int left = luma.width * column / SIDE;
    int right = MAX(luma.width * (column + 1) / SIDE, left + 1);
    /* At most 2^10 columns of 2^3 rows of 16 bits. */
    guint32 sum = 0;
    for (int x = left; x < right; x++)
      sum += sums[x];
    means[column] = (float)sum / (float)((right - left) * (bottom - top));
  }
}

/* `luma` is the picture's, or a few of its rows. */
static void fill(Thumbnail *thumbnail, Plane luma, const AVFrame *picture, Turn turn) {
  int depth = format_get_samples(picture->format).depth;
  int white = picture->color_range == AVCOL_RANGE_JPEG ? (1 << depth) - 1 : 219 << (depth - 8);
  white <<= av_pix_fmt_desc_get(picture->format)->comp[0].shift;
  float levels[SIDE][SIDE];
  for (int row = 0; row < SIDE; row++)
    find_means(luma, row, levels[row]);
  float mean = 0;
  for (int i = 0; i < CELLS; i++) {
    int across = turn & TURN_FLIP_X ? SIDE - 1 - i % SIDE : i % SIDE;
    int down = turn & TURN_FLIP_Y ? SIDE - 1 - i / SIDE : i / SIDE;
    float level = turn & TURN_TRANSPOSE ? levels[across][down] : levels[down][across];
    thumbnail->cells[i] = level / (float)white;
    mean += thumbnail->cells[i] / CELLS;
  }
  for (int i = 0; i < CELLS; i++)
    thumbnail->cells[i] -= mean;
}

/* Only these rows of a frame leave the GPU, which makes the same thumbnail as the CPU does. */
gboolean thumbnail_make(Thumbnail *thumbnail, Scaler *scaler, const Frame *frame, GError **error) {
  int row_step = MAX(frame->picture->height / (SIDE * ROWS_OF_CELL), 1);
  g_autoptr(Frame) copy = frame_copy(frame);
  Samples samples = format_get_samples(frame->picture->format);
  enum AVPixelFormat format =
      samples.family == FAMILY_RGB ? AV_PIX_FMT_GRAY8 : planar_of(frame->picture->format);
  if (frame->on_gpu
          ? !frame_replace(copy, nvdec_download(&scaler->downloads, frame, row_step, error))
          : !scaler_repack(scaler, copy, format, error))
    return FALSE;
  Plane luma = plane_of(copy->picture, 0);
  if (!frame->on_gpu) {
    luma.stride *= row_step;
    luma.height /= row_step;
  }
  fill(thumbnail, luma, copy->picture, copy->turn);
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
