#include "gst/measure/backend.h"

#include "gst/debug.h"
#include "gst/locking.h"
#include "gst/memory/pinned.h"
#include "gst/video/caps.h"

/* The CPU is done with ordinary memory before an upload would be, unless it has to count a large
 * frame's histogram sample by sample (docs/performance.md). */
static gboolean is_worth_uploading(const GstNppGeometry *geometry) {
  enum {
    LARGE_FRAME_PIXELS = 640 * 480,
    QUICK_HISTOGRAM_DEPTH = 10
  };
  return (geometry->choice.measure & NPPSTATS_MEASURE_BINS) &&
         geometry->visible.width * geometry->visible.height >= LARGE_FRAME_PIXELS &&
         (geometry->format.depth > QUICK_HISTOGRAM_DEPTH ||
          g_strcmp0(nppstats_default_cpu_kernels(), "avx512") != 0);
}

NppStatsBackend gst_npp_backend_choose(const GstNppBackend *backend, NppStatsBackend property,
                                       NppStatsMemory memory, const GstNppGeometry *geometry) {
  if (property != NPPSTATS_BACKEND_AUTO)
    return property;
  return !backend->gave_up && (memory != NPPSTATS_MEMORY_HOST || is_worth_uploading(geometry))
             ? NPPSTATS_BACKEND_CUDA
             : NPPSTATS_BACKEND_CPU;
}

static gboolean has_own_context(const GstNppPlace *place) {
  return place && (place->context || place->device >= 0);
}

gboolean gst_npp_backend_suits(const GstNppEngine *engine, NppStatsBackend choice,
                               const GstNppPlace *place) {
  return engine && engine->backend == choice &&
         (choice == NPPSTATS_BACKEND_CPU || !has_own_context(place) ||
          gst_npp_engine_reaches(engine, place));
}

GstNppEngine *gst_npp_backend_open(GstNppBackend *backend, NppStatsBackend choice,
                                   const GstNppPlace *place, GError **error) {
  if (choice == NPPSTATS_BACKEND_CPU) {
    GST_INFO_OBJECT(backend->element, "backend: the CPU, with %s kernels",
                    GST_STR_NULL(nppstats_default_cpu_kernels()));
    return gst_npp_engine_new(choice, NULL, 0, error);
  }
  if (has_own_context(place)) {
    GST_INFO_OBJECT(backend->element,
                    "backend: CUDA, in the frame's context %" GST_PTR_FORMAT " or device %d",
                    place->context, place->device);
    return gst_npp_engine_new(choice, place->context, place->device, error);
  }
  int device = g_atomic_int_get(&backend->device);
  g_autoptr(GstObject) own =
      gst_npp_interop_find_context(&backend->shared, backend->element, device);
  GST_INFO_OBJECT(backend->element, "backend: CUDA, in the element's context %" GST_PTR_FORMAT,
                  own);
  /* With no context the library tries the device itself, and says what is wrong with it. */
  return gst_npp_engine_new(choice, own, device, error);
}

gboolean gst_npp_backend_fall_back(GstNppBackend *backend, NppStatsBackend property,
                                   GError **error) {
  gboolean has_no_gpu = g_error_matches(*error, NPPSTATS_ERROR, NPPSTATS_ERROR_NO_GPU);
  if (property != NPPSTATS_BACKEND_AUTO || backend->gave_up || backend->has_worked ||
      !(has_no_gpu || g_error_matches(*error, NPPSTATS_ERROR, NPPSTATS_ERROR_CUDA)))
    return FALSE;
  GST_INFO_OBJECT(backend->element, "falling back to the CPU: %s", (*error)->message);
  if (!has_no_gpu)
    GST_ELEMENT_WARNING(
        backend->element, LIBRARY, INIT,
        ("Measuring on the CPU, because the GPU is unusable: %s", (*error)->message), (NULL));
  g_clear_error(error);
  backend->gave_up = TRUE;
  return TRUE;
}

static gboolean offers_memory(GstQuery *query) {
  g_autoptr(GstBufferPool) pool = NULL;
  g_autoptr(GstAllocator) allocator = NULL;
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &pool, NULL, NULL, NULL);
  if (gst_query_get_n_allocation_params(query) > 0)
    gst_query_parse_nth_allocation_param(query, 0, &allocator, NULL);
  return pool || allocator;
}

/* An error that cannot be made up for is met again, and reported, at the first frame. */
static GstBufferPool *new_pinned_pool(GstNppBackend *backend, NppStatsBackend property,
                                      GstCaps *caps, guint size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GstNppEngine) engine =
      gst_npp_backend_open(backend, NPPSTATS_BACKEND_CUDA, NULL, &error);
  if (!engine) {
    gst_npp_backend_fall_back(backend, property, &error);
    return NULL;
  }
  GstBufferPool *pool = gst_npp_pinned_pool_new(engine);
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, size, 0, 0);
  gst_buffer_pool_set_config(pool, config);
  return pool;
}

static void add_to_pools(GstQuery *query, GstBufferPool *own, guint frame_size, guint held) {
  if (gst_query_get_n_allocation_pools(query) == 0)
    gst_query_add_allocation_pool(query, NULL, frame_size, 0, 0);
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); i++) {
    g_autoptr(GstBufferPool) pool = NULL;
    guint size, min, max;
    gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &min, &max);
    min = max ? MIN(min + held, max) : min + held;
    gst_query_set_nth_allocation_pool(query, i, own && i == 0 ? own : pool, MAX(size, frame_size),
                                      min, max);
  }
}

gboolean gst_npp_backend_propose(GstNppBackend *backend, NppStatsBackend property, guint held,
                                 GstQuery *query) {
  GstCaps *caps;
  gboolean needs_pool;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, &needs_pool);
  if (!caps || !gst_video_info_from_caps(&info, caps) || info.size > G_MAXUINT)
    return FALSE;
  /* DeepStream's elements have pools of their own sizes. */
  if (gst_caps_features_contains(gst_caps_get_features(caps, 0), GST_NPP_NVMM_FEATURE))
    return FALSE;
  gboolean is_cuda = gst_npp_importer_get_memory(caps) == NPPSTATS_MEMORY_DEVICE;
  NppStatsMemory memory = is_cuda ? NPPSTATS_MEMORY_DEVICE : NPPSTATS_MEMORY_PINNED;
  if (gst_npp_backend_choose(backend, property, memory, NULL) != NPPSTATS_BACKEND_CUDA)
    return FALSE;

  g_autoptr(GstBufferPool) pool = NULL;
  if (!is_cuda && needs_pool && !offers_memory(query)) {
    pool = new_pinned_pool(backend, property, caps, info.size);
    if (!pool)
      return FALSE;
  }
  GST_INFO_OBJECT(backend->element, "proposing %u more buffers%s", held,
                  pool ? " in a pinned pool" : "");
  add_to_pools(query, pool, info.size, held);
  return TRUE;
}

static void drop_context(GstNppBackend *backend) {
  GST_NPP_HOLD(&backend->shared.lock);
  gst_clear_object(&backend->shared.context);
}

void gst_npp_backend_set_device(GstNppBackend *backend, int device) {
  g_atomic_int_set(&backend->device, device);
  drop_context(backend);
}

void gst_npp_backend_stop(GstNppBackend *backend) {
  drop_context(backend);
  backend->gave_up = FALSE;
  backend->has_worked = FALSE;
}
