#include "tools/fleet/source.h"

#include <gst/pbutils/pbutils.h>
#include <gst/sdp/sdp.h>
#include <string.h>

#include "gst/locking.h"
#include "tools/common/pipeline.h"
#include "tools/common/text.h"

#define RTSP_LATENCY_MS 500
#define MAX_BAD_PICTURES_IN_A_ROW 30
#define UNLIMITED_KBPS 1000000

/* GstAutoplugSelectResult, which no installed header declares. */
enum {
  AUTOPLUG_TRY,
  AUTOPLUG_EXPOSE,
  AUTOPLUG_SKIP,
};

struct Source {
  SourceOptions options;
  GstElement *pipeline;
  GstElement *bin;
  GstCaps *measurable;

  GMutex lock; /* for the rest, which streaming threads write */
  GstPad *target;
  gboolean has_demuxer;
  GstElementFactory *decoder;
  char *video_stream;
  char *missing_codec;
  char *missing_container;
  gboolean is_text;
  gboolean has_video;
  gboolean has_rtsp_stream;
};

/* These codecs decode bit for bit the same everywhere. JPEG and the older MPEGs do not, so they
 * stay with the software decoders and give the same figures on every machine. */
static const char *const nvdec_decoders[] = {"nvh264dec", "nvh265dec", "nvvp8dec",
                                             "nvvp9dec",  "nvav1dec",  NULL};
static const char *const software_plugins[] = {
    "libav", "jpeg", "vpx", "dav1d", "aom", "openh264", "de265", "theora", "openjpeg", "png", NULL};

/* Other decoders outrank these wherever they are installed, and may give memory that the elements
 * cannot read, fail on a profile, or print on standard output. */
static void choose_decoders(void) {
  GList *decoders = gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DECODER |
                                                              GST_ELEMENT_FACTORY_TYPE_MEDIA_VIDEO |
                                                              GST_ELEMENT_FACTORY_TYPE_MEDIA_IMAGE,
                                                          GST_RANK_MARGINAL);
  for (GList *each = decoders; each; each = each->next) {
    const char *plugin = gst_plugin_feature_get_plugin_name(each->data);
    if (g_strv_contains(nvdec_decoders, GST_OBJECT_NAME(each->data)))
      gst_plugin_feature_set_rank(each->data, GST_RANK_PRIMARY + 2);
    else if (!plugin || !g_strv_contains(software_plugins, plugin))
      gst_plugin_feature_set_rank(each->data, GST_RANK_NONE);
  }
  gst_plugin_feature_list_free(decoders);
}

gboolean source_prepare(GError **error) {
  static const char *const needed[] = {"uridecodebin", "videoconvert", "fakesink"};
  for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
    if (!gst_registry_check_feature_version(gst_registry_get(), needed[i], 1, 0, 0))
      return fail(error, "GStreamer has no %s; install its base plugins", needed[i]);
  choose_decoders();
  return TRUE;
}

static gboolean is_nvdec(GstElementFactory *factory) {
  return factory &&
         g_strcmp0(gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory)), "nvcodec") == 0;
}

static gboolean is_picture(const GstCaps *caps) {
  if (gst_caps_get_size(caps) == 0)
    return FALSE;
  const char *type = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  return g_str_has_prefix(type, "video/") || g_str_has_prefix(type, "image/");
}

static gboolean is_raw_video(const GstCaps *caps) {
  return is_picture(caps) && gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw");
}

static gboolean is_first_video(Source *source, GstPad *pad) {
  g_autofree char *stream = gst_pad_get_stream_id(pad);
  if (!source->video_stream)
    source->video_stream = g_strdup(stream);
  return g_strcmp0(stream, source->video_stream) == 0;
}

/* Sound, subtitles and the like, which would bring a warning where their decoder is missing. A
 * container's "application/" stream may be another container. */
static gboolean is_side_stream(const Source *source, const GstCaps *caps) {
  return source->has_demuxer && gst_caps_is_fixed(caps) && !is_picture(caps) &&
         !g_str_has_prefix(gst_structure_get_name(gst_caps_get_structure(caps, 0)), "application/");
}

/* Raw video needs no element, so this is the only word of it. */
static gboolean on_autoplug_continue(GstElement *bin, GstPad *pad, GstCaps *caps, Source *source) {
  GST_NPP_HOLD(&source->lock);
  if (is_raw_video(caps))
    is_first_video(source, pad);
  return !is_side_stream(source, caps);
}

/* A stream that is exposed here stays encoded, and is never linked. */
static int on_autoplug_select(GstElement *bin, GstPad *pad, GstCaps *caps,
                              GstElementFactory *factory, Source *source) {
  const char *kind = gst_element_factory_get_metadata(factory, GST_ELEMENT_METADATA_KLASS);
  gboolean is_video = strstr(kind, "Video") || strstr(kind, "Image");
  GST_NPP_HOLD(&source->lock);
  if (strstr(kind, "Demuxer"))
    return AUTOPLUG_TRY;
  if (is_video && !is_first_video(source, pad))
    return AUTOPLUG_EXPOSE;
  if (!strstr(kind, "Decoder"))
    return AUTOPLUG_TRY;
  if (!is_video)
    return AUTOPLUG_EXPOSE;
  if (is_nvdec(factory) && !source->options.use_nvdec)
    return AUTOPLUG_SKIP;
  source->decoder = factory;
  return AUTOPLUG_TRY;
}

/* NVDEC picks its memory before its pad is linked, and takes ordinary memory unless told more. */
static gboolean on_autoplug_query(GstElement *bin, GstPad *pad, GstElement *element,
                                  GstQuery *query, Source *source) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS || !is_nvdec(gst_element_get_factory(element)))
    return FALSE;
  GstCaps *filter = NULL;
  gst_query_parse_caps(query, &filter);
  g_autoptr(GstCaps) caps =
      filter ? gst_caps_intersect(filter, source->measurable) : gst_caps_ref(source->measurable);
  gst_query_set_caps_result(query, caps);
  return TRUE;
}

static void on_unknown_type(GstElement *bin, GstPad *pad, GstCaps *caps, Source *source) {
  GST_NPP_HOLD(&source->lock);
  if (!gst_caps_is_fixed(caps))
    return;
  const char *type = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  char **missing = is_picture(caps) ? &source->missing_codec : &source->missing_container;
  if (g_str_has_prefix(type, "text/") || g_str_equal(type, "application/xml"))
    source->is_text = TRUE;
  else if (!*missing)
    *missing = gst_pb_utils_get_codec_description(caps);
}

/* videoconvert takes no CUDA memory, so it is there only for frames that need it. */
static GstPad *add_converter(Source *source) {
  GstElement *converter = pipeline_add(source->pipeline, NULL, "videoconvert");
  gst_util_set_object_arg(G_OBJECT(converter), "dither", "none");
  g_autoptr(GstPad) output = gst_element_get_static_pad(converter, "src");
  gst_pad_link(output, source->target);
  gst_element_sync_state_with_parent(converter);
  return gst_element_get_static_pad(converter, "sink");
}

static void on_pad_added(GstElement *bin, GstPad *pad, Source *source) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  if (!caps)
    caps = gst_pad_query_caps(pad, NULL);
  if (!is_raw_video(caps))
    return;

  GST_NPP_HOLD(&source->lock);
  if (gst_pad_is_linked(source->target))
    return;
  if (!source->has_video && !gst_caps_can_intersect(caps, source->measurable)) {
    g_autoptr(GstPad) converter = add_converter(source);
    g_set_object(&source->target, converter);
  }
  source->has_video = TRUE;
  gst_pad_link_full(pad, source->target, GST_PAD_LINK_CHECK_HIERARCHY);
}

static void on_no_more_pads(GstElement *bin, Source *source) {
  g_mutex_lock(&source->lock);
  gboolean has_video = source->has_video;
  /* A broadcast may go on with new streams. */
  g_clear_pointer(&source->video_stream, g_free);
  g_mutex_unlock(&source->lock);
  if (!has_video)
    GST_ELEMENT_ERROR(bin, STREAM, WRONG_TYPE, ("There is no video in it"), (NULL));
}

static gboolean on_select_stream(GstElement *rtspsrc, guint index, GstCaps *caps, Source *source) {
  const char *media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
  GST_NPP_HOLD(&source->lock);
  gboolean wanted = !source->has_rtsp_stream && g_strcmp0(media, "video") == 0;
  source->has_rtsp_stream |= wanted;
  return wanted;
}

/* Each SSRC that is announced becomes the name of a field, which GLib keeps for good, and a camera
 * draws a new one for each connection. They serve only to keep several streams in step. */
static void forget_ssrcs(GstElement *rtspsrc, GstSDPMessage *description, gpointer unused) {
  for (guint m = 0; m < description->medias->len; m++) {
    GstSDPMedia *media = &g_array_index(description->medias, GstSDPMedia, m);
    for (guint i = gst_sdp_media_attributes_len(media); i-- > 0;)
      if (g_str_equal(gst_sdp_media_get_attribute(media, i)->key, "ssrc"))
        gst_sdp_media_remove_attribute(media, i);
  }
}

static void on_source_setup(GstElement *bin, GstElement *element, Source *source) {
  if (!g_str_equal(GST_OBJECT_NAME(gst_element_get_factory(element)), "rtspsrc"))
    return;
  g_signal_connect(element, "select-stream", G_CALLBACK(on_select_stream), source);
  g_signal_connect(element, "on-sdp", G_CALLBACK(forget_ssrcs), NULL);
  g_object_set(element, "latency", RTSP_LATENCY_MS, NULL);
  /* A lost UDP packet smears the picture, which would then be measured. */
  if (gst_uri_has_protocol(source->options.uri, "rtsp"))
    gst_util_set_object_arg(G_OBJECT(element), "protocols", "tcp");
}

static void on_element_added(GstBin *bin, GstBin *parent, GstElement *element, Source *source) {
  GstElementFactory *factory = gst_element_get_factory(element);
  if (!factory)
    return;
  /* It would end a camera's stream at the first bad picture. */
  if (g_str_equal(GST_OBJECT_NAME(factory), "jpegdec"))
    gst_video_decoder_set_max_errors(GST_VIDEO_DECODER(element), MAX_BAD_PICTURES_IN_A_ROW);
  GST_NPP_HOLD(&source->lock);
  source->has_demuxer |=
      gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_DEMUXER);
}

static GstCaps *measurable_caps(void) {
  g_autoptr(GstElement) element = gst_object_ref_sink(gst_element_factory_make("nppstats", NULL));
  return gst_pad_template_get_caps(gst_element_get_pad_template(element, "sink"));
}

Source *source_new(GstElement *pipeline, GstPad *target, const SourceOptions *options) {
  Source *source = g_new0(Source, 1);
  g_mutex_init(&source->lock);
  source->options = *options;
  source->pipeline = pipeline;
  source->target = gst_object_ref(target);
  source->measurable = measurable_caps();
  source->bin =
      pipeline_add(pipeline, options->reader, options->reader ? "decodebin" : "uridecodebin");
  /* Of a stream's several qualities it stays with the best, since each switch looks like a cut. */
  g_object_set(source->bin, "connection-speed", (guint64)UNLIMITED_KBPS, NULL);
  if (!options->reader) {
    g_object_set(source->bin, "uri", options->uri, NULL);
    g_signal_connect(source->bin, "source-setup", G_CALLBACK(on_source_setup), source);
  }
  g_signal_connect(source->bin, "deep-element-added", G_CALLBACK(on_element_added), source);
  g_signal_connect(source->bin, "autoplug-continue", G_CALLBACK(on_autoplug_continue), source);
  g_signal_connect(source->bin, "autoplug-select", G_CALLBACK(on_autoplug_select), source);
  g_signal_connect(source->bin, "autoplug-query", G_CALLBACK(on_autoplug_query), source);
  g_signal_connect(source->bin, "unknown-type", G_CALLBACK(on_unknown_type), source);
  g_signal_connect(source->bin, "pad-added", G_CALLBACK(on_pad_added), source);
  g_signal_connect(source->bin, "no-more-pads", G_CALLBACK(on_no_more_pads), source);
  return source;
}

void source_free(Source *source) {
  gst_object_unref(source->target);
  gst_caps_unref(source->measurable);
  g_free(source->video_stream);
  g_free(source->missing_codec);
  g_free(source->missing_container);
  g_mutex_clear(&source->lock);
  g_free(source);
}

const char *source_get_decoder(Source *source) {
  GST_NPP_HOLD(&source->lock);
  return source->decoder ? g_intern_string(GST_OBJECT_NAME(source->decoder)) : NULL;
}

gboolean source_is_using_nvdec(Source *source) {
  GST_NPP_HOLD(&source->lock);
  return is_nvdec(source->decoder);
}

gboolean source_sent(Source *source, GstMessage *message) {
  return gst_object_has_as_ancestor(GST_MESSAGE_SRC(message), GST_OBJECT(source->bin));
}

char *source_explain(Source *source, GstMessage *error) {
  g_autoptr(GError) cause = NULL;
  gst_message_parse_error(error, &cause, NULL);
  g_autofree char *text = text_from_message(error);
  GST_NPP_HOLD(&source->lock);
  if (source->missing_codec && !source->has_video)
    return g_strdup_printf("No decoder for %s is installed; the gst-libav plugin has most",
                           source->missing_codec);
  gboolean is_unknown = g_error_matches(cause, GST_STREAM_ERROR, GST_STREAM_ERROR_TYPE_NOT_FOUND);
  if (!source->has_video && (is_unknown || source->is_text))
    return g_strdup("The answer is not video; is the path right?");
  if (source->missing_container &&
      g_error_matches(cause, GST_CORE_ERROR, GST_CORE_ERROR_MISSING_PLUGIN))
    return g_strdup_printf(
        "Nothing that reads %s is installed; GStreamer's good and bad plugins have most",
        source->missing_container);
  return g_steal_pointer(&text);
}
