/* Frames in CUDA memory, for tests and benchmarks. A build without CUDA has no GPU. */
#pragma once

#include <gst/video/video.h>

/* A new GstCudaContext as an element takes it, or NULL without a GPU. */
GstContext *gpu_context_new(void);

/* One for the whole process, since each takes a large part of a second to make. */
GstContext *gpu_shared_context(void);

/* The same bytes in the context's device memory, once they are first mapped there. */
GstMemory *gpu_memory_new(GstContext *context, const guint8 *bytes, gsize size);

/* A frame with the strides that GStreamer gives CUDA memory, and no video meta. */
GstBuffer *gpu_frame_new(GstContext *context, const GstVideoInfo *info, GstVideoInfo *layout);
