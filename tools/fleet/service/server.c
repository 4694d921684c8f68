#include "tools/fleet/service/server.h"

#include <string.h>

#include "tools/common/text.h"

/* For one request and its answer. It is Prometheus's own default timeout. */
#define CONNECTION_SECONDS 10
#define BACKLOG 128

struct Server {
  GSocketService *service;
  SoupServer *http;
  GQueue clients; /* oldest first */
};

typedef struct {
  Server *server;
  GSocketConnection *connection; /* libsoup's */
  guint timer;
} Client;

void server_reply(SoupServerMessage *message, guint status, const char *type, GBytes *body) {
  soup_server_message_set_status(message, status, NULL);
  soup_message_headers_replace(soup_server_message_get_response_headers(message), "Content-Type",
                               type);
  soup_message_body_append_bytes(soup_server_message_get_response_body(message), body);
  g_bytes_unref(body);
}

static void on_request_started(SoupServer *http, SoupServerMessage *message, gpointer unused) {
  soup_message_body_set_accumulate(soup_server_message_get_request_body(message), FALSE);
  soup_message_headers_replace(soup_server_message_get_response_headers(message), "Connection",
                               "close");
}

static void forget_client(gpointer data, GObject *connection) {
  Client *client = data;
  g_queue_remove(&client->server->clients, client);
  g_source_remove(client->timer);
  g_free(client);
}

/* libsoup then sees the end of the connection, and closes it. */
static gboolean dismiss_client(gpointer data) {
  Client *client = data;
  g_socket_shutdown(g_socket_connection_get_socket(client->connection), TRUE, TRUE, NULL);
  g_object_weak_unref(G_OBJECT(client->connection), forget_client, client);
  forget_client(client, NULL);
  return G_SOURCE_REMOVE;
}

static gboolean on_incoming(GSocketService *service, GSocketConnection *connection, GObject *source,
                            Server *server) {
  g_autoptr(GSocketAddress) local = g_socket_connection_get_local_address(connection, NULL);
  g_autoptr(GSocketAddress) remote = g_socket_connection_get_remote_address(connection, NULL);
  if (!local || !remote)
    return TRUE;
  if (server->clients.length == SERVER_MAX_CONNECTIONS)
    dismiss_client(g_queue_peek_head(&server->clients));
  Client *client = g_new(Client, 1);
  *client = (Client){server, connection,
                     g_timeout_add_seconds(CONNECTION_SECONDS, dismiss_client, client)};
  g_queue_push_tail(&server->clients, client);
  g_object_weak_ref(G_OBJECT(connection), forget_client, client);
  soup_server_accept_iostream(server->http, G_IO_STREAM(connection), local, remote, NULL);
  return TRUE;
}

GSocketAddress *server_parse_address(const char *text, GError **error) {
  gboolean is_port = text[strspn(text, "0123456789")] == '\0';
  g_autofree char *full = g_strconcat(is_port ? "127.0.0.1:" : "", text, NULL);
  g_autoptr(GSocketConnectable) host = g_network_address_parse(full, 0, NULL);
  if (!host || !*g_network_address_get_hostname(G_NETWORK_ADDRESS(host)) ||
      g_network_address_get_port(G_NETWORK_ADDRESS(host)) == 0) {
    fail(error, "Expected a port from 1 to 65535, or an address and a port like 0.0.0.0:9712");
    return NULL;
  }
  g_autoptr(GSocketAddressEnumerator) addresses = g_socket_connectable_enumerate(host);
  return g_socket_address_enumerator_next(addresses, NULL, error);
}

/* GIO listens, since the listener of libsoup 3.2 leaks a descriptor for each connection. */
Server *server_new(const char *address, const char *path, SoupServerCallback answer, gpointer data,
                   GError **error) {
  Server *server = g_new(Server, 1);
  *server = (Server){g_socket_service_new(), soup_server_new(NULL, NULL)};
  GSocketListener *listener = G_SOCKET_LISTENER(server->service);
  g_socket_listener_set_backlog(listener, BACKLOG);
  g_autoptr(GSocketAddress) socket = server_parse_address(address, error);
  if (!socket || !g_socket_listener_add_address(listener, socket, G_SOCKET_TYPE_STREAM,
                                                G_SOCKET_PROTOCOL_TCP, NULL, NULL, error)) {
    server_free(server);
    return NULL;
  }
  soup_server_add_handler(server->http, path, answer, data, NULL);
  g_signal_connect(server->http, "request-started", G_CALLBACK(on_request_started), NULL);
  g_signal_connect(server->service, "incoming", G_CALLBACK(on_incoming), server);
  return server;
}

void server_free(Server *server) {
  while (server->clients.length > 0)
    dismiss_client(g_queue_peek_head(&server->clients));
  g_signal_handlers_disconnect_by_data(server->service, server);
  g_object_unref(server->service);
  g_object_unref(server->http);
  g_free(server);
}
