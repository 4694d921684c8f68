/* What the decoders of one video share. Unlike a stream, it does not change as the file is read. */
#pragma once

#include "tools/reader/nvdec.h"

typedef struct {
  AVCodecParameters *parameters;
  AVRational time_base;
  Turn turn;
  NvdecPool *pool; /* NULL to decode in software */
} Coding;

void coding_init(Coding *coding, const AVStream *stream, gboolean use_nvdec);
void coding_clear(Coding *coding);

/* The decoder that gives such a frame, as "h264" or "h264 on NVDEC". Interned. */
const char *coding_name_decoder(const Coding *coding, const Frame *frame);
