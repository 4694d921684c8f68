#include "tools/reader/frame.h"

#include <libavutil/imgutils.h>
#include <math.h>

#include "tools/common/text.h"

/* libswscale works in whole vectors, and FFmpeg 4 gives gray a palette after its plane. */
#define ALIGNMENT 64
#define PADDING (AVPALETTE_SIZE + ALIGNMENT)

/* A point (x, y) is shown at (ax + cy, bx + dy). */
Turn turn_of(const int32_t *matrix) {
  double a = matrix[0];
  double b = matrix[1];
  double c = matrix[3];
  double d = matrix[4];
  if (fabs(a) + fabs(d) >= fabs(b) + fabs(c))
    return (a < 0 ? TURN_FLIP_X : 0) | (d < 0 ? TURN_FLIP_Y : 0);
  return TURN_TRANSPOSE | (c < 0 ? TURN_FLIP_X : 0) | (b < 0 ? TURN_FLIP_Y : 0);
}

Frame *frame_new(AVFrame *picture) {
  Frame *frame = g_new(Frame, 1);
  *frame = (Frame){picture};
  return frame;
}

AVFrame *picture_describe(const AVFrame *like, enum AVPixelFormat format, int width, int height) {
  AVFrame *picture = av_frame_alloc();
  picture->format = format;
  picture->width = width;
  picture->height = height;
  picture->color_range = like->color_range;
  picture->colorspace = like->colorspace;
  picture->color_trc = like->color_trc;
  return picture;
}

Frame *frame_copy(const Frame *frame) {
  const AVFrame *picture = frame->picture;
  Frame *copy = g_memdup2(frame, sizeof *frame);
  copy->picture = frame->on_gpu
                      ? picture_describe(picture, picture->format, picture->width, picture->height)
                      : av_frame_clone(picture);
  if (frame->on_gpu)
    gst_buffer_ref(frame->on_gpu);
  return copy;
}

void frame_free(Frame *frame) {
  av_frame_free(&frame->picture);
  gst_clear_buffer(&frame->on_gpu);
  g_free(frame);
}

gboolean frame_replace(Frame *frame, AVFrame *picture) {
  if (!picture)
    return FALSE;
  av_frame_free(&frame->picture);
  gst_clear_buffer(&frame->on_gpu);
  frame->picture = picture;
  return TRUE;
}

void stock_clear(Stock *stock) {
  av_buffer_pool_uninit(&stock->buffers);
}

AVFrame *stock_new_picture(Stock *stock, const AVFrame *like, enum AVPixelFormat format, int width,
                           int height, GError **error) {
  g_autoptr(AVFrame) picture = picture_describe(like, format, width, height);
  int room = FFALIGN(width, ALIGNMENT);
  int size = av_image_get_buffer_size(format, room, height, ALIGNMENT);
  if (size > 0 && (!stock->buffers || stock->size != size)) {
    stock_clear(stock);
    *stock = (Stock){av_buffer_pool_init(size + PADDING, NULL), size};
  }
  picture->buf[0] = size > 0 && stock->buffers ? av_buffer_pool_get(stock->buffers) : NULL;
  if (!picture->buf[0]) {
    fail(error, "Out of memory for a picture of %dx%d", width, height);
    return NULL;
  }
  av_image_fill_arrays(picture->data, picture->linesize, picture->buf[0]->data, format, room,
                       height, ALIGNMENT);
  return g_steal_pointer(&picture);
}

AVFrame *picture_new(const AVFrame *like, enum AVPixelFormat format, int width, int height,
                     GError **error) {
  Stock stock = {0};
  AVFrame *picture = stock_new_picture(&stock, like, format, width, height, error);
  stock_clear(&stock);
  return picture;
}
