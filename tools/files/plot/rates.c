#include "tools/files/plot/rates.h"

#include <math.h>

/* The axis reaches this factor beyond the outer points. */
#define MARGIN 1.3
#define POINT_RADIUS 5

/* Logarithmic, in bits a second. */
typedef struct {
  double low, high;
} Axis;

static int by_rate(gconstpointer a, gconstpointer b) {
  double difference = (*(Track *const *)a)->bit_rate - (*(Track *const *)b)->bit_rate;
  return (difference > 0) - (difference < 0);
}

static GPtrArray *list_points(const Panel *panel) {
  GPtrArray *points = g_ptr_array_new();
  for (guint i = 0; i < panel->tracks->len; i++) {
    Track *track = panel->tracks->pdata[i];
    if (!isnan(track->bit_rate) && !isnan(track->pooled))
      g_ptr_array_add(points, track);
  }
  g_ptr_array_sort(points, by_rate);
  return points;
}

gboolean rates_are_in(const Panel *panel) {
  g_autoptr(GPtrArray) points = list_points(panel);
  return points->len > 0;
}

static double x_of(const Scale *scale, Axis axis, double bit_rate) {
  return scale->left +
         (scale->right - scale->left) * log(bit_rate / axis.low) / log(axis.high / axis.low);
}

static void draw_axis(cairo_t *cairo, const Scale *scale, Axis axis) {
  double bottom = scale->top + scale->height;
  double spread = axis.high / axis.low;
  /* The next mark is at least this factor on. */
  double stride = spread > 300 ? 9 : 1.01;
  double even_step = spread < 8 ? pen_round_step((axis.high - axis.low) / 5) : 0;
  double rate = even_step ? ceil(axis.low / even_step) * even_step : pen_round_step(axis.low);
  while (rate <= axis.high) {
    g_autofree char *label = g_strdup_printf("%.8g", rate / 1000);
    pen_fill(cairo, GRID, x_of(scale, axis, rate), scale->top, 1, scale->height + 5);
    pen_write(cairo, INK, x_of(scale, axis, rate), bottom + 20, 0.5, label);
    rate = even_step ? rate + even_step : pen_round_step(rate * stride);
  }
}

static gboolean has_families(const GPtrArray *points) {
  for (guint i = 0; i < points->len; i++)
    for (guint j = 0; j < i; j++)
      if (((Track *)points->pdata[i])->family == ((Track *)points->pdata[j])->family)
        return TRUE;
  return FALSE;
}

/* Where each size has one rate, the ladder itself is the curve. */
static void join_points(cairo_t *cairo, const Scale *scale, Axis axis, const GPtrArray *points) {
  gboolean by_family = has_families(points);
  for (guint i = 0; i < points->len; i++) {
    const Track *from = points->pdata[i];
    for (guint j = i + 1; j < points->len; j++) {
      const Track *to = points->pdata[j];
      if (by_family && to->family != from->family)
        continue;
      cairo_move_to(cairo, x_of(scale, axis, from->bit_rate), scale_get_y(scale, from->pooled));
      cairo_line_to(cairo, x_of(scale, axis, to->bit_rate), scale_get_y(scale, to->pooled));
      break;
    }
  }
  pen_set_colour(cairo, INK, 0.4);
  cairo_stroke(cairo);
}

void rates_draw(cairo_t *cairo, const Panel *panel, Scale scale) {
  g_autoptr(GPtrArray) points = list_points(panel);
  Slot range = {0};
  for (guint i = 0; i < points->len; i++) {
    double value = ((Track *)points->pdata[i])->pooled;
    range = slot_merge(range, (Slot){TRUE, value, value});
  }
  Axis axis = {((Track *)points->pdata[0])->bit_rate / MARGIN,
               ((Track *)points->pdata[points->len - 1])->bit_rate * MARGIN};
  g_autofree char *heading = g_strdup_printf("%s against kbit/s", panel->name);
  pen_write(cairo, INK, scale.left, scale.top - 12, 0, heading);
  scale_fit(&scale, range.low, range.high);
  scale_draw(cairo, &scale);
  draw_axis(cairo, &scale, axis);
  join_points(cairo, &scale, axis, points);
  for (guint i = 0; i < points->len; i++) {
    const Track *point = points->pdata[i];
    double x = x_of(&scale, axis, point->bit_rate);
    double y = scale_get_y(&scale, point->pooled);
    pen_set_colour(cairo, pen_colour_of(point->name), 1);
    cairo_arc(cairo, x, y, POINT_RADIUS, 0, 2 * G_PI);
    cairo_fill(cairo);
    pen_write(cairo, INK, x + POINT_RADIUS + 3, y + 14, 0, point->name);
  }
}
