#include "tools/reader/formats.h"

#include <libavutil/imgutils.h>

#define SAME(ffmpeg, gstreamer)                                                                    \
  { AV_PIX_FMT_##ffmpeg, GST_VIDEO_FORMAT_##gstreamer }

static const struct {
  enum AVPixelFormat ffmpeg;
  GstVideoFormat gstreamer;
} same_layouts[] = {
    SAME(YUV420P, I420),
    SAME(YUV422P, Y42B),
    SAME(YUV444P, Y444),
    SAME(YUVA420P, A420),
    SAME(YUV420P10LE, I420_10LE),
    SAME(YUV422P10LE, I422_10LE),
    SAME(YUV444P10LE, Y444_10LE),
    SAME(YUV420P12LE, I420_12LE),
    SAME(YUV422P12LE, I422_12LE),
    SAME(YUV444P12LE, Y444_12LE),
    SAME(YUV444P16LE, Y444_16LE),
    SAME(YUVA420P10LE, A420_10LE),
    SAME(YUVA422P10LE, A422_10LE),
    SAME(YUVA444P10LE, A444_10LE),
    SAME(NV12, NV12),
    SAME(NV21, NV21),
    SAME(P010LE, P010_10LE),
    SAME(YUYV422, YUY2),
    SAME(UYVY422, UYVY),
    SAME(GRAY8, GRAY8),
    SAME(GRAY16LE, GRAY16_LE),
    SAME(GRAY16BE, GRAY16_BE),
    SAME(RGB24, RGB),
    SAME(BGR24, BGR),
    SAME(RGB0, RGBx),
    SAME(BGR0, BGRx),
    SAME(RGBA, RGBA),
    SAME(BGRA, BGRA),
    SAME(ARGB, ARGB),
    SAME(ABGR, ABGR),
    SAME(GBRP, GBR),
    SAME(GBRAP, GBRA),
    SAME(GBRP10LE, GBR_10LE),
    SAME(GBRP12LE, GBR_12LE),
    SAME(GBRAP10LE, GBRA_10LE),
    SAME(GBRAP12LE, GBRA_12LE),
};

/* Other planar formats travel under the name of one with the same planes, and the caps give the
 * true depth and subsampling. By family, alpha, and bytes to a sample. */
static const GstVideoFormat carriers[][2][2] = {
    [FAMILY_GRAY] = {{GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_GRAY16_LE}},
    [FAMILY_YUV] = {{GST_VIDEO_FORMAT_Y444, GST_VIDEO_FORMAT_Y444_16LE},
                    {GST_VIDEO_FORMAT_A420, GST_VIDEO_FORMAT_A444_10LE}},
    [FAMILY_RGB] = {{GST_VIDEO_FORMAT_GBR, GST_VIDEO_FORMAT_GBR_12LE},
                    {GST_VIDEO_FORMAT_GBRA, GST_VIDEO_FORMAT_GBRA_12LE}},
};

Samples format_get_samples(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
  int depth = CLAMP(layout->comp[0].depth, 8, 16);
  gboolean has_alpha = (layout->flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  /* A sensor's mosaic gives each colour a share of the sample's bits. */
  if (layout->flags & AV_PIX_FMT_FLAG_BAYER)
    return (Samples){FAMILY_RGB, 8 * layout->comp[0].step};
  if (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
      g_str_has_prefix(layout->name, "xyz"))
    return (Samples){FAMILY_RGB, depth, .has_alpha = has_alpha};
  if (layout->nb_components < 3)
    return (Samples){FAMILY_GRAY, depth};
  return (Samples){FAMILY_YUV, depth, layout->log2_chroma_w, layout->log2_chroma_h, has_alpha};
}

/* Whole numbers in the low bits of little-endian words, with a plane for each component. */
static gboolean is_plain_planar(enum AVPixelFormat format) {
  const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
  const uint64_t plain = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
  /* FFmpeg 4 marks 8-bit gray as having a palette of sorts. */
  return format == AV_PIX_FMT_GRAY8 ||
         (!(layout->flags & ~plain) && av_pix_fmt_count_planes(format) == layout->nb_components &&
          layout->comp[0].shift == 0 && layout->comp[0].depth <= 16 &&
          !g_str_has_prefix(layout->name, "yuvj"));
}

enum AVPixelFormat format_find_planar(Samples samples) {
  enum AVPixelFormat best = AV_PIX_FMT_NONE;
  int least_waste = G_MAXINT;
  for (const AVPixFmtDescriptor *each = NULL; (each = av_pix_fmt_desc_next(each));) {
    enum AVPixelFormat format = av_pix_fmt_desc_get_id(each);
    Samples held = format_get_samples(format);
    if (!is_plain_planar(format) || held.family != samples.family || held.depth < samples.depth ||
        held.x_shift > samples.x_shift || held.y_shift > samples.y_shift)
      continue;
    /* Alpha is given up before the samples are changed. */
    int waste = 2 * (held.depth - samples.depth + samples.x_shift - held.x_shift + samples.y_shift -
                     held.y_shift) +
                (held.has_alpha != samples.has_alpha);
    if (waste < least_waste) {
      best = format;
      least_waste = waste;
    }
  }
  return best;
}

GstVideoFormat format_to_gstreamer(enum AVPixelFormat format) {
  for (size_t i = 0; i < G_N_ELEMENTS(same_layouts); i++)
    if (same_layouts[i].ffmpeg == format)
      return same_layouts[i].gstreamer;
  return GST_VIDEO_FORMAT_UNKNOWN;
}

gboolean format_is_measurable(enum AVPixelFormat format) {
  return format_to_gstreamer(format) != GST_VIDEO_FORMAT_UNKNOWN || is_plain_planar(format);
}

const char *format_get_name(enum AVPixelFormat format) {
  GstVideoFormat same = format_to_gstreamer(format);
  return same != GST_VIDEO_FORMAT_UNKNOWN ? gst_video_format_to_string(same)
                                          : av_get_pix_fmt_name(format);
}

static GstVideoFormat carrier_of(enum AVPixelFormat format) {
  GstVideoFormat same = format_to_gstreamer(format);
  Samples samples = format_get_samples(format);
  return same != GST_VIDEO_FORMAT_UNKNOWN
             ? same
             : carriers[samples.family][samples.has_alpha][samples.depth > 8];
}

/* Caps and meta give the height of the whole frame, also for a field. */
static int frame_height(const Frame *frame) {
  return frame->picture->height * (frame->field == FIELD_NONE ? 1 : 2);
}

GstCaps *format_make_caps(const Frame *frame, AVRational rate) {
  const AVFrame *picture = frame->picture;
  gboolean is_field = frame->field != FIELD_NONE;
  GstVideoInfo info;
  gst_video_info_set_interlaced_format(&info, carrier_of(picture->format),
                                       is_field ? GST_VIDEO_INTERLACE_MODE_ALTERNATE
                                                : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
                                       picture->width, frame_height(frame));
  info.fps_n = rate.num;
  info.fps_d = rate.den * (is_field ? 2 : 1);
  info.colorimetry.range = picture->color_range == AVCOL_RANGE_JPEG ? GST_VIDEO_COLOR_RANGE_0_255
                                                                    : GST_VIDEO_COLOR_RANGE_16_235;
  GstVideoColorMatrix matrix = gst_video_color_matrix_from_iso(picture->colorspace);
  if (GST_VIDEO_INFO_IS_YUV(&info) && matrix > GST_VIDEO_COLOR_MATRIX_RGB)
    info.colorimetry.matrix = matrix;
  GstCaps *caps = gst_video_info_to_caps(&info);
  if (frame->on_gpu)
    gst_caps_set_features(caps, 0, gst_caps_features_from_string("memory:CUDAMemory"));
  if (format_to_gstreamer(picture->format) == GST_VIDEO_FORMAT_UNKNOWN) {
    Samples samples = format_get_samples(picture->format);
    gst_caps_set_simple(caps, "samples", G_TYPE_STRING, format_get_name(picture->format),
                        "sample-depth", G_TYPE_INT, samples.depth, "chroma-x-shift", G_TYPE_INT,
                        samples.x_shift, "chroma-y-shift", G_TYPE_INT, samples.y_shift, NULL);
  }
  return caps;
}

enum AVPixelFormat format_from_caps(const GstCaps *caps) {
  const GstStructure *fields = gst_caps_get_structure(caps, 0);
  if (gst_structure_has_field(fields, "samples"))
    return av_get_pix_fmt(gst_structure_get_string(fields, "samples"));
  GstVideoFormat format = gst_video_format_from_string(gst_structure_get_string(fields, "format"));
  for (size_t i = 0; i < G_N_ELEMENTS(same_layouts); i++)
    if (same_layouts[i].gstreamer == format)
      return same_layouts[i].ffmpeg;
  return AV_PIX_FMT_NONE;
}

static GstBuffer *wrap_planes(const Frame *frame) {
  const AVFrame *picture = frame->picture;
  GstBuffer *buffer = gst_buffer_new();
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
  int n_planes = av_pix_fmt_count_planes(picture->format);
  int y_shift = format_get_samples(picture->format).y_shift;
  for (int plane = 0; plane < n_planes; plane++) {
    int rows = AV_CEIL_RSHIFT(picture->height, plane == 1 || plane == 2 ? y_shift : 0);
    /* Negative where the picture is stored from the bottom up. */
    ptrdiff_t to_last_row = (ptrdiff_t)(rows - 1) * picture->linesize[plane];
    gsize size = ABS(to_last_row) + av_image_get_linesize(picture->format, picture->width, plane);
    offsets[plane] = gst_buffer_get_size(buffer) - MIN(to_last_row, 0);
    gst_buffer_append_memory(
        buffer, gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY,
                                       picture->data[plane] + MIN(to_last_row, 0), size, 0, size,
                                       av_frame_clone(picture), (GDestroyNotify)picture_free));
  }
  gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, carrier_of(picture->format),
                                 picture->width, frame_height(frame), n_planes, offsets,
                                 (int *)picture->linesize);
  return buffer;
}

GstBuffer *format_make_buffer(const Frame *frame) {
  /* Not a copy, which would make the pool discard the original. It always gets the same times. */
  GstBuffer *buffer = frame->on_gpu ? gst_buffer_ref(frame->on_gpu) : wrap_planes(frame);
  if (frame->field != FIELD_NONE)
    GST_BUFFER_FLAG_SET(buffer, frame->field == FIELD_TOP ? GST_VIDEO_BUFFER_FLAG_TOP_FIELD
                                                          : GST_VIDEO_BUFFER_FLAG_BOTTOM_FIELD);
  GST_BUFFER_PTS(buffer) = frame->time;
  GST_BUFFER_DURATION(buffer) = frame->duration;
  return buffer;
}
