/* Turns packets into frames, from a key frame on. It knows nothing of where they come from, so
 * several can each decode a part of one file. */
#pragma once

#include "tools/reader/damage.h"
#include "tools/reader/frame.h"

typedef struct Decoder Decoder;

/* The next packet, or NULL at the end, after which it is not called again. */
typedef AVPacket *(*PacketFunc)(gpointer data);

/* Borrows the stream and `damage`. NVDEC gives way to software if its first frame fails. */
Decoder *decoder_new(const AVStream *stream, gboolean use_nvdec, PacketFunc read, gpointer data,
                     Damage *damage, GError **error);
void decoder_free(Decoder *decoder);

/* The next frame in the order of display, without its index and time. `stamp` is its timestamp or
 * TIMELINE_NO_STAMP, and its duration is the file's own or 0. NULL at the end, and after a failure
 * that is not the file's fault. */
Frame *decoder_read(Decoder *decoder, gint64 *stamp, GError **error);

/* Such as "h264" or "h264 on NVDEC". It is settled once a frame has been read. */
const char *decoder_get_name(const Decoder *decoder);
