#include "tools/reader/frame.h"

#include "tools/common/text.h"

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

AVFrame *picture_new(const AVFrame *like, enum AVPixelFormat format, int width, int height,
                     GError **error) {
  g_autoptr(AVFrame) picture = picture_describe(like, format, width, height);
  if (av_frame_get_buffer(picture, 0) >= 0)
    return g_steal_pointer(&picture);
  fail(error, "Out of memory for a picture of %dx%d", width, height);
  return NULL;
}
