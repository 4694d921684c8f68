/* The properties that are typed as text. Spaces around any item are ignored. */
#pragma once

#include "gst/video/rectangle.h"

#define GST_NPP_MAX_BINS 65536

/* "x,y,w,h", each in pixels or as a percentage of the size of `frame`. */
gboolean gst_npp_parse_rectangle(const char *text, GstNppRectangle frame,
                                 GstNppRectangle *rectangle, GError **error);

/* "x,y,w,h;...", appended to an array of GstNppRectangle. */
gboolean gst_npp_parse_rectangles(const char *text, GstNppRectangle frame, GArray *rectangles,
                                  GError **error);

/* "name=x,y,w,h;...", appended to an array of GstNppRegion whose names belong to `names`. */
gboolean gst_npp_parse_regions(const char *text, GstNppRectangle frame, GArray *regions,
                               GStringChunk *names, GError **error);

/* "16x9" */
gboolean gst_npp_parse_grid(const char *text, int *columns, int *rows, GError **error);

/* "<0,16,236,256>", appended to an array of int32_t. */
gboolean gst_npp_parse_levels(const char *text, GArray *levels, GError **error);

/* "r,g,b", as a set of GstNppLetter. */
gboolean gst_npp_parse_components(const char *text, guint *letters, GError **error);
