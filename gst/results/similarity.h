/* SSIM and MS-SSIM of a frame, from the maps that its geometry has for them. */
#pragma once

#include "gst/measure/frame.h"
#include "gst/results/figures.h"

/* Of the roi. All NaN for a frame with no reference. */
GstNppSimilarity gst_npp_similarity_of_roi(const GstNppFrame *frame);

/* Writes one component's SSIM in each region, which is NaN where no window fits. */
void gst_npp_similarity_of_regions(const GstNppFrame *frame, guint component, double *ssims);
