#include "gst/memory/nvmm.h"

#include "gst/failure.h"
#include "gst/video/caps.h"
#include <nvbufsurface.h>

#define REFUSE(error, ...) GST_NPP_FAIL(error, STREAM, FORMAT, __VA_ARGS__)
#define CONVERT_MEMORY "nvvideoconvert nvbuf-memory-type=2"
#define CONVERT_FORMAT "nvvideoconvert ! 'video/x-raw(memory:NVMM),format=NV12'"

/* ---- Reading a surface ---- */

/* For the CPU, or for a GPU that works in another context. */
static void *download(const GstNppPlace *place, GError **error) {
  NppStatsOptions options = {NPPSTATS_BACKEND_CUDA, place->device};
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, error);
  if (!engine)
    return NULL;
  void *copy = g_malloc(place->size);
  if (!nppstats_engine_follow(engine, NULL, error) ||
      !nppstats_copy(engine, copy, place->pixels, place->size, error))
    g_clear_pointer(&copy, g_free);
  return copy;
}

static gboolean acquire(GstVideoFrame *frame, GstBuffer *buffer, const GstVideoInfo *info,
                        const GstNppPlace *place, gboolean in_place, GError **error) {
  void *copy = NULL;
  if (!in_place && place->memory == NPPSTATS_MEMORY_DEVICE && !(copy = download(place, error)))
    return FALSE;
  frame->info = *info;
  frame->map[0] =
      (GstMapInfo){.data = copy ? copy : place->pixels, .size = place->size, .user_data = {copy}};
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++)
    frame->data[plane] = frame->map[0].data + info->offset[plane];
  return TRUE;
}

static void release(GstVideoFrame *frame) {
  g_free(frame->map[0].user_data[0]);
}

static const GstNppImporter importer = {"nvmm", GST_NPP_NVMM_FEATURE, NPPSTATS_MEMORY_DEVICE,
                                        .acquire = acquire, .release = release};

const GstNppImporter *gst_npp_nvmm_get_importer(void) {
  return &importer;
}

/* ---- What a surface holds ---- */

static gboolean find_memory(NvBufSurfaceMemType type, NppStatsMemory *memory, GError **error) {
  switch (type) {
#ifndef __aarch64__ /* On Jetson the default is a surface array. */
  case NVBUF_MEM_DEFAULT:
#endif
  case NVBUF_MEM_CUDA_DEVICE:
  case NVBUF_MEM_CUDA_UNIFIED:
    *memory = NPPSTATS_MEMORY_DEVICE;
    return TRUE;
  case NVBUF_MEM_CUDA_PINNED:
    *memory = NPPSTATS_MEMORY_PINNED;
    return TRUE;
  case NVBUF_MEM_SYSTEM:
    *memory = NPPSTATS_MEMORY_HOST;
    return TRUE;
  default:
    return REFUSE(error,
                  "These NVMM frames are in %s (memory type %d), which CUDA cannot read in place; "
                  "put " CONVERT_MEMORY " compute-hw=GPU before this element",
                  type == NVBUF_MEM_SURFACE_ARRAY ? "Jetson's surface arrays" : "a kind of memory",
                  type);
  }
}

#define ROW(surface, format) [NVBUF_COLOR_FORMAT_##surface] = GST_VIDEO_FORMAT_##format
#define ROWS(surface, format)                                                                      \
  ROW(surface, format), ROW(surface##_ER, format), ROW(surface##_709, format),                     \
      ROW(surface##_709_ER, format), ROW(surface##_2020, format)

/* A batch has the caps of only one of its sources, so these come before the caps. Each has had its
 * name since DeepStream 6.4. */
static const GstVideoFormat formats[] = {
    ROWS(YUV420, I420),
    ROWS(NV12, NV12),
    ROWS(NV12_10LE, P010_10LE),
    ROW(NV12_12LE, P012_LE),
    ROW(NV12_12LE_2020, P012_LE),
    ROW(NV21, NV21),
    ROW(NV21_ER, NV21),
    ROW(YVU420, YV12),
    ROW(YVU420_ER, YV12),
    ROW(YUV422, Y42B),
    ROW(UYVY, UYVY),
    ROW(YUYV, YUY2),
    ROW(GRAY8, GRAY8),
    ROW(RGBA, RGBA),
    ROW(BGRA, BGRA),
    ROW(RGBx, RGBx),
    ROW(BGRx, BGRx),
    ROW(RGB, RGB),
    ROW(BGR, BGR),
    ROW(R8_G8_B8, RGBP),
    ROW(B8_G8_R8, BGRP),
};

static const GstVideoFormatInfo *find_format(const NvBufSurfaceParams *surface,
                                             const GstVideoInfo *info) {
  guint code = surface->colorFormat;
  if (code < G_N_ELEMENTS(formats) && formats[code])
    return gst_video_format_get_info(formats[code]);
  /* DeepStream's caps say this of two planes, and its deep values are all in the top bits. */
  if (GST_VIDEO_INFO_FORMAT(info) == GST_VIDEO_FORMAT_I420_12LE)
    return gst_video_format_get_info(GST_VIDEO_FORMAT_P012_LE);
  return gst_npp_caps_align_high(info->finfo);
}

static gboolean has_planes_of(const NvBufSurfacePlaneParams *planes, const GstVideoInfo *info) {
  gboolean fits = planes->num_planes == GST_VIDEO_INFO_N_PLANES(info);
  for (guint c = 0; fits && c < GST_VIDEO_INFO_N_COMPONENTS(info); c++) {
    guint plane = GST_VIDEO_INFO_COMP_PLANE(info, c);
    guint pixel_bytes = GST_VIDEO_INFO_COMP_PSTRIDE(info, c);
    fits = planes->height[plane] >= (guint)GST_VIDEO_INFO_COMP_HEIGHT(info, c) &&
           planes->pitch[plane] >= GST_VIDEO_INFO_COMP_WIDTH(info, c) * pixel_bytes &&
           planes->pitch[plane] <= G_MAXINT &&
           (planes->num_planes == 1 || planes->bytesPerPix[plane] == pixel_bytes);
  }
  return fits;
}

static gboolean describe(GstVideoInfo *info, const NvBufSurfaceParams *surface, GError **error) {
  if (surface->layout != NVBUF_LAYOUT_PITCH)
    return REFUSE(error, "These NVMM frames are block-linear, and only rows can be read; "
                         "put " CONVERT_MEMORY " bl-output=false before this element");
  if (!surface->dataPtr || MIN(surface->width, surface->height) < 1 ||
      MAX(surface->width, surface->height) > GST_NPP_MAX_SIZE)
    return REFUSE(error, "An NVMM surface of %ux%u has no pixels, or a side past the limit of %d",
                  surface->width, surface->height, GST_NPP_MAX_SIZE);
  info->finfo = find_format(surface, info);
  info->width = (int)surface->width;
  info->height = (int)surface->height;
  if (!has_planes_of(&surface->planeParams, info))
    return REFUSE(error,
                  "An NVMM surface of colour format %d lacks the planes of %s %dx%d; "
                  "put " CONVERT_FORMAT " before this element",
                  surface->colorFormat, GST_VIDEO_INFO_NAME(info), info->width, info->height);
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
    info->stride[plane] = (int)surface->planeParams.pitch[plane];
    info->offset[plane] = surface->planeParams.offset[plane];
  }
  return TRUE;
}

/* ---- The frames of a buffer ---- */

typedef struct {
  GArray *inputs;
  const NvBufSurface *surfaces;
  GstNppInput common;
} Listing;

static gboolean append_input(const GstNppEntry *entry, gpointer data, GError **error) {
  Listing *listing = data;
  const NvBufSurfaceParams *surface = &listing->surfaces->surfaceList[entry->origin.batch_index];
  GArray *inputs = g_array_append_val(listing->inputs, listing->common);
  GstNppInput *input = &g_array_index(inputs, GstNppInput, inputs->len - 1);
  input->entry = *entry;
  input->place.pixels = surface->dataPtr;
  input->place.size = surface->dataSize;
  /* The sources of a batch each have a rate of their own. */
  if (entry->origin.is_batched)
    input->info.fps_n = 0;
  return describe(&input->info, surface, error);
}

static gboolean list_surfaces(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                              const GstMapInfo *map, GError **error) {
  if (map->size != sizeof(NvBufSurface))
    return REFUSE(error,
                  "An NVMM buffer has %zu bytes, and not the %zu of this build's NvBufSurface; "
                  "build the plugin with the headers of the DeepStream that runs",
                  map->size, sizeof(NvBufSurface));
  const NvBufSurface *surfaces = (void *)map->data;
  if (!surfaces->surfaceList || surfaces->numFilled > surfaces->batchSize)
    return REFUSE(error, "An NVMM buffer has no surfaces, or fills %u of only %u",
                  surfaces->numFilled, surfaces->batchSize);
  Listing listing = {inputs, surfaces, {buffer, *info}};
  GstNppPlace *place = &listing.common.place;
  *place = (GstNppPlace){&importer, .device = (int)surfaces->gpuId};
  listing.common.parity = gst_npp_caps_get_parity(info, buffer);
  /* The newer muxer gives an empty batch no kind of memory. */
  return (surfaces->numFilled == 0 && surfaces->batchSize > 1) ||
         (find_memory(surfaces->memType, &place->memory, error) &&
          gst_npp_batch_visit(buffer, surfaces->batchSize, surfaces->numFilled, append_input,
                              &listing, error));
}

gboolean gst_npp_nvmm_list(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                           GError **error) {
  GstMapInfo map;
  if (!gst_buffer_map(buffer, &map, GST_MAP_READ))
    return GST_NPP_FAIL(error, RESOURCE, READ, "Could not map an NVMM buffer for reading");
  gboolean is_listed = list_surfaces(inputs, buffer, info, &map, error);
  gst_buffer_unmap(buffer, &map);
  return is_listed;
}
