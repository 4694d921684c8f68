/* The ways that a frame can take through an element. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  const char *backend, *memory; /* as results name them */
  gboolean is_file;             /* upstream is seekable and not live, so frames stay in flight */
  guint max_in_flight;
} Path;

enum {
  PATH_CPU,
  PATH_CUDA_SYSTEM,
  PATH_CUDA_PINNED,
  PATH_CUDA,
  PATH_CUDA_IN_FLIGHT,
  PATH_CPU_DOWNLOAD,
  PATH_CPU_IN_FLIGHT,
  N_PATHS,
};

extern const Path paths[N_PATHS];

/* Of those before PATH_CPU_IN_FLIGHT, which is always there: with a GPU all, or on GStreamer 1.20
 * those before PATH_CUDA. Otherwise the first. */
int paths_present(void);

GstCaps *path_caps(const Path *path, const GstVideoInfo *info);

/* Takes a frame in system memory, and returns it with its layout and metas in the path's memory. */
GstBuffer *path_place(const Path *path, GstBuffer *frame, const GstVideoInfo *info);

/* Has a source pad that is linked by hand answer queries as the path's upstream does. */
void path_imitate_upstream(const Path *path, GstPad *source);
