#include "tools/files/upright.h"

#include <libavutil/imgutils.h>

#include "tools/files/plane.h"

/* Columns are read in strips this wide, so that their rows stay in the cache. */
#define STRIP 32

const char *upright_describe(Turn turn) {
  static const char *const names[] = {
      [0] = "as stored",
      [TURN_FLIP_X] = "mirrored",
      [TURN_FLIP_Y] = "flipped upside down",
      [TURN_FLIP_X | TURN_FLIP_Y] = "rotated by 180 degrees",
      [TURN_TRANSPOSE | TURN_FLIP_X] = "rotated by 90 degrees clockwise",
      [TURN_TRANSPOSE | TURN_FLIP_Y] = "rotated by 90 degrees anticlockwise",
      [TURN_TRANSPOSE] = "rotated by 90 degrees clockwise and mirrored",
      [TURN_TRANSPOSE | TURN_FLIP_X | TURN_FLIP_Y] =
          "rotated by 90 degrees anticlockwise and mirrored",
  };
  return names[turn];
}

static void turn_plane(Plane from, Plane to, Turn turn) {
  int strip = turn & TURN_TRANSPOSE ? STRIP : to.width;
  for (int left = 0; left < to.width; left += strip) {
    for (int y = 0; y < to.height; y++) {
      int down = turn & TURN_FLIP_Y ? to.height - 1 - y : y;
      for (int x = left; x < MIN(left + strip, to.width); x++) {
        int across = turn & TURN_FLIP_X ? to.width - 1 - x : x;
        plane_set(to, x, y,
                  turn & TURN_TRANSPOSE ? plane_get(from, down, across)
                                        : plane_get(from, across, down));
      }
    }
  }
}

/* 4:2:2 on its side is 4:4:0. Where FFmpeg has no such format, this has finer chroma. */
static enum AVPixelFormat transpose_format(enum AVPixelFormat format) {
  Samples samples = format_get_samples(format);
  return format_find_planar(
      (Samples){samples.family, samples.depth, samples.y_shift, samples.x_shift});
}

gboolean upright_turn(Scaler *scaler, Frame *frame, GError **error) {
  if (!frame->turn)
    return TRUE;
  gboolean transposes = (frame->turn & TURN_TRANSPOSE) != 0;
  enum AVPixelFormat stored = planar_of(frame->picture->format);
  enum AVPixelFormat shown = transposes ? transpose_format(stored) : stored;
  if (!scaler_repack(scaler, frame, transposes ? transpose_format(shown) : shown, error))
    return FALSE;
  const AVFrame *from = frame->picture;
  AVFrame *to = picture_new(from, shown, transposes ? from->height : from->width,
                            transposes ? from->width : from->height, error);
  for (int plane = 0; to && plane < av_pix_fmt_count_planes(shown); plane++)
    turn_plane(plane_of(from, plane), plane_of(to, plane), frame->turn);
  frame->turn = 0;
  return frame_replace(frame, to);
}

gboolean upright_can_weave(const Frame *first, const Frame *second) {
  return first->field && second->field && first->field != second->field &&
         shape_equal(shape_of(first->picture), shape_of(second->picture));
}

static void copy_field(const Frame *field, AVFrame *whole) {
  for (int plane = 0; plane < av_pix_fmt_count_planes(whole->format); plane++) {
    Plane from = plane_of(field->picture, plane);
    Plane to = plane_of(whole, plane);
    int first_row = field->field == FIELD_BOTTOM;
    av_image_copy_plane(to.data + first_row * to.stride, 2 * (int)to.stride, from.data,
                        (int)from.stride, from.width * from.bytes, (to.height + !first_row) / 2);
  }
}

gboolean upright_weave(Frame *first, const Frame *second, GError **error) {
  const AVFrame *field = first->picture;
  AVFrame *whole = picture_new(field, field->format, field->width, 2 * field->height, error);
  if (!whole)
    return FALSE;
  copy_field(first, whole);
  copy_field(second, whole);
  first->field = FIELD_NONE;
  first->index /= 2;
  first->duration += second->duration;
  return frame_replace(first, whole);
}
