/* Lays a plot out, and draws its curves and rows over time. */
#include <math.h>

#include "tools/common/text.h"
#include "tools/files/plot/rates.h"

/* In pixels. */
enum {
  WIDTH = 1280,
  LEFT = 100,
  RIGHT = WIDTH - 30,
  TITLE_HEIGHT = 44,
  KEY_HEIGHT = 20,
  CHART_HEIGHT = 260,
  CHART_GAP = 80,
  HEADING_HEIGHT = 34,
  PANEL_HEIGHT = 190,
  PANEL_PITCH = HEADING_HEIGHT + PANEL_HEIGHT + 10,
  ROW_HEIGHT = 24,
  AXIS_HEIGHT = 44,
};

static double x_of(const Plot *plot, GstClockTime time) {
  return LEFT + (RIGHT - LEFT) * (double)time / (double)MAX(plot->end, 1);
}

static double x_of_slot(const Plot *plot, size_t slot) {
  return x_of(plot, slot * plot->slot_duration);
}

/* ---- Panels ---- */

static Slot find_range(const Panel *panel) {
  Slot all = {TRUE, NAN, NAN};
  for (guint i = 0; i < panel->tracks->len; i++) {
    const Track *track = panel->tracks->pdata[i];
    for (size_t slot = 0; slot < SLOTS; slot++)
      all = slot_merge(all, slot_merge(track->line[slot], track->band[slot]));
  }
  for (guint i = 0; i < panel->n_limits; i++)
    all = slot_merge(all, (Slot){TRUE, panel->limits[i], panel->limits[i]});
  return all;
}

static void draw_band(cairo_t *cairo, const Plot *plot, const Track *track, const Scale *scale) {
  for (size_t i = 0; i < SLOTS; i++)
    if (track->band[i].used)
      cairo_line_to(cairo, x_of_slot(plot, i), scale_get_y(scale, track->band[i].high));
  for (size_t i = SLOTS; i-- > 0;)
    if (track->band[i].used)
      cairo_line_to(cairo, x_of_slot(plot, i), scale_get_y(scale, track->band[i].low));
  pen_set_colour(cairo, pen_colour_of(track->name), 0.12);
  cairo_fill_preserve(cairo);
  pen_set_colour(cairo, pen_colour_of(track->name), 0.45);
  cairo_set_line_width(cairo, 1);
  cairo_stroke(cairo);
  cairo_set_line_width(cairo, 1.5);
}

static void draw_curve(cairo_t *cairo, const Plot *plot, const Track *track, const Scale *scale) {
  for (size_t i = 0; i < SLOTS; i++) {
    const Slot *slot = &track->line[i];
    if (slot->used && isnan(slot->low)) {
      cairo_new_sub_path(cairo);
    } else if (slot->used) {
      cairo_line_to(cairo, x_of_slot(plot, i), scale_get_y(scale, slot->low));
      cairo_line_to(cairo, x_of_slot(plot, i), scale_get_y(scale, slot->high));
    }
  }
  pen_set_colour(cairo, pen_colour_of(track->name), 1);
  cairo_stroke(cairo);
}

static void draw_dashes(cairo_t *cairo, guint32 rgb, double y) {
  static const double dashes[] = {6, 6};
  cairo_set_dash(cairo, dashes, G_N_ELEMENTS(dashes), 0);
  cairo_move_to(cairo, LEFT, y);
  cairo_line_to(cairo, RIGHT, y);
  pen_set_colour(cairo, rgb, 1);
  cairo_stroke(cairo);
  cairo_set_dash(cairo, NULL, 0, 0);
}

/* Returns the width. */
static double draw_legend(cairo_t *cairo, double x, double y, const char *curve, const char *text) {
  pen_fill(cairo, pen_colour_of(curve), x, y - 6, 16, 3);
  return pen_write(cairo, INK, x + 21, y, 0, text) + 40;
}

static void draw_heading(cairo_t *cairo, const Panel *panel, double y) {
  double x = LEFT + pen_write(cairo, INK, LEFT, y, 0, panel->name) + 30;
  for (guint i = 0; i < panel->tracks->len && x < RIGHT - 60; i++) {
    const Track *track = panel->tracks->pdata[i];
    g_autofree char *text = isnan(track->pooled) ? g_strdup(track->name)
                                                 : g_strdup_printf("%s: %.*f", track->name,
                                                                   track->decimals, track->pooled);
    x += draw_legend(cairo, x, y, track->name, text);
  }
  for (guint i = 0; i < panel->n_limits; i++) {
    g_autofree char *text = g_strdup_printf("%s%g", i % 2 ? "to " : "", panel->limits[i]);
    x += pen_write(cairo, ALARM, x, y, 0, text) + (i % 2 ? 20 : 4);
  }
}

static void draw_panel(cairo_t *cairo, const Plot *plot, const Panel *panel, double top) {
  Scale scale = {
      .is_logarithmic = panel->is_logarithmic, LEFT, RIGHT, top + HEADING_HEIGHT, PANEL_HEIGHT};
  draw_heading(cairo, panel, scale.top - 10);
  Slot range = find_range(panel);
  if (isnan(range.low)) {
    pen_write(cairo, INK, (LEFT + RIGHT) / 2.0, scale.top + PANEL_HEIGHT / 2.0, 0.5,
              "No finite value");
    return;
  }
  scale_fit(&scale, range.low, range.high);
  scale_draw(cairo, &scale);
  for (guint i = 0; i < panel->tracks->len; i++)
    draw_band(cairo, plot, panel->tracks->pdata[i], &scale);
  for (guint i = 0; i < panel->n_limits; i++)
    draw_dashes(cairo, ALARM, scale_get_y(&scale, panel->limits[i]));
  /* The first curve matters most, so it lies on top. */
  for (guint i = panel->tracks->len; i-- > 0;) {
    const Track *track = panel->tracks->pdata[i];
    draw_curve(cairo, plot, track, &scale);
    if (!isnan(track->pooled))
      draw_dashes(cairo, pen_colour_of(track->name), scale_get_y(&scale, track->pooled));
  }
}

/* ---- The page ---- */

static void draw_row(cairo_t *cairo, const Plot *plot, const Track *track, double top) {
  gboolean is_numbered = g_ascii_isdigit(track->name[0]);
  pen_write(cairo, INK, LEFT - 8, top + ROW_HEIGHT - 8, 1, track->name);
  for (size_t i = 0; i < SLOTS; i++)
    if (track->line[i].used)
      pen_fill(cairo, is_numbered ? pen_colour_of(track->name) : ALARM, x_of_slot(plot, i) - 1,
               top + 4, 2, ROW_HEIGHT - 8);
}

static void draw_time_axis(cairo_t *cairo, const Plot *plot, double top, double bottom) {
  double least = MAX((double)plot->end / GST_SECOND, 0.01) / 12;
  double unit = least > 1200 ? 3600 : least > 20 ? 60 : 1;
  double seconds = unit * pen_round_step(unit > 1 ? fmax(least / unit, 1) : least);
  GstClockTime step = (GstClockTime)llround(seconds * GST_SECOND);
  for (GstClockTime time = 0; time <= plot->end; time += step) {
    TimeText label = text_from_time(time);
    if (step >= GST_SECOND)
      *strchr(label.text, '.') = '\0';
    pen_fill(cairo, 0xeeeeee, x_of(plot, time), top, 1, bottom - top + 6);
    pen_write(cairo, INK, x_of(plot, time), bottom + 24, 0.5, label.text);
  }
}

static void draw_keys(cairo_t *cairo, const Plot *plot) {
  for (guint i = 0; i < plot->keys->len / 2; i++) {
    const char *curve = plot->keys->pdata[2 * (size_t)i];
    g_autofree char *text = g_strconcat(curve, ":  ", plot->keys->pdata[2 * i + 1], NULL);
    draw_legend(cairo, LEFT, TITLE_HEIGHT + (i + 1) * KEY_HEIGHT - 6, curve, text);
  }
}

static void draw_charts(cairo_t *cairo, const GPtrArray *charts, double top) {
  for (guint i = 0; i < charts->len; i++) {
    double pitch = (double)(RIGHT - LEFT + CHART_GAP) / charts->len;
    double left = LEFT + i * pitch;
    rates_draw(cairo, charts->pdata[i],
               (Scale){.left = left, left + pitch - CHART_GAP, top + HEADING_HEIGHT, CHART_HEIGHT});
  }
}

static cairo_t *begin_page(const Plot *plot, int height) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, height);
  cairo_t *cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  pen_fill(cairo, 0xffffff, 0, 0, WIDTH, height);
  cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, 18);
  pen_write(cairo, INK, LEFT, TITLE_HEIGHT - 12, 0, plot->title);
  cairo_set_font_size(cairo, 13);
  cairo_set_line_width(cairo, 1.5);
  cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
  return cairo;
}

/* The rows of a ladder begin with their rungs' numbers, and were named on several threads. */
static int by_number(gconstpointer a, gconstpointer b) {
  const char *first = (*(Track *const *)a)->name;
  const char *second = (*(Track *const *)b)->name;
  int difference = (int)(g_ascii_strtoll(first, NULL, 10) - g_ascii_strtoll(second, NULL, 10));
  return difference ? difference : strcmp(first, second);
}

gboolean plot_save(Plot *plot, const char *path, GError **error) {
  g_autoptr(GPtrArray) panels = g_ptr_array_new();
  g_autoptr(GPtrArray) charts = g_ptr_array_new();
  for (guint i = 0; i < plot->panels->len; i++) {
    Panel *panel = plot->panels->pdata[i];
    if (panel->tracks->len > 0)
      g_ptr_array_add(panels, panel);
    if (rates_are_in(panel))
      g_ptr_array_add(charts, panel);
  }
  g_ptr_array_sort(plot->rows, by_number);
  int charts_top = TITLE_HEIGHT + (int)plot->keys->len / 2 * KEY_HEIGHT;
  int panels_top = charts_top + (charts->len ? HEADING_HEIGHT + CHART_HEIGHT + AXIS_HEIGHT : 0);
  int rows_top = panels_top + (int)panels->len * PANEL_PITCH;
  int bottom = rows_top + (int)plot->rows->len * ROW_HEIGHT;

  cairo_t *cairo = begin_page(plot, bottom + AXIS_HEIGHT);
  draw_keys(cairo, plot);
  draw_charts(cairo, charts, charts_top);
  draw_time_axis(cairo, plot, panels_top + HEADING_HEIGHT, bottom);
  for (guint i = 0; i < panels->len; i++)
    draw_panel(cairo, plot, panels->pdata[i], panels_top + i * PANEL_PITCH);
  for (guint i = 0; i < plot->rows->len; i++)
    draw_row(cairo, plot, plot->rows->pdata[i], rows_top + i * ROW_HEIGHT);
  cairo_status_t status = cairo_surface_write_to_png(cairo_get_target(cairo), path);
  cairo_destroy(cairo);
  return status == CAIRO_STATUS_SUCCESS ||
         fail(error, "%s: %s", path, cairo_status_to_string(status));
}
