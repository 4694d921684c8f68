/* A libnppstats engine that keeps its CUDA context alive. Reference counted. */
#pragma once

#include "gst/memory/importer.h"

typedef struct {
  NppStatsEngine *library;
  NppStatsBackend backend;
  GstObject *context; /* NULL on the CPU, and in a device's primary context */
  int device;         /* in which that is */
} GstNppEngine;

/* `backend` is CPU or CUDA. `device` serves where there is no context; -1 is the first. */
GstNppEngine *gst_npp_engine_new(NppStatsBackend backend, GstObject *context, int device,
                                 GError **error);
GstNppEngine *gst_npp_engine_ref(GstNppEngine *engine);
void gst_npp_engine_unref(GstNppEngine *engine);

/* Whether it is a GPU that reads pixels in that place without a download. */
static inline gboolean gst_npp_engine_reaches(const GstNppEngine *engine,
                                              const GstNppPlace *place) {
  return engine->backend == NPPSTATS_BACKEND_CUDA && engine->context == place->context &&
         (place->device < 0 || place->device == engine->device);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppEngine, gst_npp_engine_unref)
