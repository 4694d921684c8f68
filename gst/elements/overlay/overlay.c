/* nppoverlay draws what the elements upstream measured: histograms, levels, region boxes and open
 * events. It asks them to attach their meta, so it needs no setting:
 *
 *   gst-launch-1.0 videotestsrc ! npphist ! nppoverlay ! videoconvert ! autovideosink
 *
 * It is a bin around GStreamer's overlaycomposition, which finds out whether downstream takes a
 * GstVideoOverlayComposition and then attaches the picture. Otherwise the bin paints on the frame
 * itself, and leaves to overlaycomposition's far slower blending only the formats that are not
 * measured. It is a plugin of its own so that the measuring elements load without Cairo. */
#include "gst/elements/overlay/draw.h"
#include "gst/elements/overlay/paint.h"
#include "gst/results/meta.h"
#include "gst/video/formats.h"

#define GST_TYPE_NPP_OVERLAY (gst_npp_overlay_get_type())
G_DECLARE_FINAL_TYPE(GstNppOverlay, gst_npp_overlay, GST, NPP_OVERLAY, GstBin)

struct _GstNppOverlay {
  GstBin parent;
  gboolean has_compositor;
  GstPad *source;

  /* The latest result of each element, and their picture. Frames that `interval` leaves unmeasured
   * show them again, or the picture would flicker. Under the sink pad's stream lock. */
  GstStructure *results;
  GArray *picture;
  Fonts fonts;
  GstVideoInfo info;
  gboolean can_paint, is_painted; /* frames of these caps, and the frame in hand */
};

G_DEFINE_FINAL_TYPE(GstNppOverlay, gst_npp_overlay, GST_TYPE_BIN)

#define CAPS                                                                                       \
  GST_VIDEO_CAPS_MAKE(GST_VIDEO_OVERLAY_COMPOSITION_BLEND_FORMATS)                                 \
  ";" GST_VIDEO_CAPS_MAKE_WITH_FEATURES("ANY", GST_VIDEO_FORMATS_ALL)

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS(CAPS));
static GstStaticPadTemplate source_template =
    GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS(CAPS));

static void forget(GstNppOverlay *self) {
  gst_structure_remove_all_fields(self->results);
  g_array_set_size(self->picture, 0);
}

static GstVideoRectangle visible_part(const GstNppOverlay *self, GstBuffer *buffer) {
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(buffer);
  if (crop)
    return (GstVideoRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height};
  return (GstVideoRectangle){0, 0, self->info.width, self->info.height};
}

static void update_picture(GstNppOverlay *self, GstBuffer *buffer) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, GST_NPP_META_NAME);
  if (!meta)
    return;
  const GstStructure *results = gst_custom_meta_get_structure(meta);
  for (int i = 0; i < gst_structure_n_fields(results); i++) {
    const char *name = gst_structure_nth_field_name(results, i);
    gst_structure_set_value(self->results, name, gst_structure_get_value(results, name));
  }
  GstVideoRectangle visible = visible_part(self, buffer);
  g_autoptr(GArray) previous = self->picture;
  self->picture = gst_npp_overlay_draw(self->results, &visible, &self->fonts);
  gst_npp_picture_inherit(self->picture, previous);
}

/* Whether the frames leave in system memory, and with no composition. */
static gboolean sends_plain_frames(const GstNppOverlay *self) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(self->source);
  return caps && gst_caps_features_is_equal(gst_caps_get_features(caps, 0),
                                            GST_CAPS_FEATURES_MEMORY_SYSTEM_MEMORY);
}

static GstFlowReturn sink_chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GstNppOverlay *self = GST_NPP_OVERLAY(parent);
  update_picture(self, buffer);
  self->is_painted = FALSE;
  if (self->picture->len > 0 && self->can_paint && sends_plain_frames(self)) {
    buffer = gst_buffer_make_writable(buffer);
    self->is_painted = gst_npp_paint(buffer, &self->info, 0, 0,
                                     &g_array_index(self->picture, Layer, 0), self->picture->len);
  }
  return gst_proxy_pad_chain_default(pad, parent, buffer);
}

static GstVideoOverlayComposition *compose(GstElement *compositor, GstSample *sample,
                                           GstNppOverlay *self) {
  return self->is_painted ? NULL : gst_npp_picture_to_composition(self->picture);
}

static void set_caps(GstNppOverlay *self, GstEvent *event) {
  GstCaps *caps = NULL;
  gst_event_parse_caps(event, &caps);
  g_autoptr(GstCaps) measured = gst_npp_format_caps(0, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  self->can_paint =
      gst_video_info_from_caps(&self->info, caps) && gst_caps_can_intersect(caps, measured);
}

static gboolean sink_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_CAPS || type == GST_EVENT_FLUSH_STOP)
    forget(GST_NPP_OVERLAY(parent));
  if (type == GST_EVENT_CAPS)
    set_caps(GST_NPP_OVERLAY(parent), event);
  return gst_pad_event_default(pad, parent, event);
}

static gboolean sink_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  return gst_npp_meta_is_question(query) || gst_pad_query_default(pad, parent, query);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  if (transition == GST_STATE_CHANGE_NULL_TO_READY && !GST_NPP_OVERLAY(element)->has_compositor) {
    GST_ELEMENT_ERROR(element, CORE, MISSING_PLUGIN,
                      ("nppoverlay needs the element overlaycomposition, of gst-plugins-base"),
                      (NULL));
    return GST_STATE_CHANGE_FAILURE;
  }
  return GST_ELEMENT_CLASS(gst_npp_overlay_parent_class)->change_state(element, transition);
}

static void finalize(GObject *object) {
  GstNppOverlay *self = GST_NPP_OVERLAY(object);
  gst_structure_free(self->results);
  g_array_unref(self->picture);
  gst_npp_font_clear(&self->fonts.text);
  gst_npp_font_clear(&self->fonts.banner);
  G_OBJECT_CLASS(gst_npp_overlay_parent_class)->finalize(object);
}

static GstPad *add_pad(GstElement *self, GstElement *compositor, const char *name) {
  GstPad *pad =
      gst_ghost_pad_new_no_target_from_template(name, gst_element_get_pad_template(self, name));
  if (compositor) {
    g_autoptr(GstPad) target = gst_element_get_static_pad(compositor, name);
    gst_ghost_pad_set_target(GST_GHOST_PAD(pad), target);
  }
  gst_element_add_pad(self, pad);
  return pad;
}

static void gst_npp_overlay_init(GstNppOverlay *self) {
  self->results = gst_structure_new_empty("results");
  self->picture = gst_npp_picture_new();
  GstElement *compositor = gst_element_factory_make("overlaycomposition", NULL);
  if (compositor) {
    self->has_compositor = gst_bin_add(GST_BIN(self), compositor);
    g_signal_connect(compositor, "draw", G_CALLBACK(compose), self);
  }
  GstPad *sink = add_pad(GST_ELEMENT(self), compositor, "sink");
  gst_pad_set_chain_function(sink, sink_chain);
  /* A list is then taken apart for the chain function. */
  gst_pad_set_chain_list_function(sink, NULL);
  gst_pad_set_event_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  self->source = add_pad(GST_ELEMENT(self), compositor, "src");
}

static void gst_npp_overlay_class_init(GstNppOverlayClass *class) {
  GstElementClass *element = GST_ELEMENT_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  element->change_state = change_state;
  gst_element_class_add_static_pad_template(element, &sink_template);
  gst_element_class_add_static_pad_template(element, &source_template);
  gst_element_class_set_static_metadata(
      element, "Statistics overlay", "Filter/Editor/Video",
      "Draws the histograms, levels, regions and events that the elements upstream measured",
      "The gst-nppstats project");
}

static gboolean plugin_init(GstPlugin *plugin) {
  return gst_element_register(plugin, "nppoverlay", GST_RANK_NONE, GST_TYPE_NPP_OVERLAY);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nppoverlay,
                  "Draws the results of the nppstats elements", plugin_init, VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
