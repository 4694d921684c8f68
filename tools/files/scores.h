/* The figures of a comparison, pooled from the results of its pairs. */
#pragma once

#include "tools/common/result.h"

#define WORST_FRAMES 5

typedef struct {
  guint64 count;
  double sum;
} Mean;

/* Errors are shares of the peak, so that pairs of any size and depth count alike. */
typedef struct {
  Mean squares, differences, ssim, ms_ssim;
} PlaneScore;

/* All zero is empty. */
typedef struct {
  guint64 unpaired;
  PlaneScore planes[sizeof COMPONENT_LETTERS]; /* the last is all of them */
  GstStructure *worst[WORST_FRAMES];           /* the worst first; identical pairs are left out */
  GstStructure *summary;                       /* the element's first */
  guint n_summaries;
} Scores;

void scores_clear(Scores *scores);

/* Takes any frame's result of npperror, and returns whether it is that of a pair. */
gboolean scores_add(Scores *scores, const GstStructure *result);
void scores_add_summary(Scores *scores, const GstStructure *summary);

guint64 scores_get_pairs(const Scores *scores);
/* "psnr", "ssim" or "ms-ssim", of a component or with 0 of all. NaN where there is none. */
double scores_get(const Scores *scores, char letter, const char *figure);

/* The table of planes, in code values of this depth, and the worst frames. */
void scores_print(const Scores *scores, int depth);
void scores_print_frame(const GstStructure *result, const char *indent);
/* Adds the same to an object for JSON. */
void scores_describe(const Scores *scores, int depth, GstStructure *object);
