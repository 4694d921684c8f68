#include "gst/pairing/steering.h"

/* Longer than any real branch; ends the walk of a pipeline with a loop. */
#define MAX_PATH_LENGTH 256

static GstPad *get_sink_pad_before(GstPad *pad) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
  g_autoptr(GstIterator) links = peer ? gst_pad_iterate_internal_links(peer) : NULL;
  g_auto(GValue) link = G_VALUE_INIT;
  return links && gst_iterator_next(links, &link) == GST_ITERATOR_OK ? g_value_dup_object(&link)
                                                                     : NULL;
}

/* The sink pads from this one up to its source. */
static GPtrArray *get_path(GstPad *pad) {
  GPtrArray *path = g_ptr_array_new_with_free_func(gst_object_unref);
  g_ptr_array_add(path, gst_object_ref(pad));
  while (path->len < MAX_PATH_LENGTH && (pad = get_sink_pad_before(pad)))
    g_ptr_array_add(path, pad);
  return path;
}

/* A demuxer's pads come by themselves, and a tee's on request. */
static gboolean is_fed_by_tee(GstPad *pad) {
  g_autoptr(GstPad) peer = gst_pad_get_peer(pad);
  g_autoptr(GstPadTemplate) template = peer ? gst_pad_get_pad_template(peer) : NULL;
  return template && GST_PAD_TEMPLATE_PRESENCE(template) == GST_PAD_REQUEST;
}

gboolean gst_npp_steering_has_tee(GstPad *pad) {
  g_autoptr(GPtrArray) path = get_path(pad);
  for (guint i = 0; i < path->len; i++) {
    if (is_fed_by_tee(path->pdata[i]))
      return TRUE;
  }
  return FALSE;
}

static gboolean belongs_to(GstPad *pad, const char *kind) {
  g_autoptr(GstElement) element = gst_pad_get_parent_element(pad);
  const char *kinds = element ? gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS) : "";
  return kinds && strstr(kinds, kind);
}

/* The part of the path that carries raw video for this pad alone. */
static GPtrArray *get_own_path(GstPad *pad) {
  GPtrArray *path = get_path(pad);
  for (guint i = 1; i < path->len; i++) {
    if (is_fed_by_tee(path->pdata[i - 1]) || belongs_to(path->pdata[i], "Decoder"))
      g_ptr_array_set_size(path, (int)i);
  }
  return path;
}

gboolean gst_npp_steering_has_converter(GstPad *pad) {
  g_autoptr(GPtrArray) path = get_own_path(pad);
  for (guint i = 1; i < path->len; i++) {
    if (belongs_to(path->pdata[i], "Converter") || belongs_to(path->pdata[i], "Scaler"))
      return TRUE;
  }
  return FALSE;
}

void gst_npp_steering_renegotiate(GstPad *pad) {
  g_autoptr(GPtrArray) path = get_own_path(pad);
  for (guint i = 0; i < path->len; i++) {
    g_autoptr(GstPad) peer = gst_pad_get_peer(path->pdata[i]);
    if (peer)
      gst_pad_mark_reconfigure(peer);
  }
}

/* The part of `caps` that agrees with the frames in one field. */
static GstCaps *agree_in(GstCaps *caps, const GstCaps *frame_caps, const char *field) {
  const GValue *value = gst_structure_get_value(gst_caps_get_structure(frame_caps, 0), field);
  g_autoptr(GstCaps) wanted = gst_caps_from_string("video/x-raw(ANY)");
  if (value)
    gst_caps_set_value(wanted, field, value);
  return gst_caps_intersect_full(caps, wanted, GST_CAPS_INTERSECT_FIRST);
}

void gst_npp_steering_narrow(GstQuery *query, const GstCaps *frame_caps) {
  static const char *const fields[] = {"format", "width", "height", "colorimetry"};
  for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
    GstCaps *possible;
    gst_query_parse_caps_result(query, &possible);
    g_autoptr(GstCaps) narrowed = agree_in(possible, frame_caps, fields[i]);
    if (!gst_caps_is_empty(narrowed))
      gst_query_set_caps_result(query, narrowed);
  }
}

gboolean gst_npp_steering_can_match(GstPad *pad, const GstCaps *frame_caps) {
  if (!gst_npp_steering_has_converter(pad))
    return FALSE;
  g_autoptr(GstCaps) offered = gst_pad_peer_query_caps(pad, NULL);
  g_autoptr(GstCaps) in_format = agree_in(offered, frame_caps, "format");
  g_autoptr(GstCaps) in_width = agree_in(in_format, frame_caps, "width");
  g_autoptr(GstCaps) in_all = agree_in(in_width, frame_caps, "height");
  return !gst_caps_is_empty(in_all);
}

static gboolean rewind_in(GstPad *pad, GstFormat format) {
  return gst_pad_push_event(pad, gst_event_new_seek(1, format, GST_SEEK_FLAG_FLUSH,
                                                    GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_NONE, 0));
}

/* A parser seeks in time, and a file straight into a decoder in bytes. Through a tee the flush
 * would reach other branches. */
gboolean gst_npp_steering_resend(GstPad *pad) {
  return !gst_npp_steering_has_tee(pad) &&
         (rewind_in(pad, GST_FORMAT_TIME) || rewind_in(pad, GST_FORMAT_BYTES));
}

GstEvent *gst_npp_steering_make_exact(GstEvent *taken, gboolean *is_flushing) {
  g_autoptr(GstEvent) seek = taken;
  GstSeekFlags flags;
  gst_event_parse_seek(seek, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
  *is_flushing = (flags & GST_SEEK_FLAG_FLUSH) != 0;
  flags &= ~(GST_SEEK_FLAG_KEY_UNIT | GST_SEEK_FLAG_SNAP_NEAREST);
  GstEvent *exact = gst_event_copy(seek);
  if (!(flags & GST_SEEK_FLAG_INSTANT_RATE_CHANGE))
    gst_structure_set(gst_event_writable_structure(exact), "flags", GST_TYPE_SEEK_FLAGS,
                      flags | GST_SEEK_FLAG_ACCURATE, NULL);
  return exact;
}
