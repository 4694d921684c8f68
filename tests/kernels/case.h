/* A random request with its data, all decided by a seed. */
#pragma once

#include <nppstats/nppstats.h>

#define CASE_MAX_IMAGES 40

typedef enum {
  SHAPE_SMALL, /* every width around the vector sizes */
  SHAPE_MEDIUM,
  SHAPE_LARGE, /* up to a few megapixels */
  SHAPE_BATCH, /* many small images */
} Shape;

/* Rows in a host block that ends with their last byte. */
typedef struct {
  uint8_t *block; /* NULL where the case has no such rows */
  size_t size;
  size_t first; /* offset of row 0 */
  ptrdiff_t stride;
  NppStatsMemory memory; /* where a CUDA engine is to find them */
} Plane;

typedef struct {
  NppStatsImage shape; /* without pixels, reference, mask and copy */
  Plane pixels, reference, mask;
  const char *content, *mask_content;
} CaseImage;

/* All but the first have 8-bit or 16-bit samples. */
typedef enum {
  SUBJECT_AREAS,
  SUBJECT_MAPS,
  SUBJECT_BINS, /* and no totals, for which the GPU has many kernels that chance seldom picks */
  SUBJECT_SSIM,
  SUBJECT_MS_SSIM, /* which has sizes of its own */
} Subject;

typedef struct {
  uint64_t seed;
  Subject subject;
  NppStatsRequest request; /* without images and levels */
  CaseImage images[CASE_MAX_IMAGES];
  Plane levels[NPPSTATS_MAX_CHANNELS];
  double peak; /* of the finite floating-point samples */
} Case;

/* Consecutive seeds go through the sample types and the channel counts in turn. */
Case *case_new(uint64_t seed, Shape shape, Subject subject);
void case_free(Case *self);
char *case_describe(const Case *self);
size_t case_row_bytes(const Case *self, const NppStatsImage *image);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Case, case_free)
