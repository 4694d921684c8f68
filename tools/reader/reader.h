/* A video file as frames in order, decoded a little ahead on a thread of its own. */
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

/* `name` is a file, "-", the pattern of an image sequence or an address. Fails unless a first frame
 * can be decoded. Errors do not repeat the name. */
Reader *reader_open(const char *name, gboolean use_nvdec, GError **error);
void reader_free(Reader *reader);

const Film *reader_get_film(const Reader *reader);

/* NULL at the end, and with an error after a failure. Damage is no failure. */
Frame *reader_read(Reader *reader, GError **error);
/* The frame that is read next, borrowed until then. */
const Frame *reader_peek(Reader *reader);

/* These two are for after the end. See damage_describe() and demuxer_get_paths(). */
char *reader_describe_damage(Reader *reader);
GPtrArray *reader_get_paths(Reader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)
