/* The CPU backend's engine and jobs. The work is done in submit. */
#include "core/backend.h"

#include "core/check.h"
#include "cpu/dispatch.h"
#include "cpu/tasks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const Kernels *kernels;
  Scratch scratch; /* shared by the engine's jobs, since they run one at a time */
} Engine;

typedef struct {
  Engine *engine;
  Buffer totals, bins, cell_totals;
} Job;

static void *engine_new(const NppStatsOptions *options, GError **error) {
  const Kernels *kernels = NULL;
  if (!nppstats_choose_kernels(options->cpu_kernels, &kernels, error))
    return NULL;
  Engine *engine = g_new0(Engine, 1);
  engine->kernels = kernels;
  return engine;
}

static void engine_free(void *data) {
  Engine *engine = data;
  nppstats_scratch_clear(&engine->scratch);
  g_free(engine);
}

static gboolean follow(void *engine, void *stream, GError **error) {
  return TRUE;
}

static gboolean check_host(NppStatsMemory memory, const char *what, GError **error) {
  return memory != NPPSTATS_MEMORY_DEVICE ||
         REFUSE(error, UNSUPPORTED, "the CPU backend cannot use device memory for %s", what);
}

static void *alloc(void *engine, NppStatsMemory memory, size_t bytes, GError **error) {
  return check_host(memory, "an allocation", error) ? nppstats_cpu_alloc(bytes, error) : NULL;
}

static void release(void *engine, NppStatsMemory memory, void *data) {
  free(data);
}

static gboolean copy(void *engine, void *to, const void *from, size_t bytes, GError **error) {
  if (bytes > 0)
    memcpy(to, from, bytes);
  return TRUE;
}

static void *job_new(void *engine) {
  Job *job = g_new0(Job, 1);
  job->engine = engine;
  return job;
}

static void job_free(void *data) {
  Job *job = data;
  free(job->totals.data);
  free(job->bins.data);
  free(job->cell_totals.data);
  g_free(job);
}

static gboolean check_rows(const NppStatsRows *rows, const char *what, GError **error) {
  return !rows->data || check_host(rows->memory, what, error);
}

static gboolean check_memory(const NppStatsRequest *request, GError **error) {
  for (size_t i = 0; i < request->n_images; i++) {
    const NppStatsImage *image = &request->images[i];
    if (!check_rows(&image->pixels, "the pixels", error) ||
        (nppstats_reads_reference(image, request->measure) &&
         !check_rows(&image->reference, "the reference", error)) ||
        !check_rows(&image->mask, "the mask", error))
      return FALSE;
  }
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++) {
    if (!check_rows(&request->bins[c].levels, "the levels", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean submit(void *data, const Plan *plan, GError **error) {
  Job *job = data;
  if (!check_memory(&plan->request, error) ||
      !nppstats_buffer_reserve(&job->totals, plan->n_totals * sizeof(RawTotals), error) ||
      !nppstats_buffer_reserve(&job->bins, plan->n_bins * sizeof(uint32_t), error) ||
      !nppstats_buffer_reserve(&job->cell_totals, plan->n_cell_totals * sizeof(uint64_t), error))
    return FALSE;
  Engine *engine = job->engine;
  if (!nppstats_scratch_prepare(&engine->scratch, plan, error))
    return FALSE;

  memset(job->bins.data, 0, plan->n_bins * sizeof(uint32_t));
  nppstats_run_tasks(engine->kernels, &engine->scratch, plan, job->totals.data, job->bins.data,
                     job->cell_totals.data);
  return TRUE;
}

static gboolean is_ready(void *job) {
  return TRUE;
}

static gboolean collect(void *data, size_t n_tasks, RawResults *results, GError **error) {
  const Job *job = data;
  *results = (RawResults){job->totals.data, job->bins.data, job->cell_totals.data};
  return TRUE;
}

const Backend nppstats_cpu_backend = {
    .id = NPPSTATS_BACKEND_CPU,
    .engine_new = engine_new,
    .engine_free = engine_free,
    .follow = follow,
    .alloc = alloc,
    .free = release,
    .copy = copy,
    .job_new = job_new,
    .job_free = job_free,
    .submit = submit,
    .is_ready = is_ready,
    .wait = collect,
};
