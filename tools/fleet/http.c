#include "tools/fleet/http.h"

#include <gst/base/gstbasesrc.h>
#include <string.h>

#include "tools/fleet/remote.h"

#define BLOCK_BYTES (32 * 1024)
/* Days of segments. */
#define MAX_PLAYLIST_BYTES (32 << 20)

G_DECLARE_FINAL_TYPE(HttpSource, http_source, HTTP, SOURCE, GstBaseSrc)

struct _HttpSource {
  GstBaseSrc parent;
  GCancellable *unlocking;

  /* Under the object lock. */
  char *uri;
  char *redirected_uri;
  gint64 size; /* 0 if unknown */

  Remote *remote;
  SoupSession *session; /* outlasts a request, to keep its connection and its login */
  GInputStream *body;
  guint64 position;
  GString *playlist; /* the body so far, if it is one */
  char block[BLOCK_BYTES];
};

static GstURIType get_uri_type(GType type) {
  return GST_URI_SRC;
}

static const char *const *get_protocols(GType type) {
  static const char *const protocols[] = {"http", "https", NULL};
  return protocols;
}

static char *get_uri(GstURIHandler *handler) {
  GST_OBJECT_LOCK(handler);
  char *uri = g_strdup(HTTP_SOURCE(handler)->uri);
  GST_OBJECT_UNLOCK(handler);
  return uri;
}

static gboolean set_uri(GstURIHandler *handler, const char *uri, GError **error) {
  HttpSource *self = HTTP_SOURCE(handler);
  GST_OBJECT_LOCK(self);
  g_free(self->uri);
  self->uri = g_strdup(uri);
  g_clear_pointer(&self->redirected_uri, g_free);
  self->size = 0;
  GST_OBJECT_UNLOCK(self);
  return TRUE;
}

static void init_uri_handler(gpointer interface, gpointer unused) {
  GstURIHandlerInterface *handler = interface;
  handler->get_type = get_uri_type;
  handler->get_protocols = get_protocols;
  handler->get_uri = get_uri;
  handler->set_uri = set_uri;
}

G_DEFINE_TYPE_WITH_CODE(HttpSource, http_source, GST_TYPE_BASE_SRC,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_URI_HANDLER, init_uri_handler))

static gboolean start(GstBaseSrc *source) {
  HttpSource *self = HTTP_SOURCE(source);
  if (!self->remote)
    self->remote = remote_find(GST_ELEMENT(self));
  if (self->remote && !self->session)
    self->session = remote_new_session(self->remote);
  return self->remote != NULL;
}

static gboolean close_body(GstBaseSrc *source) {
  HttpSource *self = HTTP_SOURCE(source);
  g_clear_object(&self->body);
  if (self->playlist)
    g_string_free(g_steal_pointer(&self->playlist), TRUE);
  return TRUE;
}

static gboolean open_body(HttpSource *self, guint64 offset) {
  close_body(GST_BASE_SRC(self));
  g_autofree char *text = get_uri(GST_URI_HANDLER(self));
  g_autoptr(GUri) uri = g_uri_parse(text, SOUP_HTTP_URI_FLAGS | G_URI_FLAGS_PARSE_RELAXED, NULL);
  if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
    return FALSE;
  g_autoptr(SoupMessage) request = soup_message_new_from_uri(SOUP_METHOD_GET, uri);
  guint64 stop = GST_BASE_SRC(self)->segment.stop;
  gboolean has_stop = stop != G_MAXUINT64;
  if (offset > 0 || has_stop)
    soup_message_headers_set_range(soup_message_get_request_headers(request), (goffset)offset,
                                   has_stop ? (goffset)stop - 1 : -1);
  self->body = remote_request(self->remote, self->session, request, self->unlocking);
  if (!self->body)
    return FALSE;

  gboolean is_whole = soup_message_get_status(request) != SOUP_STATUS_PARTIAL_CONTENT;
  self->position = is_whole ? 0 : offset;
  GST_OBJECT_LOCK(self);
  g_free(self->redirected_uri);
  self->redirected_uri = g_uri_to_string(soup_message_get_uri(request));
  if (is_whole)
    self->size =
        soup_message_headers_get_content_length(soup_message_get_response_headers(request));
  GST_OBJECT_UNLOCK(self);
  return TRUE;
}

/* Skips to `offset` first, where the server ignored the range. Returns 0 at the end, or -1. */
static gssize read_body(HttpSource *self, guint64 offset, char *data, gsize size) {
  for (;;) {
    guint64 unwanted = offset - self->position;
    g_autoptr(GError) error = NULL;
    gssize count = g_input_stream_read(self->body, data, unwanted ? MIN(unwanted, size) : size,
                                       self->unlocking, &error);
    if (count < 0)
      remote_note_error(self->remote, error);
    self->position += MAX(count, 0);
    if (count <= 0 || !unwanted)
      return count;
  }
}

/* A demuxer acts on a playlist only at its end, so it can still be refused then. */
static gboolean inspect(HttpSource *self, guint64 offset, const char *data, gssize count) {
  if (offset == 0 && count > 0 && strncmp(data, "#EXTM3U", MIN(count, 7)) == 0)
    self->playlist = g_string_new(NULL);
  if (!self->playlist) {
    remote_note_media(self->remote);
    return TRUE;
  }
  g_string_append_len(self->playlist, data, count);
  return count > 0 ? self->playlist->len <= MAX_PLAYLIST_BYTES
                   : remote_note_playlist(self->remote, self->playlist->str);
}

static GstFlowReturn create(GstBaseSrc *source, guint64 offset, guint size, GstBuffer **buffer) {
  HttpSource *self = HTTP_SOURCE(source);
  gboolean is_open = (self->body && offset == self->position) || open_body(self, offset);
  char *data = self->block;
  gssize count = is_open ? read_body(self, offset, data, MIN(size, BLOCK_BYTES)) : -1;
  if (g_cancellable_is_cancelled(self->unlocking)) {
    close_body(source);
    return GST_FLOW_FLUSHING;
  }
  if (count < 0 || !inspect(self, offset, data, count)) {
    close_body(source);
    GST_ELEMENT_ERROR(self, RESOURCE, READ, ("The address cannot be read"), (NULL));
    return GST_FLOW_ERROR;
  }
  if (count == 0)
    return GST_FLOW_EOS;
  *buffer = gst_buffer_new_memdup(data, count);
  GST_BUFFER_OFFSET(*buffer) = offset;
  return GST_FLOW_OK;
}

static gboolean answer_from_response(HttpSource *self, GstQuery *query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_URI) {
    gst_query_set_uri(query, self->uri);
    if (self->redirected_uri && !g_str_equal(self->uri, self->redirected_uri))
      gst_query_set_uri_redirection(query, self->redirected_uri);
    return TRUE;
  }
  GstFormat format = GST_FORMAT_UNDEFINED;
  gst_query_parse_duration(query, &format, NULL);
  if (format != GST_FORMAT_BYTES || self->size == 0)
    return FALSE;
  gst_query_set_duration(query, format, self->size);
  return TRUE;
}

static gboolean query(GstBaseSrc *source, GstQuery *query) {
  /* Never pulled from, since each read elsewhere would be another request. */
  if (GST_QUERY_TYPE(query) == GST_QUERY_SCHEDULING) {
    gst_query_set_scheduling(query, GST_SCHEDULING_FLAG_BANDWIDTH_LIMITED, 1, -1, 0);
    gst_query_add_scheduling_mode(query, GST_PAD_MODE_PUSH);
    return TRUE;
  }
  if (GST_QUERY_TYPE(query) != GST_QUERY_URI && GST_QUERY_TYPE(query) != GST_QUERY_DURATION)
    return GST_BASE_SRC_CLASS(http_source_parent_class)->query(source, query);
  GST_OBJECT_LOCK(source);
  gboolean is_answered = answer_from_response(HTTP_SOURCE(source), query);
  GST_OBJECT_UNLOCK(source);
  return is_answered;
}

static gboolean is_seekable(GstBaseSrc *source) {
  return TRUE;
}

static gboolean unlock(GstBaseSrc *source) {
  g_cancellable_cancel(HTTP_SOURCE(source)->unlocking);
  return TRUE;
}

static gboolean unlock_stop(GstBaseSrc *source) {
  g_cancellable_reset(HTTP_SOURCE(source)->unlocking);
  return TRUE;
}

static void finalize(GObject *object) {
  HttpSource *self = HTTP_SOURCE(object);
  g_clear_object(&self->session);
  g_object_unref(self->unlocking);
  g_free(self->uri);
  g_free(self->redirected_uri);
  G_OBJECT_CLASS(http_source_parent_class)->finalize(object);
}

static void http_source_init(HttpSource *self) {
  self->unlocking = g_cancellable_new();
  gst_base_src_set_blocksize(GST_BASE_SRC(self), BLOCK_BYTES);
}

static void http_source_class_init(HttpSourceClass *class) {
  static GstStaticPadTemplate output =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(class), &output);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(class), "Camera over HTTP",
                                        "Source/Network", "Reads from a camera's web server",
                                        "The gst-nppstats project");
  GstBaseSrcClass *source = GST_BASE_SRC_CLASS(class);
  source->start = start;
  source->stop = close_body;
  source->create = create;
  source->query = query;
  source->is_seekable = is_seekable;
  source->unlock = unlock;
  source->unlock_stop = unlock_stop;
}

void http_register(void) {
  gst_element_register(NULL, "npphttpsrc", 2 * GST_RANK_PRIMARY, http_source_get_type());
}
