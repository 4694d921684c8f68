/* Frames in CUDA memory, for tests and benchmarks. Without GStreamer's CUDA library, there
 * is no context and no such frame. */
#pragma once

#include <gst/video/video.h>

/* The exit status that Meson reports as a skip. */
#define SKIPPED 77

/* Whether the CUDA backend works, if only by uploading. */
gboolean gpu_is_present(void);

/* A new GstCudaContext as an element takes it, or NULL without a GPU. */
GstContext *gpu_context_new(void);

/* The GstCudaContext inside, borrowed. */
gpointer gpu_cuda_context(GstContext *context);

/* One for the whole process, since each takes a large part of a second to make. */
GstContext *gpu_shared_context(void);

/* The same bytes in the context's device memory, once they are first mapped there. */
GstMemory *gpu_memory_new(GstContext *context, const guint8 *bytes, gsize size);

/* Has that happen now. Does nothing to other memory. */
void gpu_upload(GstBuffer *frame);

/* On the whole device; 0 without a GPU. */
gint64 gpu_used_bytes(void);

/* FALSE on the stand-in driver, which runs no device code. */
gboolean gpu_is_real(void);

/* A frame with the strides that GStreamer gives CUDA memory, and no video meta. */
GstBuffer *gpu_frame_new(GstContext *context, const GstVideoInfo *info, GstVideoInfo *layout);
