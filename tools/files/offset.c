#include "tools/files/offset.h"

#include <libavutil/imgutils.h>

#include "tools/files/thumbnail.h"
#include "tools/reader/input.h"

/* With a margin, since 60 frames at 29.97 a second are a little over 2 s. */
#define LONGEST_OFFSET ((gint64)(2010 * GST_MSECOND))
#define MAX_GLIMPSES 1500
/* An offset is clear if the pictures are this many times nearer than at its rivals. */
#define CLEARLY 2.0
/* It is judged on no fewer frames than this. */
#define LEAST_FRAMES 5
/* Distances below that of a twentieth of an 8-bit code value are all the same. */
#define LEAST_DISTANCE (1.0 / (20 * 255) / (20 * 255))
/* Frames are kept for the comparison up to this size. Past it, a file is opened again afterwards,
 * and the search in a pipe ends. */
#define KEPT_OF_FILE ((size_t)256 << 20)
#define KEPT_OF_PIPE ((size_t)2 << 30)

/* How much of the videos is looked at, until something is clear. Nearly always they are in step,
 * which the first few frames show. A still opening takes longer. */
static const gint64 looks[] = {300 * GST_MSECOND, GST_SECOND, 4 * GST_SECOND, 8 * GST_SECOND,
                               16 * GST_SECOND};

typedef struct {
  Moment moment;
  Thumbnail thumbnail;
} Glimpse;

typedef struct {
  Video *video;
  GstClockTime period;
  GArray *glimpses;
  Scaler scaler;
  size_t bytes;
  gboolean has_dropped, has_ended;
} Scout;

static void scout_clear(Scout *scout) {
  g_array_unref(scout->glimpses);
  scaler_clear(&scout->scaler);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scout, scout_clear)

static const Glimpse *glimpse_of(const Scout *scout, guint index) {
  return &g_array_index(scout->glimpses, Glimpse, index);
}

static gboolean has_seen(const Scout *scout, gint64 time) {
  guint count = scout->glimpses->len;
  return scout->has_ended ||
         (count > LEAST_FRAMES + 2 && glimpse_of(scout, count - 1)->moment.at >= time);
}

static gboolean look_until(Scout *scout, gint64 time, GError **error) {
  Video *video = scout->video;
  gboolean is_repeatable = input_is_repeatable(video->name);
  while (!has_seen(scout, time)) {
    const Frame *frame = video_peek(video, scout->has_dropped ? 0 : scout->glimpses->len, error);
    scout->has_ended = !frame || scout->glimpses->len == MAX_GLIMPSES ||
                       (!is_repeatable && scout->bytes > KEPT_OF_PIPE);
    if (scout->has_ended)
      break;
    Glimpse glimpse = {moment_of(frame, scout->period)};
    if (!thumbnail_make(&glimpse.thumbnail, &scout->scaler, frame, error))
      break;
    g_array_append_val(scout->glimpses, glimpse);
    const AVFrame *picture = frame->picture;
    scout->bytes += av_image_get_buffer_size(picture->format, picture->width, picture->height, 1);
    scout->has_dropped = is_repeatable && scout->bytes > KEPT_OF_FILE;
    while (scout->has_dropped && video->ahead.length > 0)
      frame_free(video_take(video, NULL));
  }
  return !*error;
}

/* For each distorted frame, the distance from the reference that a viewer would have in its place
 * at one offset. Negative where there is none. */
typedef struct {
  guint count;
  double values[MAX_GLIMPSES];
} Distances;

static const Thumbnail *thumbnail_at(const Scout *scout, gint64 at, guint *nearest) {
  while (*nearest + 1 < scout->glimpses->len &&
         ABS(glimpse_of(scout, *nearest + 1)->moment.at - at) <=
             ABS(glimpse_of(scout, *nearest)->moment.at - at))
    ++*nearest;
  const Glimpse *glimpse = glimpse_of(scout, *nearest);
  return ABS(glimpse->moment.at - at) <= glimpse->moment.duration / 2 ? &glimpse->thumbnail : NULL;
}

/* What differs in every pair alike, such as a logo or a scaler's blur, says nothing of time. */
static Distances measure(const Scout *reference, const Scout *distorted, gint64 offset) {
  Distances distances = {distorted->glimpses->len};
  const Thumbnail *partners[MAX_GLIMPSES];
  Thumbnail usual = {0};
  for (guint i = 0, nearest = 0, n_pairs = 0; i < distances.count; i++) {
    const Glimpse *glimpse = glimpse_of(distorted, i);
    partners[i] = thumbnail_at(reference, glimpse->moment.at + offset, &nearest);
    if (partners[i])
      thumbnail_average(&usual, ++n_pairs, &glimpse->thumbnail, partners[i]);
  }
  for (guint i = 0; i < distances.count; i++) {
    const Thumbnail *own = &glimpse_of(distorted, i)->thumbnail;
    distances.values[i] =
        partners[i] ? LEAST_DISTANCE + thumbnail_distance(own, partners[i], &usual) : -1;
  }
  return distances;
}

/* How many times nearer the pictures are at one offset than at a rival, over the frames that have
 * partners at both. 0 if those are too few. */
static double advantage(const Distances *own, const Distances *rival) {
  double own_sum = 0;
  double rival_sum = 0;
  guint common = 0;
  for (guint i = 0; i < own->count; i++) {
    if (own->values[i] < 0 || rival->values[i] < 0)
      continue;
    own_sum += own->values[i];
    rival_sum += rival->values[i];
    common++;
  }
  return common >= LEAST_FRAMES ? rival_sum / own_sum : 0;
}

/* Whether the match is lost `step` to either side, as it is only where something moves. */
static gboolean is_sharp(const Scout *reference, const Scout *distorted, gint64 offset,
                         gint64 step) {
  Distances own = measure(reference, distorted, offset);
  Distances earlier = measure(reference, distorted, offset - step);
  Distances later = measure(reference, distorted, offset + step);
  return advantage(&own, &earlier) >= CLEARLY && advantage(&own, &later) >= CLEARLY;
}

static int by_size(gconstpointer a, gconstpointer b) {
  gint64 difference = ABS(*(const gint64 *)a) - ABS(*(const gint64 *)b);
  return (difference > 0) - (difference < 0);
}

/* Those that line the first frame of either video up with a frame of the other, smallest first. */
static GArray *list_offsets(const Scout *reference, const Scout *distorted) {
  GArray *offsets = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (int sign = 1; sign >= -1; sign -= 2) {
    const Scout *scout = sign > 0 ? reference : distorted;
    for (guint i = 1; i < scout->glimpses->len; i++) {
      gint64 offset = sign * glimpse_of(scout, i)->moment.at;
      if (ABS(offset) <= LONGEST_OFFSET)
        g_array_append_val(offsets, offset);
    }
  }
  g_array_sort(offsets, by_size);
  return offsets;
}

/* 0 unless another offset is clearly better. In a picture that repeats, the smallest wins. */
static gint64 search(const Scout *reference, const Scout *distorted, gint64 step) {
  g_autoptr(GArray) offsets = list_offsets(reference, distorted);
  Distances in_step = measure(reference, distorted, 0);
  Distances best = in_step;
  gint64 found = 0;
  for (guint i = 0; i < offsets->len; i++) {
    gint64 offset = g_array_index(offsets, gint64, i);
    Distances own = measure(reference, distorted, offset);
    if (advantage(&own, &in_step) >= CLEARLY && advantage(&own, &best) > 1.01 &&
        is_sharp(reference, distorted, offset, 4 * step)) {
      found = offset;
      best = own;
    }
  }
  return found;
}

gboolean offset_find(Pairs *pairs, GError **error) {
  g_auto(Scout) reference = {pairs->reference, pairs->period, g_array_new(0, 0, sizeof(Glimpse))};
  g_auto(Scout) distorted = {pairs->distorted, pairs->period, g_array_new(0, 0, sizeof(Glimpse))};
  for (size_t i = 0; i < G_N_ELEMENTS(looks) && pairs->offset == 0; i++) {
    if (!look_until(&reference, looks[i], error) || !look_until(&distorted, looks[i], error))
      return FALSE;
    guint count = reference.glimpses->len;
    gint64 step = count > 1 ? glimpse_of(&reference, count - 1)->moment.at / (count - 1) : 0;
    if (step == 0 || is_sharp(&reference, &distorted, 0, step))
      break;
    if (looks[i] > LONGEST_OFFSET)
      pairs->offset = search(&reference, &distorted, step);
    if (looks[i] > LONGEST_OFFSET && reference.has_ended && distorted.has_ended)
      break;
  }
  return (!reference.has_dropped || video_reopen(pairs->reference, error)) &&
         (!distorted.has_dropped || video_reopen(pairs->distorted, error));
}
