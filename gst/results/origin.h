/* The fields that tell the results of a batch's sources apart. */
#pragma once

#include "gst/results/record.h"
#include "gst/video/origin.h"

#define GST_NPP_INDEX(number) ((GValue){G_TYPE_UINT, {{.v_uint = (number)}}})

/* For events and summaries, which are of no one batch. */
static inline void gst_npp_record_add_source(GstNppRecord *record, GstNppOrigin origin) {
  gst_npp_record_add(record, "source-id",
                     origin.is_batched ? GST_NPP_INDEX(origin.source_id) : GST_NPP_ABSENT);
  gst_npp_record_add(record, "surface-index",
                     origin.has_surfaces ? GST_NPP_INDEX(origin.surface_index) : GST_NPP_ABSENT);
}

static inline void gst_npp_record_add_origin(GstNppRecord *record, GstNppOrigin origin) {
  if (!origin.is_batched)
    return;
  gst_npp_record_add_source(record, origin);
  gst_npp_record_add(record, "batch-index", GST_NPP_INDEX(origin.batch_index));
}
