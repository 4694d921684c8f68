/* A request's way from submit to its results. */
#include "core/check.h"
#include "core/engine.h"
#include "core/layout.h"

typedef enum {
  JOB_IDLE,
  JOB_IN_FLIGHT,
  JOB_DONE
} JobStage;

struct NppStatsJob {
  const Backend *backend;
  void *state;
  JobStage stage;
  Layout layout;
};

NppStatsJob *nppstats_job_new(NppStatsEngine *engine) {
  NppStatsJob *job = g_new0(NppStatsJob, 1);
  job->backend = engine->backend;
  job->state = engine->backend->job_new(engine->state);
  nppstats_layout_init(&job->layout);
  return job;
}

/* The GPU may still be writing to the job's memory. */
static void abandon(NppStatsJob *job) {
  if (job->stage == JOB_IN_FLIGHT)
    job->backend->wait(job->state, ALL_TASKS, &job->layout.raw, NULL);
  job->stage = JOB_IDLE;
}

void nppstats_job_free(NppStatsJob *job) {
  if (!job)
    return;
  abandon(job);
  job->backend->job_free(job->state);
  nppstats_layout_clear(&job->layout);
  g_free(job);
}

gboolean nppstats_submit(NppStatsJob *job, const NppStatsRequest *request, GError **error) {
  abandon(job);
  job->layout.n_collected = 0;
  Plan plan;
  if (!nppstats_check(request, &plan, error) || !nppstats_layout_plan(&job->layout, &plan, error) ||
      !job->backend->submit(job->state, &plan, error))
    return FALSE;
  job->stage = JOB_IN_FLIGHT;
  return TRUE;
}

gboolean nppstats_is_ready(NppStatsJob *job) {
  return job->stage == JOB_IN_FLIGHT ? job->backend->is_ready(job->state) : job->stage == JOB_DONE;
}

gboolean nppstats_wait_for_images(NppStatsJob *job, size_t n_images, GError **error) {
  if (job->stage == JOB_IDLE)
    return REFUSE(error, UNSUPPORTED, "the job has no request to wait for");
  if (job->stage == JOB_DONE)
    return TRUE;
  size_t n_tasks = nppstats_layout_count_tasks(&job->layout, n_images);
  job->stage = JOB_IDLE;
  if (!job->backend->wait(job->state, n_tasks, &job->layout.raw, error))
    return FALSE;
  nppstats_layout_collect(&job->layout, n_images);
  job->stage = n_tasks == ALL_TASKS ? JOB_DONE : JOB_IN_FLIGHT;
  return TRUE;
}

gboolean nppstats_wait(NppStatsJob *job, GError **error) {
  return nppstats_wait_for_images(job, SIZE_MAX, error);
}

static gboolean has_results(const NppStatsJob *job) {
  return job->stage == JOB_DONE || (job->stage == JOB_IN_FLIGHT && job->layout.n_collected > 0);
}

const NppStatsTotals *nppstats_get_totals(const NppStatsJob *job, size_t image, size_t area,
                                          unsigned channel) {
  g_return_val_if_fail(has_results(job), NULL);
  return nppstats_layout_totals(&job->layout, image, area, channel);
}

NppStatsCells nppstats_get_area_totals(const NppStatsJob *job, size_t image, unsigned channel) {
  g_return_val_if_fail(has_results(job), (NppStatsCells){0});
  return nppstats_layout_columns(&job->layout, image, channel);
}

const uint32_t *nppstats_get_bins(const NppStatsJob *job, size_t image, size_t area,
                                  unsigned channel) {
  g_return_val_if_fail(has_results(job), NULL);
  return nppstats_layout_bins(&job->layout, image, area, channel);
}

const NppStatsCells *nppstats_get_cells(const NppStatsJob *job, size_t image, size_t map,
                                        unsigned channel) {
  g_return_val_if_fail(has_results(job), NULL);
  return nppstats_layout_cells(&job->layout, image, map, channel);
}
