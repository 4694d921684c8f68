/* Stands in for GStreamer's nvcodec plugin where there is no GPU. Like the real nvh264dec it has
 * the software decoders' rank, asks the application for a context, and offers CUDA memory only if
 * downstream lists it. It says on standard output what it chose. Every sample that it "decodes"
 * is 77, and with FAKE_NVDEC_FAILS set it decodes nothing. With FAKE_DEEPSTREAM set it is also
 * there as nvv4l2decoder, with the rank that DeepStream gives that. */
#include <gst/video/gstvideodecoder.h>
#include <stdio.h>

#define PACKAGE "gst-nppstats"
#define CUDA_MEMORY "memory:CUDAMemory"
#define CONTEXT_TYPE "gst.cuda.context"

G_DECLARE_FINAL_TYPE(FakeNvdec, fake_nvdec, FAKE, NVDEC, GstVideoDecoder)

struct _FakeNvdec {
  GstVideoDecoder parent;
  GstVideoCodecState *input;
};

G_DEFINE_TYPE(FakeNvdec, fake_nvdec, GST_TYPE_VIDEO_DECODER)

static gboolean open_decoder(GstVideoDecoder *decoder) {
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
  GstElement *element = GST_ELEMENT(decoder);
  gst_element_post_message(element,
                           gst_message_new_need_context(GST_OBJECT(element), CONTEXT_TYPE));
  g_autoptr(GstContext) given = gst_element_get_context(element, CONTEXT_TYPE);
  if (!given) {
    puts("nvdec: made a context");
    GstContext *made = gst_context_new(CONTEXT_TYPE, TRUE);
    gst_element_post_message(element, gst_message_new_have_context(GST_OBJECT(element), made));
  }
  return TRUE;
}

static gboolean stop(GstVideoDecoder *decoder) {
  g_clear_pointer(&FAKE_NVDEC(decoder)->input, gst_video_codec_state_unref);
  return TRUE;
}

static gboolean set_format(GstVideoDecoder *decoder, GstVideoCodecState *state) {
  stop(decoder);
  FAKE_NVDEC(decoder)->input = gst_video_codec_state_ref(state);
  return TRUE;
}

static gboolean negotiate(GstVideoDecoder *decoder) {
  GstVideoCodecState *input = FAKE_NVDEC(decoder)->input;
  GstVideoCodecState *output = gst_video_decoder_set_output_state(
      decoder, GST_VIDEO_FORMAT_NV12, input->info.width, input->info.height, input);
  g_autoptr(GstCaps) allowed = gst_pad_get_allowed_caps(decoder->srcpad);
  gboolean is_cuda = FALSE;
  for (guint i = 0; allowed && i < gst_caps_get_size(allowed); i++)
    is_cuda |= gst_caps_features_contains(gst_caps_get_features(allowed, i), CUDA_MEMORY);
  output->caps = gst_video_info_to_caps(&output->info);
  if (is_cuda)
    gst_caps_set_features(output->caps, 0, gst_caps_features_from_string(CUDA_MEMORY));
  puts(is_cuda ? "nvdec: stays on the GPU" : "nvdec: downloads");
  gst_video_codec_state_unref(output);
  return GST_VIDEO_DECODER_CLASS(fake_nvdec_parent_class)->negotiate(decoder);
}

static GstFlowReturn handle_frame(GstVideoDecoder *decoder, GstVideoCodecFrame *frame) {
  if (g_getenv("FAKE_NVDEC_FAILS") ||
      (!gst_pad_has_current_caps(decoder->srcpad) && !gst_video_decoder_negotiate(decoder)) ||
      gst_video_decoder_allocate_output_frame(decoder, frame) != GST_FLOW_OK) {
    gst_video_decoder_release_frame(decoder, frame);
    return GST_FLOW_NOT_NEGOTIATED;
  }
  gst_buffer_memset(frame->output_buffer, 0, 77, gst_buffer_get_size(frame->output_buffer));
  return gst_video_decoder_finish_frame(decoder, frame);
}

static void fake_nvdec_class_init(FakeNvdecClass *class) {
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE(
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      GST_STATIC_CAPS("video/x-h264, stream-format=byte-stream, alignment=au, "
                      "profile={constrained-baseline, baseline, main, high}"));
  static GstStaticPadTemplate source = GST_STATIC_PAD_TEMPLATE(
      "src", GST_PAD_SRC, GST_PAD_ALWAYS,
      GST_STATIC_CAPS("video/x-raw, format=NV12; video/x-raw(" CUDA_MEMORY "), format=NV12"));
  GstElementClass *element = GST_ELEMENT_CLASS(class);
  gst_element_class_add_static_pad_template(element, &sink);
  gst_element_class_add_static_pad_template(element, &source);
  gst_element_class_set_static_metadata(element, "Fake NVDEC", "Codec/Decoder/Video/Hardware",
                                        "Decodes nothing", PACKAGE);
  GstVideoDecoderClass *decoder = GST_VIDEO_DECODER_CLASS(class);
  decoder->open = open_decoder;
  decoder->stop = stop;
  decoder->set_format = set_format;
  decoder->negotiate = negotiate;
  decoder->handle_frame = handle_frame;
}

static void fake_nvdec_init(FakeNvdec *self) {}

typedef FakeNvdec FakeDeepstream;
typedef FakeNvdecClass FakeDeepstreamClass;
GType fake_deepstream_get_type(void);
G_DEFINE_TYPE(FakeDeepstream, fake_deepstream, fake_nvdec_get_type())

static void fake_deepstream_class_init(FakeDeepstreamClass *class) {}

static void fake_deepstream_init(FakeDeepstream *self) {
  puts("Opening in BLOCKING MODE");
}

static gboolean plugin_init(GstPlugin *plugin) {
  gst_plugin_add_dependency_simple(plugin, "FAKE_DEEPSTREAM", NULL, NULL, 0);
  if (g_getenv("FAKE_DEEPSTREAM"))
    gst_element_register(plugin, "nvv4l2decoder", GST_RANK_PRIMARY + 11,
                         fake_deepstream_get_type());
  return gst_element_register(plugin, "nvh264dec", GST_RANK_PRIMARY, fake_nvdec_get_type());
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nvcodec, "Fake NVDEC", plugin_init, "0",
                  "LGPL", PACKAGE, PACKAGE)
