/* Prometheus metrics over HTTP. */
#pragma once

#include <libsoup/soup.h>

/* Serves /metrics from the default main context. `address` is PORT, on loopback, or HOST:PORT.
 * `cameras` holds Cameras, and is read at each request. */
SoupServer *metrics_serve(const char *address, GPtrArray *cameras, GError **error);
