#include "tools/reader/decoder.h"

#include <stdatomic.h>

#include "tools/common/text.h"
#include "tools/reader/formats.h"
#include "tools/reader/listener.h"
#include "tools/reader/scaler.h"
#include "tools/reader/staffing.h"

/* The pictures that lead an open group refer to some from before the recording began. */
#define LEADING_FRAMES 16
/* NVDEC has this many packets in which to give a frame. */
#define TRIAL_PACKETS 64

struct Decoder {
  Listener listener;
  const Coding *coding;
  int n_threads;
  PacketFunc read;
  gpointer data;
  Damage *damage;

  AVCodecContext *context;
  gboolean has_read_all;
  Scaler scaler;
  Turn turn;

  /* While NVDEC is on trial its packets are kept, so that software can start over with them. */
  atomic_bool is_on_trial, has_failed_trial;
  GQueue kept;

  gboolean has_given_frame;
  atomic_int leading_frames; /* yet to come, in which a missing reference is no damage */
  atomic_int excuses;        /* errors yet to be returned that are no damage */
  atomic_bool has_gpu_failed, has_seen_damage;
};

static void note_damage(Decoder *decoder, const char *cause) {
  if (decoder->is_on_trial) {
    decoder->has_failed_trial = TRUE;
    return;
  }
  decoder->has_seen_damage = TRUE;
  damage_add(decoder->damage, cause);
}

static void hear(Listener *listener, const char *complaint) {
  /* About side data and bookkeeping. Healthy cameras and broadcasts are full of these. */
  static const char *const harmless[] = {
      "SEI",  "VUI",        "APP fields",       "EXIF",        "TIFF",         "ICC", "RPU",
      "mmco", "co located", "buffering period", "exceeds max", "buffer state", NULL};
  static const char *const of_the_gpu[] = {
      "CUDA_ERROR", "Failed setup for format", "ardware", "not within range", "Cannot load", NULL};
  static const char *const of_references[] = {"eference picture", "find ref", NULL};
  Decoder *decoder = (Decoder *)listener;
  if (strstr(complaint, "no frame!"))
    decoder->excuses++;
  else if (listener_mentions(complaint, of_the_gpu))
    decoder->has_gpu_failed = TRUE;
  else if (!listener_mentions(complaint, harmless) &&
           !(decoder->leading_frames > 0 && listener_mentions(complaint, of_references)))
    note_damage(decoder, complaint);
}

/* Takes the context. */
static gboolean open_context(Decoder *decoder, AVCodecContext *context, GError **error) {
  avcodec_free_context(&decoder->context);
  decoder->context = context;
  int code = avcodec_parameters_to_context(context, decoder->coding->parameters);
  context->pkt_timebase = decoder->coding->time_base;
  context->flags |= AV_CODEC_FLAG_UNALIGNED;
  if (code >= 0)
    code = avcodec_open2(context, NULL, NULL);
  /* Only now, since what it says of the header is followed by a failure if it matters. */
  context->opaque = decoder;
  return code >= 0 ||
         fail(error, "Its %s video cannot be decoded: %s",
              avcodec_get_name(decoder->coding->parameters->codec_id), av_err2str(code));
}

static gboolean open_software(Decoder *decoder, GError **error) {
  enum AVCodecID id = decoder->coding->parameters->codec_id;
  const AVCodec *codec = avcodec_find_decoder(id);
  if (!codec)
    return fail(error, "This FFmpeg has no decoder for its video, which is %s",
                id == AV_CODEC_ID_NONE ? "of an unknown kind" : avcodec_get_name(id));
  AVCodecContext *context = avcodec_alloc_context3(codec);
  context->thread_count = staffing_count_cores() > 1 ? decoder->n_threads : 1;
  gboolean is_open = open_context(decoder, context, error);
  decoder->is_on_trial = decoder->has_failed_trial = decoder->has_gpu_failed = FALSE;
  decoder->excuses = 0;
  return is_open;
}

Decoder *decoder_new(const Coding *coding, int n_threads, PacketFunc read, gpointer data,
                     Damage *damage, GError **error) {
  Decoder *decoder = g_new(Decoder, 1);
  *decoder = (Decoder){{hear},
                       coding,
                       n_threads,
                       read,
                       data,
                       damage,
                       .turn = coding->turn,
                       .leading_frames = LEADING_FRAMES};
  AVCodecContext *context = coding->pool ? nvdec_new_context(coding->parameters) : NULL;
  decoder->is_on_trial = context && open_context(decoder, context, NULL);
  if (decoder->is_on_trial || open_software(decoder, error))
    return decoder;
  decoder_free(decoder);
  return NULL;
}

void decoder_free(Decoder *decoder) {
  avcodec_free_context(&decoder->context);
  g_queue_clear_full(&decoder->kept, (GDestroyNotify)packet_free);
  scaler_clear(&decoder->scaler);
  g_free(decoder);
}

/* After a flush FFmpeg makes a new NVDEC decoder for H.264, whose IDR pictures need none. */
void decoder_jump(Decoder *decoder, gboolean is_open) {
  if (is_open || decoder->has_read_all || decoder->context->codec_id != AV_CODEC_ID_H264)
    avcodec_flush_buffers(decoder->context);
  decoder->has_read_all = FALSE;
  decoder->leading_frames = is_open;
  decoder->turn = decoder->coding->turn;
}

gboolean decoder_has_adapted(const Decoder *decoder) {
  return decoder->context->has_b_frames > decoder->coding->parameters->video_delay;
}

static int send_packet(Decoder *decoder) {
  g_autoptr(AVPacket) packet = decoder->is_on_trial ? NULL : g_queue_pop_head(&decoder->kept);
  if (!packet && !decoder->has_read_all)
    packet = decoder->read(decoder->data);
  decoder->has_read_all |= !packet;
  if (packet && decoder->is_on_trial) {
    g_queue_push_tail(&decoder->kept, av_packet_clone(packet));
    decoder->has_failed_trial |= decoder->kept.length > TRIAL_PACKETS;
  }
  return avcodec_send_packet(decoder->context, packet);
}

/* Most errors are the file's, and decoding goes on after them. */
static gboolean judge_error(Decoder *decoder, int code, GError **error) {
  if (code == AVERROR_INVALIDDATA && decoder->excuses > 0) {
    decoder->excuses--;
    return TRUE;
  }
  if (!decoder->is_on_trial && decoder->has_gpu_failed && !decoder->has_seen_damage)
    return fail(error, "NVDEC failed on it, so try --backend cpu");
  gboolean is_unsupported = code == AVERROR_PATCHWELCOME || code == AVERROR(ENOSYS);
  if (!decoder->is_on_trial && !decoder->has_given_frame && is_unsupported)
    return fail(error, "This FFmpeg cannot decode its kind of %s", decoder->context->codec->name);
  note_damage(decoder, "a frame cannot be decoded");
  return TRUE;
}

/* H.265 may code each field as a picture, and FFmpeg then hands them over one by one. */
static Field field_of(const Decoder *decoder, const AVFrame *picture) {
  if (decoder->context->codec_id != AV_CODEC_ID_HEVC || !PICTURE_IS_INTERLACED(picture))
    return FIELD_NONE;
  return PICTURE_IS_TOP_FIRST(picture) ? FIELD_TOP : FIELD_BOTTOM;
}

/* FALSE with no error at the end. */
static gboolean receive(Decoder *decoder, AVFrame *picture, GError **error) {
  for (;;) {
    int code = avcodec_receive_frame(decoder->context, picture);
    gboolean has_picture = code >= 0;
    gboolean has_ended = code == AVERROR_EOF;
    if (code == AVERROR(EAGAIN))
      code = send_packet(decoder);
    if (code < 0 && code != AVERROR_EOF && !judge_error(decoder, code, error))
      return FALSE;
    gboolean is_unfit =
        has_ended || decoder->has_failed_trial ||
        (has_picture && (picture->format != AV_PIX_FMT_CUDA || field_of(decoder, picture)));
    if (decoder->is_on_trial && is_unfit) {
      av_frame_unref(picture);
      if (!open_software(decoder, error))
        return FALSE;
    } else if (has_picture || has_ended) {
      return has_picture;
    }
  }
}

static void state_range(AVFrame *picture, enum AVPixelFormat format) {
  const char *name = av_get_pix_fmt_name(format);
  Family family = format_get_samples(format).family;
  gboolean is_jpeg = g_str_has_prefix(name, "yuvj");
  gboolean is_full = picture->color_range == AVCOL_RANGE_JPEG || is_jpeg || family == FAMILY_RGB ||
                     (family == FAMILY_GRAY && picture->color_range != AVCOL_RANGE_MPEG);
  picture->color_range = is_full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  if (is_jpeg && picture->format == format)
    picture->format = format_find_planar(format_get_samples(format));
}

static gboolean make_measurable(Decoder *decoder, Frame *frame, GError **error) {
  AVFrame *picture = frame->picture;
  if (picture->format == AV_PIX_FMT_CUDA) {
    state_range(picture, AV_PIX_FMT_NV12);
    return nvdec_take(decoder->coding->pool, frame, error);
  }
  state_range(picture, picture->format);
  if (!decoder->context->apply_cropping)
    av_frame_apply_cropping(picture, AV_FRAME_CROP_UNALIGNED);
  frame->field = field_of(decoder, picture);
  if (format_is_measurable(picture->format))
    return TRUE;
  /* libswscale goes from a palette to planes by way of YUV, which is not exact. */
  Samples samples = format_get_samples(picture->format);
  enum AVPixelFormat packed = samples.has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  gboolean is_small_rgb = samples.family == FAMILY_RGB && samples.depth == 8;
  return scaler_repack(&decoder->scaler, frame, is_small_rgb ? packed : format_find_planar(samples),
                       error);
}

Frame *decoder_read(Decoder *decoder, GError **error) {
  g_autoptr(Frame) frame = frame_new(av_frame_alloc());
  const AVFrame *picture = frame->picture;
  if (!receive(decoder, frame->picture, error))
    return NULL;
  if (decoder->is_on_trial)
    g_queue_clear_full(&decoder->kept, (GDestroyNotify)packet_free);
  decoder->is_on_trial = decoder->has_gpu_failed = FALSE;
  if (picture->decode_error_flags || (picture->flags & AV_FRAME_FLAG_CORRUPT))
    note_damage(decoder, "a frame has errors");
  decoder->has_given_frame = TRUE;
  decoder->leading_frames -= decoder->leading_frames > 0;

  const AVFrameSideData *matrix = av_frame_get_side_data(picture, AV_FRAME_DATA_DISPLAYMATRIX);
  if (matrix)
    decoder->turn = turn_of((const int32_t *)matrix->data);
  frame->turn = decoder->turn;
  frame->repeated_fields = picture->repeat_pict;
  AVRational unit = decoder->coding->time_base;
  frame->stamp = picture->best_effort_timestamp;
  frame->duration = MAX(av_rescale_q(PICTURE_DURATION(picture), unit, NANOSECONDS), 0);
  return make_measurable(decoder, frame, error) ? g_steal_pointer(&frame) : NULL;
}
