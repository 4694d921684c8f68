/* All use of GStreamer's CUDA library, whose API is unstable. A build without it finds no context
 * and no CUDA memory. Contexts are GstCudaContexts. */
#pragma once

#include "gst/memory/importer.h"

/* The context that an element shares with its pipeline. */
typedef struct {
  GMutex lock;
  GstObject *context;
  /* GStreamer's search reads and writes its variable with no lock, so the thread that searches has
   * one that no other touches. */
  GThread *seeker;
  GstObject *found;
} GstNppSharedContext;

/* For GstElement's set_context, and for context queries. */
void gst_npp_interop_set_context(GstNppSharedContext *shared, GstElement *element,
                                 GstContext *offer, int device);
gboolean gst_npp_interop_answer(GstNppSharedContext *shared, GstElement *element, GstQuery *query);

/* The application's context, a neighbour's or a new one; NULL if none can be made. */
GstObject *gst_npp_interop_find_context(GstNppSharedContext *shared, GstElement *element,
                                        int device);

/* The CUcontext. */
void *gst_npp_interop_get_handle(GstObject *context);

/* The importer's method, for CUDAMemory. */
gboolean gst_npp_interop_locate(GstMemory *memory, GstNppPlace *place);
