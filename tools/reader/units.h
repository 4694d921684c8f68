/* The units that a packet of H.264 or H.265 is made of. */
#pragma once

#include "tools/reader/ffmpeg.h"

typedef struct {
  const guint8 *data, *end;
} Bytes;

/* The bytes of the length before each unit; 0 where start codes part them. */
int units_get_length_size(const AVCodecParameters *codec);

/* Takes the next unit, which is never empty, off the front of `rest`. */
gboolean units_next(Bytes *rest, int length_size, Bytes *unit);
