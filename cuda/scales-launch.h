/* The argument of MS-SSIM's kernel. Shared with device code; addresses are the device's. */
#pragma once

#include "cuda/launch.h"
#include "cuda/tuning.h"

enum {
  /* The windows across a block. Even, so that blocks halve their samples alike. */
  SCALE_COLUMNS = SCALE_THREADS - GAUSSIAN_TAPS + 1,
  /* The results of one channel of one map, in the order of its cell totals. */
  SCALE_SLOTS = SCALE_WORDS * NPPSTATS_SCALES,
};

typedef struct {
  uint64_t samples; /* from scale 1 on: a float of the pixels and one of the reference, packed */
  uint64_t totals;  /* 32 bits for each ScaleWord of each block */
  uint32_t width, height;
  uint32_t blocks_across, blocks;
} ScalePlace;

/* Launch number `scale` scores that scale and makes the next. One more has a block for each scale,
 * which adds up its totals. */
typedef struct {
  uint32_t scale;
  uint32_t channel, sample_bytes;
  float unit; /* from a value to 8 bits */
  Decoding decoding;
  Plane plane; /* from the map's corner */
  ScalePlace scales[NPPSTATS_SCALES];
  uint64_t tag, results;
} ScalesLaunch;
