/* The video formats that are measured, and how each looks to libnppstats. */
#pragma once

#include <gst/video/video.h>
#include <nppstats/nppstats.h>

#define GST_NPP_MAX_COMPONENTS 4
/* Width and height. A frame's samples then fit a histogram's 32-bit counts. */
#define GST_NPP_MAX_SIZE 32768
/* log2 of the coarsest subsampling. */
#define GST_NPP_MAX_CHROMA_SHIFT 2

/* Sets of components are bit masks of these. */
typedef enum {
  GST_NPP_Y,
  GST_NPP_U,
  GST_NPP_V,
  GST_NPP_R,
  GST_NPP_G,
  GST_NPP_B,
  GST_NPP_A,
  GST_NPP_N_LETTERS,
} GstNppLetter;

#define GST_NPP_LETTERS "yuvrgba"

/* The rows of a frame that a buffer holds. With interlace-mode=alternate it is one field. */
typedef enum {
  GST_NPP_ALL_ROWS,
  GST_NPP_TOP_FIELD,    /* rows 0, 2, 4 and so on */
  GST_NPP_BOTTOM_FIELD, /* rows 1, 3, 5 */
  GST_NPP_N_PARITIES,
} GstNppParity;

/* A plane read as interleaved channels. YUY2 has two views of its one plane: two channels a pixel
 * for Y, and four for each pair of pixels for U and V. */
typedef struct {
  guint plane;
  guint channels;
  guint pixel_bytes;
  guint x_shift, y_shift; /* log2 of the subsampling */
  GstNppParity parity;
} GstNppView;

typedef struct {
  GstNppLetter letter;
  guint image; /* a view of the format; in a geometry, one of its own views and images */
  guint channel;
} GstNppComponent;

typedef struct {
  const GstVideoFormatInfo *info;
  GstNppParity parity;
  NppStatsType type;
  guint depth, shift;
  gboolean swap_bytes;
  guint letters; /* the set of its components */
  guint n_components, n_views;
  GstNppComponent components[GST_NPP_MAX_COMPONENTS];
  GstNppView views[GST_NPP_MAX_COMPONENTS];
} GstNppFormat;

/* Every format that has these components, with this caps feature for its memory. */
GstCaps *gst_npp_format_caps(guint letters, const char *memory);

/* `info` is one of the formats in those caps. */
GstNppFormat gst_npp_format_describe(const GstVideoFormatInfo *info, GstNppParity parity);
