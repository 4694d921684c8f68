#include "tools/files/video.h"

#include <libavutil/imgutils.h>
#include <math.h>
#include <stdio.h>

#include "tools/common/text.h"
#include "tools/files/upright.h"
#include "tools/reader/formats.h"
#include "tools/reader/input.h"
#include "tools/reader/staffing.h"

#define LISTED_CHANGES 5
#define MOST_KEPT ((size_t)2 << 30)
#define MOST_DECODERS 64
/* More were no quicker on 16 cores. */
#define MOST_SIDE_BY_SIDE 8
/* A decoder alone keeps this many busy, so more threads would only take turns with it. */
#define CORES_FOR_DECODING 2

static gboolean start(Video *video, GError **error) {
  video->shown = input_show(video->name);
  video->reader = reader_open_as(video->name, video->decoding, error);
  if (!video->reader) {
    g_prefix_error(error, "%s: ", video->shown);
    return FALSE;
  }
  video->film = *reader_get_film(video->reader);
  const Frame *frame = reader_peek(video->reader);
  const AVFrame *picture = frame->picture;
  video->shape = shape_of(picture);
  video->first =
      frame_new(picture_describe(picture, picture->format, picture->width, picture->height));
  video->first->turn = frame->turn;
  video->first->field = frame->field;
  video->starts_on_gpu = frame->on_gpu != NULL;
  video->changes = g_string_new(NULL);
  video->n_changes = 0;
  return TRUE;
}

gboolean video_open(Video *video, const char *name, Decoding decoding, GError **error) {
  *video = (Video){name, decoding};
  if (decoding.n_decoders < 0 || decoding.n_decoders > MOST_DECODERS)
    return fail(error, "--decoders takes a count from 0 to %d", MOST_DECODERS);
  return start(video, error);
}

void video_clear(Video *video) {
  video_stop_keeping(video);
  g_queue_clear_full(&video->ahead, (GDestroyNotify)frame_free);
  if (video->is_finished)
    g_clear_pointer(&video->reader, reader_leave);
  g_clear_pointer(&video->reader, reader_free);
  g_clear_pointer(&video->first, frame_free);
  g_clear_pointer(&video->shown, g_free);
  g_clear_pointer(&video->damage, g_free);
  if (video->changes)
    g_string_free(g_steal_pointer(&video->changes), TRUE);
}

void video_keep(Video *video) {
  video->keeps = !input_is_repeatable(video->name);
}

gboolean video_is_full(const Video *video) {
  return video->bytes_kept > MOST_KEPT;
}

void video_stop_keeping(Video *video) {
  g_queue_clear_full(&video->kept, (GDestroyNotify)frame_free);
  video->keeps = FALSE;
  video->bytes_kept = 0;
}

gboolean video_rewind(Video *video, GError **error) {
  if (!video->keeps) {
    video_clear(video);
    return start(video, error);
  }
  for (Frame *frame; (frame = g_queue_pop_tail(&video->kept));)
    g_queue_push_head(&video->ahead, frame);
  video_stop_keeping(video);
  video->shape = shape_of(video->first->picture);
  video->n_changes = 0;
  g_string_truncate(video->changes, 0);
  return TRUE;
}

static Frame *read_frame(Video *video, GError **error) {
  g_autoptr(Frame) frame = reader_read(video->reader, error);
  if (!frame)
    g_prefix_error(error, "%s: ", video->shown);
  const Frame *next = frame && video->weaves ? reader_peek(video->reader) : NULL;
  if (next && upright_can_weave(frame, next)) {
    g_autoptr(Frame) second = reader_read(video->reader, NULL);
    if (!upright_weave(frame, second, error))
      return NULL;
  }
  return g_steal_pointer(&frame);
}

const Frame *video_peek(Video *video, guint skipped, GError **error) {
  for (Frame *frame; video->ahead.length <= skipped && (frame = read_frame(video, error));)
    g_queue_push_tail(&video->ahead, frame);
  return g_queue_peek_nth(&video->ahead, skipped);
}

static void append_shape(GString *text, Shape shape) {
  g_string_append_printf(text, "%dx%d %s", shape.width, shape.height,
                         format_get_name(shape.format));
  if (shape.range == AVCOL_RANGE_JPEG && format_get_samples(shape.format).family == FAMILY_YUV)
    g_string_append(text, " in full range");
}

static void note_change(Video *video, const Frame *frame) {
  Shape shape = shape_of(frame->picture);
  shape.matrix = video->shape.matrix;
  if (video->weaves || shape_equal(shape, video->shape))
    return;
  video->shape = shape;
  if (++video->n_changes > LISTED_CHANGES)
    return;
  g_string_append_printf(video->changes, "%-10s ", "");
  append_shape(video->changes, shape);
  g_string_append_printf(video->changes, " from %s\n", text_from_time(frame->time).text);
}

Frame *video_take(Video *video, GError **error) {
  const Frame *frame = video_peek(video, 0, error);
  if (!frame)
    return NULL;
  note_change(video, frame);
  video->end = frame->time + frame->duration;
  if (video->keeps) {
    const AVFrame *picture = frame->picture;
    g_queue_push_tail(&video->kept, frame_copy(frame));
    video->bytes_kept +=
        av_image_get_buffer_size(picture->format, picture->width, picture->height, 1);
  }
  return g_queue_pop_head(&video->ahead);
}

GPtrArray *video_finish(Video *video) {
  video->is_finished = TRUE;
  video->damage = reader_describe_damage(video->reader);
  return reader_get_paths(video->reader);
}

gboolean video_check_whole(const Video *video, GError **error) {
  return !video->damage || fail(error, "%s: It %s", video->shown, video->damage);
}

void video_share_cores(const Video *video, GstElement *element) {
  guint cores = staffing_count_cores();
  guint frames = MIN(cores / MAX(video->decoding.n_videos - 1, 1), MOST_SIDE_BY_SIDE);
  if (cores > CORES_FOR_DECODING && frames > 1 && !video->starts_on_gpu)
    g_object_set(element, "max-in-flight", frames, NULL);
}

double video_get_bit_rate(const Video *video) {
  return video->film.is_images || video->end == 0
             ? NAN
             : 8 * (double)reader_get_bytes(video->reader) / seconds_of((gint64)video->end);
}

void video_print(const Video *video, const char *label) {
  g_autofree char *name = text_on_one_line(video->shown);
  g_autoptr(GString) line = g_string_new(NULL);
  append_shape(line, shape_of(video->first->picture));
  if (!video->film.is_images)
    g_string_append_printf(line, " at %.4g %s", av_q2d(video->film.rate),
                           video->first->field ? "fields a second" : "fps");
  if (video->first->turn)
    g_string_append_printf(line, ", shown %s", upright_describe(video->first->turn));
  printf("%-10s %s\n%-10s %s, decoder %s\n%s", label, name, "", line->str, video->film.decoder,
         video->changes->str);
  if (video->n_changes > LISTED_CHANGES)
    printf("%-10s and %" G_GUINT64_FORMAT " more changes\n", "", video->n_changes - LISTED_CHANGES);
  if (video->damage) {
    g_autofree char *damage = text_for_display(video->damage);
    printf("%-10s It %s\n", "", damage);
  }
}

void video_print_backend(const GstStructure *result) {
  printf("%-10s %s, on frames in %s memory\n", "Backend",
         gst_structure_get_string(result, "backend"), gst_structure_get_string(result, "memory"));
}

GstStructure *video_describe(const Video *video) {
  const AVFrame *picture = video->first->picture;
  g_autofree char *name = g_utf8_make_valid(video->shown, -1);
  GstStructure *object = gst_structure_new(
      "video", "file", G_TYPE_STRING, name, "format", G_TYPE_STRING,
      format_get_name(picture->format), "width", G_TYPE_INT, picture->width, "height", G_TYPE_INT,
      picture->height, "decoder", G_TYPE_STRING, video->film.decoder, "bytes", G_TYPE_UINT64,
      reader_get_bytes(video->reader), "damaged", G_TYPE_BOOLEAN, video->damage != NULL, NULL);
  if (!video->film.is_images)
    gst_structure_set(object, "frame-rate", G_TYPE_DOUBLE, av_q2d(video->film.rate), "duration",
                      G_TYPE_DOUBLE, seconds_of((gint64)video->end), "bit-rate", G_TYPE_DOUBLE,
                      video_get_bit_rate(video), NULL);
  if (video->damage) {
    g_autofree char *damage = text_for_display(video->damage);
    g_autofree char *sentence = g_strconcat("It ", damage, NULL);
    gst_structure_set(object, "damage", G_TYPE_STRING, sentence, NULL);
  }
  return object;
}

void video_describe_backend(GstStructure *object, const GstStructure *result) {
  gst_structure_set_value(object, "backend", gst_structure_get_value(result, "backend"));
  gst_structure_set_value(object, "memory", gst_structure_get_value(result, "memory"));
}
