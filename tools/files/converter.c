#include "tools/files/converter.h"

#include "tools/files/matrix.h"
#include "tools/files/plane.h"
#include "tools/files/upright.h"
#include "tools/reader/nvdec.h"

/* A video that changes its size all the time is not told size by size. */
#define MAX_SENTENCES 16

struct Converter {
  Scaler turners[2], unpackers[2], resampler, packer;
  NvdecPool *uploads;
  GPtrArray *sentences; /* of the pair at hand */
};

Converter *converter_new(void) {
  return g_new0(Converter, 1);
}

void converter_free(Converter *converter) {
  for (size_t i = 0; i < 2; i++) {
    scaler_clear(&converter->turners[i]);
    scaler_clear(&converter->unpackers[i]);
  }
  scaler_clear(&converter->resampler);
  scaler_clear(&converter->packer);
  g_clear_pointer(&converter->uploads, nvdec_pool_free);
  g_free(converter);
}

void converter_merge_sentences(GPtrArray *all, const GPtrArray *sentences) {
  for (guint i = 0; i < sentences->len && all->len < MAX_SENTENCES; i++)
    if (!g_ptr_array_find_with_equal_func(all, sentences->pdata[i], g_str_equal, NULL))
      g_ptr_array_add(all, g_strdup(sentences->pdata[i]));
}

/* Returns TRUE, for "there was something to tell". */
static gboolean G_GNUC_PRINTF(2, 3) tell(Converter *converter, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(converter->sentences, g_strdup_vprintf(format, arguments));
  va_end(arguments);
  return TRUE;
}

static gboolean tell_change(Converter *converter, const char *from, const char *to) {
  return tell(converter, "The distorted video was converted from %s to %s", from, to);
}

static const char *name_colours(Samples samples) {
  static const char *const subsamplings[3][3] = {
      {"4:4:4", "4:4:0"}, {"4:2:2", "4:2:0"}, {"4:1:1", NULL, "4:1:0"}};
  if (samples.family != FAMILY_YUV)
    return samples.family == FAMILY_RGB ? "RGB" : "gray";
  return subsamplings[samples.x_shift][samples.y_shift];
}

static const char *name_range(const AVFrame *picture) {
  return picture->color_range == AVCOL_RANGE_JPEG ? "full range" : "limited range";
}

static const char *name_matrix(const AVFrame *picture) {
  switch (picture->colorspace) {
  case AVCOL_SPC_BT709:
    return "the BT.709 matrix";
  case AVCOL_SPC_BT2020_NCL:
  case AVCOL_SPC_BT2020_CL:
    return "the BT.2020 matrix";
  case AVCOL_SPC_SMPTE240M:
    return "the SMPTE 240M matrix";
  case AVCOL_SPC_FCC:
    return "the FCC matrix";
  default:
    return "the BT.601 matrix";
  }
}

static gboolean is_hdr(enum AVColorTransferCharacteristic transfer) {
  return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

static void tell_of_transfers(Converter *converter, enum AVColorTransferCharacteristic from,
                              enum AVColorTransferCharacteristic to) {
  if (from != to && (is_hdr(from) || is_hdr(to)))
    tell(converter, "The distorted video's transfer curve, %s, was NOT converted to %s",
         av_color_transfer_name(from), av_color_transfer_name(to));
}

/* Tells all but a change of matrix, and returns whether there is any. */
static gboolean needs_resampling(Converter *converter, const AVFrame *from, const AVFrame *to) {
  Samples has = format_get_samples(from->format);
  Samples wants = format_get_samples(to->format);
  gboolean is_needed = FALSE;
  if (from->width != to->width || from->height != to->height)
    is_needed = tell(converter, "The distorted video was scaled from %dx%d to %dx%d, bicubically",
                     from->width, from->height, to->width, to->height);
  if (has.depth != wants.depth)
    is_needed = tell(converter, "The distorted video was converted from %d to %d bits", has.depth,
                     wants.depth);
  gboolean has_rgb = has.family == FAMILY_RGB || wants.family == FAMILY_RGB;
  if (has_rgb && has.family != wants.family)
    return tell(converter, "The distorted video was converted from %s to %s with %s",
                name_colours(has), name_colours(wants),
                name_matrix(has.family == FAMILY_RGB ? to : from));
  if (!g_str_equal(name_colours(has), name_colours(wants)))
    is_needed = tell_change(converter, name_colours(has), name_colours(wants));
  if (from->color_range != to->color_range &&
      (has.family == FAMILY_YUV || wants.family == FAMILY_YUV))
    is_needed = tell_change(converter, name_range(from), name_range(to));
  return is_needed;
}

static gboolean is_yuv(const AVFrame *picture) {
  return format_get_samples(picture->format).family == FAMILY_YUV;
}

static gboolean turn(Converter *converter, Scaler *scaler, Frame *frame, const char *whose,
                     GError **error) {
  if (frame->turn)
    tell(converter, "The %s was %s, as it is shown", whose, upright_describe(frame->turn));
  frame->field = FIELD_NONE;
  return upright_turn(scaler, frame, error);
}

/* Always from planes, since libswscale rounds otherwise from the layout that NVDEC gives. */
static gboolean change_samples(Converter *converter, Frame *frame, const AVFrame *like,
                               GError **error) {
  gboolean both_yuv = is_yuv(frame->picture) && is_yuv(like);
  gboolean resamples = needs_resampling(converter, frame->picture, like);
  gboolean rematrixes = both_yuv && matrix_differs(frame->picture->colorspace, like->colorspace) &&
                        tell_change(converter, name_matrix(frame->picture), name_matrix(like));
  tell_of_transfers(converter, frame->picture->color_trc, like->color_trc);
  if (!resamples && !rematrixes)
    return TRUE;
  Shape shape = shape_of(like);
  shape.format = planar_of(like->format);
  shape.matrix = both_yuv ? frame->picture->colorspace : like->colorspace;
  return scaler_repack(&converter->unpackers[1], frame, planar_of(frame->picture->format), error) &&
         scaler_convert(&converter->resampler, frame, shape, error) &&
         (!rematrixes || matrix_convert(frame, like->colorspace, error));
}

/* A pair is measured where its distorted frame is, and a reference can only be brought to the GPU.
 */
static gboolean match_layouts(Converter *converter, Frame *reference, Frame *distorted,
                              GError **error) {
  if (reference->on_gpu && !distorted->on_gpu)
    return scaler_repack(&converter->packer, distorted, reference->picture->format, error) &&
           nvdec_upload(&converter->uploads, distorted, error);
  if (reference->picture->format == distorted->picture->format)
    return TRUE;
  if (distorted->on_gpu)
    return scaler_repack(&converter->packer, reference, distorted->picture->format, error);
  enum AVPixelFormat planar = planar_of(reference->picture->format);
  return scaler_repack(&converter->unpackers[0], reference, planar, error) &&
         scaler_repack(&converter->packer, distorted, planar, error);
}

gboolean converter_may_take_time(const Frame *reference, const Frame *distorted) {
  Shape wanted = shape_of(reference->picture);
  Shape own = shape_of(distorted->picture);
  if (!matrix_differs(own.matrix, wanted.matrix))
    own.matrix = wanted.matrix;
  return reference->turn || distorted->turn || !shape_equal(own, wanted);
}

gboolean converter_match(Converter *converter, Frame *reference, Frame *distorted,
                         GPtrArray *sentences, GError **error) {
  converter->sentences = sentences;
  return turn(converter, &converter->turners[0], reference, "reference", error) &&
         turn(converter, &converter->turners[1], distorted, "distorted video", error) &&
         change_samples(converter, distorted, reference->picture, error) &&
         match_layouts(converter, reference, distorted, error);
}
