/* The packets of a file's film, from its first key frame on. */
#pragma once

#include "tools/reader/damage.h"
#include "tools/reader/ffmpeg.h"

typedef struct Demuxer Demuxer;

/* `name` is a file, "-", the pattern of an image sequence or an address. Borrows it and `damage`.
 * The error does not repeat the name. */
Demuxer *demuxer_open(const char *name, Damage *damage, GError **error);
void demuxer_free(Demuxer *demuxer);

AVFormatContext *demuxer_get_container(const Demuxer *demuxer);
/* The first video stream that is more than a cover picture. */
AVStream *demuxer_get_video(const Demuxer *demuxer);
/* The local files that it has opened, such as those of a sequence or a playlist. */
GPtrArray *demuxer_get_paths(const Demuxer *demuxer);

/* Of the packets that it has given. */
guint64 demuxer_get_bytes(const Demuxer *demuxer);

/* NULL at the end. A failure to read is damage, and ends the file. */
AVPacket *demuxer_read(Demuxer *demuxer);
/* After a NULL: whether the video goes on as another stream, which needs a decoder of its own. */
gboolean demuxer_go_on(Demuxer *demuxer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Demuxer, demuxer_free)
