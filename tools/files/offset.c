#include "tools/files/offset.h"

#include "tools/files/thumbnail.h"

/* With a margin, since 60 frames at 29.97 a second are a little over 2 s. */
#define LONGEST_OFFSET ((gint64)(2010 * GST_MSECOND))
#define MAX_GLIMPSES 1500
/* An offset is clear if the pictures are this many times nearer than at its rivals. */
#define CLEARLY 2.0
/* It is judged on no fewer frames than this. */
#define LEAST_FRAMES 5
/* Distances below that of a twentieth of an 8-bit code value are all the same. */
#define LEAST_DISTANCE (1.0 / (20 * 255) / (20 * 255))

/* How much of the videos is looked at, until something is clear. Nearly always they are in step,
 * which the first few frames show. A still opening takes longer. */
static const gint64 looks[] = {300 * GST_MSECOND, GST_SECOND, 4 * GST_SECOND, 8 * GST_SECOND,
                               16 * GST_SECOND};

typedef struct {
  guint64 index;
  Moment moment; /* by its time */
  Thumbnail thumbnail;
} Glimpse;

gboolean scout_see(Scout *scout, const Frame *frame, GError **error) {
  if (scout->has_ended)
    return TRUE;
  Glimpse glimpse = {frame->index, moment_of(frame, 0)};
  if (!thumbnail_make(&glimpse.thumbnail, &scout->scaler, frame, error))
    return FALSE;
  if (!scout->glimpses)
    scout->glimpses = g_array_new(FALSE, FALSE, sizeof(Glimpse));
  scout->has_ended = g_array_append_val(scout->glimpses, glimpse)->len == MAX_GLIMPSES;
  return TRUE;
}

void scout_clear(Scout *scout) {
  g_clear_pointer(&scout->glimpses, g_array_unref);
  scaler_clear(&scout->scaler);
}

/* A scout's glimpses up to a time, so that a look does not depend on how far each video was read.
 */
typedef struct {
  const Glimpse *glimpses;
  guint count;
  GstClockTime period;
  gboolean is_all; /* that there will be */
} Opening;

static Moment moment_in(const Opening *opening, guint index) {
  const Glimpse *glimpse = &opening->glimpses[index];
  return opening->period ? moment_of(&(Frame){.index = glimpse->index}, opening->period)
                         : glimpse->moment;
}

/* FALSE if the scout has not got that far. */
static gboolean find_opening(const Scout *scout, GstClockTime period, gint64 time,
                             Opening *opening) {
  if (!scout->glimpses)
    return FALSE;
  *opening = (Opening){&g_array_index(scout->glimpses, Glimpse, 0), scout->glimpses->len, period};
  guint last = LEAST_FRAMES + 2;
  while (last < opening->count && moment_in(opening, last).at < time)
    last++;
  opening->is_all = last >= opening->count;
  opening->count = MIN(last + 1, opening->count);
  return !opening->is_all || scout->has_ended;
}

/* For each distorted frame, the distance from the reference that a viewer would have in its place
 * at one offset. Negative where there is none. */
typedef struct {
  guint count;
  double values[MAX_GLIMPSES];
} Distances;

/* Midway between two frames the earlier one is still on the screen. */
static const Thumbnail *thumbnail_at(const Opening *opening, gint64 at, guint *nearest) {
  while (*nearest + 1 < opening->count &&
         moment_in(opening, *nearest + 1).at - at < at - moment_in(opening, *nearest).at)
    ++*nearest;
  Moment moment = moment_in(opening, *nearest);
  return ABS(moment.at - at) <= moment.duration / 2 ? &opening->glimpses[*nearest].thumbnail : NULL;
}

/* What differs in every pair alike, such as a logo or a scaler's blur, says nothing of time. */
static Distances measure(const Opening *reference, const Opening *distorted, gint64 offset) {
  Distances distances = {distorted->count};
  const Thumbnail *partners[MAX_GLIMPSES];
  Thumbnail usual = {0};
  for (guint i = 0, nearest = 0, n_pairs = 0; i < distances.count; i++) {
    partners[i] = thumbnail_at(reference, moment_in(distorted, i).at + offset, &nearest);
    if (partners[i])
      thumbnail_average(&usual, ++n_pairs, &distorted->glimpses[i].thumbnail, partners[i]);
  }
  for (guint i = 0; i < distances.count; i++) {
    const Thumbnail *own = &distorted->glimpses[i].thumbnail;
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
static gboolean is_sharp(const Opening *reference, const Opening *distorted, gint64 offset,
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
static GArray *list_offsets(const Opening *reference, const Opening *distorted) {
  GArray *offsets = g_array_new(FALSE, FALSE, sizeof(gint64));
  for (int sign = 1; sign >= -1; sign -= 2) {
    const Opening *opening = sign > 0 ? reference : distorted;
    for (guint i = 1; i < opening->count; i++) {
      gint64 offset = sign * moment_in(opening, i).at;
      if (ABS(offset) <= LONGEST_OFFSET)
        g_array_append_val(offsets, offset);
    }
  }
  g_array_sort(offsets, by_size);
  return offsets;
}

/* 0 unless another offset is clearly better. In a picture that repeats, the smallest wins. */
static gint64 find_offset(const Opening *reference, const Opening *distorted, gint64 step) {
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

static void look(Search *search, const Opening *reference, const Opening *distorted) {
  gboolean sees_all_offsets = looks[search->n_looks++] > LONGEST_OFFSET;
  guint last = reference->count - 1;
  gint64 step = last ? moment_in(reference, last).at / last : 0;
  gboolean is_in_step = step == 0 || is_sharp(reference, distorted, 0, step);
  if (!is_in_step && sees_all_offsets)
    search->offset = find_offset(reference, distorted, step);
  search->is_settled = is_in_step || search->offset || search->n_looks == G_N_ELEMENTS(looks) ||
                       (sees_all_offsets && reference->is_all && distorted->is_all);
}

void search_advance(Search *search, const Scout *reference, const Scout *distorted) {
  Opening openings[2];
  while (!search->is_settled &&
         find_opening(reference, search->period, looks[search->n_looks], &openings[0]) &&
         find_opening(distorted, search->period, looks[search->n_looks], &openings[1]))
    look(search, &openings[0], &openings[1]);
}
