/* A video file that is read from start to end as fast as it decodes, for analyze and compare. */
#pragma once

#include "tools/common/source.h"

typedef struct {
  const char *name; /* as it was typed */
  char *uri;
  SourceOptions options;
  GstVideoInfo info;       /* of its first frame */
  GstClockTime first_time; /* the same frame's running time */
  const char *decoder;
  Source *source;
} Video;

/* Decodes one frame, so that a bad file is refused before any output is touched. NVDEC gives way
 * to software if it fails at that. Errors begin with the name. */
gboolean video_open(Video *video, const char *name, gboolean use_nvdec, GError **error);
void video_clear(Video *video);

/* Takes the pad. */
void video_connect(Video *video, GstElement *pipeline, GstPad *target);

/* Plays the pipeline to its end, with a progress bar if `may_draw` and standard error is a
 * terminal, and frees it. */
gboolean video_play(GstElement *pipeline, Video *videos, guint count, gboolean may_draw,
                    GError **error);

/* The summary's lines about the file, and about where the result was measured. */
void video_print(const Video *video, const char *label);
void video_print_backend(const GstStructure *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Video, video_clear)
