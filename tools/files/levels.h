/* What analyze shows of nppstats' figures. */
#pragma once

#include "tools/files/plot/plot.h"
#include "tools/reader/frame.h"

/* These take a frame's result. */
gboolean levels_have_samples(const GstStructure *result);
void levels_print_frame(const GstStructure *result);
void levels_plot_frame(Plot *plot, const GstStructure *result);

void levels_plot_legal_range(Plot *plot, const AVFrame *picture);

/* These take a summary for each stretch of one bit depth, with its `format` added. */
guint64 levels_count_frames(const GPtrArray *summaries);
void levels_print(const GPtrArray *summaries);
