#include "tests/deepstream/mux.h"

#include <nppstats/nppstats.h>

static const struct {
  const char *name;
  NvBufSurfaceColorFormat code;
} formats[] = {
    {"NV12", NVBUF_COLOR_FORMAT_NV12_709},
    {"P010_10LE", NVBUF_COLOR_FORMAT_NV12_10LE},
    {"I420", NVBUF_COLOR_FORMAT_YUV420},
    {"P012_LE", NVBUF_COLOR_FORMAT_NV12_12LE_709},
    {"RGBA", NVBUF_COLOR_FORMAT_RGBA},
    {"GRAY8", NVBUF_COLOR_FORMAT_GRAY8},
    {"BGR", NVBUF_COLOR_FORMAT_BGR},
    {"Y444", NVBUF_COLOR_FORMAT_YUV444},
    {"Y444_16LE", NVBUF_COLOR_FORMAT_YUV444_10LE},
};

const char *mux_get_format(guint index) {
  return index < G_N_ELEMENTS(formats) ? formats[index].name : NULL;
}

static gpointer new_engine(gpointer unused) {
  g_autoptr(GError) error = NULL;
  NppStatsEngine *engine = nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CUDA}, &error);
  if (!engine && g_strcmp0(g_getenv("NPPSTATS_TEST_REQUIRE_GPU"), "1") == 0)
    g_error("NPPSTATS_TEST_REQUIRE_GPU is set, but %s", error->message);
  return engine;
}

static NppStatsEngine *get_engine(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, new_engine, NULL);
}

gboolean mux_has_gpu(void) {
  return get_engine() != NULL;
}

/* The padding is not black, so that a read of it shows. */
static void fill(const NvBufSurfaceParams *surface, GstBuffer *frame, const GstVideoInfo *info) {
  const NvBufSurfacePlaneParams *planes = &surface->planeParams;
  g_autofree guint8 *bytes = memset(g_malloc(surface->dataSize), 0xa5, surface->dataSize);
  GstVideoFrame from, to = {*info};
  for (guint plane = 0; plane < planes->num_planes; plane++) {
    to.data[plane] = bytes + planes->offset[plane];
    to.info.stride[plane] = (int)planes->pitch[plane];
  }
  g_assert_true(gst_video_frame_map(&from, (GstVideoInfo *)info, frame, GST_MAP_READ));
  g_assert_true(gst_video_frame_copy(&to, &from));
  gst_video_frame_unmap(&from);
  g_assert_true(nppstats_copy(get_engine(), surface->dataPtr, bytes, surface->dataSize, NULL));
}

static void destroy(gpointer surfaces) {
  g_assert_cmpint(NvBufSurfaceDestroy(surfaces), ==, 0);
}

GstBuffer *mux_upload(GstBuffer *frame, const GstVideoInfo *info, NvBufSurfaceMemType memory) {
  guint row = 0;
  while (!g_str_equal(formats[row].name, GST_VIDEO_INFO_NAME(info)))
    row++;
  NvBufSurfaceCreateParams wanted = {.width = info->width,
                                     .height = info->height,
                                     .colorFormat = formats[row].code,
                                     .layout = NVBUF_LAYOUT_PITCH,
                                     .memType = memory};
  NvBufSurface *surfaces = NULL;
  g_assert_cmpint(NvBufSurfaceCreate(&surfaces, 1, &wanted), ==, 0);
  surfaces->numFilled = 1;
  fill(surfaces->surfaceList, frame, info);
  GstBuffer *buffer = gst_buffer_new_wrapped_full(0, surfaces, sizeof *surfaces, 0,
                                                  sizeof *surfaces, surfaces, destroy);
  g_assert_true(gst_buffer_copy_into(buffer, frame, GST_BUFFER_COPY_TIMESTAMPS, 0, -1));
  return buffer;
}

NvBufSurface *mux_get_surfaces(GstBuffer *buffer) {
  GstMapInfo map;
  g_assert_true(gst_buffer_map(buffer, &map, GST_MAP_READ));
  NvBufSurface *surfaces = (void *)map.data;
  gst_buffer_unmap(buffer, &map);
  return surfaces;
}

typedef struct {
  NvBufSurface surfaces;
  GPtrArray *frames;
} Batch;

static void free_batch(gpointer data) {
  g_autofree Batch *batch = data;
  g_ptr_array_unref(batch->frames);
  g_free(batch->surfaces.surfaceList);
}

GstBuffer *mux_new_batch(guint capacity, GstClockTime timestamp) {
  Batch *batch = g_new0(Batch, 1);
  batch->surfaces.batchSize = capacity;
  batch->surfaces.surfaceList = g_new0(NvBufSurfaceParams, capacity);
  batch->frames = g_ptr_array_new_with_free_func((GDestroyNotify)gst_buffer_unref);
  GstBuffer *buffer =
      gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, batch, sizeof batch->surfaces, 0,
                                  sizeof batch->surfaces, batch, free_batch);
  GST_BUFFER_PTS(buffer) = timestamp;
  NvDsBatchMeta *meta = nvds_create_batch_meta(capacity);
  meta->max_frames_in_batch = capacity;
  gst_buffer_add_nvds_meta(buffer, meta, NULL, nvds_batch_meta_copy_func,
                           nvds_batch_meta_release_func)
      ->meta_type = NVDS_BATCH_GST_META;
  return buffer;
}

NvDsFrameMeta *mux_add(GstBuffer *batch, guint source_id, GstBuffer *frame) {
  NvBufSurface *surfaces = mux_get_surfaces(batch);
  const NvBufSurface *own = mux_get_surfaces(frame);
  g_assert_cmpuint(surfaces->numFilled, <, surfaces->batchSize);
  NvDsBatchMeta *batch_meta = gst_buffer_get_nvds_batch_meta(batch);
  NvDsFrameMeta *meta = nvds_acquire_frame_meta_from_pool(batch_meta);
  meta->source_id = source_id;
  meta->batch_id = surfaces->numFilled;
  meta->buf_pts = GST_BUFFER_PTS(frame);
  meta->num_surfaces_per_frame = 1;
  nvds_add_frame_meta_to_batch(batch_meta, meta);
  surfaces->memType = own->memType;
  surfaces->surfaceList[surfaces->numFilled++] = own->surfaceList[0];
  g_ptr_array_add(((Batch *)surfaces)->frames, frame);
  return meta;
}

void mux_add_object(NvDsFrameMeta *frame, const char *label, int class_id, NvBbox_Coords box) {
  NvDsObjectMeta *object = nvds_acquire_obj_meta_from_pool(frame->base_meta.batch_meta);
  object->class_id = class_id;
  object->rect_params = (NvOSD_RectParams){
      .left = box.left, .top = box.top, .width = box.width, .height = box.height};
  g_strlcpy(object->obj_label, label, sizeof object->obj_label);
  nvds_add_obj_meta_to_frame(frame, object, NULL);
}
