/* A PNG of curves and events over time. Its memory does not grow with the video's length. Any
 * thread may add to it. */
#pragma once

#include <gst/gst.h>

typedef struct Plot Plot;

Plot *plot_new(const char *title);
void plot_free(Plot *plot);
/* Forgets all but the title. */
void plot_empty(Plot *plot);

/* Panels and curves appear in the order in which they are first named. A value that is not
 * finite leaves a gap. A curve is named after a component or a figure, or is a number from 1. */
void plot_add_point(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                    double value);
/* A pale band around the curve. */
void plot_add_extremes(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                       double low, double high);
/* Leaves a gap in the curves of this name so far, or with NULL in all, if they have no point there.
 */
void plot_break(Plot *plot, const char *curve, GstClockTime time);
/* Each name has a row under the panels. */
void plot_add_span(Plot *plot, const char *name, GstClockTime start, GstClockTime end);

/* A line that values should not cross. It shows only in a panel that has curves. */
void plot_add_limit(Plot *plot, const char *panel, double value);
/* For values from 0 up. */
void plot_set_logarithmic(Plot *plot, const char *panel);
/* One value for the whole curve, as a dashed line and in the legend. */
void plot_set_pooled(Plot *plot, const char *panel, const char *curve, double value, int decimals);
/* Puts that value in a chart against the bit rate, which joins the points of one `family`. */
void plot_add_rate(Plot *plot, const char *panel, const char *curve, double bit_rate, int family);
/* Says under the title what the curves of this name stand for. */
void plot_add_key(Plot *plot, const char *curve, const char *text);

gboolean plot_save(Plot *plot, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)
