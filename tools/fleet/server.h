/* Serves /metrics over HTTP, from the default main context. */
#pragma once

#include "tools/fleet/event-log.h"

/* Past this many, a new connection pushes out the oldest. */
#define SERVER_MAX_CONNECTIONS 32

typedef struct Server Server;

/* `address` is PORT, on loopback, or HOST:PORT. Borrows the log and the array of Cameras, which is
 * read at each request. */
Server *server_new(const char *address, GPtrArray *cameras, EventLog *log, GError **error);
void server_free(Server *server);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_free)
