/* A video that analyze or compare reads from start to end, and what the summary says of it. */
#pragma once

#include "tools/reader/reader.h"
#include "tools/reader/scaler.h"

typedef struct {
  const char *name; /* as it was typed */
  gboolean use_nvdec;
  char *shown; /* the name without its secrets */
  Reader *reader;
  Film film;
  Frame *first; /* describes the first frame, and has no pixels */

  gboolean weaves; /* set before the first read: pairs of fields come as frames */
  GQueue ahead;    /* frames that were looked at and not yet taken */

  Shape shape; /* of the frame taken last */
  guint64 n_changes;
  GString *changes;
  char *damage; /* set by video_finish(); NULL if there is none */
} Video;

/* Errors begin with the name, here and below. */
gboolean video_open(Video *video, const char *name, gboolean use_nvdec, GError **error);
void video_clear(Video *video);

/* The next frame but `skipped`, borrowed. NULL past the end, and with an error after a failure. */
const Frame *video_peek(Video *video, guint skipped, GError **error);
Frame *video_take(Video *video, GError **error);
/* Starts over, which a pipe cannot. */
gboolean video_reopen(Video *video, GError **error);

/* After the last frame. Returns the local files that were read. */
GPtrArray *video_finish(Video *video);
/* Fails if that found damage. */
gboolean video_check_whole(const Video *video, GError **error);

/* The summary's lines about the file, and about where the result was measured. */
void video_print(const Video *video, const char *label);
void video_print_backend(const GstStructure *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Video, video_clear)
