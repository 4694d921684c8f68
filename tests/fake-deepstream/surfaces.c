/* Surfaces in the first GPU's primary context, which may be the stand-in driver's. Unified ones are
 * device memory here. */
#include "nvbufsurface.h"

#include <gst/video/video.h>
#include <nppstats/nppstats.h>

static gpointer new_engine(gpointer unused) {
  return nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CUDA}, NULL);
}

static NppStatsEngine *get_engine(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, new_engine, NULL);
}

static NppStatsMemory memory_of(NvBufSurfaceMemType type) {
  return type == NVBUF_MEM_SYSTEM        ? NPPSTATS_MEMORY_HOST
         : type == NVBUF_MEM_CUDA_PINNED ? NPPSTATS_MEMORY_PINNED
                                         : NPPSTATS_MEMORY_DEVICE;
}

static const GstVideoFormat formats[] = {
    [NVBUF_COLOR_FORMAT_NV12] = GST_VIDEO_FORMAT_NV12,
    [NVBUF_COLOR_FORMAT_NV12_709] = GST_VIDEO_FORMAT_NV12,
    [NVBUF_COLOR_FORMAT_NV12_10LE] = GST_VIDEO_FORMAT_P010_10LE,
    [NVBUF_COLOR_FORMAT_NV12_12LE_709] = GST_VIDEO_FORMAT_P012_LE,
    [NVBUF_COLOR_FORMAT_YUV420] = GST_VIDEO_FORMAT_I420,
    [NVBUF_COLOR_FORMAT_YUV444] = GST_VIDEO_FORMAT_Y444,
    [NVBUF_COLOR_FORMAT_YUV444_10LE] = GST_VIDEO_FORMAT_Y444_16LE,
    [NVBUF_COLOR_FORMAT_GRAY8] = GST_VIDEO_FORMAT_GRAY8,
    [NVBUF_COLOR_FORMAT_RGBA] = GST_VIDEO_FORMAT_RGBA,
    [NVBUF_COLOR_FORMAT_BGR] = GST_VIDEO_FORMAT_BGR,
};

static NvBufSurfaceParams lay_out(const NvBufSurfaceCreateParams *wanted) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, formats[wanted->colorFormat], wanted->width, wanted->height);
  NvBufSurfaceParams surface = {.width = wanted->width,
                                .height = wanted->height,
                                .layout = wanted->layout,
                                .colorFormat = wanted->colorFormat};
  NvBufSurfacePlaneParams *planes = &surface.planeParams;
  planes->num_planes = GST_VIDEO_INFO_N_PLANES(&info);
  for (guint plane = 0; plane < planes->num_planes; plane++) {
    planes->width[plane] = GST_VIDEO_INFO_COMP_WIDTH(&info, plane);
    planes->height[plane] = GST_VIDEO_INFO_COMP_HEIGHT(&info, plane);
    planes->bytesPerPix[plane] = GST_VIDEO_INFO_COMP_PSTRIDE(&info, plane);
    planes->pitch[plane] = GST_ROUND_UP_N(info.stride[plane], 512);
    planes->offset[plane] = surface.dataSize;
    surface.dataSize += planes->pitch[plane] * planes->height[plane];
  }
  return surface;
}

int NvBufSurfaceCreate(NvBufSurface **surfaces, uint32_t count, NvBufSurfaceCreateParams *wanted) {
  NvBufSurfaceParams *list = g_new(NvBufSurfaceParams, count);
  for (uint32_t i = 0; i < count; i++) {
    list[i] = lay_out(wanted);
    list[i].dataPtr =
        nppstats_alloc(get_engine(), memory_of(wanted->memType), list[i].dataSize, NULL);
  }
  *surfaces = g_memdup2(&(NvBufSurface){.surfaceList = list,
                                        .memType = wanted->memType,
                                        .batchSize = count,
                                        .gpuId = wanted->gpuId},
                        sizeof **surfaces);
  return 0;
}

int NvBufSurfaceDestroy(NvBufSurface *surfaces) {
  for (uint32_t i = 0; i < surfaces->batchSize; i++)
    nppstats_free(get_engine(), memory_of(surfaces->memType), surfaces->surfaceList[i].dataPtr);
  g_free(surfaces->surfaceList);
  g_free(surfaces);
  return 0;
}
