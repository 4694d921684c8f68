/* A thread that calls one function each time it is started. Only its owner calls these. */
#pragma once

#include <glib.h>

typedef struct Worker Worker;
typedef void WorkerFunc(void *data);

Worker *nppstats_worker_new(WorkerFunc *work, void *data, GError **error);

/* These two need it to be idle. */
void nppstats_worker_start(Worker *worker);
void nppstats_worker_free(Worker *worker);

gboolean nppstats_worker_is_idle(Worker *worker);
void nppstats_worker_wait(Worker *worker);
