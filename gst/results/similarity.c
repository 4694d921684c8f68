#include "gst/results/similarity.h"

#include <math.h>

/* Map 0 is the roi, cut into the grid's cells. The other regions follow. */
static const NppStatsCells *ssim_map(const GstNppFrame *frame, guint component, guint map) {
  const GstNppComponent *place = &frame->geometry->components[component];
  guint first = frame->geometry->images[place->image].first_ssim_map;
  return gst_npp_frame_map(frame, place->image, first + map, place->channel);
}

/* As in FFmpeg, a component weighs as much as it has samples. */
static void find_ssims(const GstNppFrame *frame, GstNppSimilarity *similarity) {
  double weighted = 0, samples = 0;
  for (guint c = 0; c < frame->geometry->n_components; c++) {
    double ssim = nppstats_ssim(ssim_map(frame, c, 0));
    double count = (double)gst_npp_frame_totals(frame, c, 0)->count;
    similarity->of[frame->geometry->components[c].letter] = ssim;
    weighted += ssim * count;
    samples += count;
  }
  similarity->of[GST_NPP_POOLED_SSIM] = weighted / samples;
}

GstNppSimilarity gst_npp_similarity_of_roi(const GstNppFrame *frame) {
  const GstNppGeometry *geometry = frame->geometry;
  GstNppSimilarity similarity;
  for (guint i = 0; i < GST_NPP_SIMILARITIES; i++)
    similarity.of[i] = NAN;
  if (!frame->compared)
    return similarity;
  if (geometry->choice.similarity & GST_NPP_SSIM)
    find_ssims(frame, &similarity);
  const GstNppComponent *luma = &geometry->components[0];
  const GstNppImage *image = &geometry->images[luma->image];
  if (image->has_scales)
    similarity.of[GST_NPP_LUMA_MS_SSIM] = nppstats_ms_ssim(
        gst_npp_frame_map(frame, luma->image, image->first_ssim_map - 1, luma->channel));
  return similarity;
}

void gst_npp_similarity_of_regions(const GstNppFrame *frame, guint component, double *ssims) {
  guint n_cells = frame->geometry->n_cells;
  if (n_cells)
    nppstats_cell_ssims(ssim_map(frame, component, 0), ssims);
  for (guint r = n_cells; r < gst_npp_frame_count_regions(frame); r++)
    ssims[r] = nppstats_ssim(ssim_map(frame, component, 1 + r - n_cells));
}
