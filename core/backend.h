/* What cpu/ and cuda/ each provide. A backend sees only checked plans. */
#pragma once

#include "core/plan.h"
#include "core/raw.h"

/* Owned by the backend's job until its next submit. Only the entries of the plan's tasks, and of
 * their channels that are not skipped, have meaning. The core may complete the totals in place. */
typedef struct {
  RawTotals *totals;
  const uint32_t *bins;
  const uint64_t *cell_totals;
} RawResults;

#define ALL_TASKS SIZE_MAX

/* The calls behind those of the same names in engine.h. `engine` and `job` are the backend's own
 * objects. After each successful submit, a job is waited for until it fails or has given all its
 * tasks, before anything else. */
typedef struct {
  NppStatsBackend id;
  void *(*engine_new)(const NppStatsOptions *options, GError **error);
  void (*engine_free)(void *engine);
  gboolean (*follow)(void *engine, void *stream, GError **error);
  /* Ordinary memory always comes from the CPU backend, which needs no engine for it. */
  void *(*alloc)(void *engine, NppStatsMemory memory, size_t bytes, GError **error);
  void (*free)(void *engine, NppStatsMemory memory, void *data);
  gboolean (*copy)(void *engine, void *to, const void *from, size_t bytes, GError **error);

  void *(*job_new)(void *engine);
  void (*job_free)(void *job);
  gboolean (*submit)(void *job, const Plan *plan, GError **error);
  gboolean (*is_ready)(void *job);
  /* For the plan's first tasks, or with ALL_TASKS until the inputs are free. */
  gboolean (*wait)(void *job, size_t n_tasks, RawResults *results, GError **error);
} Backend;

extern const Backend nppstats_cpu_backend;
extern const Backend nppstats_cuda_backend;

/* Runs a plan of one task whose results stay on the device. */
gboolean nppstats_cuda_enqueue(const Plan *plan, const NppStatsOutput *output, GError **error);
