/* Posts each event's JSON, in order, from a thread of its own. Any thread may call it. */
#pragma once

#include "tools/fleet/service/delivery.h"

typedef struct Webhook Webhook;

Webhook *webhook_new(GUri *uri);
/* Waits a little for the events that are left. */
void webhook_close(Webhook *webhook);

void webhook_post(Webhook *webhook, GBytes *json);
Delivery webhook_get_delivery(Webhook *webhook);
