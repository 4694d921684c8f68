/* Decoding on the GPU, into frames that the elements read there. */
#pragma once

#include "tools/reader/frame.h"

/* The buffers of one video's frames. Any thread may use it. */
typedef struct NvdecPool NvdecPool;

typedef struct {
  guint n_engines;
  size_t free_bytes; /* when this was first asked */
} NvdecMeans;

/* NULL if there is no GPU, or if the stream is of a kind that is left to software. All else here
 * is only for those who have a pool, or a frame from one. */
NvdecPool *nvdec_pool_new(const AVCodecParameters *stream);
/* Its frames may outlive it. */
void nvdec_pool_free(NvdecPool *pool);

NvdecMeans nvdec_get_means(void);

/* A context that decodes this stream with NVDEC once it is opened, or NULL. */
AVCodecContext *nvdec_new_context(const AVCodecParameters *stream);

/* Moves a frame from the decoder's few surfaces to a buffer of the pool. */
gboolean nvdec_take(NvdecPool *pool, Frame *frame, GError **error);

/* Moves a frame to the GPU, with a pool that is made as needed. It is in a format of NVDEC's. */
gboolean nvdec_upload(NvdecPool **pool, Frame *frame, GError **error);
/* A copy in ordinary memory; with a `row_step` over 1, of those rows of luma alone. Mapping the
 * buffer would instead tie pinned memory to it for good. */
AVFrame *nvdec_download(Stock *stock, const Frame *frame, int row_step, GError **error);
