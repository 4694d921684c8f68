#include "gst/steering.h"

#include "gst/upstream.h"

gboolean gst_npp_steering_matches(const GstVideoInfo *frames, const GstVideoInfo *references) {
  return frames->finfo == references->finfo && frames->width == references->width &&
         frames->height == references->height;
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
  if (!gst_npp_upstream_has_converter(pad))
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
  return !gst_npp_upstream_has_tee(pad) &&
         (rewind_in(pad, GST_FORMAT_TIME) || rewind_in(pad, GST_FORMAT_BYTES));
}
