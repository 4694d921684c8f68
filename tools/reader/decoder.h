/* Turns packets into frames, from a key frame on. It knows nothing of where they come from, so
 * several can each decode a part of one file. */
#pragma once

#include "tools/reader/coding.h"
#include "tools/reader/damage.h"

typedef struct Decoder Decoder;

/* The next packet, or NULL at the end, after which it is not called until a jump. */
typedef AVPacket *(*PacketFunc)(gpointer data);

/* Borrows `coding` and `damage`. NVDEC gives way to software if its first frame fails. Software
 * has `n_threads`, or with 0 as many as suit the cores. */
Decoder *decoder_new(const Coding *coding, int n_threads, PacketFunc read, gpointer data,
                     Damage *damage, GError **error);
void decoder_free(Decoder *decoder);

/* The next frame in the order of display, without its index and time. Its duration is the file's
 * own or 0. NULL at the end, and after a failure that is not the file's fault. */
Frame *decoder_read(Decoder *decoder, GError **error);

/* The next packet is an entry from elsewhere in the stream. Frames from before may still come. */
void decoder_jump(Decoder *decoder, gboolean is_open);
/* Whether it has met deeper reordering than the header tells, which a new decoder would not know.
 */
gboolean decoder_has_adapted(const Decoder *decoder);
