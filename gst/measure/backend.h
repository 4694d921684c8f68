/* Chooses where an element measures, and falls back when `auto` finds the GPU unusable. */
#pragma once

#include "gst/memory/engine.h"
#include "gst/memory/interop.h"
#include "gst/video/geometry.h"

typedef struct {
  GstElement *element;
  GstNppSharedContext shared;
  int device;          /* the cuda-device-id property; atomic */
  gboolean gave_up;    /* `auto` stays on the CPU until the next start */
  gboolean has_worked; /* a request has reached the GPU, so a failure is no longer one of start */
} GstNppBackend;

/* CPU or CUDA, for a frame in this memory. Only ordinary memory needs the geometry. */
NppStatsBackend gst_npp_backend_choose(const GstNppBackend *backend, NppStatsBackend property,
                                       NppStatsMemory memory, const GstNppGeometry *geometry);

/* Whether `engine`, which may be NULL, is what gst_npp_backend_open() would make. */
gboolean gst_npp_backend_suits(const GstNppEngine *engine, NppStatsBackend choice,
                               const GstNppPlace *place);

/* On CUDA, in the frame's own context if it has one, and otherwise in the element's. `place` may be
 * NULL. */
GstNppEngine *gst_npp_backend_open(GstNppBackend *backend, NppStatsBackend choice,
                                   const GstNppPlace *place, GError **error);

/* Whether `error` is a GPU's failure to start that `property` lets the CPU make up for. If so,
 * clears it, and warns unless there is no GPU at all. */
gboolean gst_npp_backend_fall_back(GstNppBackend *backend, NppStatsBackend property,
                                   GError **error);

/* Adds to an allocation query that downstream has seen: room for `held` more frames, and a
 * pinned pool where downstream offered no memory of its own. Returns whether it added anything. */
gboolean gst_npp_backend_propose(GstNppBackend *backend, NppStatsBackend property, guint held,
                                 GstQuery *query);

/* Also drops a context that was offered before the device was chosen. */
void gst_npp_backend_set_device(GstNppBackend *backend, int device);
void gst_npp_backend_stop(GstNppBackend *backend);
