#include "tools/reader/reader.h"

#include <libavutil/avstring.h>
#include <math.h>

#include "gst/locking.h"
#include "tools/common/text.h"
#include "tools/reader/crew.h"
#include "tools/reader/decoder.h"
#include "tools/reader/demuxer.h"
#include "tools/reader/input.h"
#include "tools/reader/timeline.h"

/* Enough to even out the time that frames of different types take. */
#define FRAMES_AHEAD 4
#define USUAL_RATE ((AVRational){25, 1})

struct Reader {
  char *name;
  Decoding decoding;
  Film film;
  Damage *damage, *demuxer_damage;

  /* The thread's own, while it runs. */
  Demuxer *demuxer;
  Coding coding;
  Splitter *splitter;
  Crew *crew;           /* as long as parts are decoded side by side */
  Decoder *decoder;     /* from then on */
  gint64 repeats_until; /* the stamp of the crew's last frame, until the decoder has passed it */
  Timeline timeline;
  gboolean is_bare; /* a stream with no container, and so no timestamps */
  guint64 n_frames;
  Frame *latest; /* held until the next frame tells its duration */
  GError *error;

  GThread *thread;
  GMutex lock;
  GCond changed;
  GQueue frames;
  gboolean has_ended, is_stopping;
};

static void close_stream(Reader *reader) {
  g_clear_pointer(&reader->crew, crew_free);
  g_clear_pointer(&reader->decoder, decoder_free);
  g_clear_pointer(&reader->splitter, splitter_free);
  coding_clear(&reader->coding);
}

/* A pipe is not read far ahead, since whoever writes to it may be waiting for the results. */
static void open_stream(Reader *reader) {
  Coding *coding = &reader->coding;
  Decoding decoding = reader->decoding;
  coding_init(coding, demuxer_get_video(reader->demuxer), decoding.use_nvdec);
  reader->splitter =
      splitter_new(reader->demuxer, coding->parameters, reader->demuxer_damage, reader->damage);
  reader->repeats_until = AV_NOPTS_VALUE;
  const Film *film = &reader->film;
  double frames = GST_CLOCK_TIME_IS_VALID(film->length)
                      ? seconds_of((gint64)film->length) * av_q2d(film->rate)
                      : INFINITY;
  Staffing staffing =
      staffing_choose(coding, (Demand){decoding.n_decoders, decoding.n_videos, frames});
  if (staffing.n_decoders > 1 && input_is_repeatable(reader->name))
    reader->crew = crew_new(reader->splitter, coding, staffing);
}

static gboolean is_repeat(Reader *reader, const Frame *frame) {
  gint64 last = reader->repeats_until;
  if (frame->stamp >= last)
    reader->repeats_until = AV_NOPTS_VALUE;
  return last != AV_NOPTS_VALUE && frame->stamp <= last;
}

static Frame *decode_stream(Reader *reader) {
  Frame *frame = reader->crew ? crew_read(reader->crew) : NULL;
  if (frame) {
    reader->repeats_until = frame->stamp;
    return frame;
  }
  if (reader->crew && crew_has_given_all(reader->crew))
    return NULL;
  g_clear_pointer(&reader->crew, crew_free);
  if (!reader->decoder)
    reader->decoder = decoder_new(&reader->coding, 0, (PacketFunc)splitter_read, reader->splitter,
                                  reader->damage, &reader->error);
  while (reader->decoder && (frame = decoder_read(reader->decoder, &reader->error)) &&
         is_repeat(reader, frame))
    g_clear_pointer(&frame, frame_free);
  return frame;
}

static Frame *decode(Reader *reader) {
  Frame *frame = decode_stream(reader);
  while (!frame && !reader->error && demuxer_go_on(reader->demuxer)) {
    g_autofree char *shown = input_show(reader->name);
    complain("Warning: %s: After %s the video goes on as another stream, and the last two frames "
             "of the old one may be missing",
             shown, text_from_time(reader->timeline.time).text);
    close_stream(reader);
    open_stream(reader);
    frame = decode_stream(reader);
  }
  if (!frame)
    return NULL;
  /* The times that FFmpeg makes up for a bare stream differ between its versions. */
  gint64 stamp = reader->is_bare || frame->stamp == AV_NOPTS_VALUE
                     ? TIMELINE_NO_STAMP
                     : av_rescale_q(frame->stamp, reader->coding.time_base, NANOSECONDS);
  if (reader->is_bare || frame->duration == 0) {
    int fields = 2 + frame->repeated_fields;
    frame->duration = av_rescale_q(fields, av_inv_q(reader->film.rate), NANOSECONDS) / 2;
  }
  frame->index = reader->n_frames++;
  frame->time = timeline_place(&reader->timeline, stamp, frame->duration);
  damage_set_time(reader->damage, frame->time);
  return frame;
}

static gboolean hand_over(Reader *reader, Frame *frame, gboolean is_last) {
  GST_NPP_HOLD(&reader->lock);
  g_queue_push_tail(&reader->frames, frame);
  reader->has_ended = is_last;
  g_cond_signal(&reader->changed);
  while (!is_last && !reader->is_stopping && reader->frames.length >= FRAMES_AHEAD)
    g_cond_wait(&reader->changed, &reader->lock);
  return !is_last && !reader->is_stopping;
}

static gpointer run(gpointer data) {
  Reader *reader = data;
  Frame *frame = NULL;
  do {
    frame = reader->latest;
    reader->latest = decode(reader);
    if (reader->latest && reader->latest->time > frame->time)
      frame->duration = reader->latest->time - frame->time;
  } while (hand_over(reader, frame, !reader->latest));
  return NULL;
}

static void describe_film(Reader *reader) {
  AVFormatContext *container = demuxer_get_container(reader->demuxer);
  AVStream *video = demuxer_get_video(reader->demuxer);
  const char *format = container->iformat->name;
  Film *film = &reader->film;
  film->rate = av_guess_frame_rate(container, video, NULL);
  if (film->rate.num <= 0 || film->rate.den <= 0)
    film->rate = USUAL_RATE;
  film->length = container->duration > 0
                     ? (GstClockTime)av_rescale_q(container->duration, AV_TIME_BASE_Q, NANOSECONDS)
                     : GST_CLOCK_TIME_NONE;
  film->is_images = g_str_has_prefix(format, "image2") || g_str_has_suffix(format, "_pipe");
  reader->is_bare =
      (container->iformat->flags & AVFMT_NOTIMESTAMPS) || av_match_name(format, "h264,hevc");
  reader->timeline.may_be_spliced = (container->iformat->flags & AVFMT_TS_DISCONT) != 0;
}

static gboolean start(Reader *reader, GError **error) {
  reader->demuxer = demuxer_open(reader->name, reader->demuxer_damage, error);
  if (!reader->demuxer)
    return FALSE;
  describe_film(reader);
  open_stream(reader);
  reader->latest = decode(reader);
  if (reader->error)
    return fail(error, "%s", reader->error->message);
  if (!reader->latest &&
      demuxer_get_container(reader->demuxer)->probe_score <= AVPROBE_SCORE_EXTENSION)
    return fail(error, INPUT_NO_VIDEO);
  if (!reader->latest) {
    g_autofree char *damage = damage_describe(reader->damage);
    return fail(error, "It has no frame that can be decoded%s%s", damage ? ", and " : "",
                damage ? damage : "");
  }
  reader->film.decoder = coding_name_decoder(&reader->coding, reader->latest);
  reader->thread = g_thread_new("reader", run, reader);
  return TRUE;
}

Reader *reader_open_as(const char *name, Decoding decoding, GError **error) {
  g_autoptr(Reader) reader = g_new(Reader, 1);
  *reader =
      (Reader){g_strdup(name), decoding, .damage = damage_new(), .demuxer_damage = damage_new()};
  g_mutex_init(&reader->lock);
  g_cond_init(&reader->changed);
  return start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

Reader *reader_open(const char *name, gboolean use_nvdec, GError **error) {
  return reader_open_as(name, (Decoding){use_nvdec, 1, 1}, error);
}

static void stop(Reader *reader) {
  g_mutex_lock(&reader->lock);
  reader->is_stopping = TRUE;
  g_cond_signal(&reader->changed);
  g_mutex_unlock(&reader->lock);
  g_clear_pointer(&reader->thread, g_thread_join);
}

void reader_free(Reader *reader) {
  stop(reader);
  g_queue_clear_full(&reader->frames, (GDestroyNotify)frame_free);
  g_clear_pointer(&reader->latest, frame_free);
  close_stream(reader);
  g_clear_pointer(&reader->demuxer, demuxer_free);
  g_clear_error(&reader->error);
  damage_free(reader->damage);
  damage_free(reader->demuxer_damage);
  g_mutex_clear(&reader->lock);
  g_cond_clear(&reader->changed);
  g_free(reader->name);
  g_free(reader);
}

void reader_leave(Reader *reader) {
  if (reader->coding.pool)
    stop(reader);
  else
    reader_free(reader);
}

const Film *reader_get_film(const Reader *reader) {
  return &reader->film;
}

const Frame *reader_peek(Reader *reader) {
  GST_NPP_HOLD(&reader->lock);
  while (reader->frames.length == 0 && !reader->has_ended)
    g_cond_wait(&reader->changed, &reader->lock);
  return g_queue_peek_head(&reader->frames);
}

Frame *reader_read(Reader *reader, GError **error) {
  if (!reader_peek(reader) && reader->error)
    fail(error, "%s", reader->error->message);
  GST_NPP_HOLD(&reader->lock);
  g_cond_signal(&reader->changed);
  return g_queue_pop_head(&reader->frames);
}

char *reader_describe_damage(Reader *reader) {
  return damage_describe(reader->damage);
}

GPtrArray *reader_get_paths(Reader *reader) {
  return demuxer_get_paths(reader->demuxer);
}

guint64 reader_get_bytes(Reader *reader) {
  return demuxer_get_bytes(reader->demuxer);
}
