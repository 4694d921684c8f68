/* The events that are open, kept in the state folder, so that the next run can end those of a
 * watcher that was killed. Any thread may note an event, and none waits for the disk. */
#pragma once

#include "tools/fleet/event.h"
#include "tools/fleet/service/plan.h"

typedef struct Ledger Ledger;

/* NULL, after a notice, if it cannot be kept. Watching goes on without. */
Ledger *ledger_open(const Plan *plan);
/* After every event has ended. */
void ledger_close(Ledger *ledger);

/* Publishes an end for each event that the last run left open, dated when that was last alive. */
void ledger_settle(Ledger *ledger, Publisher publisher);

void ledger_note(Ledger *ledger, const CameraEvent *event);
/* Records that the watcher is alive now. */
void ledger_touch(Ledger *ledger);
