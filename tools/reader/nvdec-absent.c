/* For builds without GStreamer's CUDA library. */
#include "tools/reader/nvdec.h"

AVCodecContext *nvdec_new_context(const AVCodecParameters *stream) {
  return NULL;
}

gboolean nvdec_take(GstBufferPool **pool, Frame *frame, GError **error) {
  g_return_val_if_reached(FALSE);
}
