/* An HTTP server on the default main context, whose connections are few and short. */
#pragma once

#include <libsoup/soup.h>

/* Past this many, a new connection pushes out the oldest. */
#define SERVER_MAX_CONNECTIONS 32

typedef struct Server Server;

/* PORT, on loopback, or HOST:PORT. The error does not repeat it. */
GSocketAddress *server_parse_address(const char *text, GError **error);

/* `answer` gets the requests for `path` and all below it. */
Server *server_new(const char *address, const char *path, SoupServerCallback answer, gpointer data,
                   GError **error);
void server_free(Server *server);

/* Takes the body. */
void server_reply(SoupServerMessage *message, guint status, const char *type, GBytes *body);
