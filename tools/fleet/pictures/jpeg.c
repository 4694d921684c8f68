#include "tools/fleet/pictures/jpeg.h"

#include <stdio.h>
#include <stdlib.h>
/* It needs those first. */
#include <jpeglib.h>

#include "tools/reader/formats.h"
#include "tools/reader/scaler.h"

#define LONGEST_SIDE 960.0
#define QUALITY 80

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

static gboolean shrink(Frame *frame, double width, double height) {
  double scale = MIN(LONGEST_SIDE / MAX(width, height), 1);
  Shape small = {MAX((int)(width * scale + 0.5), 1), MAX((int)(height * scale + 0.5), 1),
                 AV_PIX_FMT_RGB24, AVCOL_RANGE_JPEG, AVCOL_SPC_RGB};
  Scaler scaler = {0};
  gboolean ok = scaler_convert(&scaler, frame, small, NULL);
  scaler_clear(&scaler);
  return ok;
}

static GBytes *encode(const AVFrame *picture) {
  struct jpeg_error_mgr errors;
  struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
  unsigned char *bytes = NULL;
  unsigned long size = 0;
  jpeg_create_compress(&encoder);
  jpeg_mem_dest(&encoder, &bytes, &size);
  encoder.image_width = picture->width;
  encoder.image_height = picture->height;
  encoder.input_components = 3;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, QUALITY, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (ptrdiff_t row = 0; row < picture->height; row++)
    jpeg_write_scanlines(&encoder, &(JSAMPROW){picture->data[0] + row * picture->linesize[0]}, 1);
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  /* Its buffer may be twice as large, and pictures are kept for long. */
  GBytes *jpeg = g_bytes_new(bytes, size);
  free(bytes);
  return jpeg;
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
