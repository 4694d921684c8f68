/* The cameras' state in Prometheus's text format. */
#pragma once

#include "tools/fleet/service/delivery.h"

/* `cameras` holds Cameras. */
GString *metrics_render(GPtrArray *cameras, guint64 unlogged, const Delivery *deliveries,
                        guint n_deliveries);
