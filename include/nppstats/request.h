/* What to measure. Zero is the default of every field, so name only those that you need. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NPPSTATS_MAX_CHANNELS 4
/* Bytes of pixels in one image, padding aside, and its rows. */
#define NPPSTATS_MAX_IMAGE_BYTES (UINT64_C(1) << 34)
#define NPPSTATS_MAX_HEIGHT (UINT64_C(1) << 30)
/* Areas and maps in one request, over all its images. */
#define NPPSTATS_MAX_AREAS 65536
/* Bins of one channel, and of all channels of all areas of a request. */
#define NPPSTATS_MAX_BINS (1 << 20)
#define NPPSTATS_MAX_REQUEST_BINS (1 << 24)
/* Pixels along a side of a map, and its columns or rows. */
#define NPPSTATS_MAX_MAP_SIDE 65535
#define NPPSTATS_MAX_MAP_LINES 65536
/* Totals of all cells of all channels of all maps of a request. */
#define NPPSTATS_MAX_CELL_TOTALS (1 << 25)

/* A complex sample is its real part followed by its imaginary part. */
typedef enum {
  NPPSTATS_U8,
  NPPSTATS_S8,
  NPPSTATS_U16,
  NPPSTATS_S16,
  NPPSTATS_U32,
  NPPSTATS_S32,
  NPPSTATS_F32,
  NPPSTATS_F64,
  NPPSTATS_S16_COMPLEX,
  NPPSTATS_S32_COMPLEX,
  NPPSTATS_F32_COMPLEX,
  NPPSTATS_F64_COMPLEX,
} NppStatsType;

/* The totals to gather, or-ed together. The count always comes. The DIFF totals are those of
 * |pixel - reference|. Complex samples have only these, 32-bit integers have no squares, and
 * bins are for 8-bit and 16-bit integers and F32. */
enum {
  NPPSTATS_MEASURE_SUM = 1 << 0,
  NPPSTATS_MEASURE_SQUARES = 1 << 1,
  NPPSTATS_MEASURE_RANGE = 1 << 2, /* minimum and maximum */
  NPPSTATS_MEASURE_DIFF_SUM = 1 << 3,
  NPPSTATS_MEASURE_DIFF_SQUARES = 1 << 4,
  NPPSTATS_MEASURE_DIFF_MAX = 1 << 5,
  NPPSTATS_MEASURE_BINS = 1 << 6,

  NPPSTATS_MEASURE_VALUES =
      NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_SQUARES | NPPSTATS_MEASURE_RANGE,
  NPPSTATS_MEASURE_DIFF =
      NPPSTATS_MEASURE_DIFF_SUM | NPPSTATS_MEASURE_DIFF_SQUARES | NPPSTATS_MEASURE_DIFF_MAX,
  NPPSTATS_MEASURE_ALL = NPPSTATS_MEASURE_VALUES | NPPSTATS_MEASURE_DIFF | NPPSTATS_MEASURE_BINS,
};
typedef unsigned NppStatsMeasure;

typedef enum {
  NPPSTATS_MEMORY_HOST,
  NPPSTATS_MEMORY_PINNED, /* page-locked host memory that the GPU can address */
  NPPSTATS_MEMORY_DEVICE,
} NppStatsMemory;

/* Rows in memory, at any alignment. */
typedef struct {
  const void *data;
  ptrdiff_t stride; /* bytes from one row to the next; may be negative; unused for one row */
  NppStatsMemory memory;
} NppStatsRows;

/* A rectangle of pixels inside its image. Areas may overlap or be empty. */
typedef struct {
  size_t x, y, width, height;
  NppStatsMeasure omit; /* totals of the request that this area does without */
} NppStatsArea;

typedef enum {
  NPPSTATS_MAP_MOMENTS,  /* the totals that an area has, but for bins */
  NPPSTATS_MAP_GRADIENT, /* the count, sum and squares of the steps to the right and down */
  /* These two compare the pixels with the reference, whatever the request measures. */
  NPPSTATS_MAP_SSIM,    /* the windows of FFmpeg's ssim filter, and their scores */
  NPPSTATS_MAP_MS_SSIM, /* those of libvmaf's float_ms_ssim; it ignores columns and rows */
} NppStatsMapOperation;

/* A rectangle of a U8 or U16 image, cut into cells that each get their totals. Column c starts at
 * x + width * c / columns, rounded down, and ends where the next starts. Rows do likewise. */
typedef struct {
  NppStatsMapOperation operation;
  unsigned columns, rows;
  size_t x, y, width, height;
  /* For subsampled chroma, 0 to 2. The rectangle is then given and cut in the pixels of luma, of
   * which each sample covers 2^shift. A sample is in every cell that has one of its pixels. */
  unsigned x_shift, y_shift;
  /* Totals that the map does without. Moments have the request's others. A gradient has its sums
   * and squares whatever the request measures. */
  NppStatsMeasure omit;
} NppStatsMap;

/* One plane of interleaved channels. A signal is an image of one row. */
typedef struct {
  NppStatsRows pixels;
  NppStatsRows reference; /* laid out like the pixels; needed for the DIFF totals and SSIM */
  NppStatsRows mask;      /* optional, a byte per pixel; pixels under a zero are left out */
  size_t width, height;
  unsigned channels; /* 1 to 4 */
  unsigned skip;     /* bit c leaves channel c out */

  /* With no areas, the whole image is area 0. */
  const NppStatsArea *areas;
  size_t n_areas;

  /* Optional: receives the whole image while it is read, to be a later request's reference. It
   * is in the engine's memory and overlaps no input. Address and stride are multiples of 16. */
  void *copy;
  size_t copy_stride;

  const NppStatsMap *maps;
  size_t n_maps;
} NppStatsImage;

/* Bin k counts level[k] <= value < level[k + 1]. All zero means a bin for every integer value,
 * from the lowest that the type can hold. */
typedef struct {
  unsigned count;
  /* Without `levels`, the levels are those of nppstats_even_levels(). */
  int32_t lower, upper;
  /* count + 1 levels that do not descend: float for F32 samples, otherwise int32_t. */
  NppStatsRows levels;
} NppStatsBins;

/* The planes of a frame, or of a batch of frames, measured together. */
typedef struct {
  NppStatsType type;
  NppStatsMeasure measure;
  const NppStatsImage *images;
  size_t n_images;
  NppStatsBins bins[NPPSTATS_MAX_CHANNELS];

  /* U16 only: the value is `depth` bits (0 for 16) from bit `shift` up, after any swap. */
  unsigned depth, shift;
  bool swap_bytes;

  /* A GPU finishes a large batch's first images early, for nppstats_wait_for_images(). The whole
   * can take a fifth longer. */
  bool in_order;
  /* The CPU runs it on a thread of the job's own, beside other such requests, and submit returns
   * at once. One with a `copy` is still run in submit, after those before it. */
  bool in_background;
} NppStatsRequest;
