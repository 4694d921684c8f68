#include "gst/memory/input.h"

#include "gst/failure.h"
#include "gst/memory/nvmm.h"
#include "gst/video/caps.h"

/* The meta of a field has the frame's height if it comes from a pool, but some give the field's. */
static guint frame_height_of(const GstVideoMeta *meta, const GstVideoInfo *info) {
  return meta->height == (guint)GST_VIDEO_INFO_FIELD_HEIGHT(info) ? (guint)info->height
                                                                  : meta->height;
}

/* `width` and `height` are those of all the pixels that the buffer holds. */
static gboolean find_visible(GstNppInput *input, const GstVideoInfo *info, guint width,
                             guint height, GError **error) {
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(input->buffer);
  if (!crop) {
    input->visible = (GstNppRectangle){0, 0, info->width, info->height};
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
  input->visible =
      (GstNppRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height};
  return TRUE;
}

static gboolean inspect_frame(GstNppInput *input, GError **error) {
  const GstVideoInfo *info = &input->info;
  const GstVideoMeta *meta = gst_buffer_get_video_meta(input->buffer);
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
  return find_visible(input, info, width, height, error);
}

/* A surface may be larger than its caps say. A batch's caps say nothing of any one frame. */
static gboolean inspect_surface(GstNppInput *input, const GstVideoInfo *caps, GError **error) {
  const GstVideoInfo *own = &input->info;
  if (input->entry.origin.is_batched) {
    input->visible = (GstNppRectangle){0, 0, own->width, own->height};
    return TRUE;
  }
  if (own->width < caps->width || own->height < caps->height)
    return GST_NPP_FAIL(error, STREAM, FORMAT, "An NVMM surface is %dx%d, but its caps say %dx%d",
                        own->width, own->height, caps->width, caps->height);
  return find_visible(input, caps, own->width, own->height, error);
}

gboolean gst_npp_inputs_list(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                             GError **error) {
  if (!gst_npp_caps_are_nvmm(info)) {
    GstNppInput *input = (void *)g_array_set_size(inputs, 1)->data;
    *input = (GstNppInput){buffer,
                           *info,
                           {.timestamp = GST_BUFFER_PTS(buffer)},
                           .parity = gst_npp_caps_get_parity(info, buffer),
                           .place = gst_npp_importer_locate(buffer)};
    return inspect_frame(input, error);
  }
  gboolean is_listed = gst_npp_nvmm_list(g_array_set_size(inputs, 0), buffer, info, error);
  for (guint i = 0; is_listed && i < inputs->len; i++)
    is_listed = inspect_surface(&g_array_index(inputs, GstNppInput, i), info, error);
  return is_listed;
}

gboolean gst_npp_inputs_match(const GArray *references, gboolean is_still, const GstNppInput *frame,
                              const GstNppInput **reference, GError **error) {
  const GstNppOrigin *origin = &frame->entry.origin;
  if (!origin->is_batched && references->len > 1)
    return GST_NPP_FAIL(error, STREAM, FORMAT,
                        "The frame is a single one, but its reference is a batch of %u; put "
                        "nvstreamdemux before the ref pad",
                        references->len);
  for (guint i = 0; i < references->len; i++) {
    *reference = &g_array_index(references, GstNppInput, i);
    const GstNppEntry *other = &(*reference)->entry;
    if (!origin->is_batched || !other->origin.is_batched ||
        (other->origin.source_id == origin->source_id &&
         other->origin.surface_index == origin->surface_index &&
         (is_still || other->timestamp == frame->entry.timestamp)))
      return TRUE;
  }
  *reference = NULL;
  return TRUE;
}
