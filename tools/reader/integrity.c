#define _GNU_SOURCE
#include "tools/reader/integrity.h"

#include <libavutil/avstring.h>
#include <libavutil/intreadwrite.h>

#include "tools/common/text.h"
#include "tools/reader/timeline.h"
#include "tools/reader/units.h"

/* How far a whole file may end before its header's duration, and a joined part after the last. */
#define SLACK ((gint64)(500 * GST_MSECOND))
#define LONGEST_TS_PACKET 204
#define TS_SYNC_BYTE 0x47
#define ZERO_RUN 64

static gboolean is_format(const Integrity *integrity, const char *name) {
  return av_match_name(name, integrity->container->iformat->name);
}

/* ---- Zeroed stretches ---- */

/* These codecs escape every third zero, so a run of them is either padding after a unit or a hole.
 */
static gboolean has_hole(const guint8 *data, const guint8 *end) {
  static const guint8 zeros[ZERO_RUN];
  while ((data = memmem(data, end - data, zeros, sizeof zeros))) {
    while (data < end && *data == 0)
      data++;
    if (data < end && *data != 1)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_zeroed(const AVCodecParameters *codec, const AVPacket *packet) {
  if (codec->codec_id != AV_CODEC_ID_H264 && codec->codec_id != AV_CODEC_ID_HEVC)
    return FALSE;
  Bytes rest = {packet->data, packet->data + packet->size};
  int length_size = units_get_length_size(codec);
  if (length_size == 0)
    return packet->size > 0 && has_hole(rest.data, rest.end);
  /* An empty unit is padding, unless the packet has nothing else. */
  if (packet->size > ZERO_RUN && AV_RN64(rest.data) == 0 && AV_RN64(rest.data + length_size) == 0)
    return TRUE;
  for (Bytes unit; units_next(&rest, length_size, &unit);)
    if (has_hole(unit.data, unit.end))
      return TRUE;
  return FALSE;
}

/* ---- Lost packets ---- */

typedef struct {
  gint64 end; /* of the MPEG-TS packet that is out of sequence */
  int stream_id;
} Break;

void integrity_clear(Integrity *integrity) {
  g_queue_clear_full(&integrity->breaks, g_free);
}

static int by_position(gconstpointer a, gconstpointer b, gpointer unused) {
  gint64 difference = ((const Break *)a)->end - ((const Break *)b)->end;
  return (difference > 0) - (difference < 0);
}

/* They come out of order while FFmpeg looks at the file's end for its duration. */
void integrity_note_break(Integrity *integrity, int stream_id) {
  const Break found = {avio_tell(integrity->container->pb), stream_id};
  g_queue_insert_sorted(&integrity->breaks, g_memdup2(&found, sizeof found), by_position, NULL);
}

/* Takes the breaks up to `reach`. Those of the video are losses, unless they lie past `excused`. */
static void pass_breaks(Integrity *integrity, gint64 reach, gint64 excused) {
  for (const Break *next; (next = g_queue_peek_head(&integrity->breaks)) && next->end <= reach;) {
    if (next->stream_id == integrity->video->id && next->end <= excused)
      damage_add(integrity->damage, "packets are missing");
    g_free(g_queue_pop_head(&integrity->breaks));
  }
}

void integrity_follow(Integrity *integrity, AVStream *video) {
  integrity->video = video;
  integrity->has_begun = FALSE;
}

/* Whether time is missing before this packet. A far longer step is another clock. */
static gboolean follows_hole(Integrity *integrity, const AVPacket *packet) {
  if (packet->dts == AV_NOPTS_VALUE)
    return FALSE;
  gint64 time = av_rescale_q(packet->dts, integrity->video->time_base, NANOSECONDS);
  gint64 step = integrity->has_begun ? av_sat_sub64(time, integrity->latest) : 0;
  integrity->latest = time;
  if (step > TIMELINE_LONGEST_HOLE)
    return FALSE;
  gboolean is_hole = step > integrity->step + SLACK;
  integrity->step = MAX(step, 0);
  return is_hole;
}

/* MPEG-TS numbers its packets, and the numbers also jump where two whole recordings were joined.
 * There the jump is at the very start of a key frame, and no time is missing. */
static void follow_video(Integrity *integrity, const AVPacket *packet) {
  gboolean may_be_join = !follows_hole(integrity, packet) && (packet->flags & AV_PKT_FLAG_KEY);
  gint64 excused = may_be_join ? packet->pos : G_MAXINT64;
  if (packet->pos >= 0)
    pass_breaks(integrity, packet->pos + LONGEST_TS_PACKET, integrity->has_begun ? excused : 0);
  integrity->has_begun = TRUE;
  if (integrity->ends_in_half)
    damage_add(integrity->damage, "a frame is incomplete");
  /* In MPEG-TS and its playlists this flag marks joins too. */
  integrity->ends_in_half = (packet->flags & AV_PKT_FLAG_CORRUPT) &&
                            !is_format(integrity, "mpegts") && !is_format(integrity, "hls");
}

void integrity_check(Integrity *integrity, const AVPacket *packet) {
  const AVStream *stream = integrity->container->streams[packet->stream_index];
  gint64 start = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
  if (start != AV_NOPTS_VALUE)
    integrity->end_of_time =
        MAX(integrity->end_of_time,
            av_rescale_q(av_sat_add64(start, packet->duration), stream->time_base, NANOSECONDS));
  if (stream != integrity->video)
    return;
  integrity->end_of_bytes = packet->pos + packet->size;
  follow_video(integrity, packet);
  if (is_zeroed(stream->codecpar, packet))
    damage_add(integrity->damage, "a stretch is zeroed");
}

/* ---- Truncation ---- */

/* In nanoseconds, or 0 where the header has none to rely on. */
static gint64 declared_length(const Integrity *integrity) {
  const AVStream *video = integrity->video;
  /* FFmpeg shortens an AVI file's duration to what is there. A writer that cannot go back to the
   * header leaves 2^30 frames in it. */
  if (is_format(integrity, "avi"))
    return video->nb_frames < 1 << 30
               ? av_rescale_q(video->nb_frames, video->time_base, NANOSECONDS)
               : 0;
  gboolean is_declared =
      integrity->container->duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
  return is_declared && integrity->container->duration > 0
             ? av_rescale_q(integrity->container->duration, AV_TIME_BASE_Q, NANOSECONDS)
             : 0;
}

/* MPEG-TS declares no length, but is made of whole packets of one of two sizes. */
static gboolean ends_in_whole_packet(AVIOContext *file) {
  static const int sizes[] = {188, LONGEST_TS_PACKET};
  int64_t end = avio_size(file);
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
    if (end <= 0 || avio_seek(file, end - sizes[i], SEEK_SET) < 0 || avio_r8(file) == TS_SYNC_BYTE)
      return TRUE;
  return FALSE;
}

static gboolean ends_inside_a_frame(const Integrity *integrity) {
  if (is_format(integrity, "yuv4mpegpipe"))
    return avio_tell(integrity->container->pb) > integrity->end_of_bytes + (int)strlen("FRAME\n");
  /* Its demuxer shortens such a frame in silence, but a whole file has an index after the last. */
  if (is_format(integrity, "nut"))
    return avio_tell(integrity->container->pb) <= integrity->end_of_bytes;
  return is_format(integrity, "mpegts") ? !ends_in_whole_packet(integrity->container->pb)
                                        : integrity->ends_in_half;
}

static gboolean is_short_of_header(const Integrity *integrity, gint64 length) {
  if (is_format(integrity, "mp4")) {
    const AVIndexEntry *last = stream_get_last_entry(integrity->video);
    return last && last->pos + last->size > integrity->end_of_bytes;
  }
  /* Other formats have their demuxer say so, or have only a guess for a duration. */
  return (is_format(integrity, "avi") || is_format(integrity, "flv") ||
          is_format(integrity, "mxf") || is_format(integrity, "matroska")) &&
         length - integrity->step - SLACK > integrity->end_of_time;
}

void integrity_finish(Integrity *integrity) {
  gint64 length = declared_length(integrity);
  if (is_short_of_header(integrity, length)) {
    g_autofree char *cause =
        g_strdup_printf("it ends at %s of %s", text_from_time(integrity->end_of_time).text,
                        text_from_time(length).text);
    damage_add_truncation(integrity->damage, cause);
  } else if (ends_inside_a_frame(integrity)) {
    damage_add_truncation(integrity->damage, "it ends inside a frame");
  }
  pass_breaks(integrity, G_MAXINT64, G_MAXINT64);
}
