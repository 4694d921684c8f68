/* Frames in device memory for the GPU benchmarks: so many that none is in a cache when its turn
 * comes again. */
#pragma once

#include "tests/npp/function.h"

typedef struct {
  const char *name;
  int width, height;
  int left, top;      /* where the measured rectangle starts in its frame */
  int frame_width;    /* 0 for the rectangle's */
  unsigned row_align; /* bytes; 0 for no padding */
} PictureSize;

#define N_PICTURE_SIZES 6
extern const PictureSize picture_sizes[N_PICTURE_SIZES];

typedef enum {
  CONTENT_NATURAL, /* synthetic: smooth shapes with a 1/f spectrum, and grain */
  CONTENT_RANDOM,
  CONTENT_FLAT,
  N_CONTENTS,
} Content;

extern const char *const content_names[N_CONTENTS];

typedef struct Pictures Pictures;

/* Room for frames whose pixels have up to `pixel_size` bytes. */
Pictures *pictures_new(size_t pixel_size);
void pictures_free(Pictures *pictures);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pictures, pictures_free)

/* Integer samples span their type's range, and floats 0 to 256. Each frame differs from the one
 * before. Repeating a fill costs nothing, and changing only the size costs least. */
void pictures_fill(Pictures *pictures, const Sample *sample, unsigned channels, Content content,
                   const PictureSize *size);

int pictures_step(const Pictures *pictures);
/* The first measured pixel of the frame that has gone unused longest. */
const void *pictures_next(Pictures *pictures);
