#include "tools/files/video.h"

#include <stdio.h>

#include "tools/common/text.h"
#include "tools/files/upright.h"
#include "tools/reader/formats.h"
#include "tools/reader/input.h"

#define LISTED_CHANGES 5

static gboolean start(Video *video, GError **error) {
  video->shown = input_show(video->name);
  video->reader = reader_open(video->name, video->use_nvdec, error);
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
  video->changes = g_string_new(NULL);
  video->n_changes = 0;
  return TRUE;
}

gboolean video_open(Video *video, const char *name, gboolean use_nvdec, GError **error) {
  *video = (Video){name, use_nvdec};
  return start(video, error);
}

void video_clear(Video *video) {
  g_queue_clear_full(&video->ahead, (GDestroyNotify)frame_free);
  g_clear_pointer(&video->reader, reader_free);
  g_clear_pointer(&video->first, frame_free);
  g_clear_pointer(&video->shown, g_free);
  g_clear_pointer(&video->damage, g_free);
  if (video->changes)
    g_string_free(g_steal_pointer(&video->changes), TRUE);
}

gboolean video_reopen(Video *video, GError **error) {
  video_clear(video);
  return start(video, error);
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
  if (frame)
    note_change(video, frame);
  return g_queue_pop_head(&video->ahead);
}

GPtrArray *video_finish(Video *video) {
  video->damage = reader_describe_damage(video->reader);
  return reader_get_paths(video->reader);
}

gboolean video_check_whole(const Video *video, GError **error) {
  return !video->damage || fail(error, "%s: It %s", video->shown, video->damage);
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
