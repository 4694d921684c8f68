/* Makes a distorted frame comparable with its reference, and keeps account of what that took. */
#pragma once

#include "tools/reader/scaler.h"

typedef struct {
  Scaler turners[2], unpackers[2], resampler, packer;
  GPtrArray *sentences; /* each conversion once, for people */
} Converter;

void converter_init(Converter *converter);
void converter_clear(Converter *converter);

/* Turns both upright, and gives the distorted frame the reference's size, depth, subsampling, range
 * and matrix. They end in one format. A frame whose samples need no change stays on the GPU. */
gboolean converter_match(Converter *converter, Frame *reference, Frame *distorted, GError **error);
