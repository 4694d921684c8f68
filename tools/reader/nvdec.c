#include "tools/reader/nvdec.h"

#define GST_USE_UNSTABLE_API
#include <dlfcn.h>
#include <gst/cuda/cuda-gst.h>
#include <gst/cuda/gstcudabufferpool.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/reader/formats.h"

struct NvdecPool {
  GMutex lock;
  GstBufferPool *buffers; /* of the latest format and size */
  GstVideoInfo info;
};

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

/* Neither FFmpeg nor GStreamer passes these on. NULL where the driver lacks it. */
static gpointer find_in_driver(const char *library, const char *function) {
  void *handle = dlopen(library, RTLD_LAZY);
  return handle ? dlsym(handle, function) : NULL;
}

static gpointer find_means(gpointer data) {
  /* The driver's CUVIDDECODECAPS, asking about H.264 in 4:2:0. */
  struct {
    int codec, chroma_format;
    unsigned before[4];
    guint8 is_supported, n_engines;
    unsigned after[15];
  } answer = {4, 1};
  CUresult (*get_caps)(void *) = find_in_driver("libnvcuvid.so.1", "cuvidGetDecoderCaps");
  CUresult (*get_memory)(size_t *, size_t *) = find_in_driver("libcuda.so.1", "cuMemGetInfo_v2");
  NvdecMeans *means = data;
  size_t total = 0;
  gst_cuda_context_push(get_gpu());
  if (get_caps && get_memory && get_caps(&answer) == CUDA_SUCCESS &&
      get_memory(&means->free_bytes, &total) == CUDA_SUCCESS)
    means->n_engines = answer.n_engines;
  gst_cuda_context_pop(NULL);
  return means;
}

NvdecMeans nvdec_get_means(void) {
  static GOnce once = G_ONCE_INIT;
  static NvdecMeans means;
  return *(NvdecMeans *)g_once(&once, find_means, &means);
}

static void destroy_stream(AVHWDeviceContext *device) {
  gst_cuda_context_push(get_gpu());
  CuStreamDestroy(((AVCUDADeviceContext *)device->hwctx)->stream);
  gst_cuda_context_pop(NULL);
}

/* With a stream of its own, so that no decoder waits for another's frames. */
static AVBufferRef *new_device(void) {
  AVBufferRef *reference = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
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
static const AVCodec *find_codec(const AVCodecParameters *stream) {
  static const char *const exact[] = {"h264", "hevc", "vp8", "vp9", "av1", NULL};
  const char *name = avcodec_get_name(stream->codec_id);
  return g_strv_contains(exact, name) ? avcodec_find_decoder_by_name(name) : NULL;
}

static NvdecPool *new_pool(void) {
  NvdecPool *pool = g_new0(NvdecPool, 1);
  g_mutex_init(&pool->lock);
  return pool;
}

NvdecPool *nvdec_pool_new(const AVCodecParameters *stream) {
  gboolean may_suit = stream->format == AV_PIX_FMT_NONE ||
                      keeps_samples(stream->format, stream->width, stream->height);
  return find_codec(stream) && may_suit && get_gpu() ? new_pool() : NULL;
}

void nvdec_pool_free(NvdecPool *pool) {
  gst_clear_object(&pool->buffers);
  g_mutex_clear(&pool->lock);
  g_free(pool);
}

AVCodecContext *nvdec_new_context(const AVCodecParameters *stream) {
  AVBufferRef *device = new_device();
  if (!device)
    return NULL;
  AVCodecContext *context = avcodec_alloc_context3(find_codec(stream));
  context->hw_device_ctx = device;
  context->get_format = choose_format;
  /* FFmpeg cannot crop the top or left of a frame on the GPU. */
  context->apply_cropping = FALSE;
  return context;
}

static GstBufferPool *new_buffers(const GstVideoInfo *info) {
  g_autoptr(GstBufferPool) pool = gst_cuda_buffer_pool_new(get_gpu());
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(info);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, info->size, 0, 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  return gst_buffer_pool_set_config(pool, config) && gst_buffer_pool_set_active(pool, TRUE)
             ? g_steal_pointer(&pool)
             : NULL;
}

static GstBufferPool *get_buffers(NvdecPool *pool, const GstVideoInfo *info) {
  GST_NPP_HOLD(&pool->lock);
  if (!pool->buffers || !gst_video_info_is_equal(&pool->info, info)) {
    gst_clear_object(&pool->buffers);
    pool->buffers = new_buffers(info);
    pool->info = *info;
  }
  return pool->buffers ? gst_object_ref(pool->buffers) : NULL;
}

static gboolean copy_planes(const CUDA_MEMCPY2D *copies, guint count, CUstream stream) {
  if (!gst_cuda_context_push(get_gpu()))
    return FALSE;
  gboolean ok = TRUE;
  for (guint plane = 0; plane < count; plane++)
    ok &= CuMemcpy2DAsync(&copies[plane], stream) == CUDA_SUCCESS;
  ok &= CuStreamSynchronize(stream) == CUDA_SUCCESS;
  gst_cuda_context_pop(NULL);
  return ok;
}

/* In these formats plane n begins with component n. */
static size_t row_bytes(const GstVideoFrame *frame, guint plane) {
  return (size_t)GST_VIDEO_FRAME_COMP_WIDTH(frame, plane) * frame->info.finfo->pixel_stride[plane];
}

static gboolean copy_to_gpu(const AVFrame *from, const GstVideoFrame *to) {
  const GstVideoFormatInfo *format = to->info.finfo;
  const AVHWFramesContext *surfaces =
      from->hw_frames_ctx ? (void *)from->hw_frames_ctx->data : NULL;
  CUDA_MEMCPY2D copies[GST_VIDEO_MAX_PLANES];
  for (guint plane = 0; plane < format->n_planes; plane++)
    copies[plane] = (CUDA_MEMCPY2D){
        .srcMemoryType = surfaces ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
        .srcDevice = (CUdeviceptr)from->data[plane],
        .srcHost = from->data[plane],
        .srcPitch = from->linesize[plane],
        .srcXInBytes = (from->crop_left >> format->w_sub[plane]) * format->pixel_stride[plane],
        .srcY = from->crop_top >> format->h_sub[plane],
        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
        .dstDevice = (CUdeviceptr)to->data[plane],
        .dstPitch = to->info.stride[plane],
        .WidthInBytes = row_bytes(to, plane),
        .Height = GST_VIDEO_FRAME_COMP_HEIGHT(to, plane),
    };
  return copy_planes(copies, format->n_planes,
                     surfaces ? ((AVCUDADeviceContext *)surfaces->device_ctx->hwctx)->stream
                              : CU_STREAM_PER_THREAD);
}

static gboolean move_to_pool(NvdecPool *pool, Frame *frame, enum AVPixelFormat format,
                             GError **error) {
  AVFrame *from = frame->picture;
  GstVideoInfo info;
  gst_video_info_set_format(&info, format_to_gstreamer(format),
                            from->width - from->crop_left - from->crop_right,
                            from->height - from->crop_top - from->crop_bottom);
  g_autoptr(GstBufferPool) buffers = get_buffers(pool, &info);
  g_autoptr(GstBuffer) buffer = NULL;
  GstVideoFrame mapped;
  if (!buffers || gst_buffer_pool_acquire_buffer(buffers, &buffer, NULL) != GST_FLOW_OK ||
      !gst_video_frame_map(&mapped, &info, buffer, GST_MAP_WRITE | GST_MAP_CUDA))
    return fail(error, "The GPU has no room for a frame of %dx%d", info.width, info.height);
  gboolean is_copied = copy_to_gpu(from, &mapped);
  gst_video_frame_unmap(&mapped);
  if (!is_copied)
    return fail(error, "A frame could not be copied on the GPU");
  frame_replace(frame, picture_describe(from, format, info.width, info.height));
  frame->on_gpu = g_steal_pointer(&buffer);
  return TRUE;
}

gboolean nvdec_take(NvdecPool *pool, Frame *frame, GError **error) {
  const AVHWFramesContext *surfaces = (AVHWFramesContext *)frame->picture->hw_frames_ctx->data;
  return move_to_pool(pool, frame, surfaces->sw_format, error);
}

gboolean nvdec_upload(NvdecPool **pool, Frame *frame, GError **error) {
  if (!*pool)
    *pool = new_pool();
  return move_to_pool(*pool, frame, frame->picture->format, error);
}

static gboolean copy_to_host(const GstVideoFrame *from, int row_step, AVFrame *to) {
  const GstVideoFormatInfo *format = from->info.finfo;
  CUDA_MEMCPY2D copies[GST_VIDEO_MAX_PLANES];
  for (guint plane = 0; plane < format->n_planes; plane++)
    copies[plane] = (CUDA_MEMCPY2D){
        .srcMemoryType = CU_MEMORYTYPE_DEVICE,
        .srcDevice = (CUdeviceptr)from->data[plane],
        .srcPitch = (size_t)from->info.stride[plane] * row_step,
        .dstMemoryType = CU_MEMORYTYPE_HOST,
        .dstHost = to->data[plane],
        .dstPitch = to->linesize[plane],
        .WidthInBytes = row_bytes(from, plane),
        .Height = GST_VIDEO_FRAME_COMP_HEIGHT(from, plane) / row_step,
    };
  return copy_planes(copies, row_step > 1 ? 1 : format->n_planes, CU_STREAM_PER_THREAD);
}

AVFrame *nvdec_download(Stock *stock, const Frame *frame, int row_step, GError **error) {
  const AVFrame *like = frame->picture;
  g_autoptr(AVFrame) picture =
      stock_new_picture(stock, like, like->format, like->width, like->height / row_step, error);
  if (!picture)
    return NULL;
  GstVideoInfo info;
  GstVideoFrame mapped;
  gst_video_info_set_format(&info, format_to_gstreamer(like->format), like->width, like->height);
  if (gst_video_frame_map(&mapped, &info, frame->on_gpu, GST_MAP_READ | GST_MAP_CUDA)) {
    gboolean is_copied = copy_to_host(&mapped, row_step, picture);
    gst_video_frame_unmap(&mapped);
    if (is_copied)
      return g_steal_pointer(&picture);
  }
  fail(error, "A frame could not be copied from the GPU");
  return NULL;
}
