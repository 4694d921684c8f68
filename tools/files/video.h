/* A video that analyze or compare reads from start to end, and what the summary says of it. */
#pragma once

#include "tools/reader/reader.h"
#include "tools/reader/scaler.h"

typedef struct {
  const char *name; /* as it was typed */
  Decoding decoding;
  char *shown; /* the name without its secrets */
  Reader *reader;
  Film film;
  Frame *first; /* describes the first frame, and has no pixels */
  gboolean starts_on_gpu;

  gboolean weaves; /* set before the first read: pairs of fields come as frames */
  GQueue ahead;    /* frames that were looked at and not yet taken */

  gboolean keeps; /* what is taken from a pipe, to be taken again */
  GQueue kept;
  size_t bytes_kept;

  Shape shape;      /* of the frame taken last */
  GstClockTime end; /* of that frame */
  guint64 n_changes;
  GString *changes;
  gboolean is_finished;
  char *damage; /* set by video_finish(); NULL if there is none */
} Video;

// clang-format off
#define VIDEO_DECODERS_OPTION(count) \
  {"decoders", 0, 0, G_OPTION_ARG_INT, &(count), \
   "Decode this many parts of a video side by side; 1 is one pass (0 = automatic)", "COUNT"}
// clang-format on

/* Errors begin with the name, here and below. */
gboolean video_open(Video *video, const char *name, Decoding decoding, GError **error);
void video_clear(Video *video);

/* The next frame but `skipped`, borrowed. NULL past the end, and with an error after a failure. */
const Frame *video_peek(Video *video, guint skipped, GError **error);
Frame *video_take(Video *video, GError **error);

/* From the start until it is stopped, this lets the video be rewound, also if it is a pipe. That
 * keeps its frames, and should take few more once it is full. */
void video_keep(Video *video);
gboolean video_is_full(const Video *video);
void video_stop_keeping(Video *video);
gboolean video_rewind(Video *video, GError **error);

/* After the last frame, when the command has no more to read. Returns the local files that were
 * read. */
GPtrArray *video_finish(Video *video);
/* Fails if that found damage. */
gboolean video_check_whole(const Video *video, GError **error);

/* Lets the element measure a software decoder's frames side by side, on its share of the cores. */
void video_share_cores(const Video *video, GstElement *element);

/* In bits a second, of the video stream alone. NaN for pictures with no times. */
double video_get_bit_rate(const Video *video);

/* The summary's lines about the file, and about where the result was measured. */
void video_print(const Video *video, const char *label);
void video_print_backend(const GstStructure *result);
/* The same for JSON. */
GstStructure *video_describe(const Video *video);
void video_describe_backend(GstStructure *object, const GstStructure *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Video, video_clear)
