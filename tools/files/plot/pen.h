/* Colours, text and scales, for all parts of a plot. */
#pragma once

#include <cairo.h>
#include <glib.h>

#define INK 0x222222
#define GRID 0xdddddd
#define ALARM 0xd55e00

guint32 pen_colour_of(const char *curve);
void pen_set_colour(cairo_t *cairo, guint32 rgb, double opacity);

/* `anchor` is the share of the text's width that lies left of x. Returns that width. */
double pen_write(cairo_t *cairo, guint32 rgb, double x, double y, double anchor, const char *text);
void pen_fill(cairo_t *cairo, guint32 rgb, double x, double y, double width, double height);

/* The least of 1, 2 or 5 times a power of ten that is no less than `least`. */
double pen_round_step(double least);

/* The values from the bottom to the top of a box. On a logarithmic scale they are exponents. */
typedef struct {
  double low, high, step;
  gboolean is_logarithmic;
  double left, right, top, height;
} Scale;

/* Sets the first three so that they hold these values. */
void scale_fit(Scale *scale, double lowest, double highest);
double scale_get_y(const Scale *scale, double value);
/* Its lines and their labels. */
void scale_draw(cairo_t *cairo, const Scale *scale);
