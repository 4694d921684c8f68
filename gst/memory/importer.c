#include "gst/memory/importer.h"

#include "gst/failure.h"
#include "gst/memory/interop.h"
#include "gst/memory/nvmm.h"
#include "gst/memory/pinned.h"

gboolean gst_npp_importer_refuse_short(GstBuffer *buffer, const GstVideoInfo *info,
                                       GError **error) {
  return GST_NPP_FAIL(
      error, STREAM, FORMAT, "A buffer of %zu bytes is too short for its %s frame of %dx%d",
      gst_buffer_get_size(buffer), GST_VIDEO_INFO_NAME(info), info->width, info->height);
}

static gboolean planes_start_inside(GstBuffer *buffer, const GstVideoMeta *meta,
                                    const GstVideoInfo *info) {
  gsize size = gst_buffer_get_size(buffer);
  for (guint plane = 0; meta && plane < meta->n_planes; plane++) {
    if (meta->offset[plane] >= size)
      return FALSE;
  }
  return meta || size >= info->size;
}

static gboolean map_frame(GstVideoFrame *frame, GstBuffer *buffer, const GstVideoInfo *info,
                          const GstNppPlace *place, gboolean in_place, GError **error) {
  /* CUDA memory has strides of its own, also when it is downloaded. */
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  gboolean has_layout =
      place->layout && !meta && GST_VIDEO_INFO_FORMAT(place->layout) == GST_VIDEO_INFO_FORMAT(info);
  GstVideoInfo layout = has_layout ? *place->layout : *info;
  if (!planes_start_inside(buffer, meta, &layout))
    return gst_npp_importer_refuse_short(buffer, info, error);
  /* gst_video_frame_map() refuses a meta that is lower than the info. */
  layout.height = GST_VIDEO_INFO_FIELD_HEIGHT(&layout);
  GstMapFlags flags = GST_MAP_READ | (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF |
                      (in_place ? place->map_flag : 0);
  return gst_video_frame_map(frame, &layout, buffer, flags) ||
         GST_NPP_FAIL(error, RESOURCE, READ, "Could not map a frame for reading");
}

static void unmap_frame(GstVideoFrame *frame) {
  /* Unmapping looks for NO_REF here, and a video meta's own map function need not have put it. */
  frame->map[0].flags |= (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF;
  gst_video_frame_unmap(frame);
}

/* In order of preference. The last takes any buffer. NVMM is apart, since only its caps tell it. */
static const GstNppImporter importers[] = {
    {"cuda", "memory:CUDAMemory", NPPSTATS_MEMORY_DEVICE, gst_npp_interop_locate, map_frame,
     unmap_frame},
    {"pinned", NULL, NPPSTATS_MEMORY_PINNED, gst_npp_pinned_locate, map_frame, unmap_frame},
    {"system", GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, NPPSTATS_MEMORY_HOST, NULL, map_frame,
     unmap_frame},
};

GstNppPlace gst_npp_importer_locate(GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  GstNppPlace place = {importers, .device = -1};
  while (place.importer->locate && !(memory && place.importer->locate(memory, &place)))
    place.importer++;
  place.memory = place.importer->memory;
  return place;
}

GstCaps *gst_npp_importer_caps(guint letters) {
  const GstNppImporter *nvmm = gst_npp_nvmm_get_importer();
  GstCaps *caps = nvmm ? gst_npp_format_caps(letters, nvmm->feature) : gst_caps_new_empty();
  for (size_t i = 0; i < G_N_ELEMENTS(importers); i++) {
    if (importers[i].feature)
      gst_caps_append(caps, gst_npp_format_caps(letters, importers[i].feature));
  }
  return caps;
}

NppStatsMemory gst_npp_importer_get_memory(const GstCaps *caps) {
  for (size_t i = 0; i < G_N_ELEMENTS(importers); i++) {
    if (importers[i].feature &&
        gst_caps_features_contains(gst_caps_get_features(caps, 0), importers[i].feature))
      return importers[i].memory;
  }
  return NPPSTATS_MEMORY_HOST;
}
