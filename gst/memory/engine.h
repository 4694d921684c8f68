/* A libnppstats engine that keeps its CUDA context alive. Reference counted. */
#pragma once

#include <gst/gst.h>
#include <nppstats/nppstats.h>

typedef struct {
  NppStatsEngine *library;
  NppStatsBackend backend;
  GstObject *context; /* NULL on the CPU, and in a device's primary context */
} GstNppEngine;

/* `backend` is CPU or CUDA. `device` serves where there is no context; -1 is the first. */
GstNppEngine *gst_npp_engine_new(NppStatsBackend backend, GstObject *context, int device,
                                 GError **error);
GstNppEngine *gst_npp_engine_ref(GstNppEngine *engine);
void gst_npp_engine_unref(GstNppEngine *engine);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppEngine, gst_npp_engine_unref)
