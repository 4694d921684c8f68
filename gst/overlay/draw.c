#include "gst/overlay/draw.h"

#include <cairo.h>
#include <math.h>

/* Lengths are in units, of which a frame has at least 640 by 360. */
#define MARGIN 8.0
#define PADDING 5.0
#define FONT_SIZE 11.0
#define LINE 14.0
#define PANEL_WIDTH 170.0
#define INNER_WIDTH (PANEL_WIDTH - 2 * PADDING)
#define BAR_LEFT 106.0
#define PLOT_HEIGHT 44.0
#define PLOT_COLUMNS 160
#define BANNER_WIDTH 130.0
#define BANNER_HEIGHT 28.0
#define MAX_LINES 20
/* More names than this would hide the picture, so only regions with motion then show theirs. */
#define MAX_NAMES 24

typedef struct {
  double red, green, blue;
} Colour;

static const Colour white = {1, 1, 1};
static const Colour amber = {1, 0.72, 0.1};
static const Colour cyan = {0.3, 0.85, 0.95};
static const Colour alarm_red = {0.8, 0.08, 0.08};
static const Colour shade = {0.04, 0.04, 0.06};

static const struct {
  char letter;
  Colour colour;
} components[] = {
    {'y', {0.95, 0.95, 0.95}}, {'u', {0.35, 0.65, 1}},  {'v', {1, 0.45, 0.55}},
    {'r', {1, 0.35, 0.3}},     {'g', {0.35, 0.9, 0.4}}, {'b', {0.35, 0.55, 1}},
    {'a', {0.7, 0.7, 0.7}},
};

/* The figures of a component that get a line, each with a bar over the format's code values. */
static const char *const component_figures[] = {"mean", "median", "rms", "mae"};
/* nppwatch's figures, which are shares of 1. */
static const char *const health_figures[] = {"level", "contrast", "sharpness", "change"};

typedef struct {
  GstVideoOverlayComposition *composition;
  GstVideoRectangle visible;
  double unit;             /* pixels */
  double panel_x, panel_y; /* the next panel's place, in units */
  double banner_y;
} Canvas;

/* ---- Reading results. An application may have changed them, so no type is taken on trust. ---- */

static double number_of(const GValue *value) {
  GValue number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  return value && g_value_transform(value, &number) ? g_value_get_double(&number) : NAN;
}

static const GValue *component_value(const GstStructure *result, char letter, const char *figure) {
  char field[16];
  g_snprintf(field, sizeof field, "%c-%s", letter, figure);
  return gst_structure_get_value(result, field);
}

static guint length_of(const GValue *array) {
  return array && GST_VALUE_HOLDS_ARRAY(array) ? gst_value_array_get_size(array) : 0;
}

static const GValue *entry_of(const GstStructure *table, const char *field, guint index) {
  const GValue *array = gst_structure_get_value(table, field);
  return index < length_of(array) ? gst_value_array_get_value(array, index) : NULL;
}

static const char *text_of(const GValue *value) {
  return value && G_VALUE_HOLDS_STRING(value) && g_value_get_string(value)
             ? g_value_get_string(value)
             : "";
}

static gboolean is_true(const GValue *value) {
  return value && G_VALUE_HOLDS_BOOLEAN(value) && g_value_get_boolean(value);
}

static const GstStructure *structure_of(const GValue *value) {
  return value && GST_VALUE_HOLDS_STRUCTURE(value) ? gst_value_get_structure(value) : NULL;
}

/* Fills `columns` with the largest count of the bins behind each. False without a histogram. */
static gboolean read_histogram(const GValue *value, double columns[PLOT_COLUMNS]) {
  gsize bins = length_of(value);
  const guint32 *packed = NULL;
  if (value && G_VALUE_HOLDS(value, G_TYPE_BYTES)) {
    packed = g_bytes_get_data(g_value_get_boxed(value), &bins);
    bins /= sizeof *packed;
  }
  for (gsize column = 0; column < PLOT_COLUMNS && bins > 0; column++) {
    gsize first = column * bins / PLOT_COLUMNS;
    gsize end = MAX((column + 1) * bins / PLOT_COLUMNS, first + 1);
    columns[column] = 0;
    for (gsize bin = first; bin < end; bin++) {
      double count =
          packed ? GUINT32_FROM_LE(packed[bin]) : number_of(gst_value_array_get_value(value, bin));
      columns[column] = fmax(columns[column], count);
    }
  }
  return bins > 0;
}

/* ---- Layers ---- */

typedef struct {
  GstVideoRectangle place;
  GstBuffer *pixels;
  GstMapInfo map;
  cairo_t *cairo; /* its origin is the visible frame's, and it counts in units */
} Layer;

/* False if none of the rectangle, which is in units, is in the frame. */
static gboolean layer_begin(Layer *layer, const Canvas *canvas, cairo_rectangle_t bounds) {
  double left = fmax(floor(bounds.x * canvas->unit), 0);
  double top = fmax(floor(bounds.y * canvas->unit), 0);
  double right = fmin(ceil((bounds.x + bounds.width) * canvas->unit), canvas->visible.w);
  double bottom = fmin(ceil((bounds.y + bounds.height) * canvas->unit), canvas->visible.h);
  if (right <= left || bottom <= top)
    return FALSE;
  int width = (int)(right - left);
  int height = (int)(bottom - top);
  gsize size = (gsize)4 * width * height;
  layer->place = (GstVideoRectangle){canvas->visible.x + (int)left, canvas->visible.y + (int)top,
                                     width, height};
  layer->pixels = gst_buffer_new_wrapped(g_malloc0(size), size);
  gst_buffer_add_video_meta(layer->pixels, GST_VIDEO_FRAME_FLAG_NONE,
                            GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
  gst_buffer_map(layer->pixels, &layer->map, GST_MAP_READWRITE);

  cairo_surface_t *surface = cairo_image_surface_create_for_data(
      layer->map.data, CAIRO_FORMAT_ARGB32, width, height, 4 * width);
  layer->cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  cairo_translate(layer->cairo, -left, -top);
  cairo_scale(layer->cairo, canvas->unit, canvas->unit);
  cairo_select_font_face(layer->cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                         CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(layer->cairo, FONT_SIZE);
  return TRUE;
}

static void layer_end(Layer *layer, Canvas *canvas) {
  cairo_destroy(layer->cairo);
  gst_buffer_unmap(layer->pixels, &layer->map);
  GstVideoOverlayRectangle *rectangle = gst_video_overlay_rectangle_new_raw(
      layer->pixels, layer->place.x, layer->place.y, layer->place.w, layer->place.h,
      GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA);
  if (canvas->composition)
    gst_video_overlay_composition_add_rectangle(canvas->composition, rectangle);
  else
    canvas->composition = gst_video_overlay_composition_new(rectangle);
  gst_video_overlay_rectangle_unref(rectangle);
  gst_buffer_unref(layer->pixels);
}

static void set_colour(cairo_t *cairo, Colour colour, double alpha) {
  cairo_set_source_rgba(cairo, colour.red, colour.green, colour.blue, alpha);
}

static void fill(cairo_t *cairo, cairo_rectangle_t box, Colour colour, double alpha) {
  set_colour(cairo, colour, alpha);
  cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
  cairo_fill(cairo);
}

/* `top` is that of the line. */
static void write_text(cairo_t *cairo, double left, double top, const char *text, Colour colour) {
  /* Cairo draws nothing more after text that is not UTF-8. */
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  set_colour(cairo, colour, 1);
  cairo_move_to(cairo, left, top + FONT_SIZE);
  cairo_show_text(cairo, valid);
}

static double text_width(cairo_t *cairo, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  cairo_text_extents_t extents;
  cairo_text_extents(cairo, valid, &extents);
  return extents.x_advance;
}

/* ---- A panel for each element ---- */

typedef struct {
  char label[16], value[16];
  double share; /* of its bar; NaN for none */
  Colour colour;
} Line;

typedef struct {
  Line lines[MAX_LINES];
  guint n_lines;
  struct {
    double columns[PLOT_COLUMNS];
    Colour colour;
  } plots[G_N_ELEMENTS(components)];
  guint n_plots;
} Panel;

static void add_line(Panel *panel, const char *label, double value, double full, Colour colour) {
  if (isnan(value) || panel->n_lines == MAX_LINES)
    return;
  Line *line = &panel->lines[panel->n_lines++];
  *line = (Line){.share = value / full, .colour = colour};
  g_strlcpy(line->label, label, sizeof line->label);
  const char *format = full == 1 ? "%.3f" : value < 1000 ? "%.1f" : "%.0f";
  g_ascii_formatd(line->value, sizeof line->value, format, value);
}

static void read_panel(Panel *panel, const GstStructure *result) {
  const char *format_name = text_of(gst_structure_get_value(result, "format"));
  const GstVideoFormatInfo *format =
      gst_video_format_get_info(gst_video_format_from_string(format_name));
  double peak = exp2(MAX(GST_VIDEO_FORMAT_INFO_DEPTH(format, 0), 8)) - 1;

  for (guint c = 0; c < G_N_ELEMENTS(components); c++) {
    char letter = components[c].letter;
    for (guint f = 0; f < G_N_ELEMENTS(component_figures); f++) {
      g_autofree char *label = g_strdup_printf("%c %s", letter, component_figures[f]);
      add_line(panel, label, number_of(component_value(result, letter, component_figures[f])), peak,
               components[c].colour);
    }
    if (read_histogram(component_value(result, letter, "histogram"),
                       panel->plots[panel->n_plots].columns))
      panel->plots[panel->n_plots++].colour = components[c].colour;
  }
  add_line(panel, "psnr", number_of(gst_structure_get_value(result, "psnr")), NAN, white);
  for (guint f = 0; f < G_N_ELEMENTS(health_figures); f++) {
    add_line(panel, health_figures[f],
             number_of(gst_structure_get_value(result, health_figures[f])), 1, cyan);
  }
}

static void draw_line(cairo_t *cairo, const Line *line, double top) {
  write_text(cairo, 0, top, line->label, white);
  write_text(cairo, BAR_LEFT - PADDING - text_width(cairo, line->value), top, line->value, white);
  if (isnan(line->share))
    return;
  cairo_rectangle_t bar = {BAR_LEFT, top + 4, INNER_WIDTH - BAR_LEFT, LINE - 7};
  fill(cairo, bar, white, 0.15);
  bar.width *= CLAMP(line->share, 0, 1);
  fill(cairo, bar, line->colour, 1);
}

/* Each histogram is scaled to its own tallest bin. */
static void draw_plot(cairo_t *cairo, const double *columns, Colour colour, double bottom) {
  double tallest = 1;
  for (int i = 0; i < PLOT_COLUMNS; i++)
    tallest = fmax(tallest, columns[i]);
  for (int i = 0; i < PLOT_COLUMNS; i++) {
    double height = (PLOT_HEIGHT - PADDING) * columns[i] / tallest;
    cairo_rectangle(cairo, INNER_WIDTH * i / PLOT_COLUMNS, bottom - height,
                    INNER_WIDTH / PLOT_COLUMNS, height);
  }
  set_colour(cairo, colour, 0.8);
  cairo_fill(cairo);
}

/* Panels run down the left side, and then down the next column. */
static void draw_panel(Canvas *canvas, const char *name, const GstStructure *result) {
  Panel panel = {0};
  read_panel(&panel, result);
  double text_height = LINE * (1 + panel.n_lines);
  double height = text_height + (panel.n_plots > 0 ? PLOT_HEIGHT : 0) + 2 * PADDING;
  if (canvas->panel_y > MARGIN && (canvas->panel_y + height) * canvas->unit > canvas->visible.h) {
    canvas->panel_x += PANEL_WIDTH + MARGIN;
    canvas->panel_y = MARGIN;
  }
  cairo_rectangle_t bounds = {canvas->panel_x, canvas->panel_y, PANEL_WIDTH, height};
  canvas->panel_y += height + MARGIN;

  Layer layer;
  if (!layer_begin(&layer, canvas, bounds))
    return;
  cairo_t *cairo = layer.cairo;
  fill(cairo, bounds, shade, 0.78);
  cairo_translate(cairo, bounds.x + PADDING, bounds.y + PADDING);
  write_text(cairo, 0, 0, name, amber);
  for (guint i = 0; i < panel.n_lines; i++)
    draw_line(cairo, &panel.lines[i], LINE * (i + 1));
  for (guint i = 0; i < panel.n_plots; i++)
    draw_plot(cairo, panel.plots[i].columns, panel.plots[i].colour, text_height + PLOT_HEIGHT);
  layer_end(&layer, canvas);
}

/* ---- Regions ---- */

static cairo_rectangle_t region_box(const Canvas *canvas, const GstStructure *regions, guint i) {
  return (cairo_rectangle_t){number_of(entry_of(regions, "left", i)) / canvas->unit,
                             number_of(entry_of(regions, "top", i)) / canvas->unit,
                             number_of(entry_of(regions, "width", i)) / canvas->unit,
                             number_of(entry_of(regions, "height", i)) / canvas->unit};
}

static void draw_region(cairo_t *cairo, cairo_rectangle_t box, const char *name, gboolean moving) {
  Colour colour = moving ? amber : cyan;
  cairo_save(cairo);
  cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
  cairo_clip_preserve(cairo);
  /* The outer half of each line is clipped. A dark one keeps the box visible on its own colour. */
  double thickness = moving ? 3 : 1;
  set_colour(cairo, shade, 0.5);
  cairo_set_line_width(cairo, 2 * (thickness + 1));
  cairo_stroke_preserve(cairo);
  set_colour(cairo, colour, 1);
  cairo_set_line_width(cairo, 2 * thickness);
  cairo_stroke(cairo);
  if (name && box.height >= LINE) {
    double top = box.y + box.height - LINE;
    fill(cairo, (cairo_rectangle_t){box.x, top, text_width(cairo, name) + 6, LINE}, colour, 0.9);
    write_text(cairo, box.x + 3, top, name, shade);
  }
  cairo_restore(cairo);
}

static void draw_regions(Canvas *canvas, const char *name, const GstStructure *result) {
  const GstStructure *regions = structure_of(gst_structure_get_value(result, "regions"));
  guint count = regions ? length_of(gst_structure_get_value(regions, "name")) : 0;
  double left = INFINITY;
  double top = INFINITY;
  double right = 0;
  double bottom = 0;
  for (guint i = 0; i < count; i++) {
    cairo_rectangle_t box = region_box(canvas, regions, i);
    left = fmin(left, box.x);
    top = fmin(top, box.y);
    right = fmax(right, box.x + box.width);
    bottom = fmax(bottom, box.y + box.height);
  }
  Layer layer;
  if (!layer_begin(&layer, canvas, (cairo_rectangle_t){left, top, right - left, bottom - top}))
    return;
  for (guint i = 0; i < count; i++) {
    cairo_rectangle_t box = region_box(canvas, regions, i);
    gboolean moving = is_true(entry_of(regions, "moving", i));
    gboolean is_named = moving || count <= MAX_NAMES;
    if (box.width > 0 && box.height > 0)
      draw_region(layer.cairo, box, is_named ? text_of(entry_of(regions, "name", i)) : NULL,
                  moving);
  }
  layer_end(&layer, canvas);
}

/* ---- Open events, down the right side ---- */

static void draw_events(Canvas *canvas, const char *name, const GstStructure *result) {
  for (guint i = 0; i < length_of(gst_structure_get_value(result, "events")); i++) {
    const char *event = text_of(entry_of(result, "events", i));
    cairo_rectangle_t bounds = {canvas->visible.w / canvas->unit - MARGIN - BANNER_WIDTH,
                                canvas->banner_y, BANNER_WIDTH, BANNER_HEIGHT};
    canvas->banner_y += BANNER_HEIGHT + MARGIN;
    Layer layer;
    if (!layer_begin(&layer, canvas, bounds))
      return;
    gboolean is_fault = !g_str_equal(event, "motion");
    fill(layer.cairo, bounds, is_fault ? alarm_red : amber, 0.92);
    cairo_translate(layer.cairo, bounds.x + BANNER_WIDTH / 2, bounds.y);
    cairo_scale(layer.cairo, BANNER_HEIGHT / LINE, BANNER_HEIGHT / LINE);
    write_text(layer.cairo, -text_width(layer.cairo, event) / 2, 0, event,
               is_fault ? white : shade);
    layer_end(&layer, canvas);
  }
}

GstVideoOverlayComposition *gst_npp_overlay_draw(const GstStructure *results,
                                                 const GstVideoRectangle *visible) {
  /* From the bottom layer to the top. */
  static void (*const parts[])(Canvas *, const char *,
                               const GstStructure *) = {draw_regions, draw_panel, draw_events};
  /* Below 0.75 pixels a unit, text could not be read. */
  double unit = fmax(fmin(visible->w / 640.0, visible->h / 360.0), 0.75);
  Canvas canvas = {NULL, *visible, unit, MARGIN, MARGIN, MARGIN};
  for (guint part = 0; part < G_N_ELEMENTS(parts); part++) {
    for (int i = 0; i < gst_structure_n_fields(results); i++) {
      const char *name = gst_structure_nth_field_name(results, i);
      const GstStructure *result = structure_of(gst_structure_get_value(results, name));
      if (result)
        parts[part](&canvas, name, result);
    }
  }
  return canvas.composition;
}
