#include "tools/files/plot/pen.h"

#include <math.h>

/* A logarithmic scale has this much added to every value, so that it starts at 0. */
#define LEAST_EXPONENT (-3)

guint32 pen_colour_of(const char *curve) {
  static const guint32 numbered[] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                     0xe69f00, 0x56b4e9, 0x7b3294, 0x666666};
  static const struct {
    const char *name;
    guint32 rgb;
  } named[] = {{"u", 0x0072b2}, {"b", 0x0072b2}, {"v", 0xcc79a7},     {"r", 0xd55e00},
               {"g", 0x009e73}, {"a", 0x999999}, {"match", 0x0072b2}, {"all", 0x009e73}};
  guint64 number = g_ascii_strtoull(curve, NULL, 10);
  if (number > 0)
    return numbered[(number - 1) % G_N_ELEMENTS(numbered)];
  for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
    if (g_str_equal(curve, named[i].name))
      return named[i].rgb;
  return INK;
}

void pen_set_colour(cairo_t *cairo, guint32 rgb, double opacity) {
  cairo_set_source_rgba(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0,
                        opacity);
}

double pen_write(cairo_t *cairo, guint32 rgb, double x, double y, double anchor, const char *text) {
  cairo_text_extents_t extents;
  cairo_text_extents(cairo, text, &extents);
  pen_set_colour(cairo, rgb, 1);
  cairo_move_to(cairo, round(x - anchor * extents.x_advance), round(y));
  cairo_show_text(cairo, text);
  cairo_new_path(cairo);
  return extents.x_advance;
}

void pen_fill(cairo_t *cairo, guint32 rgb, double x, double y, double width, double height) {
  pen_set_colour(cairo, rgb, 1);
  cairo_rectangle(cairo, round(x), round(y), width, height);
  cairo_fill(cairo);
}

double pen_round_step(double least) {
  double power = pow(10, floor(log10(least)));
  double leading = least / power;
  return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static double place_of(const Scale *scale, double value) {
  return scale->is_logarithmic ? log10(value + pow(10, LEAST_EXPONENT)) : value;
}

void scale_fit(Scale *scale, double lowest, double highest) {
  double low = scale->is_logarithmic ? LEAST_EXPONENT : lowest;
  double high = place_of(scale, highest);
  scale->step = high > low && !scale->is_logarithmic ? pen_round_step((high - low) / 6) : 1;
  scale->low = floor(low / scale->step) * scale->step;
  scale->high = fmax(ceil(high / scale->step) * scale->step, scale->low + scale->step);
}

double scale_get_y(const Scale *scale, double value) {
  double share = (scale->high - place_of(scale, value)) / (scale->high - scale->low);
  return scale->top + scale->height * share;
}

void scale_draw(cairo_t *cairo, const Scale *scale) {
  for (long line = 0; line <= lround((scale->high - scale->low) / scale->step); line++) {
    double value = scale->low + (double)line * scale->step;
    if (scale->is_logarithmic)
      value = line ? pow(10, value) : 0;
    double y = scale_get_y(scale, value);
    g_autofree char *label = g_strdup_printf("%.8g", value);
    pen_fill(cairo, GRID, scale->left, y, scale->right - scale->left, 1);
    pen_write(cairo, INK, scale->left - 8, y + 4, 1, label);
  }
}
