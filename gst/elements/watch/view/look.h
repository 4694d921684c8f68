/* What a survey shows, in terms that light hardly changes: the shape of the detail in each block,
 * and how much detail it has at three scales. */
#pragma once

#include "gst/elements/watch/view/survey.h"

#define WATCH_BLOCK_COLUMNS 16
#define WATCH_BLOCK_ROWS 9
#define WATCH_BLOCKS (WATCH_BLOCK_COLUMNS * WATCH_BLOCK_ROWS)

/* A shape has a point for each 2 by 2 means of a survey. */
#define WATCH_SHAPE_COLUMNS (WATCH_SURVEY_COLUMNS / 2)
#define WATCH_SHAPE_ROWS (WATCH_SURVEY_ROWS / 2)
#define WATCH_BLOCK_SIDE 6

/* Wind moves a picture by up to this many points, which is 3% of its width. */
#define WATCH_MAX_SHIFT 3

/* Keeps a division by a mean square finite. */
#define WATCH_TINY_POWER 1e-12F

typedef struct {
  float level;
  /* Mean squares of the detail about 1/80, 1/25 and 1/10 of the width across. The middle one is the
   * shape's. All are 0 in a block that is masked. */
  float fine, middle, coarse;
} WatchBlock;

/* Only floats, so that looks can be ranked and stored number by number. */
typedef struct {
  float shape[WATCH_SHAPE_ROWS][WATCH_SHAPE_COLUMNS];
  WatchBlock blocks[WATCH_BLOCKS];
} WatchLook;

#define WATCH_LOOK_NUMBERS (sizeof(WatchLook) / sizeof(float))

typedef struct {
  int x, y;
} WatchShift;

/* A survey split into its scales, with a margin of repeated points for filters and shifts. */
#define WATCH_PLANE_MARGIN 4
typedef float WatchPlane[WATCH_SHAPE_ROWS + 2 * WATCH_PLANE_MARGIN]
                        [WATCH_SHAPE_COLUMNS + 2 * WATCH_PLANE_MARGIN];
typedef struct {
  WatchPlane level, fine_squares, middle, coarse;
  guint8 is_masked[WATCH_BLOCKS];
} WatchScales;

void watch_scales_split(WatchScales *scales, const WatchSurvey *survey);

/* The shift at which the scales' shape is most like the look's. */
WatchShift watch_scales_align(const WatchScales *scales, const WatchLook *look);

void watch_look_take(WatchLook *look, const WatchScales *scales, WatchShift shift);

/* Of the shapes in each block, from -1 to 1. */
void watch_look_correlate(const WatchLook *a, const WatchLook *b, float correlations[WATCH_BLOCKS]);

/* Whether a block of `from` is found in `look` a little to one side. */
gboolean watch_look_finds_nearby(const WatchLook *look, const WatchLook *from, int block);

void watch_look_copy_block(WatchLook *to, const WatchLook *from, int block);

static inline gboolean watch_block_is_masked(const WatchBlock *block) {
  return block->middle == 0;
}

/* The mean square of the fine detail in a look's calm blocks. */
float watch_look_noise(const WatchLook *look);
void watch_block_remove_noise(WatchBlock *block, float noise);

/* The RMS of a block's shape, less the part that noise explains. */
float watch_block_strength(const WatchBlock *block);

/* The ratio of two levels, which stays sane near black. */
static inline float watch_gain_between(float before, float after) {
  return (MAX(after, 0) + 0.02F) / (MAX(before, 0) + 0.02F);
}

/* The value that `share` of up to WATCH_BLOCKS values are below, or 0 with none. */
float watch_rank(const float *values, int length, float share);
