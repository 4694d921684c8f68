/* The cameras' state in Prometheus's text format. */
#pragma once

#include "tools/fleet/event-log.h"

/* `cameras` holds Cameras. */
GString *metrics_render(GPtrArray *cameras, EventLog *log);
