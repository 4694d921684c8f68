#include "tools/reader/demuxer.h"

#include "tools/common/text.h"
#include "tools/reader/input.h"
#include "tools/reader/integrity.h"
#include "tools/reader/listener.h"

/* How far to look for a film's second picture, and for its first key frame. */
#define LOOK_AHEAD_BYTES (64 << 20)
/* An unreadable stretch is tried this often without getting anywhere. */
#define MAX_IDLE_RETRIES 100

typedef int (*OpenFunc)(AVFormatContext *container, AVIOContext **file, const char *url, int flags,
                        AVDictionary **options);

struct Demuxer {
  Listener listener;
  Damage *damage;
  const char *name;
  AVFormatContext *container;
  AVStream *video, *successor;
  GHashTable *rivals; /* streams that have been seen to run beside it */
  int64_t position;   /* of its latest packet */
  guint64 bytes;
  Integrity integrity;
  OpenFunc open_file;
  GPtrArray *paths;

  GQueue ahead; /* packets of any stream */
  size_t bytes_ahead;
  gboolean is_open, has_ended, is_cut_off;
};

static void hear(Listener *listener, const char *complaint) {
  /* About other things than the pictures. */
  static const char *const harmless[] = {"imestamp", "ubtitle", "udio", "metadata", "index", NULL};
  static const char *const cut_off[] = {"partial file", "ended prematurely", NULL};
  Demuxer *demuxer = (Demuxer *)listener;
  /* What matters in a header makes opening fail. */
  if (!demuxer->is_open || listener_mentions(complaint, harmless))
    return;
  if (g_str_has_prefix(complaint, LISTENER_BREAK))
    integrity_note_break(&demuxer->integrity,
                         (int)g_ascii_strtoll(complaint + strlen(LISTENER_BREAK), NULL, 10));
  else if (listener_mentions(complaint, cut_off))
    demuxer->is_cut_off = TRUE;
  else
    damage_add(demuxer->damage, complaint);
}

static int open_and_note(AVFormatContext *container, AVIOContext **file, const char *url, int flags,
                         AVDictionary **options) {
  Demuxer *demuxer = container->opaque;
  int code = demuxer->open_file(container, file, url, flags, options);
  if (code >= 0 && g_str_has_prefix(url, "file:"))
    g_ptr_array_add(demuxer->paths, g_strdup(url + strlen("file:")));
  return code;
}

/* NULL at the end. Where the demuxer fails but moves on, so does this. */
static AVPacket *read_packet(Demuxer *demuxer) {
  AVIOContext *file = demuxer->container->pb;
  g_autoptr(AVPacket) packet = av_packet_alloc();
  for (int idle = 0; !demuxer->has_ended;) {
    int64_t before = file ? avio_tell(file) : 0;
    int code = av_read_frame(demuxer->container, packet);
    if (code >= 0)
      return g_steal_pointer(&packet);
    if (code == AVERROR_EOF && file && file->error < 0)
      code = file->error;
    if (code != AVERROR_EOF && code != AVERROR(EAGAIN))
      damage_add(demuxer->damage, av_err2str(code));
    idle = file && avio_tell(file) > before ? 0 : idle + 1;
    demuxer->has_ended = code == AVERROR_EOF || idle > MAX_IDLE_RETRIES ||
                         (file && (file->error < 0 || avio_feof(file)) && idle > 1);
  }
  return NULL;
}

/* The packet after `link`, or with NULL the first, read if need be and left in the queue. */
static GList *look_ahead(Demuxer *demuxer, GList *link) {
  GList *next = link ? link->next : demuxer->ahead.head;
  AVPacket *packet = next || demuxer->bytes_ahead > LOOK_AHEAD_BYTES ? NULL : read_packet(demuxer);
  if (!packet)
    return next;
  demuxer->bytes_ahead += packet->size + sizeof *packet;
  g_queue_push_tail(&demuxer->ahead, packet);
  return demuxer->ahead.tail;
}

static AVPacket *take_ahead(Demuxer *demuxer) {
  AVPacket *packet = g_queue_pop_head(&demuxer->ahead);
  demuxer->bytes_ahead -= packet->size + sizeof *packet;
  return packet;
}

/* FFmpeg also draws text files as pictures. */
static gboolean is_video(const AVStream *stream) {
  enum AVCodecID codec = stream->codecpar->codec_id;
  return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC) && codec != AV_CODEC_ID_ANSI &&
         codec != AV_CODEC_ID_BINTEXT;
}

static int count_two_packets(Demuxer *demuxer, const AVStream *stream) {
  int count = 0;
  for (GList *link = NULL; count < 2 && (link = look_ahead(demuxer, link));)
    count += ((AVPacket *)link->data)->stream_index == stream->index;
  return count;
}

/* Some containers cannot mark a cover, which is then a video stream of one picture. */
static AVStream *choose_video(Demuxer *demuxer) {
  AVStream *best = NULL;
  int most = -1;
  for (unsigned i = 0; i < demuxer->container->nb_streams && most < 2; i++) {
    AVStream *stream = demuxer->container->streams[i];
    int count = is_video(stream) ? count_two_packets(demuxer, stream) : -1;
    if (count > most) {
      best = stream;
      most = count;
    }
  }
  return best;
}

static gboolean is_key_frame(const Demuxer *demuxer, const AVPacket *packet) {
  return packet->stream_index == demuxer->video->index && (packet->flags & AV_PKT_FLAG_KEY);
}

/* A recording may start anywhere, and what comes before a key frame has nothing to be decoded
 * from. A stream that marks none is left for the decoder to find its way into. */
static void skip_to_key_frame(Demuxer *demuxer) {
  GList *link = look_ahead(demuxer, NULL);
  while (link && !is_key_frame(demuxer, link->data))
    link = look_ahead(demuxer, link);
  while (link && demuxer->ahead.head != link)
    packet_free(take_ahead(demuxer));
}

static void begin_video(Demuxer *demuxer, AVStream *video) {
  demuxer->video = video;
  integrity_follow(&demuxer->integrity, video);
  g_hash_table_remove_all(demuxer->rivals);
  skip_to_key_frame(demuxer);
}

/* Whether the first packet ahead carries the broadcast on as another stream.
 * The last packets of a stream that has stopped come only at the end of the file, out of place. */
static gboolean starts_successor(Demuxer *demuxer) {
  const AVPacket *packet = g_queue_peek_head(&demuxer->ahead);
  AVStream *stream = demuxer->container->streams[packet->stream_index];
  if (stream == demuxer->video || !g_str_equal(demuxer->container->iformat->name, "mpegts") ||
      !is_video(stream) || packet->pos < demuxer->position ||
      !g_hash_table_add(demuxer->rivals, stream))
    return FALSE;
  for (GList *link = demuxer->ahead.head; (link = look_ahead(demuxer, link));) {
    const AVPacket *later = link->data;
    if (later->stream_index == demuxer->video->index && later->pos > packet->pos)
      return FALSE;
  }
  return TRUE;
}

static gboolean is_encrypted(Demuxer *demuxer) {
  const AVPacket *first = g_queue_peek_head(&demuxer->ahead);
  return (first && av_packet_get_side_data(first, AV_PKT_DATA_ENCRYPTION_INFO, NULL)) ||
         av_dict_get(demuxer->video->metadata, "enc_key_id", NULL, 0);
}

static gboolean open_container(Demuxer *demuxer, const char *name, GError **error) {
  demuxer->container = avformat_alloc_context();
  demuxer->container->opaque = demuxer;
  demuxer->open_file = demuxer->container->io_open;
  demuxer->container->io_open = open_and_note;
  return input_open(&demuxer->container, name, error);
}

Demuxer *demuxer_open(const char *name, Damage *damage, GError **error) {
  listener_install();
  g_autoptr(Demuxer) demuxer = g_new(Demuxer, 1);
  *demuxer = (Demuxer){{hear},
                       damage,
                       name,
                       .rivals = g_hash_table_new(NULL, NULL),
                       .paths = g_ptr_array_new_with_free_func(g_free)};
  if (!open_container(demuxer, name, error))
    return NULL;
  demuxer->integrity = (Integrity){demuxer->container, damage};
  demuxer->is_open = TRUE;
  avformat_find_stream_info(demuxer->container, NULL);
  AVStream *video = choose_video(demuxer);
  if (!video) {
    fail(error, demuxer->container->nb_streams ? "There is no video in it"
                                               : "It has no streams, and may be truncated");
    return NULL;
  }
  begin_video(demuxer, video);
  if (is_encrypted(demuxer)) {
    fail(error, "Its video is encrypted");
    return NULL;
  }
  return g_steal_pointer(&demuxer);
}

void demuxer_free(Demuxer *demuxer) {
  g_queue_clear_full(&demuxer->ahead, (GDestroyNotify)packet_free);
  integrity_clear(&demuxer->integrity);
  avformat_close_input(&demuxer->container);
  g_hash_table_unref(demuxer->rivals);
  g_ptr_array_unref(demuxer->paths);
  g_free(demuxer);
}

AVFormatContext *demuxer_get_container(const Demuxer *demuxer) {
  return demuxer->container;
}

AVStream *demuxer_get_video(const Demuxer *demuxer) {
  return demuxer->video;
}

GPtrArray *demuxer_get_paths(const Demuxer *demuxer) {
  return demuxer->paths;
}

guint64 demuxer_get_bytes(const Demuxer *demuxer) {
  return demuxer->bytes;
}

gboolean demuxer_go_on(Demuxer *demuxer) {
  if (!demuxer->successor)
    return FALSE;
  begin_video(demuxer, g_steal_pointer(&demuxer->successor));
  return TRUE;
}

AVPacket *demuxer_read(Demuxer *demuxer) {
  for (const GList *first; (first = look_ahead(demuxer, NULL));) {
    if (starts_successor(demuxer)) {
      demuxer->successor = demuxer->container->streams[((AVPacket *)first->data)->stream_index];
      return NULL;
    }
    g_autoptr(AVPacket) packet = take_ahead(demuxer);
    integrity_check(&demuxer->integrity, packet);
    /* An empty packet would tell the decoder that the stream has ended. */
    if (packet->stream_index == demuxer->video->index && packet->size > 0) {
      demuxer->position = MAX(demuxer->position, packet->pos);
      demuxer->bytes += packet->size;
      return g_steal_pointer(&packet);
    }
  }
  integrity_finish(&demuxer->integrity);
  GPtrArray *paths = demuxer->paths;
  if (paths->len > 0 && input_goes_on_after(demuxer->name, paths->pdata[paths->len - 1]))
    damage_add_truncation(demuxer->damage,
                          "a picture is missing, and those after it were not read");
  if (demuxer->is_cut_off)
    damage_add_truncation(demuxer->damage, "it is smaller than its header says");
  return NULL;
}
