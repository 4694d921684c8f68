/* A video file as frames in order, decoded ahead on threads of its own. */
#pragma once

#include "tools/reader/frame.h"

typedef struct Reader Reader;

/* What is known once the first frame has been decoded. */
typedef struct {
  const char *decoder; /* interned */
  AVRational rate;     /* frames a second, or the best guess at them */
  GstClockTime length; /* NONE if unknown */
  gboolean is_images;  /* pictures with no times, to which `rate` is given */
} Film;

typedef struct {
  gboolean use_nvdec;
  int n_decoders; /* for parts of the video side by side; 0 is as many as suit the machine */
  guint n_videos; /* that share the machine */
} Decoding;

/* `name` is a file, "-", the pattern of an image sequence or an address. Fails unless a first frame
 * can be decoded. Errors do not repeat the name. */
Reader *reader_open_as(const char *name, Decoding decoding, GError **error);
/* With one decoder. */
Reader *reader_open(const char *name, gboolean use_nvdec, GError **error);
void reader_free(Reader *reader);
/* In place of that, after the end and just before the process exits. The driver takes back a whole
 * GPU context sooner than its decoders and frames one by one. */
void reader_leave(Reader *reader);

const Film *reader_get_film(const Reader *reader);

/* NULL at the end, and with an error after a failure. Damage is no failure. */
Frame *reader_read(Reader *reader, GError **error);
/* The frame that is read next, borrowed until then. */
const Frame *reader_peek(Reader *reader);

/* These are for after the end. See damage_describe(), and the demuxer's functions. */
char *reader_describe_damage(Reader *reader);
GPtrArray *reader_get_paths(Reader *reader);
guint64 reader_get_bytes(Reader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)
