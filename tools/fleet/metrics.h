/* Prometheus metrics over HTTP. */
#pragma once

#include <gio/gio.h>

/* Serves /metrics from the default main context. `address` is PORT, on loopback, or HOST:PORT.
 * `cameras` holds Cameras, and is read at each request. */
GSocketService *metrics_serve(const char *address, GPtrArray *cameras, GError **error);
