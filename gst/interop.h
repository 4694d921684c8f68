/* All use of GStreamer's CUDA library, whose API is unstable. A build without it finds no context
 * and no CUDA memory. Contexts are GstCudaContexts. */
#pragma once

#include <gst/video/video.h>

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

typedef struct {
  GstObject *context;
  void *stream; /* the CUstream on which its producer may still be writing */
  const GstVideoInfo *layout;
  GstMapFlags map_flag; /* gives the device pointer */
} GstNppCudaMemory;

/* FALSE for any other kind of memory. What it fills in is borrowed from the memory. */
gboolean gst_npp_interop_inspect(GstMemory *memory, GstNppCudaMemory *cuda);
