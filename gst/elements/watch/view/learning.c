/* A fault that comes slowly must not be learned. So a block that is still seen is never updated,
 * which keeps its focus and its place. A block that has changed is taken on only if it cannot be
 * the edge of a cover, or the old view sliding by. */
#include "gst/elements/watch/view/learning.h"

#include <math.h>
#include <string.h>

/* The share of the way to its level that a block's light goes with each survey. */
#define LIGHT_STEP 0.1F
/* Light that fades leaves a block more than this share of its level of late. */
#define GRADUAL 0.5F

#define WINDOWS_TO_WAIT 3
#define LEAST_SLID 8
/* A cloud or a shadow does not keep its shape for this many seconds. */
#define PROBATION 900
/* Nothing is taken on while this share of the picture is soft by this ratio, which is long before
 * a blur is a fault. */
#define MAX_SOFT_SHARE 0.25
#define STRICT_BLUR_RATIO 0.7
/* A new landmark has at least this share of the fine detail that is usual for its shape. Things on
 * the lens are out of focus. */
#define IN_FOCUS 0.5F

static void take_block(WatchScene *scene, int which, const WatchLook *look, int block,
                       WatchRole role, float noise) {
  watch_look_copy_block(&scene->looks[which], look, block);
  watch_block_remove_noise(&scene->looks[which].blocks[block], noise);
  scene->roles[which][block] = role;
  scene->current[block] = which;
  scene->light[block] = look->blocks[block].level;
}

static float fineness_of(const WatchBlock *block) {
  return block->fine / (block->middle + WATCH_TINY_POWER);
}

static float find_least_fineness(const WatchScene *scene) {
  float values[WATCH_BLOCKS];
  int length = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (scene->roles[0][block] == WATCH_ROLE_LANDMARK)
      values[length++] = fineness_of(&scene->looks[0].blocks[block]);
  }
  return IN_FOCUS * watch_rank(values, length, 0.5F);
}

void watch_scene_learn(WatchScene *scene, const WatchBackground *background) {
  memset(scene, 0, sizeof *scene);
  float noise = watch_look_noise(&background->look);
  for (int block = 0; block < WATCH_BLOCKS; block++)
    take_block(scene, 0, &background->look, block, background->roles[block], noise);
  scene->least_fineness = find_least_fineness(scene);
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    const WatchBlock *known = &scene->looks[0].blocks[block];
    if (block < WATCH_BLOCKS / 2 && fineness_of(known) < scene->least_fineness)
      scene->probation[0][block] = PROBATION;
  }
}

/* ---- Light ---- */

static gboolean has_other_light(const WatchScene *scene, const WatchComparison *comparison,
                                const WatchLook *look) {
  float first_levels[WATCH_BLOCKS];
  for (int block = 0; block < WATCH_BLOCKS; block++)
    first_levels[block] = scene->looks[0].blocks[block].level;
  return watch_lighting_has_changed(watch_lighting_find(comparison, look, first_levels));
}

/* A block that is no longer seen may lie in the dark, but only if the light on the others has
 * changed too. Otherwise it is taken to have the same light as they have. */
void watch_scene_follow(WatchScene *scene, const WatchComparison *comparison, const WatchLook *look,
                        gboolean is_relit, float seconds) {
  gboolean may_darken = has_other_light(scene, comparison, look);
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    float level = look->blocks[block].level;
    float *light = &scene->light[block];
    WatchState state = comparison->states[block];
    gboolean shows_its_light = watch_state_is_seen(state) || state == WATCH_EVEN ||
                               (may_darken && watch_gain_between(*light, level) > GRADUAL);
    float target = shows_its_light ? level : MIN(*light * comparison->lighting.gain, 1);
    *light = is_relit ? level : *light + LIGHT_STEP * (target - *light);
    float *probation = &scene->probation[comparison->looks[block]][block];
    if (comparison->is_sure[block])
      *probation = MAX(*probation - seconds, 0);
  }
  memcpy(scene->current, comparison->looks, sizeof scene->current);
}

/* ---- Things that come to stay ---- */

static gboolean is_bare(const WatchComparison *comparison, int block) {
  WatchState state = comparison->states[block];
  return state == WATCH_BLANK || (state > WATCH_OTHER && comparison->is_spoilt[block]);
}

/* Marks the bare blocks that are joined to the picture's edge, as a cover is, or to something out
 * of focus, as dirt is. */
static void find_covers(const WatchComparison *comparison, guint8 may_be_cover[WATCH_BLOCKS]) {
  int queue[WATCH_BLOCKS];
  int length = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    gboolean is_at_edge = block % WATCH_BLOCK_COLUMNS % (WATCH_BLOCK_COLUMNS - 1) == 0 ||
                          block / WATCH_BLOCK_COLUMNS % (WATCH_BLOCK_ROWS - 1) == 0;
    WatchState state = comparison->states[block];
    may_be_cover[block] = (is_at_edge && is_bare(comparison, block)) || state == WATCH_SOFT ||
                          (state == WATCH_OTHER && !comparison->is_in_focus[block]);
    if (may_be_cover[block])
      queue[length++] = block;
  }
  for (int next = 0; next < length; next++) {
    int column = queue[next] % WATCH_BLOCK_COLUMNS;
    int row = queue[next] / WATCH_BLOCK_COLUMNS;
    for (int y = MAX(row - 1, 0); y <= MIN(row + 1, WATCH_BLOCK_ROWS - 1); y++) {
      for (int x = MAX(column - 1, 0); x <= MIN(column + 1, WATCH_BLOCK_COLUMNS - 1); x++) {
        int block = y * WATCH_BLOCK_COLUMNS + x;
        if (may_be_cover[block] || !is_bare(comparison, block))
          continue;
        queue[length++] = block;
        may_be_cover[block] = TRUE;
      }
    }
  }
}

static gboolean is_landmark(const WatchScene *scene, int block) {
  return scene->roles[scene->current[block]][block] == WATCH_ROLE_LANDMARK;
}

/* Marks the blocks that show their last look a little to one side. Returns whether so many do that
 * it is the view which slides. */
static gboolean find_slid(const WatchScene *scene, const WatchLook *look, const guint8 *is_due,
                          guint8 has_slid[WATCH_BLOCKS]) {
  int due = 0;
  int slid = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    has_slid[block] = is_due[block] && is_landmark(scene, block) &&
                      watch_look_finds_nearby(look, &scene->looks[scene->current[block]], block);
    due += is_due[block];
    slid += has_slid[block];
  }
  return slid >= LEAST_SLID && slid > due / 2;
}

void watch_scene_adopt(WatchScene *scene, const WatchBackground *background,
                       guint8 waits[WATCH_BLOCKS]) {
  const WatchLook *look = &background->look;
  WatchComparison comparison;
  watch_compare(&comparison, scene, look, STRICT_BLUR_RATIO);
  guint8 is_due[WATCH_BLOCKS];
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    WatchState state = comparison.states[block];
    gboolean is_new = state == WATCH_OTHER || state == WATCH_BLANK ||
                      (state > WATCH_OTHER && background->roles[block] == WATCH_ROLE_LANDMARK &&
                       !is_landmark(scene, block));
    waits[block] = is_new ? MIN(waits[block] + 1, WINDOWS_TO_WAIT) : 0;
    is_due[block] = waits[block] == WINDOWS_TO_WAIT;
  }
  guint8 has_slid[WATCH_BLOCKS], may_be_cover[WATCH_BLOCKS];
  if (comparison.dull - comparison.blank > MAX_SOFT_SHARE ||
      find_slid(scene, look, is_due, has_slid))
    return;
  find_covers(&comparison, may_be_cover);
  float noise = watch_look_noise(look);
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (!is_due[block] || has_slid[block] ||
        (comparison.states[block] == WATCH_BLANK ? may_be_cover[block]
                                                 : !comparison.is_in_focus[block]))
      continue;
    int which = scene->current[block] % (WATCH_LOOKS - 1) + 1;
    take_block(scene, which, look, block, background->roles[block], noise);
    scene->probation[which][block] = PROBATION;
    waits[block] = 0;
  }
}
