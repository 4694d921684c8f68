#include "cpu/worker.h"

#include <nppstats/nppstats.h>

typedef enum {
  IDLE,
  BUSY,
  ENDING
} State;

struct Worker {
  WorkerFunc *work;
  void *data;
  GThread *thread;
  GMutex lock;
  GCond changed;
  State state;
};

static void set_state(Worker *worker, State state) {
  g_mutex_lock(&worker->lock);
  worker->state = state;
  g_mutex_unlock(&worker->lock);
  g_cond_broadcast(&worker->changed);
}

/* Returns the state that follows. */
static State wait_while(Worker *worker, State state) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
  while (worker->state == state)
    g_cond_wait(&worker->changed, &worker->lock);
  return worker->state;
}

static gpointer serve(gpointer data) {
  Worker *worker = data;
  while (wait_while(worker, IDLE) == BUSY) {
    worker->work(worker->data);
    set_state(worker, IDLE);
  }
  return NULL;
}

Worker *nppstats_worker_new(WorkerFunc *work, void *data, GError **error) {
  g_autoptr(GError) failure = NULL;
  Worker *worker = g_memdup2(&(Worker){work, data}, sizeof(Worker));
  g_mutex_init(&worker->lock);
  g_cond_init(&worker->changed);
  worker->thread = g_thread_try_new("nppstats:cpu", serve, worker, &failure);
  if (worker->thread)
    return worker;
  nppstats_worker_free(worker);
  g_set_error_literal(error, NPPSTATS_ERROR, NPPSTATS_ERROR_MEMORY, failure->message);
  return NULL;
}

void nppstats_worker_start(Worker *worker) {
  set_state(worker, BUSY);
}

void nppstats_worker_free(Worker *worker) {
  set_state(worker, ENDING);
  g_clear_pointer(&worker->thread, g_thread_join);
  g_mutex_clear(&worker->lock);
  g_cond_clear(&worker->changed);
  g_free(worker);
}

gboolean nppstats_worker_is_idle(Worker *worker) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
  return worker->state == IDLE;
}

void nppstats_worker_wait(Worker *worker) {
  wait_while(worker, BUSY);
}
