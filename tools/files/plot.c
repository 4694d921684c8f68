#include "tools/files/plot.h"

#include <cairo.h>
#include <math.h>

#include "tools/common/text.h"

/* In pixels. */
enum {
  WIDTH = 1280,
  LEFT = 90,
  RIGHT = WIDTH - 30,
  TITLE_HEIGHT = 44,
  HEADING_HEIGHT = 34,
  PANEL_HEIGHT = 190,
  ROW_HEIGHT = 24,
  AXIS_HEIGHT = 44,
};

/* A track has between half of these and all in use: at least one for each pixel. */
#define SLOTS 4096

/* The extremes of a stretch of time, so that one odd frame in a day of video still shows. */
typedef struct {
  gboolean used;
  double low, high;
} Slot;

/* A curve, or a row of events. */
typedef struct {
  char *panel; /* NULL for a row */
  char *name;
  Slot slots[SLOTS];
} Track;

struct Plot {
  char *title;
  GPtrArray *tracks;
  GstClockTime slot_duration;
  GstClockTime end;
};

/* The values from the bottom to the top of a panel. */
typedef struct {
  double low, high, step;
  double top;
} Scale;

static void track_free(gpointer data) {
  Track *track = data;
  g_free(track->panel);
  g_free(track->name);
  g_free(track);
}

Plot *plot_new(const char *title) {
  Plot *plot = g_new0(Plot, 1);
  plot->title = text_on_one_line(title);
  plot->tracks = g_ptr_array_new_with_free_func(track_free);
  plot->slot_duration = 100 * GST_USECOND;
  return plot;
}

void plot_free(Plot *plot) {
  g_ptr_array_unref(plot->tracks);
  g_free(plot->title);
  g_free(plot);
}

static Track *find_track(Plot *plot, const char *panel, const char *name) {
  for (guint i = 0; i < plot->tracks->len; i++) {
    Track *track = plot->tracks->pdata[i];
    if (g_strcmp0(track->panel, panel) == 0 && g_str_equal(track->name, name))
      return track;
  }
  Track *track = g_new0(Track, 1);
  track->panel = g_strdup(panel);
  track->name = g_strdup(name);
  g_ptr_array_add(plot->tracks, track);
  return track;
}

/* fmin() and fmax() pass over NaN, so a slot is a gap only if it has no number at all. */
static Slot merge(Slot a, Slot b) {
  if (!a.used || !b.used)
    return a.used ? a : b;
  return (Slot){TRUE, fmin(a.low, b.low), fmax(a.high, b.high)};
}

static void extend(Plot *plot, GstClockTime time) {
  plot->end = MAX(plot->end, time);
  for (; time / plot->slot_duration >= SLOTS; plot->slot_duration *= 2) {
    for (guint i = 0; i < plot->tracks->len; i++) {
      Slot *slots = ((Track *)plot->tracks->pdata[i])->slots;
      for (size_t slot = 0; slot < SLOTS; slot++)
        slots[slot] = slot < SLOTS / 2 ? merge(slots[2 * slot], slots[2 * slot + 1]) : (Slot){0};
    }
  }
}

void plot_add_point(Plot *plot, const char *panel, const char *curve, GstClockTime time,
                    double value) {
  if (!GST_CLOCK_TIME_IS_VALID(time))
    return;
  extend(plot, time);
  double number = isfinite(value) ? value : NAN;
  Slot *slot = &find_track(plot, panel, curve)->slots[time / plot->slot_duration];
  *slot = merge(*slot, (Slot){TRUE, number, number});
}

void plot_add_span(Plot *plot, const char *name, GstClockTime start, GstClockTime end) {
  if (!GST_CLOCK_TIME_IS_VALID(start) || !GST_CLOCK_TIME_IS_VALID(end))
    return;
  extend(plot, end);
  Track *track = find_track(plot, NULL, name);
  for (guint64 slot = start / plot->slot_duration; slot <= end / plot->slot_duration; slot++)
    track->slots[slot].used = TRUE;
}

static void set_colour(cairo_t *cairo, guint32 rgb) {
  cairo_set_source_rgb(cairo, (rgb >> 16) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0);
}

#define INK 0x222222
#define GRID 0xdddddd
#define EVENT 0xd55e00

static guint32 colour_of(const char *curve) {
  static const struct {
    char initial;
    guint32 rgb;
  } colours[] = {{'u', 0x0072b2}, {'b', 0x0072b2}, {'v', 0xcc79a7}, {'r', 0xd55e00},
                 {'g', 0x009e73}, {'a', 0x999999}, {'m', 0x0072b2}};
  for (size_t i = 0; i < G_N_ELEMENTS(colours); i++)
    if (curve[0] == colours[i].initial)
      return colours[i].rgb;
  return INK;
}

/* `anchor` is the share of the text's width that lies left of x. Returns that width. */
static double draw_text(cairo_t *cairo, double x, double y, double anchor, const char *text) {
  cairo_text_extents_t extents;
  cairo_text_extents(cairo, text, &extents);
  cairo_move_to(cairo, round(x - anchor * extents.x_advance), round(y));
  cairo_show_text(cairo, text);
  cairo_new_path(cairo);
  return extents.x_advance;
}

static void fill(cairo_t *cairo, guint32 rgb, double x, double y, double width, double height) {
  set_colour(cairo, rgb);
  cairo_rectangle(cairo, round(x), round(y), width, height);
  cairo_fill(cairo);
}

static double x_of(const Plot *plot, GstClockTime time) {
  return LEFT + (RIGHT - LEFT) * (double)time / (double)MAX(plot->end, 1);
}

static double y_of(const Scale *scale, double value) {
  return scale->top + PANEL_HEIGHT * (scale->high - value) / (scale->high - scale->low);
}

/* The least of 1, 2 or 5 times a power of ten that is no less than `least`. */
static double round_step(double least) {
  double power = pow(10, floor(log10(least)));
  double leading = least / power;
  return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static Scale fit_scale(const Plot *plot, const char *panel, double top) {
  Slot all = {TRUE, NAN, NAN};
  for (guint i = 0; i < plot->tracks->len; i++) {
    const Track *track = plot->tracks->pdata[i];
    for (size_t slot = 0; slot < SLOTS && g_strcmp0(track->panel, panel) == 0; slot++)
      all = merge(all, track->slots[slot]);
  }
  double step = all.high > all.low ? round_step((all.high - all.low) / 5) : 1;
  double low = floor(all.low / step) * step;
  return (Scale){low, fmax(ceil(all.high / step) * step, low + step), step, top};
}

static void draw_curve(cairo_t *cairo, const Plot *plot, const Track *track, const Scale *scale) {
  for (size_t i = 0; i < SLOTS; i++) {
    const Slot *slot = &track->slots[i];
    double x = x_of(plot, i * plot->slot_duration);
    if (slot->used && isnan(slot->low)) {
      cairo_new_sub_path(cairo);
    } else if (slot->used) {
      cairo_line_to(cairo, x, y_of(scale, slot->low));
      cairo_line_to(cairo, x, y_of(scale, slot->high));
    }
  }
  cairo_stroke(cairo);
}

static void draw_panel(cairo_t *cairo, const Plot *plot, const char *panel, double top) {
  Scale scale = fit_scale(plot, panel, top + HEADING_HEIGHT);
  double heading = scale.top - 10;
  set_colour(cairo, INK);
  double legend = LEFT + draw_text(cairo, LEFT, heading, 0, panel) + 30;
  if (isnan(scale.low)) {
    draw_text(cairo, (LEFT + RIGHT) / 2.0, scale.top + PANEL_HEIGHT / 2.0, 0.5, "No finite value");
    return;
  }
  for (long line = 0; line <= lround((scale.high - scale.low) / scale.step); line++) {
    double value = scale.low + (double)line * scale.step;
    g_autofree char *label = g_strdup_printf("%g", value);
    fill(cairo, GRID, LEFT, y_of(&scale, value), RIGHT - LEFT, 1);
    set_colour(cairo, INK);
    draw_text(cairo, LEFT - 8, y_of(&scale, value) + 4, 1, label);
  }
  for (guint i = 0; i < plot->tracks->len; i++) {
    const Track *track = plot->tracks->pdata[i];
    if (g_strcmp0(track->panel, panel) != 0)
      continue;
    fill(cairo, colour_of(track->name), legend, heading - 6, 16, 3);
    legend += draw_text(cairo, legend + 21, heading, 0, track->name) + 40;
    draw_curve(cairo, plot, track, &scale);
  }
}

static void draw_row(cairo_t *cairo, const Plot *plot, const Track *track, double top) {
  set_colour(cairo, INK);
  draw_text(cairo, LEFT - 8, top + ROW_HEIGHT - 8, 1, track->name);
  for (size_t i = 0; i < SLOTS; i++)
    if (track->slots[i].used)
      fill(cairo, EVENT, x_of(plot, i * plot->slot_duration) - 1, top + 4, 2, ROW_HEIGHT - 8);
}

static void draw_time_axis(cairo_t *cairo, const Plot *plot, double bottom) {
  double least = MAX((double)plot->end / GST_SECOND, 0.01) / 12;
  double unit = least > 1200 ? 3600 : least > 20 ? 60 : 1;
  double seconds = unit * round_step(unit > 1 ? fmax(least / unit, 1) : least);
  GstClockTime step = (GstClockTime)llround(seconds * GST_SECOND);
  for (GstClockTime time = 0; time <= plot->end; time += step) {
    TimeText label = text_from_time(time);
    if (step >= GST_SECOND)
      *strchr(label.text, '.') = '\0';
    fill(cairo, 0xeeeeee, x_of(plot, time), TITLE_HEIGHT + HEADING_HEIGHT, 1,
         bottom - TITLE_HEIGHT - HEADING_HEIGHT + 6);
    set_colour(cairo, INK);
    draw_text(cairo, x_of(plot, time), bottom + 24, 0.5, label.text);
  }
}

gboolean plot_save(Plot *plot, const char *path, GError **error) {
  g_autoptr(GPtrArray) panels = g_ptr_array_new();
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  for (guint i = 0; i < plot->tracks->len; i++) {
    Track *track = plot->tracks->pdata[i];
    if (!track->panel)
      g_ptr_array_add(rows, track);
    else if (!g_ptr_array_find_with_equal_func(panels, track->panel, g_str_equal, NULL))
      g_ptr_array_add(panels, track->panel);
  }
  const int panel_pitch = HEADING_HEIGHT + PANEL_HEIGHT + 10;
  int rows_top = TITLE_HEIGHT + (int)panels->len * panel_pitch;
  int bottom = rows_top + (int)rows->len * ROW_HEIGHT;

  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, bottom + AXIS_HEIGHT);
  cairo_t *cairo = cairo_create(surface);
  fill(cairo, 0xffffff, 0, 0, WIDTH, bottom + AXIS_HEIGHT);
  cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, 18);
  set_colour(cairo, INK);
  draw_text(cairo, LEFT, TITLE_HEIGHT - 12, 0, plot->title);
  cairo_set_font_size(cairo, 13);
  cairo_set_line_width(cairo, 1.5);
  cairo_set_line_cap(cairo, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
  draw_time_axis(cairo, plot, bottom);
  for (guint i = 0; i < panels->len; i++)
    draw_panel(cairo, plot, panels->pdata[i], TITLE_HEIGHT + i * panel_pitch);
  for (guint i = 0; i < rows->len; i++)
    draw_row(cairo, plot, rows->pdata[i], rows_top + i * ROW_HEIGHT);

  cairo_status_t status = cairo_surface_write_to_png(surface, path);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
  return status == CAIRO_STATUS_SUCCESS ||
         fail(error, "%s: %s", path, cairo_status_to_string(status));
}
