#include "gst/upstream.h"

/* Longer than any real branch; ends the walk of a pipeline with a loop. */
#define MAX_PATH_LENGTH 256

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

gboolean gst_npp_upstream_is_live(GstPad *pad) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  gboolean is_live = FALSE;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_latency(query, &is_live, NULL, NULL);
  return is_live;
}

gboolean gst_npp_upstream_is_file(GstPad *pad) {
  g_autoptr(GstQuery) query = gst_query_new_seeking(GST_FORMAT_TIME);
  gboolean is_seekable = FALSE;
  if (gst_pad_peer_query(pad, query))
    gst_query_parse_seeking(query, NULL, &is_seekable, NULL, NULL);
  return is_seekable && !gst_npp_upstream_is_live(pad);
}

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

gboolean gst_npp_upstream_has_tee(GstPad *pad) {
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

gboolean gst_npp_upstream_has_converter(GstPad *pad) {
  g_autoptr(GPtrArray) path = get_own_path(pad);
  for (guint i = 1; i < path->len; i++) {
    if (belongs_to(path->pdata[i], "Converter") || belongs_to(path->pdata[i], "Scaler"))
      return TRUE;
  }
  return FALSE;
}

void gst_npp_upstream_renegotiate(GstPad *pad) {
  g_autoptr(GPtrArray) path = get_own_path(pad);
  for (guint i = 0; i < path->len; i++) {
    g_autoptr(GstPad) peer = gst_pad_get_peer(path->pdata[i]);
    if (peer)
      gst_pad_mark_reconfigure(peer);
  }
}

/* The part of `pad`'s path below the fork that also feeds `other`; NULL if there is no fork. */
static GPtrArray *get_branch(GstPad *pad, GstPad *other) {
  g_autoptr(GPtrArray) path = get_path(pad);
  g_autoptr(GPtrArray) other_path = get_path(other);
  for (guint i = 1; i < path->len; i++) {
    if (g_ptr_array_find(other_path, path->pdata[i], NULL)) {
      g_ptr_array_set_size(path, (int)i);
      return g_steal_pointer(&path);
    }
  }
  return NULL;
}

gboolean gst_npp_upstream_is_shared(GstPad *pad, GstPad *other) {
  g_autoptr(GPtrArray) branch = get_branch(pad, other);
  return branch != NULL;
}

gboolean gst_npp_pad_is_busy(GstPad *pad) {
  if (!GST_PAD_STREAM_TRYLOCK(pad))
    return TRUE;
  GST_PAD_STREAM_UNLOCK(pad);
  return FALSE;
}

gboolean gst_npp_upstream_is_held_up(GstPad *pad, GstPad *other) {
  g_autoptr(GPtrArray) branch = get_branch(pad, other);
  if (!branch)
    return FALSE;
  for (guint i = 0; i + 1 < branch->len; i++) {
    g_autoptr(GstPad) peer = gst_pad_get_peer(branch->pdata[i]);
    /* A queue: it holds up the fork only when it is full. */
    if (peer && gst_pad_get_task_state(peer) != GST_TASK_STOPPED)
      return gst_npp_pad_is_busy(branch->pdata[branch->len - 1]);
  }
  return TRUE;
}
