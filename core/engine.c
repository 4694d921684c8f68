/* Picks a backend and passes calls on to it. */
#include "core/engine.h"

/* Not G_DEFINE_QUARK, whose cache is written without a lock. */
GQuark nppstats_error_quark(void) {
  return g_quark_from_static_string("nppstats_error");
}

static NppStatsEngine *start(const Backend *backend, const NppStatsOptions *options,
                             GError **error) {
  NppStatsEngine engine = {backend, backend->engine_new(options, error)};
  return engine.state ? g_memdup2(&engine, sizeof engine) : NULL;
}

NppStatsEngine *nppstats_engine_new(const NppStatsOptions *options, GError **error) {
  static const NppStatsOptions defaults;
  if (!options)
    options = &defaults;
  if (options->backend == NPPSTATS_BACKEND_CUDA)
    return start(&nppstats_cuda_backend, options, error);
  NppStatsEngine *engine = NULL;
  if (options->backend == NPPSTATS_BACKEND_AUTO)
    engine = start(&nppstats_cuda_backend, options, NULL);
  return engine ? engine : start(&nppstats_cpu_backend, options, error);
}

void nppstats_engine_free(NppStatsEngine *engine) {
  if (!engine)
    return;
  engine->backend->engine_free(engine->state);
  g_free(engine);
}

NppStatsBackend nppstats_engine_get_backend(const NppStatsEngine *engine) {
  return engine->backend->id;
}

gboolean nppstats_engine_follow(NppStatsEngine *engine, void *stream, GError **error) {
  return engine->backend->follow(engine->state, stream, error);
}

static const Backend *owner_of(const NppStatsEngine *engine, NppStatsMemory memory) {
  return memory == NPPSTATS_MEMORY_HOST ? &nppstats_cpu_backend : engine->backend;
}

void *nppstats_alloc(NppStatsEngine *engine, NppStatsMemory memory, size_t bytes, GError **error) {
  return owner_of(engine, memory)->alloc(engine->state, memory, MAX(bytes, 1), error);
}

void nppstats_free(NppStatsEngine *engine, NppStatsMemory memory, void *data) {
  if (data)
    owner_of(engine, memory)->free(engine->state, memory, data);
}

gboolean nppstats_copy(NppStatsEngine *engine, void *to, const void *from, size_t bytes,
                       GError **error) {
  return bytes == 0 || engine->backend->copy(engine->state, to, from, bytes, error);
}
