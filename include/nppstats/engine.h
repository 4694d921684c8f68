/* Running requests. An engine and its jobs belong to one thread at a time; different engines are
 * independent. No call changes the thread's current CUDA context. */
#pragma once

#include <glib.h>
#include <nppstats/request.h>
#include <nppstats/results.h>

G_BEGIN_DECLS

#define NPPSTATS_ERROR (nppstats_error_quark())
NPPSTATS_API GQuark nppstats_error_quark(void);

typedef enum {
  NPPSTATS_ERROR_NULL,        /* a pointer that the request needs is NULL */
  NPPSTATS_ERROR_SIZE,        /* an area outside its image, or a size past a limit */
  NPPSTATS_ERROR_STRIDE,      /* a stride shorter than a row */
  NPPSTATS_ERROR_BIN_COUNT,   /* too few or too many bins */
  NPPSTATS_ERROR_LEVELS,      /* levels that descend */
  NPPSTATS_ERROR_UNSUPPORTED, /* a combination that has no meaning */
  NPPSTATS_ERROR_MEMORY,      /* out of host memory */
  NPPSTATS_ERROR_NO_GPU,      /* no driver, no device at all, or a build without CUDA */
  NPPSTATS_ERROR_CUDA,        /* a driver call failed, or the GPU did not answer in time */
} NppStatsError;

typedef enum {
  NPPSTATS_BACKEND_AUTO, /* CUDA if it starts, otherwise the CPU */
  NPPSTATS_BACKEND_CPU,
  NPPSTATS_BACKEND_CUDA,
} NppStatsBackend;

typedef struct {
  NppStatsBackend backend;
  int device;    /* without a context, the engine uses this device's primary one */
  void *context; /* a CUcontext, which must outlive the engine */
  /* A CUstream or cudaStream_t of that context; NULL for a stream of the engine's own. The
   * default stream is CU_STREAM_LEGACY. */
  void *stream;
  /* "reference", "portable", "avx2" or "avx512". NULL takes the environment variable
   * NPPSTATS_CPU_KERNELS, or else the fastest that the processor runs. */
  const char *cpu_kernels;
  /* How long to wait for the GPU before failing; 0 for two minutes. */
  unsigned timeout_ms;
} NppStatsOptions;

/* The kernels that a NULL `cpu_kernels` takes; NULL if the environment names none that run here. */
NPPSTATS_API const char *nppstats_default_cpu_kernels(void);

typedef struct NppStatsEngine NppStatsEngine;

/* NULL options are the defaults. Free an engine's jobs and memory before the engine. */
NPPSTATS_API NppStatsEngine *nppstats_engine_new(const NppStatsOptions *options, GError **error);
NPPSTATS_API void nppstats_engine_free(NppStatsEngine *engine);
NPPSTATS_API NppStatsBackend nppstats_engine_get_backend(const NppStatsEngine *engine);

/* Orders later requests after the work now queued on another stream of the engine's context (NULL
 * is the default stream), without blocking. Does nothing on the CPU. */
NPPSTATS_API gboolean nppstats_engine_follow(NppStatsEngine *engine, void *stream, GError **error);

/* Memory aligned to 64 bytes. A CPU engine has only host memory. nppstats_free() takes the kind
 * that was asked for, and no unfinished job may be using the memory. Any thread may call these. */
NPPSTATS_API void *nppstats_alloc(NppStatsEngine *engine, NppStatsMemory memory, size_t bytes,
                                  GError **error);
NPPSTATS_API void nppstats_free(NppStatsEngine *engine, NppStatsMemory memory, void *data);

/* Copies between any kinds of the engine's memory, after the requests so far, and waits. */
NPPSTATS_API gboolean nppstats_copy(NppStatsEngine *engine, void *to, const void *from,
                                    size_t bytes, GError **error);

/* One request in flight, and then its results. Reuse a job: it allocates only when a request is
 * larger than any before. Use several to keep several requests in flight; they run in order. */
typedef struct NppStatsJob NppStatsJob;

NPPSTATS_API NppStatsJob *nppstats_job_new(NppStatsEngine *engine);
/* Waits for a request that is still in flight, as does the next submit. */
NPPSTATS_API void nppstats_job_free(NppStatsJob *job);

/* On CUDA this queues the work and returns; the CPU does it here, unless it is `in_background`. The
 * request's own structures may go at once. The pixels, masks and levels stay in use until
 * nppstats_wait() returns. */
NPPSTATS_API gboolean nppstats_submit(NppStatsJob *job, const NppStatsRequest *request,
                                      GError **error);
/* Whether nppstats_wait() would return at once with results. */
NPPSTATS_API gboolean nppstats_is_ready(NppStatsJob *job);
NPPSTATS_API gboolean nppstats_wait(NppStatsJob *job, GError **error);
/* Waits only until the results of the request's first `n_images` can be read, which is sooner
 * if the request has `in_order`. All inputs stay in use until nppstats_wait(). */
NPPSTATS_API gboolean nppstats_wait_for_images(NppStatsJob *job, size_t n_images, GError **error);

/* Results, owned by the job, from a successful wait until the next submit. nppstats_get_bins()
 * gives NULL where no bins were asked for. */
NPPSTATS_API const NppStatsTotals *nppstats_get_totals(const NppStatsJob *job, size_t image,
                                                       size_t area, unsigned channel);
NPPSTATS_API const uint32_t *nppstats_get_bins(const NppStatsJob *job, size_t image, size_t area,
                                               unsigned channel);
/* NULL where the request had no such image, map or channel. A skipped channel has no arrays. */
NPPSTATS_API const NppStatsCells *nppstats_get_cells(const NppStatsJob *job, size_t image,
                                                     size_t map, unsigned channel);
/* The totals of all areas of a U8 or U16 image, as if each were a cell of a map: for many areas,
 * much sooner than one by one. Those that an area omits are 0. Any other image has no cells. */
NPPSTATS_API NppStatsCells nppstats_get_area_totals(const NppStatsJob *job, size_t image,
                                                    unsigned channel);

typedef enum {
  NPPSTATS_AS_DOUBLE,
  NPPSTATS_AS_FLOAT,
  NPPSTATS_AS_INT32, /* the integers are those of nppstats_figure_scaled() */
  NPPSTATS_AS_INT64,
} NppStatsFormat;

#define NPPSTATS_SCRATCH_BYTES 163840

/* Where nppstats_enqueue() leaves its results. The pointers are device memory. */
typedef struct {
  /* One figure for each channel that is not skipped, packed. Unused in a request for bins. */
  void *values;
  NppStatsFigure figure; /* any but NPPSTATS_STDDEV */
  NppStatsFormat format;
  int scale;
  uint32_t *bins[NPPSTATS_MAX_CHANNELS];

  /* NPPSTATS_SCRATCH_BYTES with any contents, which no other stream uses meanwhile. */
  void *scratch;
  void *stream; /* NULL is the default stream */
  int device;   /* its primary context serves a thread that has no current one */
} NppStatsOutput;

/* Measures one whole image in device memory and leaves the results there, for the next work on the
 * stream. It needs no engine, never waits, may be called from any thread and can be captured in a
 * CUDA graph. The request's `measure` is NPPSTATS_MEASURE_BINS or what the figure needs. An empty
 * image writes nothing. */
NPPSTATS_API gboolean nppstats_enqueue(const NppStatsRequest *request, const NppStatsOutput *output,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(NppStatsEngine, nppstats_engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NppStatsJob, nppstats_job_free)

G_END_DECLS
