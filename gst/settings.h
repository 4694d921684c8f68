/* The properties at one moment, parsed and checked. */
#pragma once

#include "gst/base.h"
#include "gst/properties.h"

/* The roi where none is set. */
#define GST_NPP_WHOLE_FRAME ((GstNppRectangle){0, 0, G_MAXINT, G_MAXINT})

typedef struct {
  NppStatsBackend backend;
  gboolean post_messages, attach_meta;
  GstClockTime interval;
  guint max_in_flight; /* at least 1 */
  char *location;
  gboolean append;

  GstNppFields fields;
  guint letters; /* 0 for the element's choice */
  GstNppRectangle roi;
  GArray *exclude; /* GstNppRectangle */
  char *mask;
  GArray *regions; /* GstNppRegion */
  GStringChunk *region_names;
  int grid_columns, grid_rows; /* 0 for no grid */
  gboolean detections;

  int bins, lower, upper;
  GArray *levels; /* int32_t; empty for even bins */
  GstNppHistogramFormat histogram_format;
  gboolean region_histograms;

  GstNppReferenceMode reference;
  GstNppPairingMode pairing;
  GstClockTime ref_timeout;
} GstNppSettings;

/* `fields` are all that the element has; the `measure` property picks among them. */
GstNppSettings *gst_npp_settings_new(const GstNppProperties *properties, GstNppFields fields,
                                     GError **error);
void gst_npp_settings_free(GstNppSettings *settings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppSettings, gst_npp_settings_free)
