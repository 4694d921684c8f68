#include "tools/reader/scaler.h"

#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#include "tools/common/text.h"
#include "tools/reader/formats.h"
#include "tools/reader/nvdec.h"

Shape shape_of(const AVFrame *picture) {
  return (Shape){picture->width, picture->height, picture->format, picture->color_range,
                 picture->colorspace};
}

gboolean shape_equal(Shape a, Shape b) {
  return memcmp(&a, &b, sizeof a) == 0;
}

void scaler_clear(Scaler *scaler) {
  g_clear_pointer(&scaler->context, sws_freeContext);
  stock_clear(&scaler->downloads);
  stock_clear(&scaler->results);
}

/* The ranges are set before the start, or a change of range alone would be taken for a copy. */
static struct SwsContext *new_context(Shape from, Shape to) {
  Family from_family = format_get_samples(from.format).family;
  Family to_family = format_get_samples(to.format).family;
  gboolean from_rgb = from_family == FAMILY_RGB;
  gboolean to_rgb = to_family == FAMILY_RGB;
  /* libswscale takes all gray for full range, so the other side must seem so too. */
  gboolean stays_gray =
      (from_family == FAMILY_GRAY || to_family == FAMILY_GRAY) && from.range == to.range;
  int from_full = from.range == AVCOL_RANGE_JPEG || stays_gray;
  int to_full = to.range == AVCOL_RANGE_JPEG || stays_gray;
  const struct {
    const char *name;
    int value;
  } options[] = {
      {"srcw", from.width},
      {"srch", from.height},
      {"src_format", from.format},
      {"src_range", from_full},
      {"dstw", to.width},
      {"dsth", to.height},
      {"dst_format", to.format},
      {"dst_range", to_full},
      {"sws_flags",
       SWS_BICUBIC | SWS_BITEXACT | SWS_ACCURATE_RND | (to_rgb ? SWS_FULL_CHR_H_INT : 0)},
  };
  struct SwsContext *context = sws_alloc_context();
  for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
    av_opt_set_int(context, options[i].name, options[i].value, 0);
  if (sws_init_context(context, NULL, NULL) < 0) {
    sws_freeContext(context);
    return NULL;
  }
  const int *matrix = sws_getCoefficients(from_rgb ? to.matrix : from.matrix);
  if (from_rgb != to_rgb)
    sws_setColorspaceDetails(context, matrix, from_full, matrix, to_full, 0, 1 << 16, 1 << 16);
  return context;
}

static gboolean prepare(Scaler *scaler, Shape from, Shape to, GError **error) {
  if (!scaler->context || !shape_equal(scaler->from, from) || !shape_equal(scaler->to, to)) {
    sws_freeContext(scaler->context);
    *scaler = (Scaler){new_context(from, to), from, to, scaler->downloads, scaler->results};
  }
  return scaler->context ||
         fail(error, "FFmpeg cannot convert %dx%d %s to %dx%d %s", from.width, from.height,
              format_get_name(from.format), to.width, to.height, format_get_name(to.format));
}

static gboolean run(Scaler *scaler, Frame *frame, Shape to, GError **error) {
  const AVFrame *from = frame->picture;
  if (!prepare(scaler, shape_of(from), to, error))
    return FALSE;
  g_autoptr(AVFrame) picture =
      stock_new_picture(&scaler->results, from, to.format, to.width, to.height, error);
  if (!picture)
    return FALSE;
  picture->color_range = to.range;
  picture->colorspace = to.matrix;
  return sws_scale(scaler->context, (const uint8_t *const *)from->data, from->linesize, 0,
                   from->height, picture->data, picture->linesize) > 0
             ? frame_replace(frame, g_steal_pointer(&picture))
             : fail(error, "A frame could not be read for conversion");
}

gboolean scaler_convert(Scaler *scaler, Frame *frame, Shape to, GError **error) {
  if (frame->on_gpu && !frame_replace(frame, nvdec_download(&scaler->downloads, frame, 1, error)))
    return FALSE;
  return shape_equal(shape_of(frame->picture), to) || run(scaler, frame, to, error);
}

gboolean scaler_repack(Scaler *scaler, Frame *frame, enum AVPixelFormat format, GError **error) {
  Shape to = shape_of(frame->picture);
  to.format = format;
  return scaler_convert(scaler, frame, to, error);
}
