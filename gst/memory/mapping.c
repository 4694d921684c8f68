#include "gst/memory/mapping.h"

#include "gst/failure.h"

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
  for (guint i = 0; i < geometry->n_views; i++) {
    const GstNppView *view = gst_npp_geometry_view(geometry, i);
    ptrdiff_t stride = GST_VIDEO_FRAME_PLANE_STRIDE(frame, view->plane);
    NppStatsArea whole = gst_npp_view_cover(view, visible);
    const guint8 *corner = (guint8 *)frame->data[view->plane] + (ptrdiff_t)whole.y * stride +
                           whole.x * view->pixel_bytes;
    mapping->rows[i] = (NppStatsRows){corner, stride, memory};
    if (!rows_are_inside(&frame->map[frame->meta ? view->plane : 0], &mapping->rows[i],
                         whole.width * view->pixel_bytes, whole.height))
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
  for (guint i = 0; i < geometry->n_views; i++) {
    NppStatsArea whole = gst_npp_view_cover(gst_npp_geometry_view(geometry, i), visible);
    NppStatsArea own = gst_npp_view_cover(gst_npp_geometry_view(geometry, i), geometry->visible);
    if (whole.width != own.width || whole.height != own.height)
      return GST_NPP_FAIL(error, STREAM, FORMAT,
                          "The frame and its reference are cropped to different chroma samples");
  }
  return TRUE;
}

gboolean gst_npp_mapping_open(GstNppMapping *mapping, const GstNppInput *input,
                              const GstNppGeometry *geometry, const GstNppEngine *engine,
                              GError **error) {
  const GstNppPlace *place = &input->place;
  gboolean in_place = gst_npp_engine_reaches(engine, place);
  NppStatsMemory memory = in_place ? place->memory : NPPSTATS_MEMORY_HOST;
  mapping->buffer = gst_buffer_ref(input->buffer);
  mapping->frame = (GstVideoFrame){0};
  if (!check_same_rows(input->parity, geometry, error) ||
      !check_same_picture(&input->info, input->visible, geometry, error) ||
      !place->importer->acquire(&mapping->frame, input->buffer, &input->info, place, in_place,
                                error))
    return FALSE;
  mapping->importer = place->importer;
  if (!find_rows(mapping, geometry, input->visible, memory))
    return gst_npp_importer_refuse_short(input->buffer, &input->info, error);
  return memory != NPPSTATS_MEMORY_DEVICE || input->entry.origin.is_batched ||
         nppstats_engine_follow(engine->library, place->stream, error);
}

void gst_npp_mapping_close(GstNppMapping *mapping) {
  if (mapping->importer)
    mapping->importer->release(&mapping->frame);
  mapping->importer = NULL;
  gst_clear_buffer(&mapping->buffer);
}
