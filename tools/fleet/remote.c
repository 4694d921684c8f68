#include "tools/fleet/remote.h"

#include <string.h>

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/fleet/cause.h"
#include "tools/fleet/playlist.h"

#define CONTEXT_TYPE "gst-nppstats.remote"
#define RTSP_PORT 554
#define RTMP_PORT 1935
#define PROBE_SECONDS 3
#define STALLED "The playlist has no new segments"

struct Remote {
  GUri *uri; /* NULL if malformed */
  GList *certificates;
  SoupCookieJar *cookies;

  GMutex lock;
  Playlists playlists;
  /* Of this connection. */
  gboolean awaits_answer;
  gboolean is_hopeless; /* the problem stays, and later ones are only its consequences */
  char *problem;
};

Remote *remote_new(const char *uri, GList *certificates) {
  Remote *remote = g_new0(Remote, 1);
  g_mutex_init(&remote->lock);
  remote->uri = g_uri_parse(uri, SOUP_HTTP_URI_FLAGS | G_URI_FLAGS_PARSE_RELAXED, NULL);
  remote->certificates = certificates;
  remote->cookies = soup_cookie_jar_new();
  return remote;
}

void remote_free(Remote *remote) {
  g_clear_pointer(&remote->uri, g_uri_unref);
  g_object_unref(remote->cookies);
  g_free(remote->problem);
  g_mutex_clear(&remote->lock);
  g_free(remote);
}

static gboolean scheme_begins(const Remote *remote, const char *prefix) {
  return remote->uri && g_str_has_prefix(g_uri_get_scheme(remote->uri), prefix);
}

gboolean remote_is_http(Remote *remote) {
  return scheme_begins(remote, "http");
}

static gboolean has_password(const Remote *remote) {
  return remote->uri && g_uri_get_user(remote->uri);
}

static void set_problem(Remote *remote, const char *problem) {
  GST_NPP_HOLD(&remote->lock);
  if (remote->is_hopeless)
    return;
  g_free(remote->problem);
  remote->problem = g_strdup(problem);
}

static void give_up(Remote *remote, const char *problem) {
  set_problem(remote, problem);
  GST_NPP_HOLD(&remote->lock);
  remote->is_hopeless = TRUE;
}

gboolean remote_is_hopeless(Remote *remote) {
  GST_NPP_HOLD(&remote->lock);
  return remote->is_hopeless;
}

static void note_answer(Remote *remote) {
  GST_NPP_HOLD(&remote->lock);
  remote->awaits_answer = FALSE;
}

/* Called for a certificate that the system does not trust. A camera's own seldom has the right name
 * or dates, and need not: only that camera has its key. */
static gboolean accept_certificate(Remote *remote, GTlsCertificate *certificate,
                                   GTlsCertificateFlags problems) {
  for (GList *each = remote->certificates; each; each = each->next)
    if (g_tls_certificate_is_same(each->data, certificate))
      return TRUE;
  give_up(remote, cause_of_certificate(problems, remote->certificates != NULL));
  return FALSE;
}

/* ---- RTSP ---- */

static gboolean on_rtsp_certificate(GstElement *source, GTlsConnection *connection,
                                    GTlsCertificate *certificate, GTlsCertificateFlags problems,
                                    Remote *remote) {
  return accept_certificate(remote, certificate, problems);
}

static void on_element_added(GstBin *pipeline, GstBin *parent, GstElement *element,
                             Remote *remote) {
  GstElementFactory *factory = gst_element_get_factory(element);
  if (!factory || !g_str_equal(GST_OBJECT_NAME(factory), "rtspsrc"))
    return;
  g_signal_connect(element, "accept-certificate", G_CALLBACK(on_rtsp_certificate), remote);
  g_signal_connect_swapped(element, "on-sdp", G_CALLBACK(note_answer), remote);
}

/* ---- HTTP ---- */

/* A context reaches even the sources that a demuxer makes for itself, outside the pipeline. */
Remote *remote_find(GstElement *element) {
  gst_element_post_message(element,
                           gst_message_new_need_context(GST_OBJECT(element), CONTEXT_TYPE));
  g_autoptr(GstContext) context = gst_element_get_context(element, CONTEXT_TYPE);
  Remote *remote = NULL;
  if (context)
    gst_structure_get(gst_context_get_structure(context), "remote", G_TYPE_POINTER, &remote, NULL);
  return remote;
}

SoupSession *remote_new_session(Remote *remote) {
  /* No timeout: how long a camera may be silent is the user's setting. */
  SoupSession *session =
      soup_session_new_with_options("user-agent", "gst-nppstats/" VERSION, "timeout", 0, NULL);
  soup_session_add_feature(session, SOUP_SESSION_FEATURE(remote->cookies));
  return session;
}

/* Playlists and redirections may lead to other servers, which do not get the password. */
static gboolean on_authenticate(SoupMessage *request, SoupAuth *auth, gboolean is_retry,
                                Remote *remote) {
  GUri *asker = soup_message_get_uri(request);
  if (is_retry || !has_password(remote) || soup_auth_is_for_proxy(auth) ||
      !g_str_equal(g_uri_get_scheme(asker), g_uri_get_scheme(remote->uri)) ||
      g_ascii_strcasecmp(g_uri_get_host(asker), g_uri_get_host(remote->uri)) != 0 ||
      g_uri_get_port(asker) != g_uri_get_port(remote->uri))
    return FALSE;
  const char *password = g_uri_get_password(remote->uri);
  soup_auth_authenticate(auth, g_uri_get_user(remote->uri), password ? password : "");
  return FALSE;
}

/* Each attempt to connect would bring one frame, and end no-signal. */
static gboolean is_snapshot(SoupMessage *request) {
  SoupMessageHeaders *headers = soup_message_get_response_headers(request);
  return g_strcmp0(soup_message_headers_get_content_type(headers, NULL), "image/jpeg") == 0 &&
         soup_message_headers_get_encoding(headers) == SOUP_ENCODING_CONTENT_LENGTH;
}

GInputStream *remote_request(Remote *remote, SoupSession *session, SoupMessage *request,
                             GCancellable *cancellable) {
  g_signal_connect(request, "authenticate", G_CALLBACK(on_authenticate), remote);
  g_signal_connect_swapped(request, "accept-certificate", G_CALLBACK(accept_certificate), remote);
  g_autoptr(GError) error = NULL;
  g_autoptr(GInputStream) body = soup_session_send(session, request, cancellable, &error);
  if (!body) {
    remote_note_error(remote, error);
    return NULL;
  }
  note_answer(remote);
  if (is_snapshot(request) && soup_message_get_status(request) == SOUP_STATUS_OK) {
    set_problem(remote, "The address gives a single picture; use that of the camera's stream");
    return NULL;
  }
  if (SOUP_STATUS_IS_SUCCESSFUL(soup_message_get_status(request)))
    return g_steal_pointer(&body);
  g_autofree char *cause = cause_of_status(soup_message_get_status(request), has_password(remote));
  set_problem(remote, cause);
  return NULL;
}

void remote_note_error(Remote *remote, const GError *error) {
  if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    set_problem(remote, cause_of_error(error));
}

void remote_note_media(Remote *remote) {
  set_problem(remote, NULL);
}

gboolean remote_note_playlist(Remote *remote, const char *text) {
  g_mutex_lock(&remote->lock);
  PlaylistVerdict verdict = playlists_add(&remote->playlists, text);
  g_mutex_unlock(&remote->lock);
  if (verdict != PLAYLIST_PLAYABLE)
    give_up(remote, verdict == PLAYLIST_PLAYED ? STALLED : "The stream has restarted");
  return verdict == PLAYLIST_PLAYABLE;
}

GstClockTime remote_get_segment_duration(Remote *remote) {
  GST_NPP_HOLD(&remote->lock);
  return remote->playlists.segment_duration;
}

/* ---- Connections, and why they fail ---- */

void remote_attach(Remote *remote, GstElement *pipeline) {
  g_autoptr(GstContext) context = gst_context_new(CONTEXT_TYPE, TRUE);
  gst_structure_set(gst_context_writable_structure(context), "remote", G_TYPE_POINTER, remote,
                    NULL);
  gst_element_set_context(pipeline, context);
  g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(on_element_added), remote);
  GST_NPP_HOLD(&remote->lock);
  remote->awaits_answer = remote_is_http(remote) || scheme_begins(remote, "rtsp");
}

void remote_detach(Remote *remote, gboolean had_frames) {
  GST_NPP_HOLD(&remote->lock);
  playlists_end_connection(&remote->playlists, had_frames);
  remote->is_hopeless = FALSE;
  g_clear_pointer(&remote->problem, g_free);
}

char *remote_explain_silence(Remote *remote) {
  GST_NPP_HOLD(&remote->lock);
  if (remote->problem)
    return g_strdup(remote->problem);
  if (remote->awaits_answer)
    return g_strdup(cause_of_error(&(GError){G_IO_ERROR, G_IO_ERROR_TIMED_OUT}));
  return g_strdup(remote->playlists.fetched > 0 ? STALLED : "No frames arrive");
}

gboolean remote_sent(GstMessage *message) {
  GstObject *sender = GST_MESSAGE_SRC(message);
  const char *kind = GST_IS_ELEMENT(sender)
                         ? gst_element_get_metadata(GST_ELEMENT(sender), GST_ELEMENT_METADATA_KLASS)
                         : NULL;
  return kind && (strstr(kind, "Network") || strstr(kind, "Adaptive"));
}

/* The rtspsrc of GStreamer 1.20 looks for a way to log in even when the answer is 404. */
gboolean remote_will_say_more(GstMessage *error) {
  g_autofree char *debug = NULL;
  gst_message_parse_error(error, NULL, &debug);
  return debug && g_str_has_suffix(debug, "No supported authentication protocol was found");
}

char *remote_quote(GstMessage *message) {
  g_autoptr(GError) error = NULL;
  gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, NULL);
  /* What the server said, or a piece of the address, comes after a colon or in quotes. */
  error->message[strcspn(error->message, ":\"'/")] = '\0';
  return text_on_one_line(error->message);
}

/* rtspsrc says "Generic error" whatever kept it from connecting, so this connects to see. NULL if
 * it can. */
static char *probe(Remote *remote, GCancellable *cancellable) {
  int port = g_uri_get_port(remote->uri);
  if (port < 0)
    port = scheme_begins(remote, "rtsp") ? RTSP_PORT : RTMP_PORT;
  g_autoptr(GSocketConnectable) host = g_network_address_new(g_uri_get_host(remote->uri), port);
  g_autoptr(GSocketClient) client = g_socket_client_new();
  g_socket_client_set_timeout(client, PROBE_SECONDS);
  g_socket_client_set_enable_proxy(client, FALSE);
  g_autoptr(GError) error = NULL;
  g_autoptr(GSocketConnection) connection =
      g_socket_client_connect(client, host, cancellable, &error);
  return connection ? NULL : g_strdup(cause_of_error(error));
}

/* The HTTP or RTSP status that the error has or amounts to, or 0. */
static guint status_of(GstMessage *error, const GError *cause) {
  const GstStructure *details = NULL;
  guint status = 0;
  gst_message_parse_error_details(error, &details);
  if (details && gst_structure_get_uint(details, "rtsp-status-code", &status))
    return status;
  return g_error_matches(cause, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_AUTHORIZED)
             ? SOUP_STATUS_UNAUTHORIZED
             : 0;
}

char *remote_explain(Remote *remote, GstMessage *error, GCancellable *cancellable) {
  g_mutex_lock(&remote->lock);
  char *problem = g_strdup(remote->problem);
  gboolean awaits_answer = remote->awaits_answer;
  g_mutex_unlock(&remote->lock);
  if (problem || !remote_sent(error))
    return problem;

  g_autoptr(GError) cause = NULL;
  gst_message_parse_error(error, &cause, NULL);
  guint status = status_of(error, cause);
  if (status)
    return cause_of_status(status, has_password(remote));
  gboolean is_rtsp = scheme_begins(remote, "rtsp");
  if (cause->domain != GST_RESOURCE_ERROR || !(is_rtsp || scheme_begins(remote, "rtmp")))
    return remote_quote(error);
  if (is_rtsp && !awaits_answer && cause->code == GST_RESOURCE_ERROR_READ)
    return g_strdup("The connection was lost");
  problem = probe(remote, cancellable);
  if (!problem && awaits_answer)
    return g_strdup("The port is open, but gives no stream; are the port and the scheme right?");
  return problem ? problem : remote_quote(error);
}
