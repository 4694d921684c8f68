#include "tools/files/ladder.h"

#include "tools/common/settings.h"
#include "tools/common/text.h"
#include "tools/files/ladder-plot.h"
#include "tools/files/progress.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `rung` is a name that it declares */
#define FOR_EACH_RUNG(rung, ladder)                                                                \
  for (Rung *rung = (ladder)->rungs; rung < (ladder)->rungs + (ladder)->n_rungs; rung++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Opening ---- */

/* Fields make a frame only against one; against other fields, they pair as they are. */
static gboolean must_weave(const Video *video, const Video *other) {
  return video->first->field && !other->first->field &&
         other->first->picture->height != video->first->picture->height;
}

static gboolean weave_to_match(Ladder *ladder, GError **error) {
  Video *reference = &ladder->reference;
  reference->weaves = must_weave(reference, &ladder->rungs[0].video);
  FOR_EACH_RUNG(rung, ladder) {
    if (must_weave(reference, &rung->video) != reference->weaves)
      return fail(error, "The reference is coded as fields, so compare it with fields and with "
                         "frames in separate runs");
    rung->video.weaves = must_weave(&rung->video, reference);
  }
  return TRUE;
}

static void choose_pairing(Ladder *ladder, Rung *rung) {
  const Video *reference = &ladder->reference;
  const GValue *value = gst_structure_get_value(ladder->settings, "pairing");
  g_autofree char *pairing = value ? gst_value_serialize(value) : NULL;
  gboolean has_images = reference->film.is_images || rung->video.film.is_images;
  gboolean is_told_index = g_strcmp0(pairing, "index") == 0;
  const Video *timed = reference->film.is_images ? &rung->video : reference;
  rung->search =
      (Search){.is_settled = ladder->offset_is_told || is_told_index, .offset = ladder->offset};
  if (is_told_index || (has_images && !pairing))
    rung->search.period = MAX(av_rescale_q(1, av_inv_q(timed->film.rate), NANOSECONDS), 1);
}

gboolean ladder_open(Ladder *ladder, char **names, GError **error) {
  Decoding decoding = {settings_allow_gpu(ladder->settings), ladder->n_decoders,
                       g_strv_length(names)};
  if (!video_open(&ladder->reference, names[0], decoding, error))
    return FALSE;
  for (guint i = 0; names[i + 1]; i++) {
    Rung *rung = &ladder->rungs[ladder->n_rungs++];
    *rung = (Rung){ladder, i, .conversions = g_ptr_array_new_with_free_func(g_free)};
    if (!video_open(&rung->video, names[i + 1], decoding, error))
      return FALSE;
    choose_pairing(ladder, rung);
  }
  return weave_to_match(ladder, error);
}

static void forget_results(Rung *rung) {
  g_clear_pointer(&rung->scorer, scorer_free);
  g_ptr_array_set_size(rung->conversions, 0);
  gst_clear_structure(&rung->first_result);
  scores_clear(&rung->scores);
}

void ladder_clear(Ladder *ladder) {
  FOR_EACH_RUNG(rung, ladder) {
    forget_results(rung);
    g_ptr_array_unref(rung->conversions);
    scout_clear(&rung->scout);
    video_clear(&rung->video);
  }
  scout_clear(&ladder->scout);
  video_clear(&ladder->reference);
}

/* ---- Results ---- */

static void on_result(const GstStructure *result, gpointer data) {
  Rung *rung = data;
  const Outputs *outputs = rung->ladder->outputs;
  if (gst_structure_has_name(result, "npperror-summary"))
    scores_add_summary(&rung->scores, result);
  if (!gst_structure_has_name(result, "npperror"))
    return;
  if (outputs->plot)
    ladder_plot_result(rung, result);
  if (!scores_add(&rung->scores, result))
    return;
  if (!rung->first_result)
    rung->first_result = gst_structure_copy(result);
  if (outputs->frames)
    scores_print_frame(result, "");
}

static gboolean start_scorer(Ladder *ladder, Rung *rung, GError **error) {
  rung->scorer = scorer_new(on_result, rung, rung->conversions, ladder->n_rungs);
  GstElement *element = scorer_get_element(rung->scorer);
  settings_apply(ladder->settings, element);
  video_share_cores(&rung->video, element);
  /* A CSV log that was begun without SSIM has no columns for it. */
  rung->has_ssim = ladder->needs_ssim || ladder->has_ms_ssim ||
                   !draft_lacks_column(&ladder->outputs->drafts[OUTPUT_LOG + rung->index], "ssim");
  if (rung->has_ssim)
    gst_util_set_object_arg(G_OBJECT(element), "similarity",
                            ladder->has_ms_ssim ? "ssim+ms-ssim" : "ssim");
  outputs_attach(ladder->outputs, OUTPUT_LOG + rung->index, element);
  return scorer_start(rung->scorer, rung->video.film.rate, error);
}

/* ---- The search for offsets ---- */

static gboolean is_searching(const Ladder *ladder) {
  for (guint i = 0; i < ladder->n_rungs; i++)
    if (!ladder->rungs[i].search.is_settled)
      return TRUE;
  return FALSE;
}

static void advance_searches(Ladder *ladder) {
  gboolean must_end = video_is_full(&ladder->reference);
  FOR_EACH_RUNG(rung, ladder) must_end |= video_is_full(&rung->video);
  ladder->scout.has_ended |= must_end;
  FOR_EACH_RUNG(rung, ladder) {
    rung->scout.has_ended |= must_end || !video_peek(&rung->video, 0, NULL);
    search_advance(&rung->search, &ladder->scout, &rung->scout);
  }
}

/* Whether all that has been read so far was paired rightly, and measured. */
static gboolean was_right(const Ladder *ladder) {
  for (const Rung *rung = ladder->rungs; rung < ladder->rungs + ladder->n_rungs; rung++)
    if (!rung->scorer || rung->pairs.offset != rung->search.offset)
      return FALSE;
  return TRUE;
}

/* ---- Reading ---- */

/* Where a reading of the videos stands. */
typedef struct {
  Frame *frame, *previous; /* of the reference */
  gboolean has_ended;
  Progress progress;
} Reading;

static void reading_clear(Reading *reading) {
  g_clear_pointer(&reading->frame, frame_free);
  g_clear_pointer(&reading->previous, frame_free);
  progress_clear(&reading->progress);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static gboolean begin(Ladder *ladder, Reading *reading, gboolean measures, GError **error) {
  reading_clear(reading);
  *reading = (Reading){.progress = progress_start(ladder->rungs[0].video.film.length,
                                                  outputs_allow_progress(ladder->outputs))};
  if (ladder->outputs->plot)
    ladder_plot_begin(ladder);
  FOR_EACH_RUNG(rung, ladder) {
    rung->pairs =
        (Pairs){&rung->video, rung->search.period, rung->search.offset, ladder->offset_is_told};
    if (measures && !start_scorer(ladder, rung, error))
      return FALSE;
  }
  return TRUE;
}

/* Takes the reference's next frame. */
static gboolean make_offer(Ladder *ladder, Reading *reading, Offer *offer, GError **error) {
  g_clear_pointer(&reading->previous, frame_free);
  reading->previous = reading->frame;
  reading->frame = video_take(&ladder->reference, error);
  const Frame *next = reading->frame ? video_peek(&ladder->reference, 0, error) : NULL;
  *offer = (Offer){reading->frame, reading->previous, next,
                   ladder->reference.film.is_images && !reading->previous && !next};
  reading->has_ended = !reading->frame;
  if (*error)
    return FALSE;
  if (reading->frame && is_searching(ladder) && !scout_see(&ladder->scout, reading->frame, error))
    return FALSE;
  ladder->scout.has_ended |= !next;
  return TRUE;
}

static gboolean take_pair(Rung *rung, Reading *reading, Pair *pair, GError **error) {
  if (rung->index == 0)
    progress_show(&reading->progress, pair->distorted->time);
  return (rung->search.is_settled || scout_see(&rung->scout, pair->distorted, error)) &&
         (!rung->scorer || scorer_add(rung->scorer, pair, error));
}

/* Gives each rung one turn at the offer, and keeps those that want another in `wanting`. */
static gboolean offer_once(Ladder *ladder, Reading *reading, Offer offer, guint64 *wanting,
                           GError **error) {
  FOR_EACH_RUNG(rung, ladder) {
    if (!(*wanting >> rung->index & 1))
      continue;
    g_auto(Pair) pair = {0};
    PairsAnswer answer = pairs_offer(&rung->pairs, offer, &pair, error);
    if (answer == PAIRS_FAILED || (pair.distorted && !take_pair(rung, reading, &pair, error)))
      return FALSE;
    if (answer == PAIRS_PASSED && offer.frame && !offer.is_still && ladder->outputs->plot)
      ladder_plot_missing(rung, offer.frame);
    if (answer != PAIRS_AGAIN)
      *wanting &= ~((guint64)1 << rung->index);
  }
  return TRUE;
}

static void stop_keeping(Ladder *ladder) {
  video_stop_keeping(&ladder->reference);
  FOR_EACH_RUNG(rung, ladder) video_stop_keeping(&rung->video);
}

/* Reads to the end, or until the searches show that it must start over. */
static gboolean read_on(Ladder *ladder, Reading *reading, GError **error) {
  Offer offer = {0};
  for (guint64 wanting = 0; wanting || !reading->has_ended;) {
    if (!wanting && !make_offer(ladder, reading, &offer, error))
      return FALSE;
    wanting = wanting ? wanting : ((guint64)1 << ladder->n_rungs) - 1;
    if (!offer_once(ladder, reading, offer, &wanting, error))
      return FALSE;
    if (!is_searching(ladder))
      continue;
    advance_searches(ladder);
    if (!is_searching(ladder) && !was_right(ladder))
      break;
    if (!is_searching(ladder))
      stop_keeping(ladder);
  }
  return TRUE;
}

static gboolean start_over(Ladder *ladder, GError **error) {
  FOR_EACH_RUNG(rung, ladder) {
    forget_results(rung);
    if (!video_rewind(&rung->video, error))
      return FALSE;
  }
  return video_rewind(&ladder->reference, error) && outputs_start_over(ladder->outputs, error);
}

/* The videos are measured as if in step while the search runs, unless results cannot be taken
 * back. */
gboolean ladder_measure(Ladder *ladder, GError **error) {
  g_auto(Reading) reading = {0};
  if (is_searching(ladder)) {
    video_keep(&ladder->reference);
    FOR_EACH_RUNG(rung, ladder) video_keep(&rung->video);
  }
  gboolean measures = !is_searching(ladder) || outputs_can_start_over(ladder->outputs);
  if (!begin(ladder, &reading, measures, error) || !read_on(ladder, &reading, error))
    return FALSE;
  if (!was_right(ladder) && !(start_over(ladder, error) && begin(ladder, &reading, TRUE, error) &&
                              read_on(ladder, &reading, error)))
    return FALSE;
  FOR_EACH_RUNG(rung, ladder) {
    if (!scorer_finish(rung->scorer, error))
      return FALSE;
    g_clear_pointer(&rung->scorer, scorer_free);
  }
  return TRUE;
}
