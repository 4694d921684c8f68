#include "tools/fleet/service/webhook.h"

#include <libsoup/soup.h>
#include <stdatomic.h>

#include "tools/fleet/cause.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/spool.h"

#define TIMEOUT_SECONDS 10
/* An event that a running receiver keeps refusing must not hold up those after it. */
#define MAX_REFUSALS 5
#define TOO_MANY_REQUESTS 429

struct Webhook {
  GUri *uri;
  Spool *spool;           /* of GBytes */
  GCancellable *hurrying; /* each event that is left gets one more attempt */
  GCancellable *closing;  /* and then none */
  atomic_bool is_up;
  atomic_ullong dropped;
};

/* Returns the status, or 0 with the error. */
static guint send_once(Webhook *webhook, GBytes *json, GError **error) {
  g_autoptr(SoupSession) session = soup_session_new_with_options(
      "user-agent", "gst-nppstats/" VERSION, "timeout", TIMEOUT_SECONDS, NULL);
  g_autoptr(SoupMessage) message = soup_message_new_from_uri(SOUP_METHOD_POST, webhook->uri);
  /* A redirection would turn the POST into a GET, and lose the event. */
  soup_message_add_flags(message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_set_request_body_from_bytes(message, "application/json", json);
  g_autoptr(GInputStream) answer = soup_session_send(session, message, webhook->closing, error);
  guint status = answer ? soup_message_get_status(message) : 0;
  /* Closing the answer would read all of it, however long. */
  soup_session_abort(session);
  return status;
}

static gboolean is_unavailable(guint status) {
  return status == 0 || status == SOUP_STATUS_REQUEST_TIMEOUT || status == TOO_MANY_REQUESTS ||
         (status >= SOUP_STATUS_BAD_GATEWAY && status <= SOUP_STATUS_GATEWAY_TIMEOUT);
}

static void report_failure(guint status, const GError *error) {
  if (status)
    notice("Webhook: The receiver answers %u %s; trying again", status,
           soup_status_get_phrase(status));
  else if (g_error_matches(error, G_TLS_ERROR, G_TLS_ERROR_BAD_CERTIFICATE))
    notice("Webhook: The system does not trust the receiver's certificate; trying again");
  else
    notice("Webhook: %s; trying again", cause_of_error(error));
}

static void rest(Webhook *webhook, int seconds) {
  GPollFD hurry;
  g_cancellable_make_pollfd(webhook->hurrying, &hurry);
  g_poll(&hurry, 1, seconds * 1000);
  g_cancellable_release_fd(webhook->hurrying);
}

static void deliver(gpointer json, gpointer data) {
  Webhook *webhook = data;
  guint failures = 0, refusals = 0;
  while (!g_cancellable_is_cancelled(webhook->closing)) {
    g_autoptr(GError) error = NULL;
    gboolean is_last = g_cancellable_is_cancelled(webhook->hurrying);
    guint status = send_once(webhook, json, &error);
    gboolean was_up = atomic_exchange(&webhook->is_up, SOUP_STATUS_IS_SUCCESSFUL(status));
    if (webhook->is_up && !was_up)
      notice("Webhook: The receiver takes events again");
    if (webhook->is_up)
      return;
    if (was_up && !g_cancellable_is_cancelled(webhook->closing))
      report_failure(status, error);
    if (is_last || (!is_unavailable(status) && ++refusals == MAX_REFUSALS))
      break;
    rest(webhook, delivery_get_delay(++failures));
  }
  webhook->dropped++;
}

Webhook *webhook_new(GUri *uri) {
  Webhook *webhook = g_new(Webhook, 1);
  *webhook = (Webhook){g_uri_ref(uri), .hurrying = g_cancellable_new(),
                       .closing = g_cancellable_new(), .is_up = TRUE};
  webhook->spool = spool_new(DELIVERY_MAX_WAITING, deliver, webhook, (GDestroyNotify)g_bytes_unref);
  return webhook;
}

void webhook_close(Webhook *webhook) {
  g_cancellable_cancel(webhook->hurrying);
  spool_wait(webhook->spool);
  g_cancellable_cancel(webhook->closing);
  if (!spool_finish(webhook->spool, NULL))
    return;
  if (webhook->dropped > 0)
    notice("Webhook: %llu events were not delivered", (unsigned long long)webhook->dropped);
  g_object_unref(webhook->hurrying);
  g_object_unref(webhook->closing);
  g_uri_unref(webhook->uri);
  g_free(webhook);
}

void webhook_post(Webhook *webhook, GBytes *json) {
  webhook->dropped += !spool_push_over(webhook->spool, g_bytes_ref(json));
}

Delivery webhook_get_delivery(Webhook *webhook) {
  return (Delivery){"webhook", webhook->is_up, webhook->dropped};
}
