/* nppoverlay draws what the elements upstream measured: histograms, levels, region boxes and open
 * events. It asks them to attach their meta, so it needs no setting:
 *
 *   gst-launch-1.0 videotestsrc ! npphist ! nppoverlay ! videoconvert ! autovideosink
 *
 * It is a bin around GStreamer's overlaycomposition, which attaches the picture where downstream
 * takes a GstVideoOverlayComposition and blends it otherwise. It is a plugin of its own so that the
 * measuring elements load without Cairo. */
#include "gst/meta.h"
#include "gst/overlay/draw.h"

#define GST_TYPE_NPP_OVERLAY (gst_npp_overlay_get_type())
G_DECLARE_FINAL_TYPE(GstNppOverlay, gst_npp_overlay, GST, NPP_OVERLAY, GstBin)

struct _GstNppOverlay {
  GstBin parent;
  gboolean has_compositor;

  /* The latest result of each element, and their picture. Frames that `interval` leaves unmeasured
   * show them again, or the picture would flicker. Under the sink pad's stream lock. */
  GstStructure *results;
  GstVideoOverlayComposition *picture;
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
  g_clear_pointer(&self->picture, gst_video_overlay_composition_unref);
}

static GstVideoRectangle visible_part(GstSample *sample) {
  GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(gst_sample_get_buffer(sample));
  if (crop)
    return (GstVideoRectangle){(int)crop->x, (int)crop->y, (int)crop->width, (int)crop->height};
  GstVideoRectangle whole = {0};
  gst_structure_get(gst_caps_get_structure(gst_sample_get_caps(sample), 0), "width", G_TYPE_INT,
                    &whole.w, "height", G_TYPE_INT, &whole.h, NULL);
  return whole;
}

static GstVideoOverlayComposition *draw(GstElement *compositor, GstSample *sample,
                                        GstNppOverlay *self) {
  GstCustomMeta *meta =
      gst_buffer_get_custom_meta(gst_sample_get_buffer(sample), GST_NPP_META_NAME);
  if (meta) {
    const GstStructure *results = gst_custom_meta_get_structure(meta);
    for (int i = 0; i < gst_structure_n_fields(results); i++) {
      const char *name = gst_structure_nth_field_name(results, i);
      gst_structure_set_value(self->results, name, gst_structure_get_value(results, name));
    }
    GstVideoRectangle visible = visible_part(sample);
    g_clear_pointer(&self->picture, gst_video_overlay_composition_unref);
    self->picture = gst_npp_overlay_draw(self->results, &visible);
  }
  return self->picture ? gst_video_overlay_composition_ref(self->picture) : NULL;
}

static gboolean sink_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_STREAM_START || type == GST_EVENT_CAPS || type == GST_EVENT_FLUSH_STOP)
    forget(GST_NPP_OVERLAY(parent));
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
  forget(self);
  gst_structure_free(self->results);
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
  GstElement *compositor = gst_element_factory_make("overlaycomposition", NULL);
  if (compositor) {
    self->has_compositor = gst_bin_add(GST_BIN(self), compositor);
    g_signal_connect(compositor, "draw", G_CALLBACK(draw), self);
  }
  GstPad *sink = add_pad(GST_ELEMENT(self), compositor, "sink");
  gst_pad_set_event_function(sink, sink_event);
  gst_pad_set_query_function(sink, sink_query);
  add_pad(GST_ELEMENT(self), compositor, "src");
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
