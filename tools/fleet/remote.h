/* The far end of a camera's connections: whom to trust there, how to log in, and what went wrong.
 * Any thread may call it. */
#pragma once

#include <gst/gst.h>
#include <libsoup/soup.h>

typedef struct Remote Remote;

/* Borrows `certificates`, the GTlsCertificates to trust besides those that the system does. */
Remote *remote_new(const char *uri, GList *certificates);
void remote_free(Remote *remote);

gboolean remote_is_http(Remote *remote);

/* Around each connection: before its source is added, and after its pipeline has stopped. */
void remote_attach(Remote *remote, GstElement *pipeline);
void remote_detach(Remote *remote, gboolean had_frames);

/* How long a healthy HLS stream may pause between segments. 0 for other streams. */
GstClockTime remote_get_segment_duration(Remote *remote);

/* Whether only a new connection can help. A demuxer would go on retrying in this one. */
gboolean remote_is_hopeless(Remote *remote);

/* The likely reason, should no frames be arriving. */
char *remote_explain_silence(Remote *remote);
/* The cause of a source's error message, or NULL if it is not the network's. It may connect to the
 * camera to find out, and take seconds. */
char *remote_explain(Remote *remote, GstMessage *error, GCancellable *cancellable);

/* Whether the message is from an element that knows the address. Its details may then hold any
 * part of that, and remote_quote() gives its text without them. */
gboolean remote_sent(GstMessage *message);
char *remote_quote(GstMessage *message);

/* Whether another error follows this one, with the real cause. */
gboolean remote_will_say_more(GstMessage *error);

/* ---- For the HTTP source ---- */

/* That of the element's pipeline. */
Remote *remote_find(GstElement *element);
SoupSession *remote_new_session(Remote *remote);
/* The response's body, or NULL after noting why not. */
GInputStream *remote_request(Remote *remote, SoupSession *session, SoupMessage *request,
                             GCancellable *cancellable);
void remote_note_error(Remote *remote, const GError *error);
void remote_note_media(Remote *remote);
/* False, after noting why, if this connection cannot play it. */
gboolean remote_note_playlist(Remote *remote, const char *text);
