/* What is measured where: the images, areas and maps of a request, less the pixels. */
#pragma once

#include "gst/video/rectangle.h"

#define GST_NPP_MAX_IMAGES (4 * GST_NPP_MAX_COMPONENTS)

typedef struct GstNppGeometry GstNppGeometry;

/* The flags of the `similarity` property. */
enum {
  GST_NPP_SSIM = 1 << 0,
  GST_NPP_MS_SSIM = 1 << 1,
};

/* What an element gathers. A field whose totals are not gathered is left out of the results. */
typedef struct {
  NppStatsMeasure measure;        /* for the roi; DIFF totals are against the reference frame */
  NppStatsMeasure region_measure; /* for each region; a subset of `measure` */
  guint unwanted;                 /* components that are left out unless the scope names them */
  guint bins;             /* of each histogram in a result, where that may exceed the code values */
  gboolean needs_pixels;  /* the whole frame stands in for a roi with none of them */
  gboolean has_only_maps; /* so it takes no regions, and its results have no figures of the roi */
  /* Optional, for an element that reads otherwise than every pixel once. Adds the images: first one
   * for each view, whose areas start with the roi and the regions, and then any of neighbours. */
  void (*plan)(GstNppGeometry *geometry);
  guint similarity; /* only with DIFF totals, and without a plan */
} GstNppChoice;

/* The pixels of a view that make an image. */
typedef struct {
  GstNppRectangle window; /* in the view's own samples */
  int row_step;
  /* An image of neighbours is compared with the pixels this far off in the same frame. */
  int step_x, step_y;
  gboolean masks_neighbour; /* the mask is read there too, and not at the pixel */
} GstNppSampling;

typedef struct {
  guint view; /* an index of the geometry's `views` */
  GstNppSampling sampling;
  NppStatsImage shape; /* all but the rows */
  GArray *areas;
  NppStatsMap map;
  /* If not 0, it is measured in only the first frame of each stretch of this length. Such images
   * come last, and each one's interval is a multiple of the one before. */
  GstClockTime interval;

  /* With similarity, the shape's maps: `map` if the grid is one; MS-SSIM if it `has_scales`; and
   * SSIM of the roi in the grid's cells, and then of each other region and detection. */
  GArray *maps;
  gboolean has_scales;
  guint first_ssim_map;
} GstNppImage;

struct GstNppGeometry {
  GstNppFormat format;
  GstNppRectangle visible; /* in the whole frame; x and y matter only within a chroma sample */
  GstNppParity parity;     /* the visible rows that a buffer holds, counted from the first */
  GstNppChoice choice;
  gboolean is_masked;

  /* Those measured, in the format's order, and the format's views that hold them. */
  GstNppComponent components[GST_NPP_MAX_COMPONENTS];
  guint views[GST_NPP_MAX_COMPONENTS];
  guint n_components, n_views;
  GstNppImage images[GST_NPP_MAX_IMAGES];
  guint n_images;

  /* All clipped to the frame. The roi is area 0. The first `n_mapped` regions are the cells of map
   * 0, and the others are areas 1 and up, followed by a frame's detections. */
  GstNppRectangle roi;
  GArray *regions; /* GstNppRegion: the grid's cells row by row, then the named regions */
  guint n_cells, n_mapped;
  GStringChunk *names;
};

GstNppGeometry *gst_npp_geometry_new(const GstNppScope *scope, GstNppChoice choice,
                                     const GstNppFormat *format, GstNppRectangle visible,
                                     GError **error);
void gst_npp_geometry_free(GstNppGeometry *geometry);

/* For a plan. Returns the image's areas, to be filled in. */
NppStatsArea *gst_npp_geometry_add_image(GstNppGeometry *geometry, guint view,
                                         GstNppSampling sampling, guint n_areas);

static inline const GstNppView *gst_npp_geometry_view(const GstNppGeometry *geometry, guint view) {
  return &geometry->format.views[geometry->views[view]];
}

/* Whether the geometry also serves a frame with this visible rectangle. */
gboolean gst_npp_geometry_fits(const GstNppGeometry *geometry, GstNppRectangle visible);

/* Clips an array of GstNppRegion, and makes them the last areas in place of the last frame's. */
gboolean gst_npp_geometry_place_detections(GstNppGeometry *geometry, GArray *detections,
                                           GError **error);

/* The view's pixels that cover a rectangle of the whole frame. */
NppStatsArea gst_npp_view_cover(const GstNppView *view, GstNppRectangle rectangle);

/* The view's pixels that cover a rectangle of the visible frame, counted from those that cover the
 * frame's corner. */
NppStatsArea gst_npp_view_area(const GstNppView *view, GstNppRectangle visible,
                               GstNppRectangle rectangle);
