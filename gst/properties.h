/* The elements' properties, as the application set them. */
#pragma once

#include <gst/gst.h>

#define GST_NPP_MAX_IN_FLIGHT 16

/* In groups, so that an element installs one or more ranges of them. */
typedef enum {
  GST_NPP_PROP_BACKEND = 1,
  GST_NPP_PROP_CUDA_DEVICE_ID,
  GST_NPP_PROP_POST_MESSAGES,
  GST_NPP_PROP_ATTACH_META,
  GST_NPP_PROP_INTERVAL,
  GST_NPP_PROP_ROI,
  GST_NPP_PROP_EXCLUDE,
  GST_NPP_PROP_MASK,
  GST_NPP_PROP_REGIONS,
  GST_NPP_PROP_GRID,
  GST_NPP_PROP_LOCATION,
  GST_NPP_PROP_APPEND,
  GST_NPP_PROP_MAX_IN_FLIGHT,

  GST_NPP_PROP_COMPONENTS,
  GST_NPP_PROP_DETECTIONS,

  GST_NPP_PROP_BINS,
  GST_NPP_PROP_LOWER,
  GST_NPP_PROP_UPPER,
  GST_NPP_PROP_LEVELS,
  GST_NPP_PROP_HISTOGRAM_FORMAT,
  GST_NPP_PROP_REGION_HISTOGRAMS,

  GST_NPP_PROP_REFERENCE,
  GST_NPP_PROP_PAIRING,
  GST_NPP_PROP_REF_TIMEOUT,

  GST_NPP_PROP_MEASURE,
  GST_NPP_N_PROPS,
} GstNppProperty;

typedef enum {
  GST_NPP_HISTOGRAM_ARRAY,
  GST_NPP_HISTOGRAM_BYTES,
  GST_NPP_HISTOGRAM_NONE,
} GstNppHistogramFormat;

typedef enum {
  GST_NPP_REFERENCE_PREVIOUS,
  GST_NPP_REFERENCE_FIRST,
} GstNppReferenceMode;

typedef enum {
  GST_NPP_PAIRING_TIME,
  GST_NPP_PAIRING_INDEX,
} GstNppPairingMode;

typedef struct {
  GValue values[GST_NPP_N_PROPS];
} GstNppProperties;

/* A new, floating specification. */
GParamSpec *gst_npp_property_new(GstNppProperty id);

const GstNppProperties *gst_npp_properties_defaults(void);

/* `to` holds nothing beforehand. */
void gst_npp_properties_copy(GstNppProperties *to, const GstNppProperties *from);
void gst_npp_properties_clear(GstNppProperties *properties);
