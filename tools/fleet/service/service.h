/* A running watcher: its cameras, and everywhere that their events go. For the main thread. */
#pragma once

#include "tools/fleet/service/plan.h"

typedef struct Service Service;

/* Borrows both. */
Service *service_start(const Arguments *arguments, const Plan *plan, GError **error);

/* Reopens the log, and loads the configuration again. One with a mistake changes nothing. */
void service_reload(Service *service);

/* After each iteration of the main context. False once there is nothing more to do. */
gboolean service_step(Service *service);

/* Ends every event. False if a file or an event was lost. It exits if a camera does not stop. */
gboolean service_stop(Service *service);
