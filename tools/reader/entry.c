#define _GNU_SOURCE
#include "tools/reader/entry.h"

#include <libavutil/intreadwrite.h>

#include "tools/reader/units.h"

/* Types of units, as the standards number them. */
enum {
  H264_IDR = 5,
  H264_SEI = 6,
  H264_SPS = 7,
  H264_PPS = 8,
  HEVC_IDR_W_RADL = 19,
  HEVC_IDR_N_LP = 20,
  HEVC_CRA = 21,
  HEVC_VPS = 32,
  HEVC_SPS = 33,
  HEVC_PPS = 34,
};

#define SEI_RECOVERY_POINT 6
#define H264_PROFILE_444 244

/* A picture parameter set has the bit of its number, and the other kinds have one each. */
enum {
  BIT_HIGH_PPS = 61,
  BIT_SPS,
  BIT_VPS,
};

gboolean entry_is_possible(const AVCodecParameters *codec) {
  enum AVCodecID id = codec->codec_id;
  return id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP8 ||
         id == AV_CODEC_ID_VP9 || id == AV_CODEC_ID_AV1;
}

/* The set begins with its number as an exponential Golomb code. Its packet's padding lets it be
 * short. */
static int bit_of_pps(const guint8 *payload) {
  guint bits = AV_RB16(payload);
  int length = 2 * (15 - av_log2(bits)) + 1;
  return length > 16 ? BIT_HIGH_PPS : MIN((int)(bits >> (16 - length)) - 1, BIT_HIGH_PPS);
}

static void note_set(Entry *entry, const AVCodecParameters *codec, Bytes unit, int bit) {
  entry->sets |= (guint64)1 << bit;
  if (!codec->extradata ||
      !memmem(codec->extradata, codec->extradata_size, unit.data, unit.end - unit.data))
    entry->foreign_sets |= (guint64)1 << bit;
}

/* A byte of the payload, less the 3 that is put in after two zeros. 0 past the end. */
static int take_byte(Bytes *rest) {
  if (rest->data < rest->end && *rest->data == 3 && AV_RB16(rest->data - 2) == 0)
    rest->data++;
  return rest->data < rest->end ? *rest->data++ : 0;
}

static size_t take_number(Bytes *rest) {
  size_t sum = 0;
  int byte = 0;
  while ((byte = take_byte(rest)) == 255)
    sum += byte;
  return sum + byte;
}

/* Whether a message promises exact pictures from this one on: 0 frames to go, and an exact match.
 */
static gboolean recovers_at_once(Bytes unit) {
  const int promise = 0xc0;
  for (Bytes rest = {unit.data + 1, unit.end}; rest.data < rest.end;) {
    size_t type = take_number(&rest);
    size_t size = take_number(&rest);
    if (type == SEI_RECOVERY_POINT)
      return (take_byte(&rest) & promise) == promise;
    for (; size > 0 && rest.data < rest.end; size--)
      take_byte(&rest);
  }
  return FALSE;
}

/* FFmpeg imitates the faults of the version of x264 that a stream's first packet names. Up to 150
 * they are in lossless and 4:4:4 video, and up to 43 in any. */
static gboolean names_faulty_encoder(const AVCodecParameters *codec, Bytes unit) {
  static const char banner[] = "x264 - core ";
  const char *found = memmem(unit.data, unit.end - unit.data, banner, strlen(banner));
  return found && g_ascii_strtoll(found + strlen(banner), NULL, 10) <=
                      ((codec->profile & 0xff) == H264_PROFILE_444 ? 150 : 43);
}

static void inspect_h264(Entry *entry, const AVCodecParameters *codec, Bytes unit) {
  int type = unit.data[0] & 31;
  if (type == H264_SPS || type == H264_PPS)
    note_set(entry, codec, unit, type == H264_SPS ? BIT_SPS : bit_of_pps(unit.data + 1));
  else if (type == H264_IDR)
    entry->kind = ENTRY_CLOSED;
  else if (type == H264_SEI && !entry->kind && recovers_at_once(unit))
    entry->kind = ENTRY_OPEN;
  entry->binds_all |= type == H264_SEI && names_faulty_encoder(codec, unit);
}

static void inspect_hevc(Entry *entry, const AVCodecParameters *codec, Bytes unit) {
  int type = unit.data[0] >> 1 & 63;
  if (type == HEVC_VPS || type == HEVC_SPS)
    note_set(entry, codec, unit, type == HEVC_VPS ? BIT_VPS : BIT_SPS);
  else if (type == HEVC_PPS)
    note_set(entry, codec, unit, bit_of_pps(unit.data + 2));
  else if (type == HEVC_IDR_W_RADL || type == HEVC_IDR_N_LP || type == HEVC_CRA)
    entry->kind = type == HEVC_CRA ? ENTRY_OPEN : ENTRY_CLOSED;
}

Entry entry_inspect(const AVCodecParameters *codec, const AVPacket *packet) {
  Entry entry = {0};
  gboolean is_h264 = codec->codec_id == AV_CODEC_ID_H264;
  if (is_h264 || codec->codec_id == AV_CODEC_ID_HEVC) {
    Bytes rest = {packet->data, packet->data + packet->size};
    for (Bytes unit; units_next(&rest, units_get_length_size(codec), &unit);)
      (is_h264 ? inspect_h264 : inspect_hevc)(&entry, codec, unit);
  } else {
    /* The decoders of the others complain if such a frame does refer back. */
    entry.kind = ENTRY_CLOSED;
  }
  /* An edit list has the frames that it hides decoded and dropped. */
  if ((packet->flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_DISCARD)) != AV_PKT_FLAG_KEY)
    entry.kind = ENTRY_NONE;
  return entry;
}
