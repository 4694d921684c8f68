/* Decoding on the GPU, into frames that the elements read there. */
#pragma once

#include "tools/reader/frame.h"

/* A context that decodes this stream with NVDEC once it is opened. NULL if there is no GPU, or if
 * the stream is of a kind that is left to software. */
AVCodecContext *nvdec_new_context(const AVCodecParameters *stream);

/* Moves a frame from the decoder's few surfaces to a buffer of `*pool`, which is made as needed. */
gboolean nvdec_take(GstBufferPool **pool, Frame *frame, GError **error);
