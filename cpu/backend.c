/* The CPU backend's engine and jobs. The work is done in submit, or on the job's own thread. */
#include "core/backend.h"

#include "core/check.h"
#include "cpu/dispatch.h"
#include "cpu/tasks.h"
#include "cpu/worker.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const Kernels *kernels;
  GSList *workers; /* of its jobs */
} Engine;

typedef struct {
  Engine *engine;
  Scratch scratch;
  Buffer totals, bins, cell_totals;

  /* For the background. The plan outlasts submit there, so it has images and tasks of its own. */
  Worker *worker;
  Plan plan;
  Buffer images, tasks;
} Job;

static void *engine_new(const NppStatsOptions *options, GError **error) {
  const Kernels *kernels = NULL;
  if (!nppstats_choose_kernels(options->cpu_kernels, &kernels, error))
    return NULL;
  Engine *engine = g_new0(Engine, 1);
  engine->kernels = kernels;
  return engine;
}

/* Before writing to memory that an earlier job may be reading. */
static void wait_for_all(const Engine *engine) {
  for (const GSList *worker = engine->workers; worker; worker = worker->next)
    nppstats_worker_wait(worker->data);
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
  wait_for_all(engine);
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
  if (job->worker) {
    job->engine->workers = g_slist_remove(job->engine->workers, job->worker);
    nppstats_worker_free(job->worker);
  }
  nppstats_scratch_clear(&job->scratch);
  free(job->images.data);
  free(job->tasks.data);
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

static void run(Job *job, const Plan *plan) {
  memset(job->bins.data, 0, plan->n_bins * sizeof(uint32_t));
  nppstats_run_tasks(job->engine->kernels, &job->scratch, plan, job->totals.data, job->bins.data,
                     job->cell_totals.data);
}

static void run_kept_plan(void *data) {
  Job *job = data;
  run(job, &job->plan);
}

static gboolean keep_plan(Job *job, const Plan *plan, GError **error) {
  const NppStatsRequest *request = &plan->request;
  if (!nppstats_buffer_reserve(&job->images, request->n_images * sizeof(NppStatsImage), error) ||
      !nppstats_buffer_reserve(&job->tasks, plan->n_tasks * sizeof(Task), error))
    return FALSE;
  NppStatsImage *images = job->images.data;
  Task *tasks = job->tasks.data;
  for (size_t i = 0; i < request->n_images; i++)
    images[i] = request->images[i];
  for (size_t i = 0; i < plan->n_tasks; i++) {
    tasks[i] = plan->tasks[i];
    tasks[i].image = images + (tasks[i].image - request->images);
  }
  job->plan = *plan;
  job->plan.request.images = images;
  job->plan.tasks = tasks;
  return TRUE;
}

static gboolean start_in_background(Job *job, const Plan *plan, GError **error) {
  if (!job->worker && (job->worker = nppstats_worker_new(run_kept_plan, job, error)))
    job->engine->workers = g_slist_prepend(job->engine->workers, job->worker);
  if (!job->worker || !keep_plan(job, plan, error))
    return FALSE;
  nppstats_worker_start(job->worker);
  return TRUE;
}

static gboolean has_copy(const NppStatsRequest *request) {
  for (size_t i = 0; i < request->n_images; i++) {
    if (request->images[i].copy)
      return TRUE;
  }
  return FALSE;
}

static gboolean submit(void *data, const Plan *plan, GError **error) {
  Job *job = data;
  if (!check_memory(&plan->request, error) ||
      !nppstats_buffer_reserve(&job->totals, plan->n_totals * sizeof(RawTotals), error) ||
      !nppstats_buffer_reserve(&job->bins, plan->n_bins * sizeof(uint32_t), error) ||
      !nppstats_buffer_reserve(&job->cell_totals, plan->n_cell_totals * sizeof(uint64_t), error) ||
      !nppstats_scratch_prepare(&job->scratch, plan, error))
    return FALSE;
  if (has_copy(&plan->request))
    wait_for_all(job->engine);
  else if (plan->request.in_background)
    return start_in_background(job, plan, error);
  run(job, plan);
  return TRUE;
}

static gboolean is_ready(void *data) {
  const Job *job = data;
  return !job->worker || nppstats_worker_is_idle(job->worker);
}

static gboolean collect(void *data, size_t n_tasks, RawResults *results, GError **error) {
  const Job *job = data;
  if (job->worker)
    nppstats_worker_wait(job->worker);
  *results = (RawResults){job->totals.data, job->bins.data, job->cell_totals.data};
  return TRUE;
}

const Backend nppstats_cpu_backend = {
    .id = NPPSTATS_BACKEND_CPU,
    .engine_new = engine_new,
    .engine_free = g_free,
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
