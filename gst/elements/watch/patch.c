#include "gst/elements/watch/patch.h"

void watch_ranking_add(WatchRanking *ranking, double value, double weight) {
  guint place = ranking->n_votes++;
  for (; place > 0 && ranking->votes[place - 1].value > value; place--)
    ranking->votes[place] = ranking->votes[place - 1];
  ranking->votes[place].value = value;
  ranking->votes[place].weight = weight;
  ranking->weight += weight;
}

double watch_ranking_get(const WatchRanking *ranking, double share) {
  double passed = 0;
  for (guint i = 0; i < ranking->n_votes; i++) {
    passed += ranking->votes[i].weight;
    if (passed > share * ranking->weight)
      return ranking->votes[i].value;
  }
  return 0;
}
