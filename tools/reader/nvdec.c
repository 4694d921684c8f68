#include "tools/reader/nvdec.h"

#define GST_USE_UNSTABLE_API
#include <gst/cuda/cuda-gst.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>

#include "tools/common/text.h"
#include "tools/reader/formats.h"

static gpointer open_gpu(gpointer unused) {
  if (!gst_cuda_load_library() || CuInit(0) != CUDA_SUCCESS)
    return NULL;
  gst_cuda_memory_init_once();
  return gst_cuda_context_new(0);
}

/* One for all files, which lasts until the process exits. NULL without a GPU. */
static GstCudaContext *get_gpu(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, open_gpu, NULL);
}

static void destroy_stream(AVHWDeviceContext *device) {
  gst_cuda_context_push(get_gpu());
  CuStreamDestroy(((AVCUDADeviceContext *)device->hwctx)->stream);
  gst_cuda_context_pop(NULL);
}

/* With a stream of its own, so that no decoder waits for another's frames. */
static AVBufferRef *new_device(void) {
  AVBufferRef *reference = get_gpu() ? av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA) : NULL;
  if (!reference)
    return NULL;
  AVHWDeviceContext *device = (AVHWDeviceContext *)reference->data;
  AVCUDADeviceContext *cuda = device->hwctx;
  cuda->cuda_ctx = gst_cuda_context_get_handle(get_gpu());
  gst_cuda_context_push(get_gpu());
  if (CuStreamCreate(&cuda->stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS)
    device->free = destroy_stream;
  gst_cuda_context_pop(NULL);
  if (av_hwdevice_ctx_init(reference) < 0)
    av_buffer_unref(&reference);
  return reference;
}

/* NVDEC would hand others over widened to 16 bits, or with a row or column of chroma short. */
static gboolean keeps_samples(enum AVPixelFormat format, int width, int height) {
  return (format == AV_PIX_FMT_YUV420P || format == AV_PIX_FMT_YUVJ420P ||
          format == AV_PIX_FMT_YUV420P10LE || format == AV_PIX_FMT_YUV444P) &&
         width % 2 == 0 && height % 2 == 0;
}

/* FFmpeg asks again, without CUDA, if the GPU turns the stream down. */
static enum AVPixelFormat choose_format(AVCodecContext *context,
                                        const enum AVPixelFormat *formats) {
  gboolean suits = keeps_samples(context->sw_pix_fmt, context->width, context->height);
  for (; *formats != AV_PIX_FMT_NONE; formats++) {
    gboolean is_software = !(av_pix_fmt_desc_get(*formats)->flags & AV_PIX_FMT_FLAG_HWACCEL);
    if (is_software || (suits && *formats == AV_PIX_FMT_CUDA))
      break;
  }
  return *formats;
}

/* These codecs decode bit for bit the same everywhere. JPEG and the older MPEGs do not. */
AVCodecContext *nvdec_new_context(const AVCodecParameters *stream) {
  static const char *const exact[] = {"h264", "hevc", "vp8", "vp9", "av1", NULL};
  const char *name = avcodec_get_name(stream->codec_id);
  const AVCodec *codec = g_strv_contains(exact, name) ? avcodec_find_decoder_by_name(name) : NULL;
  gboolean may_suit = stream->format == AV_PIX_FMT_NONE ||
                      keeps_samples(stream->format, stream->width, stream->height);
  AVBufferRef *device = codec && may_suit ? new_device() : NULL;
  if (!device)
    return NULL;
  AVCodecContext *context = avcodec_alloc_context3(codec);
  context->hw_device_ctx = device;
  context->get_format = choose_format;
  /* FFmpeg cannot crop the top or left of a frame on the GPU. */
  context->apply_cropping = FALSE;
  return context;
}

static gboolean pool_fits(GstBufferPool *pool, const GstVideoInfo *info) {
  g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
  GstCaps *caps = NULL;
  GstVideoInfo own;
  return gst_buffer_pool_config_get_params(config, &caps, NULL, NULL, NULL) &&
         gst_video_info_from_caps(&own, caps) && own.finfo == info->finfo &&
         own.width == info->width && own.height == info->height;
}

static GstBufferPool *new_pool(const GstVideoInfo *info) {
  g_autoptr(GstBufferPool) pool = gst_cuda_buffer_pool_new(get_gpu());
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, info->size, 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE)
             ? g_steal_pointer(&pool)
             : NULL;
}

static gboolean copy_planes(const AVFrame *surface, const GstVideoFrame *to) {
  const GstVideoFormatInfo *format = to->info.finfo;
  const AVHWFramesContext *surfaces = (AVHWFramesContext *)surface->hw_frames_ctx->data;
  CUstream stream = ((AVCUDADeviceContext *)surfaces->device_ctx->hwctx)->stream;
  if (!gst_cuda_context_push(get_gpu()))
    return FALSE;
  gboolean ok = TRUE;
  /* In these formats plane n begins with component n. */
  for (guint plane = 0; plane < format->n_planes; plane++) {
    const CUDA_MEMCPY2D copy = {
        .srcMemoryType = CU_MEMORYTYPE_DEVICE,
        .srcDevice = (CUdeviceptr)surface->data[plane],
        .srcPitch = surface->linesize[plane],
        .srcXInBytes = (surface->crop_left >> format->w_sub[plane]) * format->pixel_stride[plane],
        .srcY = surface->crop_top >> format->h_sub[plane],
        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
        .dstDevice = (CUdeviceptr)to->data[plane],
        .dstPitch = to->info.stride[plane],
        .WidthInBytes = GST_VIDEO_FRAME_COMP_WIDTH(to, plane) * format->pixel_stride[plane],
        .Height = GST_VIDEO_FRAME_COMP_HEIGHT(to, plane),
    };
    ok &= CuMemcpy2DAsync(&copy, stream) == CUDA_SUCCESS;
  }
  ok &= CuStreamSynchronize(stream) == CUDA_SUCCESS;
  gst_cuda_context_pop(NULL);
  return ok;
}

gboolean nvdec_take(GstBufferPool **pool, Frame *frame, GError **error) {
  AVFrame *surface = frame->picture;
  enum AVPixelFormat format = ((AVHWFramesContext *)surface->hw_frames_ctx->data)->sw_format;
  GstVideoInfo info;
  gst_video_info_set_format(&info, format_to_gstreamer(format),
                            surface->width - surface->crop_left - surface->crop_right,
                            surface->height - surface->crop_top - surface->crop_bottom);
  if (!*pool || !pool_fits(*pool, &info)) {
    gst_clear_object(pool);
    *pool = new_pool(&info);
  }
  g_autoptr(GstBuffer) buffer = NULL;
  GstVideoFrame mapped;
  if (!*pool || gst_buffer_pool_acquire_buffer(*pool, &buffer, NULL) != GST_FLOW_OK ||
      !gst_video_frame_map(&mapped, &info, buffer, GST_MAP_WRITE | GST_MAP_CUDA))
    return fail(error, "The GPU has no room for a frame of %dx%d", info.width, info.height);
  gboolean is_copied = copy_planes(surface, &mapped);
  gst_video_frame_unmap(&mapped);
  if (!is_copied)
    return fail(error, "A frame could not be copied on the GPU");
  frame_replace(frame, picture_describe(surface, format, info.width, info.height));
  frame->on_gpu = g_steal_pointer(&buffer);
  return TRUE;
}
