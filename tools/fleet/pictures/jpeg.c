#include "tools/fleet/pictures/jpeg.h"

#include "tools/reader/formats.h"
#include "tools/reader/scaler.h"

#define LONGEST_SIDE 960.0
/* FFmpeg's quantiser, from 2 to 31. */
#define COARSENESS 5

/* For the few layouts that only GStreamer knows. It changes `info`. */
static GstBuffer *convert_to_rgb(GstBuffer *input, GstVideoInfo *info) {
  GstVideoFrame source, target;
  if (!gst_video_frame_map(&source, info, input, GST_MAP_READ))
    return NULL;
  gst_video_info_set_interlaced_format(info, GST_VIDEO_FORMAT_BGRx, info->interlace_mode,
                                       source.info.width, source.info.height);
  info->fps_n = source.info.fps_n;
  info->fps_d = source.info.fps_d;
  GstBuffer *output = gst_buffer_new_allocate(NULL, info->size, NULL);
  GstVideoConverter *converter = gst_video_converter_new(&source.info, info, NULL);
  if (converter && gst_video_frame_map(&target, info, output, GST_MAP_WRITE)) {
    gst_video_converter_frame(converter, &source, &target);
    gst_video_frame_unmap(&target);
  } else {
    gst_clear_buffer(&output);
  }
  g_clear_pointer(&converter, gst_video_converter_free);
  gst_video_frame_unmap(&source);
  return output;
}

static AVFrame *borrow(const GstVideoFrame *mapped, enum AVPixelFormat format,
                       GstVideoRectangle visible) {
  const GstVideoInfo *info = &mapped->info;
  AVFrame *picture = av_frame_alloc();
  picture->format = format;
  picture->width = info->width;
  picture->height = (int)GST_VIDEO_INFO_FIELD_HEIGHT(info);
  picture->color_range =
      info->colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  picture->colorspace = gst_video_color_matrix_to_iso(info->colorimetry.matrix);
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
    picture->data[plane] = mapped->data[plane];
    picture->linesize[plane] = info->stride[plane];
  }
  picture->crop_left = visible.x;
  picture->crop_top = visible.y;
  picture->crop_right = MAX(picture->width - visible.x - visible.w, 0);
  picture->crop_bottom = MAX(picture->height - visible.y - visible.h, 0);
  av_frame_apply_cropping(picture, AV_FRAME_CROP_UNALIGNED);
  return picture;
}

/* By way of RGB, since JPEG has a matrix of its own. */
static gboolean shrink(Frame *frame, double width, double height) {
  double scale = MIN(LONGEST_SIDE / MAX(width, height), 1);
  Shape small = {MAX((int)(width * scale + 0.5), 1), MAX((int)(height * scale + 0.5), 1),
                 AV_PIX_FMT_BGR0, AVCOL_RANGE_JPEG, AVCOL_SPC_RGB};
  Shape plain = {small.width, small.height, AV_PIX_FMT_YUV420P, AVCOL_RANGE_JPEG,
                 AVCOL_SPC_BT470BG};
  Scaler scaler = {0};
  gboolean ok =
      scaler_convert(&scaler, frame, small, NULL) && scaler_convert(&scaler, frame, plain, NULL);
  scaler_clear(&scaler);
  return ok;
}

static GBytes *encode(AVFrame *picture) {
  g_autoptr(AVPacket) packet = av_packet_alloc();
  AVCodecContext *encoder = avcodec_alloc_context3(avcodec_find_encoder(AV_CODEC_ID_MJPEG));
  encoder->width = picture->width;
  encoder->height = picture->height;
  encoder->pix_fmt = picture->format;
  encoder->color_range = picture->color_range;
  encoder->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  encoder->time_base = (AVRational){1, 1};
  encoder->flags |= AV_CODEC_FLAG_QSCALE;
  picture->quality = COARSENESS * FF_QP2LAMBDA;
  gboolean ok = avcodec_open2(encoder, NULL, NULL) == 0 &&
                avcodec_send_frame(encoder, picture) == 0 &&
                avcodec_receive_packet(encoder, packet) == 0;
  avcodec_free_context(&encoder);
  return ok ? g_bytes_new(packet->data, packet->size) : NULL;
}

GBytes *jpeg_from_frame(GstBuffer *frame, const GstCaps *caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps))
    return NULL;
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(frame);
  GstVideoRectangle visible =
      crop ? (GstVideoRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height}
           : (GstVideoRectangle){0, 0, info.width, info.height};
  double width = (double)visible.w * info.par_n / info.par_d;
  enum AVPixelFormat format = format_from_caps(caps);
  g_autoptr(GstBuffer) readable =
      format == AV_PIX_FMT_NONE ? convert_to_rgb(frame, &info) : gst_buffer_ref(frame);
  GstVideoFrame mapped;
  if (!readable || !gst_video_frame_map(&mapped, &info, readable, GST_MAP_READ))
    return NULL;
  Frame picture = {borrow(&mapped, format == AV_PIX_FMT_NONE ? AV_PIX_FMT_BGR0 : format, visible)};
  GBytes *jpeg = shrink(&picture, width, visible.h) ? encode(picture.picture) : NULL;
  av_frame_free(&picture.picture);
  gst_video_frame_unmap(&mapped);
  return jpeg;
}
