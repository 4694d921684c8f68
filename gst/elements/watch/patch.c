#include "gst/elements/watch/patch.h"

/* A key orders by the weight below a value, to this precision, and carries the value's place. With
 * weights of at most 1, an int holds it. */
#define KEY_SCALE 65536
#define KEY_PLACES 64
G_STATIC_ASSERT(WATCH_TILES <= KEY_PLACES);

/* Comparing every pair in vectors is several times quicker than a sort's mispredicted branches. */
GST_NPP_VECTORISED double watch_ranking_get(const WatchRanking *ranking, double share) {
  float values[WATCH_TILES];
  float below[WATCH_TILES] = {0};
  for (int i = 0; i < WATCH_TILES; i++)
    values[i] = (float)ranking->values[i];
  for (guint voter = 0; voter < ranking->n_votes; voter++) {
    float value = values[voter];
    float weight = ranking->weights[voter];
    for (int i = 0; i < WATCH_TILES; i++)
      below[i] += value < values[i] ? weight : 0;
  }
  /* The highest value with no more than the share below it. */
  float wanted = (float)(share * ranking->weight);
  int best = -1;
  for (int i = 0; i < WATCH_TILES; i++) {
    int key = (int)(below[i] * KEY_SCALE) * KEY_PLACES + i;
    int is_candidate = (i < (int)ranking->n_votes) & (below[i] <= wanted);
    best = MAX(best, is_candidate ? key : -1);
  }
  return best < 0 || wanted >= ranking->weight ? 0 : ranking->values[best % KEY_PLACES];
}
