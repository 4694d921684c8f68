#include "tools/reader/coding.h"

void coding_init(Coding *coding, const AVStream *stream, gboolean use_nvdec) {
  const int32_t *matrix = stream_get_display_matrix(stream);
  *coding = (Coding){avcodec_parameters_alloc(), stream->time_base, matrix ? turn_of(matrix) : 0,
                     use_nvdec ? nvdec_pool_new(stream->codecpar) : NULL};
  avcodec_parameters_copy(coding->parameters, stream->codecpar);
}

void coding_clear(Coding *coding) {
  avcodec_parameters_free(&coding->parameters);
  g_clear_pointer(&coding->pool, nvdec_pool_free);
}

const char *coding_name_decoder(const Coding *coding, const Frame *frame) {
  enum AVCodecID id = coding->parameters->codec_id;
  g_autofree char *name = frame->on_gpu ? g_strconcat(avcodec_get_name(id), " on NVDEC", NULL)
                                        : g_strdup(avcodec_find_decoder(id)->name);
  return g_intern_string(name);
}
