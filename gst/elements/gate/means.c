#include "gst/elements/gate/means.h"

#include "gst/elements/motion/luma.h"
#include "gst/vectors.h"
#include <string.h>

struct GateMeans {
  GateGrid grid;
  MotionLuma luma;
  int length;
  guint64 *counts; /* NULL without a mask, when they follow from the grid */
  float *shares;   /* what a sample adds to its cell's mean */
  float *latest, *previous;
};

/* The few samples that a mask leaves of a cell would be noisy, so such a cell reads as 0, as one
 * does that is wholly masked. */
static void weigh_cells(GateMeans *means, const guint64 *counts) {
  guint64 fullest = 1;
  for (int i = 0; i < means->length; i++)
    fullest = MAX(fullest, counts[i]);
  for (int i = 0; i < means->length; i++)
    means->shares[i] = 4 * counts[i] < fullest ? 0 : 1 / (float)counts[i];
}

GateMeans *gate_means_new(const GstNppFrame *frame) {
  GateGrid grid = gate_grid_of(frame->geometry);
  int length = grid.columns * grid.rows;
  const guint64 *counts = gst_npp_frame_cells(frame, 0)->count;
  GateMeans *means = g_new(GateMeans, 1);
  *means =
      (GateMeans){grid,
                  motion_luma_of(frame),
                  length,
                  frame->geometry->is_masked ? g_memdup2(counts, length * sizeof *counts) : NULL,
                  g_new(float, length),
                  g_new0(float, length),
                  g_new0(float, length)};
  weigh_cells(means, counts);
  return means;
}

void gate_means_free(GateMeans *means) {
  g_free(means->counts);
  g_free(means->shares);
  g_free(means->latest);
  g_free(means->previous);
  g_free(means);
}

gboolean gate_means_fit(const GateMeans *means, const GstNppFrame *frame) {
  GateGrid grid = gate_grid_of(frame->geometry);
  if (memcmp(&grid, &means->grid, sizeof grid) != 0 ||
      motion_luma_of(frame).range != means->luma.range)
    return FALSE;
  if (!means->counts || !frame->geometry->is_masked)
    return !means->counts && !frame->geometry->is_masked;
  return !memcmp(means->counts, gst_npp_frame_cells(frame, 0)->count,
                 means->length * sizeof *means->counts);
}

/* A cell has under 32 by 48 samples of 16 bits, so an int holds its sum. The 1 tells black from a
 * mask. */
GST_NPP_VECTORISED static void add_component(int length, const guint64 *sums, const float *shares,
                                             float scale, gboolean is_first,
                                             float *restrict means) {
  for (int i = 0; i < length; i++)
    means[i] = (is_first ? 0 : means[i]) + (float)((int)sums[i] + 1) * shares[i] * scale;
}

/* Black is not taken off, since only changes matter. */
GateMap gate_means_read(GateMeans *means, const GstNppFrame *frame) {
  float *latest = means->previous;
  means->previous = means->latest;
  means->latest = latest;
  for (guint c = 0; c < frame->geometry->n_components; c++)
    add_component(means->length, gst_npp_frame_cells(frame, c)->sum, means->shares,
                  (float)motion_luma_scale(means->luma, frame, c), c == 0, latest);
  return (GateMap){means->grid.columns, means->grid.rows, latest, means->previous};
}
