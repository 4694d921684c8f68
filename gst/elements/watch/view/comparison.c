#include "gst/elements/watch/view/comparison.h"

#include "gst/elements/watch/view/patches.h"
#include <math.h>
#include <string.h>

/* Unrelated shapes correlate as well as the first of these in about one block of ten. Any look but
 * the current one must reach the second, or each would add to that chance. So must an edge whose
 * sides have swapped, as they can in infrared. */
#define SAME_SHAPE 0.5F
#define SURELY_SAME_SHAPE 0.7F

/* An encoder may drop shapes of less strength than this, which is about one 8-bit code value. */
#define FAINT 0.005F
/* Of the strength that its light should show, a blank block has less than the first share. With
 * less than the second it is blank even if what is left has the right shape. */
#define BLANK_SHARE 0.3F
#define TRACE_SHARE 0.1F
/* A plain block has gained a shape if that is this many times as strong as the one it had. */
#define NEW_SHAPE 3
/* In a block of the top or bottom row, fine detail with this RMS is text. */
#define TEXT 0.03F

/* A block that the light has taken below or above these shows nothing. */
#define UNLIT 0.07F
#define WASHED_OUT 0.93F
/* A level goes with the light if it is within the first ratio of that, and against it beyond the
 * second. */
#define SAME_LEVEL 1.1F
#define OTHER_LEVEL 1.2F
/* Light is uneven if its gain on one quarter of the blocks is this many times that on another. */
#define UNEVEN 1.4F
/* It takes these many blocks to tell the light, and to tell that it is uneven. With fewer, a
 * picture that has less than the last share of its light is taken for covered. */
#define BLOCKS_FOR_GAIN 5
#define BLOCKS_FOR_UNEVEN 24
#define LEAST_GAIN 0.4F

/* Focus is told from detail with this many times the power of the noise, and at least this RMS. */
#define ABOVE_NOISE 3
#define FAINT_FINE 0.003F
/* Haze and infrared leave at least this share of the contrast that the level suggests. */
#define LEAST_CONTRAST 0.5F

/* ---- Light ---- */

WatchLighting watch_lighting_find(const WatchComparison *comparison, const WatchLook *look,
                                  const float levels[WATCH_BLOCKS]) {
  float gains[WATCH_BLOCKS];
  int n_sure = 0;
  float level = 0;
  float level_before = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (watch_block_is_masked(&look->blocks[block]))
      continue;
    if (comparison->is_sure[block])
      gains[n_sure++] = watch_gain_between(levels[block], look->blocks[block].level);
    level += look->blocks[block].level;
    level_before += levels[block];
  }
  if (n_sure < BLOCKS_FOR_GAIN)
    return (WatchLighting){MAX(watch_gain_between(level_before, level), LEAST_GAIN)};
  float low = watch_rank(gains, n_sure, 0.25F);
  float high = watch_rank(gains, n_sure, 0.75F);
  return (WatchLighting){sqrtf(low * high), n_sure >= BLOCKS_FOR_UNEVEN && high > UNEVEN * low};
}

static float ratio_between(float level, float other) {
  float gain = watch_gain_between(level, other);
  return MAX(gain, 1 / gain);
}

static double correlate_levels(const WatchLook *look, const float light[WATCH_BLOCKS]) {
  double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    double level = look->blocks[block].level;
    if (watch_block_is_masked(&look->blocks[block]))
      continue;
    count++;
    x += level;
    y += light[block];
    xx += level * level;
    xy += level * light[block];
    yy += (double)light[block] * light[block];
  }
  return (count * xy - x * y) /
         sqrt(MAX((count * xx - x * x) * (count * yy - y * y), WATCH_TINY_POWER));
}

/* The strength that a remembered block should have in this light. */
static float expect_strength(const WatchBlock *known, float light) {
  if ((light < UNLIT && light < known->level / 2) ||
      (light > WASHED_OUT && light > UNEVEN * known->level))
    return 0;
  return watch_block_strength(known) * MIN(watch_gain_between(known->level, light), 1);
}

/* ---- Blocks that are recognised ---- */

static void recognise(WatchComparison *comparison, const WatchScene *scene, const WatchLook *look) {
  float best[WATCH_BLOCKS] = {0};
  for (int which = 0; which < WATCH_LOOKS; which++) {
    if (!memchr(scene->roles[which], WATCH_ROLE_LANDMARK, WATCH_BLOCKS))
      continue;
    float correlations[WATCH_BLOCKS];
    watch_look_correlate(&scene->looks[which], look, correlations);
    for (int block = 0; block < WATCH_BLOCKS; block++) {
      float likeness = correlations[block];
      gboolean is_expected = which == scene->current[block] && likeness > 0;
      if (scene->roles[which][block] != WATCH_ROLE_LANDMARK ||
          fabsf(likeness) < MAX(is_expected ? SAME_SHAPE : SURELY_SAME_SHAPE, best[block]))
        continue;
      best[block] = fabsf(likeness);
      comparison->states[block] = WATCH_FAINT;
      comparison->looks[block] = which;
      comparison->is_sure[block] = likeness > SURELY_SAME_SHAPE;
    }
  }
}

static float square(float value) {
  return value * value;
}

/* Blur takes more from each scale than from the next coarser, and light takes alike from all. Only
 * a scale that should stand clear of the noise is asked. */
static WatchState judge_focus(const WatchBlock *known, WatchBlock seen, float noise,
                              double blur_ratio) {
  watch_block_remove_noise(&seen, noise);
  /* These are gains of power. More than the light explains comes from something that passes. */
  float light = square(watch_gain_between(known->level, seen.level));
  float coarse = CLAMP(seen.coarse / (known->coarse + WATCH_TINY_POWER),
                       square(LEAST_CONTRAST) * MIN(light, 1), light);
  float middle = MIN(seen.middle / (known->middle + WATCH_TINY_POWER), coarse);
  float fine = MIN(seen.fine / (known->fine + WATCH_TINY_POWER), middle);
  if (known->middle * coarse < MAX(ABOVE_NOISE * noise, square(FAINT)))
    return WATCH_FAINT;
  gboolean tells_fine = known->fine * middle >= MAX(ABOVE_NOISE * noise, square(FAINT_FINE));
  return (tells_fine ? fine : middle) < blur_ratio * coarse ? WATCH_SOFT : WATCH_SHARP;
}

/* ---- Blocks that are not ---- */

/* As when a car has left, or a cloud. */
static gboolean was_once_as_blank(const WatchScene *scene, int block, const WatchBlock *seen) {
  float strongest = MAX(watch_block_strength(seen) / BLANK_SHARE, FAINT);
  for (int which = 0; which < WATCH_LOOKS; which++) {
    const WatchBlock *known = &scene->looks[which].blocks[block];
    if (scene->roles[which][block] != WATCH_ROLE_NONE &&
        ratio_between(known->level, seen->level) < UNEVEN &&
        watch_block_strength(known) <= strongest)
      return TRUE;
  }
  return FALSE;
}

static WatchState judge_plain(const WatchBlock *known, const WatchBlock *seen, float light,
                              gboolean is_landmark) {
  if (watch_block_strength(seen) > NEW_SHAPE * MAX(watch_block_strength(known), FAINT))
    return WATCH_OTHER;
  float ratio = ratio_between(light, seen->level);
  if (ratio > OTHER_LEVEL)
    return WATCH_SHADED;
  if (is_landmark)
    return expect_strength(known, light) > FAINT / 4 ? WATCH_FADED : WATCH_UNTOLD;
  return ratio < SAME_LEVEL ? WATCH_EVEN : WATCH_UNTOLD;
}

static WatchState judge_unseen(const WatchScene *scene, int block, const WatchBlock *seen,
                               float light) {
  int which = scene->current[block];
  const WatchBlock *known = &scene->looks[which].blocks[block];
  gboolean is_landmark = scene->roles[which][block] == WATCH_ROLE_LANDMARK;
  float expected = expect_strength(known, light);
  if (scene->probation[which][block] > 0) {
    WatchState state = judge_plain(known, seen, light, FALSE);
    return state == WATCH_EVEN ? WATCH_UNTOLD : state;
  }
  if (expected < FAINT)
    return judge_plain(known, seen, light, is_landmark);
  if (!is_landmark)
    return WATCH_UNTOLD;
  if (watch_block_strength(seen) > BLANK_SHARE * expected)
    return WATCH_OTHER;
  return was_once_as_blank(scene, block, seen) ? WATCH_EVEN : WATCH_BLANK;
}

/* ---- The whole ---- */

/* A caption stays sharp and in its place whatever happens to the lens. */
static gboolean is_caption(const WatchBlock *known, int block) {
  return (block < WATCH_BLOCK_COLUMNS || block >= WATCH_BLOCKS - WATCH_BLOCK_COLUMNS) &&
         known->fine > square(TEXT);
}

void watch_compare(WatchComparison *comparison, const WatchScene *scene, const WatchLook *look,
                   double blur_ratio) {
  *comparison = (WatchComparison){0};
  memset(comparison->states, WATCH_UNTOLD, sizeof comparison->states);
  memcpy(comparison->looks, scene->current, sizeof comparison->looks);
  recognise(comparison, scene, look);
  WatchLighting lighting = comparison->lighting =
      watch_lighting_find(comparison, look, scene->light);
  float noise = watch_look_noise(look);
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    const WatchBlock *seen = &look->blocks[block];
    const WatchBlock *known = &scene->looks[comparison->looks[block]].blocks[block];
    float light = lighting.is_uneven ? seen->level : scene->light[block] * lighting.gain;
    guint8 *state = &comparison->states[block];
    comparison->is_in_focus[block] = seen->fine - noise >= scene->least_fineness * seen->middle;
    if (watch_block_is_masked(seen) || watch_block_is_masked(known) || is_caption(known, block))
      *state = WATCH_UNTOLD;
    else if (*state == WATCH_UNTOLD ||
             watch_block_strength(seen) < TRACE_SHARE * expect_strength(known, light))
      *state = judge_unseen(scene, block, seen, light);
    else
      *state = judge_focus(known, *seen, noise, blur_ratio);
  }
  comparison->layout = correlate_levels(look, scene->light);
  watch_patches_weigh(comparison, look);
}
