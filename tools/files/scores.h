/* The figures of a comparison, pooled from the results of its pairs. */
#pragma once

#include "tools/common/result.h"

#define WORST_FRAMES 5

/* Sums over the pairs, as shares of the peak, so that pairs of any size and depth count alike. */
typedef struct {
  guint64 pairs;
  double squares, differences;
} PlaneScore;

/* All zero is empty. */
typedef struct {
  guint64 unpaired;
  PlaneScore planes[sizeof COMPONENT_LETTERS]; /* the last is all of them */
  GstStructure *worst[WORST_FRAMES];           /* the worst first; identical pairs are left out */
} Scores;

void scores_clear(Scores *scores);

/* Takes any result of npperror, and returns whether it is that of a pair. */
gboolean scores_add(Scores *scores, const GstStructure *result);

guint64 scores_get_pairs(const Scores *scores);
double scores_get_psnr(const Scores *scores);

/* The table of planes, in code values of this depth, and the worst frames. */
void scores_print(const Scores *scores, int depth);
void scores_print_frame(const GstStructure *result, const char *indent);
