/* Makes NVMM buffers as nvv4l2decoder and nvstreammux do, with DeepStream's calls. */
#pragma once

#include <gst/video/video.h>
#include <gstnvdsmeta.h>
#include <nvbufsurface.h>

#define NVMM_CAPS "video/x-raw(memory:NVMM),framerate=25/1,"

/* Whether there is a GPU for surfaces. Aborts if there is none and the tests require one. */
gboolean mux_has_gpu(void);

/* The formats that mux_upload() takes; NULL past the last. */
const char *mux_get_format(guint index);

/* An NVMM buffer with the pixels and times of a frame in system memory. */
GstBuffer *mux_upload(GstBuffer *frame, const GstVideoInfo *info, NvBufSurfaceMemType memory);

/* Borrowed from the buffer. */
NvBufSurface *mux_get_surfaces(GstBuffer *buffer);

GstBuffer *mux_new_batch(guint capacity, GstClockTime timestamp);
/* Takes a buffer from mux_upload(). */
NvDsFrameMeta *mux_add(GstBuffer *batch, guint source_id, GstBuffer *frame);
void mux_add_object(NvDsFrameMeta *frame, const char *label, int class_id, NvBbox_Coords box);
