/* A cover or a smear is one patch, with nothing seen inside it. Things that come and go leave parts
 * of the view between them. So each block goes with the majority of those around it, which also
 * gives a side to the blocks that cannot tell. */
#include "gst/elements/watch/view/patches.h"

/* The vote of a block that tells less. The others have 1. */
#define WEAK_VOTE 0.3F
#define LEAST_VOTES 12
/* A vote falls by this factor for each step away from its block. */
#define REACH 0.4F
#define MAJORITY 0.6F
#define SOLID_MAJORITY 0.8F
/* Votes that count against any patch, and against a soft picture, so that a few blocks cannot speak
 * for a wide plain area. */
#define DOUBT_OF_PATCH 0.3F
#define DOUBT_OF_SOFTNESS 6

/* For each state that tells. */
typedef float Votes __attribute__((vector_size(WATCH_UNTOLD * sizeof(float))));

static void spread_along(Votes *first, int length, int step) {
  Votes before[WATCH_BLOCK_COLUMNS];
  Votes carried = {0};
  for (int i = 0; i < length; i++) {
    before[i] = carried;
    carried = (carried + first[i * step]) * REACH;
  }
  carried = (Votes){0};
  for (int i = length; i-- > 0;) {
    Votes here = first[i * step] + carried;
    carried = here * REACH;
    first[i * step] = here + before[i];
  }
}

static void place_block(WatchComparison *comparison, int block, const Votes *near) {
  Votes votes = *near;
  float blank = votes[WATCH_BLANK] + votes[WATCH_SHADED];
  float lost = blank + votes[WATCH_OTHER];
  float kept = votes[WATCH_SHARP] + votes[WATCH_FAINT] + votes[WATCH_SOFT] + votes[WATCH_EVEN];
  gboolean is_blank = blank > MAJORITY * (lost + kept + DOUBT_OF_PATCH);
  gboolean is_lost = lost > MAJORITY * (lost + kept + DOUBT_OF_PATCH);
  /* Blur leaves the strongest shapes soft, and wipes out the weaker ones between them. */
  float soft = votes[WATCH_SOFT] + MIN(votes[WATCH_BLANK], 2 * votes[WATCH_SOFT]);
  gboolean is_soft = soft > MAJORITY * (votes[WATCH_SHARP] + votes[WATCH_SOFT] +
                                        votes[WATCH_BLANK] + DOUBT_OF_PATCH);
  comparison->blank += is_blank && !is_soft;
  comparison->dull += is_blank || is_soft;
  comparison->lost += is_lost;
  comparison->solid += lost > SOLID_MAJORITY * (lost + kept + DOUBT_OF_PATCH);
  comparison->is_spoilt[block] = is_lost || is_soft;
}

static void find_patches(WatchComparison *comparison, const WatchLook *look, Votes *votes) {
  for (int row = 0; row < WATCH_BLOCK_ROWS; row++)
    spread_along(votes + row * WATCH_BLOCK_COLUMNS, WATCH_BLOCK_COLUMNS, 1);
  for (int column = 0; column < WATCH_BLOCK_COLUMNS; column++)
    spread_along(votes + column, WATCH_BLOCK_ROWS, WATCH_BLOCK_COLUMNS);
  int n_blocks = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    if (watch_block_is_masked(&look->blocks[block]))
      continue;
    place_block(comparison, block, &votes[block]);
    n_blocks++;
  }
  comparison->blank /= n_blocks;
  comparison->dull /= n_blocks;
  comparison->lost /= n_blocks;
  comparison->solid /= n_blocks;
}

void watch_patches_weigh(WatchComparison *comparison, const WatchLook *look) {
  Votes votes[WATCH_BLOCKS] = {0};
  float all[WATCH_UNTOLD] = {0};
  int replaced = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    WatchState state = comparison->states[block];
    if (state == WATCH_UNTOLD)
      continue;
    float vote = state >= WATCH_EVEN ? WEAK_VOTE : 1;
    votes[block][state] = vote;
    all[state] += vote;
    replaced += state == WATCH_OTHER && comparison->is_in_focus[block];
  }
  /* A plain block is as plain after the camera has turned, so it is no part of the match. */
  float seen = all[WATCH_SHARP] + all[WATCH_FAINT] + all[WATCH_SOFT];
  float lost = all[WATCH_BLANK] + all[WATCH_OTHER] + all[WATCH_SHADED] + all[WATCH_FADED];
  comparison->is_told = seen + lost >= LEAST_VOTES;
  if (!comparison->is_told)
    return;
  comparison->match = seen / (seen + lost);
  comparison->replaced = (float)replaced / MAX(lost, 1);
  comparison->softened = all[WATCH_SOFT] / (all[WATCH_SOFT] + all[WATCH_SHARP] + DOUBT_OF_SOFTNESS);
  find_patches(comparison, look, votes);
}
