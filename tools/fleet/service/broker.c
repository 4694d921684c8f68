#include "tools/fleet/service/broker.h"

#include <errno.h>
#include <mosquitto.h>
#include <stdatomic.h>
#include <string.h>

#include "gst/locking.h"
#include "tools/fleet/notices.h"
#include "tools/fleet/service/outbox.h"

#define PLAIN_PORT 1883
#define TLS_PORT 8883
#define KEEPALIVE_SECONDS 15
#define AT_LEAST_ONCE 1
/* Messages on their way at once, which is libmosquitto's own limit. */
#define WINDOW 20
#define POLL_MILLISECONDS 50
#define CLOSE_PATIENCE (3 * G_TIME_SPAN_SECOND)

struct Broker {
  BrokerOptions options;
  GThread *thread;
  atomic_bool is_up, is_retired, is_closing, has_ended;
  atomic_ullong dropped;

  GMutex lock;
  Outbox *outbox;
};

/* Each has a new client, so that libmosquitto queues nothing between them. */
typedef struct {
  Broker *broker;
  struct mosquitto *client;
  int answer; /* to the request to connect; -1 until it comes */
  guint unacknowledged;
  const char *status; /* as last published */
} Session;

static void on_connect(struct mosquitto *client, void *data, int answer) {
  ((Session *)data)->answer = answer;
}

static void on_publish(struct mosquitto *client, void *data, int id) {
  ((Session *)data)->unacknowledged--;
}

static void on_message(struct mosquitto *client, void *data,
                       const struct mosquitto_message *message) {
  const BrokerOptions *options = &((Session *)data)->broker->options;
  g_autofree char *text = g_strndup(message->payload ? message->payload : "", message->payloadlen);
  options->listen(message->topic, text, message->retain, options->data);
}

static gboolean is_secure(const Broker *broker) {
  return g_str_equal(g_uri_get_scheme(broker->options.uri), "mqtts");
}

/* The functions of a session return libmosquitto's codes. */
static int open_session(Session *session) {
  const BrokerOptions *options = &session->broker->options;
  struct mosquitto *client = session->client;
  mosquitto_connect_callback_set(client, on_connect);
  mosquitto_publish_callback_set(client, on_publish);
  mosquitto_message_callback_set(client, on_message);
  mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, 1);
  mosquitto_will_set(client, options->status_topic, strlen("offline"), "offline", AT_LEAST_ONCE,
                     true);
  int code = mosquitto_username_pw_set(client, g_uri_get_user(options->uri),
                                       g_uri_get_password(options->uri));
  if (!code && is_secure(session->broker))
    code = options->certificate
               ? mosquitto_tls_set(client, options->certificate, NULL, NULL, NULL, NULL)
               : mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, 1);
  int port = g_uri_get_port(options->uri);
  if (port < 0)
    port = is_secure(session->broker) ? TLS_PORT : PLAIN_PORT;
  if (!code)
    code = mosquitto_connect(client, g_uri_get_host(options->uri), port, KEEPALIVE_SECONDS);
  gint64 deadline = g_get_monotonic_time() + KEEPALIVE_SECONDS * G_TIME_SPAN_SECOND;
  while (!code && session->answer < 0)
    code = g_get_monotonic_time() < deadline ? mosquitto_loop(client, POLL_MILLISECONDS, 1)
                                             : MOSQ_ERR_KEEPALIVE;
  for (const char *const *topic = options->subscriptions; !code && *topic; topic++)
    code = mosquitto_subscribe(client, NULL, *topic, 0);
  return code;
}

static int publish(Session *session, const char *topic, gconstpointer payload, gsize size,
                   gboolean is_retained) {
  session->unacknowledged++;
  return mosquitto_publish(session->client, NULL, topic, (int)size, payload, AT_LEAST_ONCE,
                           is_retained);
}

/* One window of letters, until the broker has acknowledged them all. */
static int exchange(Session *session, gboolean *is_idle) {
  Broker *broker = session->broker;
  g_mutex_lock(&broker->lock);
  const char *status = outbox_is_mirrored(broker->outbox) ? "online" : session->status;
  status = broker->is_retired ? "offline" : status;
  GPtrArray *letters = outbox_take(broker->outbox, WINDOW - 1);
  g_mutex_unlock(&broker->lock);

  int code = 0;
  if (g_strcmp0(status, session->status) != 0)
    code = publish(session, broker->options.status_topic, status, strlen(status), TRUE);
  session->status = status;
  for (guint i = 0; !code && i < letters->len; i++) {
    const Letter *letter = letters->pdata[i];
    code = publish(session, letter->topic, g_bytes_get_data(letter->payload, NULL),
                   g_bytes_get_size(letter->payload), letter->is_retained);
  }
  *is_idle = letters->len == 0;
  do
    code = code ? code : mosquitto_loop(session->client, POLL_MILLISECONDS, 1);
  while (!code && session->unacknowledged > 0);

  int cause = errno;
  GST_NPP_HOLD(&broker->lock);
  outbox_settle(broker->outbox, letters, session->unacknowledged == 0);
  errno = cause;
  return code;
}

static int run_session(Session *session) {
  broker_restore(session->broker);
  int code = 0;
  for (gboolean is_done = FALSE; !code && !is_done;) {
    gboolean is_closing = session->broker->is_closing;
    code = exchange(session, &is_done);
    is_done &= is_closing;
  }
  return code ? code : mosquitto_disconnect(session->client);
}

static const char *explain(const Session *session, int code) {
  enum {
    BAD_LOGIN = 4,
    NOT_AUTHORISED
  };
  if (session->answer == BAD_LOGIN || session->answer == NOT_AUTHORISED)
    return "The broker refuses this user name and password, or asks for them";
  if (session->answer > 0)
    return mosquitto_connack_string(session->answer);
  if (code == MOSQ_ERR_EAI)
    return "Unknown host: its name cannot be looked up";
  if (code == MOSQ_ERR_KEEPALIVE)
    return "The broker does not answer";
  if (session->answer == 0)
    return "The connection was lost";
  if (code == MOSQ_ERR_ERRNO && errno != EPROTO && errno != ECONNRESET)
    return g_strerror(errno);
  return is_secure(session->broker)
             ? "The TLS handshake failed; is this a port for mqtts, and is its certificate for "
               "this "
               "host name and trusted by the system or by mqtt-certificate?"
             : "The answer is not MQTT; is this the right port, or one for mqtts?";
}

static gpointer run(gpointer data) {
  Broker *broker = data;
  g_autofree char *last_problem = NULL;
  /* Closing cuts a rest short for one more attempt. Only closing ends a session well. */
  for (guint failures = 1, is_last = FALSE; !is_last; failures++) {
    is_last = broker->is_closing;
    Session session = {broker, .answer = -1};
    session.client = mosquitto_new(broker->options.client, true, &session);
    int code = open_session(&session);
    if (!code) {
      if (last_problem)
        notice("MQTT: Connected again");
      g_clear_pointer(&last_problem, g_free);
      failures = 1;
      broker->is_up = TRUE;
      code = run_session(&session);
    }
    is_last |= !code;
    const char *problem = code ? explain(&session, code) : NULL;
    if (problem && g_strcmp0(problem, last_problem) != 0)
      notice("MQTT: %s; trying again", problem);
    g_free(last_problem);
    last_problem = g_strdup(problem);
    broker->is_up = FALSE;
    mosquitto_destroy(session.client);
    for (int waited = 0; waited < delivery_get_delay(failures) * 1000 && !broker->is_closing;
         waited += POLL_MILLISECONDS)
      g_usleep(POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
  }
  broker->has_ended = TRUE;
  return NULL;
}

Broker *broker_new(const BrokerOptions *options) {
  mosquitto_lib_init();
  Broker *broker = g_new(Broker, 1);
  *broker = (Broker){*options, .outbox = outbox_new()};
  g_mutex_init(&broker->lock);
  return broker;
}

void broker_start(Broker *broker) {
  broker->thread = g_thread_new("broker", run, broker);
}

void broker_retire(Broker *broker) {
  broker->is_retired = TRUE;
}

static guint64 count_undelivered(Broker *broker) {
  GST_NPP_HOLD(&broker->lock);
  return broker->dropped + outbox_count_messages(broker->outbox);
}

gboolean broker_close(Broker *broker) {
  broker->is_retired = broker->is_closing = TRUE;
  gint64 deadline = g_get_monotonic_time() + CLOSE_PATIENCE;
  while (!broker->has_ended && g_get_monotonic_time() < deadline)
    g_usleep(POLL_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
  guint64 undelivered = count_undelivered(broker);
  if (undelivered > 0)
    notice("MQTT: %" G_GUINT64_FORMAT " events were not delivered", undelivered);
  if (!broker->has_ended)
    return FALSE;
  g_thread_join(broker->thread);
  outbox_free(broker->outbox);
  g_mutex_clear(&broker->lock);
  g_free(broker);
  return TRUE;
}

void broker_retain(Broker *broker, const char *topic, GBytes *payload) {
  GST_NPP_HOLD(&broker->lock);
  outbox_retain(broker->outbox, topic, payload);
}

void broker_send(Broker *broker, const char *topic, GBytes *payload) {
  GST_NPP_HOLD(&broker->lock);
  broker->dropped += !outbox_push(broker->outbox, topic, payload);
}

void broker_restore(Broker *broker) {
  GST_NPP_HOLD(&broker->lock);
  outbox_resend(broker->outbox);
}

Delivery broker_get_delivery(Broker *broker) {
  return (Delivery){"mqtt", broker->is_up, broker->dropped};
}
