/* For builds without GStreamer's CUDA library. */
#include "tools/reader/nvdec.h"

NvdecPool *nvdec_pool_new(const AVCodecParameters *stream) {
  return NULL;
}

void nvdec_pool_free(NvdecPool *pool) {
  g_return_if_reached();
}

NvdecMeans nvdec_get_means(void) {
  g_return_val_if_reached((NvdecMeans){0});
}

AVCodecContext *nvdec_new_context(const AVCodecParameters *stream) {
  g_return_val_if_reached(NULL);
}

gboolean nvdec_take(NvdecPool *pool, Frame *frame, GError **error) {
  g_return_val_if_reached(FALSE);
}

gboolean nvdec_upload(NvdecPool **pool, Frame *frame, GError **error) {
  g_return_val_if_reached(FALSE);
}

AVFrame *nvdec_download(Stock *stock, const Frame *frame, int row_step, GError **error) {
  g_return_val_if_reached(NULL);
}
