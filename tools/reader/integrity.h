/* Finds the damage that a demuxer passes over in silence, and that NVDEC would too. It needs only
 * the packets, so it says the same whichever decoder follows. */
#pragma once

#include "tools/reader/damage.h"
#include "tools/reader/ffmpeg.h"

/* Zero but for the first two. */
typedef struct {
  AVFormatContext *container;
  Damage *damage;

  AVStream *video;
  guint64 n_packets;
  gint64 end_of_bytes;        /* of the latest video packet */
  gint64 latest, end_of_time; /* nanoseconds: the video's decoding time, and any stream's end */
  gint64 longest_step;
  guint64 suspect, clean_start; /* numbers of video packets, from 1; 0 for none */
  GQueue breaks;                /* positions that the video's packets have not reached */
  gboolean ends_in_half;
} Integrity;

void integrity_clear(Integrity *integrity);

/* Before the first packet, and where the video goes on as another stream. */
void integrity_follow(Integrity *integrity, AVStream *video);
/* The MPEG-TS packet that ends at this position is out of sequence. */
void integrity_note_break(Integrity *integrity, gint64 position);
/* Every packet of every stream, in order. */
void integrity_check(Integrity *integrity, const AVPacket *packet);
/* After the last. */
void integrity_finish(Integrity *integrity);
