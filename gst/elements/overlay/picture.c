#include "gst/elements/overlay/picture.h"

#include "gst/elements/overlay/paint.h"

static void clear_mark(gpointer mark) {
  g_clear_pointer(&((Mark *)mark)->coverage, g_atomic_rc_box_release);
}

static void clear_layer(gpointer data) {
  Layer *layer = data;
  g_array_unref(layer->marks);
  g_clear_pointer(&layer->image, gst_video_overlay_rectangle_unref);
}

GArray *gst_npp_picture_new(void) {
  GArray *picture = g_array_new(FALSE, FALSE, sizeof(Layer));
  g_array_set_clear_func(picture, clear_layer);
  return picture;
}

void gst_npp_picture_add_layer(GArray *picture, GstVideoRectangle box) {
  Layer layer = {box, g_array_new(FALSE, FALSE, sizeof(Mark))};
  g_array_set_clear_func(layer.marks, clear_mark);
  g_array_append_val(picture, layer);
}

void gst_npp_picture_add_mark(GArray *picture, Mark mark) {
  if (mark.coverage)
    mark.coverage = g_atomic_rc_box_acquire(mark.coverage);
  g_array_append_val(g_array_index(picture, Layer, picture->len - 1).marks, mark);
}

static gboolean look_the_same(const Layer *a, const Layer *b) {
  return memcmp(&a->box, &b->box, sizeof a->box) == 0 && a->marks->len == b->marks->len &&
         a->marks->len > 0 &&
         memcmp(a->marks->data, b->marks->data, a->marks->len * sizeof(Mark)) == 0;
}

void gst_npp_picture_inherit(GArray *picture, GArray *previous) {
  for (guint i = 0; i < MIN(picture->len, previous->len); i++) {
    Layer *layer = &g_array_index(picture, Layer, i);
    Layer *old = &g_array_index(previous, Layer, i);
    if (old->image && look_the_same(layer, old))
      layer->image = g_steal_pointer(&old->image);
  }
}

/* Painting over transparent black leaves the colours premultiplied. */
static GstVideoOverlayRectangle *make_image(const Layer *layer) {
  GstVideoRectangle box = layer->box;
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, box.w, box.h);
  g_autoptr(GstBuffer) pixels = gst_buffer_new_wrapped(g_malloc0(info.size), info.size);
  gst_buffer_add_video_meta(pixels, GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format, box.w, box.h);
  gst_npp_paint(pixels, &info, box.x, box.y, layer, 1);
  return gst_video_overlay_rectangle_new_raw(pixels, box.x, box.y, box.w, box.h,
                                             GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
}

GstVideoOverlayComposition *gst_npp_picture_to_composition(GArray *picture) {
  GstVideoOverlayComposition *composition = NULL;
  for (guint i = 0; i < picture->len; i++) {
    Layer *layer = &g_array_index(picture, Layer, i);
    if (!layer->image)
      layer->image = make_image(layer);
    if (composition)
      gst_video_overlay_composition_add_rectangle(composition, layer->image);
    else
      composition = gst_video_overlay_composition_new(layer->image);
  }
  return composition;
}
