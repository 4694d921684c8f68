/* The CUDA backend's jobs: see Backend for what each call does. */
#pragma once

#include "core/backend.h"

void *nppstats_cuda_job_new(void *engine);
void nppstats_cuda_job_free(void *state);
gboolean nppstats_cuda_submit(void *state, const Plan *plan, GError **error);
gboolean nppstats_cuda_is_ready(void *state);
gboolean nppstats_cuda_wait(void *state, size_t n_tasks, RawResults *results, GError **error);
