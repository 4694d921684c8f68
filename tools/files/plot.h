/* A PNG of curves and events over time. Its memory does not grow with the video's length. */
#pragma once

#include <gst/gst.h>

typedef struct Plot Plot;

Plot *plot_new(const char *title);
void plot_free(Plot *plot);

/* Panels and curves appear in the order in which they are first named. A value that is not
 * finite leaves a gap. */
void plot_add_point(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                    double value);
/* Each name has a row under the panels. */
void plot_add_span(Plot *plot, const char *name, GstClockTime start, GstClockTime end);

gboolean plot_save(Plot *plot, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)
