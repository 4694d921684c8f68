#include "gst/elements/watch/view/view.h"

#include "gst/elements/watch/view/learning.h"
#include <string.h>

/* Below this match, the camera may only be swaying. */
#define GOOD_MATCH 0.75
/* The best of many shifts matches a little better by chance alone. */
#define BETTER_MATCH 0.1
/* Blocks stir if, from one survey to the next, a fifth gain this many times what a fifth do. */
#define STIRRING 1.06F
/* With more than the first share lost and more than the second seen, every few blocks are sought
 * nearby. The view has slid if the last share of them are there. */
#define SLIDING_LOST 0.5
#define SLIDING_MATCH 0.2
#define SLIDING_STEP 7
#define SLID_SHARE 0.7
/* The edge of a cover that sweeps in looks like uneven light, but not for this many surveys. */
#define RELIT_SURVEYS 4
/* Seconds for which `accept-view` waits for a steady view. */
#define ACCEPTING_TIME 60.0
#define SURVEY_SECONDS ((double)WATCH_SURVEY_INTERVAL / 1e9)
/* Where frames come more slowly than surveys would, each stands for up to this many in the window.
 */
#define MAX_COPIES 3
/* While a view is wanted, the window is searched for one after each of this many surveys. */
#define SURVEYS_PER_SEARCH 4
/* Seconds over which the usual figures are averaged. */
#define MEMORY 30.0
/* A roi whose sides have moved by more than this share of the frame shows another view. */
#define SAME_PLACE 0.01F
/* A view was only a pause in a film or a drive if the picture then keeps changing for longer than
 * the view was seen, and for this many seconds. The next one must be this many times as steady. */
#define LEAST_ROAMING 30.0
#define WARINESS 4
#define MAX_WINDOWS_NEEDED 64

struct WatchView {
  WatchScene scene;
  gboolean has_scene;
  double seconds_accepting; /* that are left */
  guint edition;
  guint8 waits[WATCH_BLOCKS];

  WatchScales scales;
  WatchLook look; /* of the latest survey, as are these two */
  WatchPlace place;
  WatchComparison comparison;
  gboolean is_compared;

  WatchWindow window;
  guint surveys;         /* since the window was last searched */
  guint healthy_surveys; /* in a row */
  guint relit_surveys;   /* in a row */
  guint steady_surveys;  /* for which every search has found a steady view */
  guint windows_needed;  /* of those, beyond the first, to learn one */
  double seconds_roaming;
};

WatchView *watch_view_new(void) {
  return g_new0(WatchView, 1);
}

void watch_view_free(WatchView *view) {
  g_free(view);
}

const WatchScene *watch_view_get_scene(const WatchView *view) {
  return view->has_scene ? &view->scene : NULL;
}

static void begin_scene(WatchView *view, gboolean has_scene) {
  view->has_scene = has_scene;
  view->is_compared = FALSE;
  view->seconds_accepting = view->seconds_roaming = 0;
  memset(view->waits, 0, sizeof view->waits);
}

void watch_view_set_scene(WatchView *view, const WatchScene *scene) {
  if (scene)
    view->scene = *scene;
  view->windows_needed = 0;
  begin_scene(view, scene != NULL);
  watch_view_interrupt(view);
}

guint watch_view_get_edition(const WatchView *view) {
  return view->edition;
}

const WatchComparison *watch_view_get_comparison(const WatchView *view) {
  return view->is_compared ? &view->comparison : NULL;
}

void watch_view_accept(WatchView *view) {
  view->seconds_accepting = ACCEPTING_TIME;
  view->windows_needed = 0;
  view->surveys = SURVEYS_PER_SEARCH;
}

void watch_view_interrupt(WatchView *view) {
  view->window.length = view->healthy_surveys = view->steady_surveys = 0;
}

/* ---- Comparing ---- */

static gboolean is_same_place(WatchPlace a, WatchPlace b) {
  return MAX(MAX(fabsf(a.x - b.x), fabsf(a.y - b.y)),
             MAX(fabsf(a.width - b.width), fabsf(a.height - b.height))) <= SAME_PLACE;
}

static void try_shift(WatchView *view, double blur_ratio) {
  WatchShift shift = watch_scales_align(&view->scales, &view->scene.looks[0]);
  if (shift.x == 0 && shift.y == 0)
    return;
  WatchLook look;
  WatchComparison comparison;
  watch_look_take(&look, &view->scales, shift);
  watch_compare(&comparison, &view->scene, &look, blur_ratio);
  if (comparison.match > view->comparison.match + BETTER_MATCH) {
    view->look = look;
    view->comparison = comparison;
  }
}

/* A search is slow, so it is made only in doubt, and for only some of the blocks. */
static gboolean has_slid(const WatchView *view) {
  const WatchComparison *comparison = &view->comparison;
  if (comparison->lost < SLIDING_LOST || comparison->match < SLIDING_MATCH)
    return FALSE;
  int others = 0;
  int slid = 0;
  for (int block = 0; block < WATCH_BLOCKS; block += SLIDING_STEP) {
    if (comparison->states[block] != WATCH_OTHER)
      continue;
    others++;
    slid +=
        watch_look_finds_nearby(&view->look, &view->scene.looks[comparison->looks[block]], block);
  }
  return slid > SLID_SHARE * others;
}

static gboolean is_stirring(const WatchView *view, const float levels_before[WATCH_BLOCKS]) {
  float gains[WATCH_BLOCKS];
  int length = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (view->comparison.is_spoilt[block])
      gains[length++] = watch_gain_between(levels_before[block], view->look.blocks[block].level);
  }
  return watch_rank(gains, length, 0.8F) > STIRRING * watch_rank(gains, length, 0.2F);
}

void watch_view_compare(WatchView *view, const WatchSurvey *survey, double blur_ratio) {
  if (!is_same_place(view->place, survey->place))
    watch_view_interrupt(view);
  view->place = survey->place;
  watch_scales_split(&view->scales, survey);
  float levels[WATCH_BLOCKS];
  for (int block = 0; block < WATCH_BLOCKS; block++)
    levels[block] = view->look.blocks[block].level;
  watch_look_take(&view->look, &view->scales, (WatchShift){0});
  view->is_compared = view->has_scene && is_same_place(view->scene.place, survey->place);
  if (!view->is_compared)
    return;
  watch_compare(&view->comparison, &view->scene, &view->look, blur_ratio);
  if (view->comparison.match < GOOD_MATCH)
    try_shift(view, blur_ratio);
  view->comparison.has_slid = has_slid(view);
  view->comparison.is_stirring = is_stirring(view, levels);
}

/* ---- Learning ---- */

static void follow(WatchView *view, const WatchLesson *lesson) {
  WatchScene *scene = &view->scene;
  watch_scene_follow(scene, &view->comparison, &view->look, view->relit_surveys >= RELIT_SURVEYS,
                     (float)lesson->seconds);
  scene->seconds_seen += (float)lesson->seconds;
  view->seconds_roaming = 0;
  float step = (float)MIN(lesson->seconds / MIN(scene->seconds_seen, MEMORY), 1);
  if (watch_lighting_has_changed(view->comparison.lighting))
    scene->sharpness = MIN(scene->sharpness, (float)lesson->evidence->sharpness);
  scene->sharpness += step * ((float)lesson->evidence->sharpness - scene->sharpness);
  scene->contrast += step * ((float)lesson->evidence->contrast - scene->contrast);
  scene->level += step * ((float)lesson->evidence->level - scene->level);
}

static void learn_scene(WatchView *view, const WatchBackground *background,
                        const WatchEvidence *evidence) {
  watch_scene_learn(&view->scene, background);
  view->scene.place = view->place;
  view->scene.sharpness = (float)evidence->sharpness;
  view->scene.contrast = (float)evidence->contrast;
  view->scene.level = (float)evidence->level;
  view->scene.seconds_seen = 1; /* these figures count as a second of them */
  view->edition++;
  begin_scene(view, TRUE);
}

/* Whether a steady view is to be learned even though a fault is open. */
static gboolean is_relearning(const WatchView *view, const WatchLesson *lesson) {
  return view->seconds_accepting > 0 ||
         (lesson->relearn_after > 0 && view->scene.seconds_lost >= lesson->relearn_after);
}

static void give_up_scene(WatchView *view) {
  view->edition++;
  begin_scene(view, FALSE);
}

/* Returns whether a scene has been learned or given up. */
static gboolean search_window(WatchView *view, const WatchLesson *lesson, gboolean wants_scene) {
  WatchBackground background;
  watch_window_find_background(&view->window, &background);
  view->steady_surveys = background.is_steady ? view->steady_surveys + view->surveys : 0;
  if (lesson->is_tampered_with && background.is_roaming)
    view->seconds_roaming += view->surveys * SURVEY_SECONDS;
  view->surveys = 0;

  if (wants_scene && view->steady_surveys > view->windows_needed * WATCH_WINDOW_LOOKS) {
    learn_scene(view, &background, lesson->evidence);
    return TRUE;
  }
  if (view->has_scene && view->seconds_roaming > MAX(view->scene.seconds_seen, LEAST_ROAMING)) {
    view->windows_needed = MIN(MAX(view->windows_needed, 1) * WARINESS, MAX_WINDOWS_NEEDED);
    give_up_scene(view);
    return TRUE;
  }
  if (view->has_scene && view->healthy_surveys >= WATCH_WINDOW_LOOKS)
    watch_scene_adopt(&view->scene, &background, view->waits);
  return FALSE;
}

gboolean watch_view_learn(WatchView *view, const WatchLesson *lesson) {
  if (view->has_scene && !view->is_compared) {
    give_up_scene(view);
    return TRUE;
  }
  view->healthy_surveys = lesson->is_healthy ? view->healthy_surveys + 1 : 0;
  gboolean is_relit = view->has_scene && lesson->is_healthy && view->comparison.lighting.is_uneven;
  view->relit_surveys = is_relit ? view->relit_surveys + 1 : 0;
  view->seconds_accepting = MAX(view->seconds_accepting - lesson->seconds, 0);
  if (lesson->is_tampered_with)
    view->scene.seconds_lost += (float)lesson->seconds;
  if (lesson->is_healthy)
    view->scene.seconds_lost = 0;
  if (lesson->is_healthy && view->has_scene)
    follow(view, lesson);

  gboolean wants_scene = is_relearning(view, lesson) || (!view->has_scene && lesson->is_healthy);
  if (!view->has_scene && !wants_scene)
    return FALSE;
  long copies = CLAMP(lround(lesson->seconds / SURVEY_SECONDS), 1, MAX_COPIES);
  for (long i = 0; i < copies; i++, view->surveys++)
    watch_window_add(&view->window, &view->look);
  return view->surveys >= (wants_scene ? SURVEYS_PER_SEARCH : WATCH_WINDOW_LOOKS) &&
         view->window.length == WATCH_WINDOW_LOOKS && search_window(view, lesson, wants_scene);
}
