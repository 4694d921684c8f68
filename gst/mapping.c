#include "gst/mapping.h"

#include "gst/caps.h"
#include "gst/failure.h"
#include "gst/pinned.h"

GstNppPlace gst_npp_place_of(GstBuffer *buffer) {
  GstNppPlace place = {NPPSTATS_MEMORY_HOST};
  if (gst_buffer_n_memory(buffer) != 1)
    return place;
  GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
  if (gst_npp_interop_inspect(memory, &place.cuda)) {
    place.memory = NPPSTATS_MEMORY_DEVICE;
    place.context = place.cuda.context;
    return place;
  }
  const GstNppEngine *pinner = gst_npp_pinned_get_engine(memory);
  return pinner ? (GstNppPlace){NPPSTATS_MEMORY_PINNED, pinner->context} : place;
}

/* The meta of a field has the frame's height if it comes from a pool, but some give the field's. */
static guint frame_height_of(const GstVideoMeta *meta, const GstVideoInfo *info) {
  return meta->height == (guint)GST_VIDEO_INFO_FIELD_HEIGHT(info) ? (guint)info->height
                                                                  : meta->height;
}

gboolean gst_npp_visible_rectangle(GstBuffer *buffer, const GstVideoInfo *info,
                                   GstNppRectangle *visible, GError **error) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  guint width = meta ? meta->width : (guint)info->width;
  guint height = meta ? frame_height_of(meta, info) : (guint)info->height;
  if (meta && (meta->format != GST_VIDEO_INFO_FORMAT(info) ||
               meta->n_planes != GST_VIDEO_INFO_N_PLANES(info) || width < (guint)info->width ||
               height < (guint)info->height || MAX(width, height) > 2 * GST_NPP_MAX_SIZE))
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "A buffer's video meta says %s %ux%u, but its caps say %s %dx%d",
                        gst_video_format_to_string(meta->format), width, height,
                        GST_VIDEO_INFO_NAME(info), info->width, info->height);
  if (!meta && gst_npp_caps_need_video_meta(info))
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "A buffer of %s has no video meta to say where its planes are",
                        GST_VIDEO_INFO_NAME(info));
  if (!crop) {
    *visible = (GstNppRectangle){0, 0, info->width, info->height};
    return TRUE;
  }
  if (crop->width == 0 || crop->height == 0 || (guint64)crop->x + crop->width > width ||
      (guint64)crop->y + crop->height > height || MAX(crop->width, crop->height) > GST_NPP_MAX_SIZE)
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "A buffer's crop meta, %ux%u at (%u,%u), is not inside its %ux%u frame",
                        crop->width, crop->height, crop->x, crop->y, width, height);
  if (crop->height == 1 && gst_npp_caps_have_fields(info))
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "A buffer's crop meta is one row high, too low for two fields");
  *visible = (GstNppRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height};
  return TRUE;
}

static gboolean refuse_short(GstBuffer *buffer, const GstVideoInfo *info, GError **error) {
  return GST_NPP_FAIL(
      error, STREAM, FORMAT, "A buffer of %zu bytes is too short for its %s frame of %dx%d",
      gst_buffer_get_size(buffer), GST_VIDEO_INFO_NAME(info), info->width, info->height);
}

static gboolean planes_start_inside(GstBuffer *buffer, const GstVideoInfo *info) {
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  gsize size = gst_buffer_get_size(buffer);
  for (guint plane = 0; meta && plane < meta->n_planes; plane++) {
    if (meta->offset[plane] >= size)
      return FALSE;
  }
  return meta || size >= info->size;
}

/* GStreamer checks only where a plane starts. */
static gboolean rows_are_inside(const GstMapInfo *map, const NppStatsRows *rows, size_t row_bytes,
                                size_t height) {
  /* A video meta with a map function of its own says nothing about bounds. */
  if (!map->data || height == 0)
    return TRUE;
  gint64 first = (const guint8 *)rows->data - map->data;
  gint64 last = first + (gint64)(height - 1) * rows->stride;
  return MIN(first, last) >= 0 && MAX(first, last) + row_bytes <= map->size;
}

static gboolean find_rows(GstNppMapping *mapping, const GstNppGeometry *geometry,
                          GstNppRectangle visible, NppStatsMemory memory) {
  const GstVideoFrame *frame = &mapping->frame;
  for (guint i = 0; i < geometry->n_images; i++) {
    const GstNppView *view = &geometry->format.views[geometry->views[i]];
    ptrdiff_t stride = GST_VIDEO_FRAME_PLANE_STRIDE(frame, view->plane);
    NppStatsArea whole = gst_npp_view_cover(view, visible);
    const guint8 *corner = (guint8 *)frame->data[view->plane] + (ptrdiff_t)whole.y * stride +
                           whole.x * view->pixel_bytes;
    mapping->rows[i] = (NppStatsRows){corner, stride, memory};
    if (!rows_are_inside(&frame->map[frame->meta ? view->plane : 0], &mapping->rows[i],
                         geometry->images[i].width * view->pixel_bytes, geometry->images[i].height))
      return FALSE;
  }
  return TRUE;
}

static gboolean check_same_rows(GstNppParity parity, const GstNppGeometry *geometry,
                                GError **error) {
  static const char *const names[] = {"a whole frame", "a top field", "a bottom field"};
  return parity == geometry->format.parity ||
         GST_NPP_FAIL(error, STREAM, FORMAT,
                      "The frame is %s, but its reference is %s; give both the same interlace-mode "
                      "and field order",
                      names[geometry->format.parity], names[parity]);
}

/* A reference may be cropped elsewhere, as long as its chroma has the same size. */
static gboolean check_same_picture(const GstVideoInfo *info, GstNppRectangle visible,
                                   const GstNppGeometry *geometry, GError **error) {
  if (info->finfo != geometry->format.info || visible.width != geometry->visible.width ||
      visible.height != geometry->visible.height)
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "The frame is %s %dx%d, but its reference is %s %dx%d; convert and scale "
                        "one to match the other",
                        geometry->format.info->name, geometry->visible.width,
                        geometry->visible.height, GST_VIDEO_INFO_NAME(info), visible.width,
                        visible.height);
  for (guint i = 0; i < geometry->n_images; i++) {
    NppStatsArea whole = gst_npp_view_cover(&geometry->format.views[geometry->views[i]], visible);
    if (whole.width != geometry->images[i].width || whole.height != geometry->images[i].height)
      return GST_NPP_FAIL(error, STREAM, FORMAT,
                          "The frame and its reference are cropped to different chroma samples");
  }
  return TRUE;
}

gboolean gst_npp_mapping_open(GstNppMapping *mapping, GstBuffer *buffer, const GstVideoInfo *info,
                              const GstNppGeometry *geometry, const GstNppEngine *engine,
                              GError **error) {
  GstNppRectangle visible;
  if (!gst_npp_visible_rectangle(buffer, info, &visible, error) ||
      !check_same_rows(gst_npp_caps_get_parity(info, buffer), geometry, error) ||
      !check_same_picture(info, visible, geometry, error))
    return FALSE;

  GstNppPlace place = gst_npp_place_of(buffer);
  /* CUDA memory has strides of its own, also when it is downloaded. */
  const GstVideoInfo *layout = info;
  if (place.memory == NPPSTATS_MEMORY_DEVICE && !gst_buffer_get_video_meta(buffer) &&
      GST_VIDEO_INFO_FORMAT(place.cuda.layout) == GST_VIDEO_INFO_FORMAT(info))
    layout = place.cuda.layout;
  if (engine->backend != NPPSTATS_BACKEND_CUDA || engine->context != place.context)
    place.memory = NPPSTATS_MEMORY_HOST;
  gboolean on_device = place.memory == NPPSTATS_MEMORY_DEVICE;

  if (!planes_start_inside(buffer, layout))
    return refuse_short(buffer, info, error);
  GstMapFlags flags = GST_MAP_READ | (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF |
                      (on_device ? place.cuda.map_flag : 0);
  mapping->frame = (GstVideoFrame){0};
  /* gst_video_frame_map() refuses a meta that is lower than the info. */
  GstVideoInfo rows_held = *layout;
  rows_held.height = GST_VIDEO_INFO_FIELD_HEIGHT(layout);
  if (!gst_video_frame_map(&mapping->frame, &rows_held, buffer, flags))
    return GST_NPP_FAIL(error, RESOURCE, READ, "Could not map a frame for reading");
  if (!find_rows(mapping, geometry, visible, place.memory))
    return refuse_short(buffer, info, error);
  return !on_device || nppstats_engine_follow(engine->library, place.cuda.stream, error);
}

void gst_npp_mapping_close(GstNppMapping *mapping) {
  if (!mapping->frame.buffer)
    return;
  /* Unmapping looks for NO_REF here, and a video meta's own map function need not have put it. */
  mapping->frame.map[0].flags |= (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
  gst_video_frame_unmap(&mapping->frame);
  mapping->frame.buffer = NULL;
}
