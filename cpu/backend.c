/* The CPU backend's engine and jobs. The work is done in submit. */
#include "core/backend.h"
#include "cpu/reference.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT 64

typedef struct {
  void *data;
  size_t bytes;
} Buffer;

typedef struct {
  Buffer totals, bins;
} Job;

static void *engine_new(const NppStatsOptions *options, GError **error) {
  return g_malloc(1);
}

static gboolean follow(void *engine, void *stream, GError **error) {
  return TRUE;
}

static gboolean check_host(NppStatsMemory memory, const char *what, GError **error) {
  if (memory != NPPSTATS_MEMORY_DEVICE)
    return TRUE;
  g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_UNSUPPORTED,
              "The CPU backend cannot use device memory for %s", what);
  return FALSE;
}

static void *alloc(void *engine, NppStatsMemory memory, size_t bytes, GError **error) {
  if (!check_host(memory, "an allocation", error))
    return NULL;
  void *data = NULL;
  if (posix_memalign(&data, ALIGNMENT, MAX(bytes, 1)) == 0)
    return data;
  g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_MEMORY, "Out of host memory for %zu bytes",
              bytes);
  return NULL;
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
  return g_new0(Job, 1);
}

static void job_free(void *data) {
  Job *job = data;
  free(job->totals.data);
  free(job->bins.data);
  g_free(job);
}

/* Growing loses the contents. */
static gboolean reserve(Buffer *buffer, size_t bytes, GError **error) {
  if (buffer->data && bytes <= buffer->bytes)
    return TRUE;
  free(buffer->data);
  *buffer = (Buffer){alloc(NULL, NPPSTATS_MEMORY_HOST, bytes, error), bytes};
  return buffer->data != NULL;
}

static gboolean check_rows(const NppStatsRows *rows, const char *what, GError **error) {
  return !rows->data || check_host(rows->memory, what, error);
}

static gboolean check_memory(const NppStatsRequest *request, GError **error) {
  bool has_reference = request->measure & NPPSTATS_MEASURE_DIFF;
  for (size_t i = 0; i < request->n_images; i++) {
    const NppStatsImage *image = &request->images[i];
    if (!check_rows(&image->pixels, "the pixels", error) ||
        (has_reference && !check_rows(&image->reference, "the reference", error)) ||
        !check_rows(&image->mask, "the mask", error))
      return FALSE;
  }
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS && request->measure & NPPSTATS_MEASURE_BINS; c++) {
    if (!check_rows(&request->bins[c].levels, "the levels", error))
      return FALSE;
  }
  return TRUE;
}

static gboolean submit(void *data, const Plan *plan, GError **error) {
  Job *job = data;
  if (!check_memory(&plan->request, error) ||
      !reserve(&job->totals, plan->n_totals * sizeof(RawTotals), error) ||
      !reserve(&job->bins, plan->n_bins * sizeof(uint32_t), error))
    return FALSE;

  RawTotals *totals = job->totals.data;
  uint32_t *bins = job->bins.data;
  memset(bins, 0, plan->n_bins * sizeof(uint32_t));
  for (const Task *task = plan->tasks; task < plan->tasks + plan->n_tasks; task++)
    nppstats_reference_run(plan, task, totals + task->totals, bins + task->bins);
  return TRUE;
}

static gboolean is_ready(void *job) {
  return TRUE;
}

static gboolean collect(void *data, RawResults *results, GError **error) {
  const Job *job = data;
  *results = (RawResults){job->totals.data, job->bins.data};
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
