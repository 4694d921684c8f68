#include "gst/upstream.h"

GstElement *gst_npp_get_pipeline(GstElement *element) {
  GstObject *top = gst_object_ref(GST_OBJECT(element));
  for (GstObject *parent; (parent = gst_object_get_parent(top)); top = parent)
    gst_object_unref(top);
  return GST_ELEMENT(top);
}

gboolean gst_npp_upstream_has_length(GstPad *pad, GstFormat format) {
  gint64 length = -1;
  return gst_pad_peer_query_duration(pad, format, &length) && length >= 0;
}

gboolean gst_npp_upstream_is_live(GstPad *pad, gboolean if_unknown) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  gboolean is_live = if_unknown;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_latency(query, &is_live, NULL, NULL);
  return is_live;
}

gboolean gst_npp_upstream_is_file(GstPad *pad) {
  g_autoptr(GstQuery) query = gst_query_new_seeking(GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_seeking(query, NULL, &is_seekable, NULL, NULL);
  return is_seekable && !gst_npp_upstream_is_live(pad, FALSE);
}

gboolean gst_npp_pad_is_busy(GstPad *pad) {
  if (!GST_PAD_STREAM_TRYLOCK(pad))
    return TRUE;
  GST_PAD_STREAM_UNLOCK(pad);
  return FALSE;
}
