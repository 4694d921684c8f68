/* FFmpeg's libraries, and the few places where their versions from 4.4 on differ. */
#pragma once

#include <gst/gst.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>

#define NANOSECONDS ((AVRational){1, GST_SECOND})

static inline void picture_free(AVFrame *picture) {
  av_frame_free(&picture);
}

static inline void packet_free(AVPacket *packet) {
  av_packet_free(&packet);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVFrame, picture_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AVPacket, packet_free)

#if LIBAVUTIL_VERSION_MAJOR >= 58
#define PICTURE_DURATION(picture) ((picture)->duration)
#else
#define PICTURE_DURATION(picture) ((picture)->pkt_duration)
#endif

#ifdef AV_FRAME_FLAG_INTERLACED
#define PICTURE_IS_INTERLACED(picture) (((picture)->flags & AV_FRAME_FLAG_INTERLACED) != 0)
#define PICTURE_IS_TOP_FIRST(picture) (((picture)->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0)
#else
#define PICTURE_IS_INTERLACED(picture) ((picture)->interlaced_frame)
#define PICTURE_IS_TOP_FIRST(picture) ((picture)->top_field_first)
#endif

/* Nine numbers, or NULL. */
static inline const int32_t *stream_get_display_matrix(const AVStream *stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVPacketSideData *side =
      av_packet_side_data_get(stream->codecpar->coded_side_data,
                              stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return side ? (const int32_t *)side->data : NULL;
#else
  return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}

/* NULL if the stream has no index. */
static inline const AVIndexEntry *stream_get_last_entry(AVStream *stream) {
#if LIBAVFORMAT_VERSION_MAJOR >= 59
  return avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
#else
  return stream->nb_index_entries ? &stream->index_entries[stream->nb_index_entries - 1] : NULL;
#endif
}
