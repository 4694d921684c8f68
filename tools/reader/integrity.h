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
  gboolean has_begun;
  /* Of the latest video packet. Times are in nanoseconds. */
  gint64 end_of_bytes;
  gint64 latest, step; /* its decoding time, and how long after the one before */
  gboolean ends_in_half;

  gint64 end_of_time; /* of any stream */
  GQueue breaks;      /* those that the video's packets have not reached */
} Integrity;

void integrity_clear(Integrity *integrity);

/* Before the first packet, and where the video goes on as another stream. */
void integrity_follow(Integrity *integrity, AVStream *video);
/* The MPEG-TS packet that has just been read is out of sequence. */
void integrity_note_break(Integrity *integrity, int stream_id);
/* Every packet of every stream, in order. */
void integrity_check(Integrity *integrity, const AVPacket *packet);
/* After the last. */
void integrity_finish(Integrity *integrity);
