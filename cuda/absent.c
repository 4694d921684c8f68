/* The CUDA backend of a build without the toolkit. */
#include "core/backend.h"

static void set_absent(GError **error) {
  g_set_error_literal(error, NPPSTATS_ERROR, NPPSTATS_ERROR_NO_GPU,
                      "libnppstats was built without CUDA");
}

static void *engine_new(const NppStatsOptions *options, GError **error) {
  set_absent(error);
  return NULL;
}

const Backend nppstats_cuda_backend = {.id = NPPSTATS_BACKEND_CUDA, .engine_new = engine_new};

gboolean nppstats_cuda_enqueue(const Plan *plan, const NppStatsOutput *output, GError **error) {
  set_absent(error);
  return FALSE;
}
