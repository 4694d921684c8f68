#include "gst/elements/overlay/draw.h"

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
#define BANNER_FONT_SIZE 22.0
#define MAX_LINES 20
/* More names than this would hide the picture, so only regions with motion then show theirs. */
#define MAX_NAMES 24

static const Colour white = {1, 1, 1};
static const Colour amber = {1, 0.72, 0.1};
static const Colour cyan = {0.3, 0.85, 0.95};
static const Colour alarm_red = {0.8, 0.08, 0.08};
static const Colour slate = {0.2, 0.25, 0.45};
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
static const char *const health_figures[] = {"level", "contrast", "match", "sharpness", "change"};

typedef struct {
  double x, y, width, height;
} Box;

/* fmin() and fmax() pass over NaN. */
static const Box no_box = {NAN, NAN, NAN, NAN};

static Box enclose(Box a, Box b) {
  double x = fmin(a.x, b.x);
  double y = fmin(a.y, b.y);
  return (Box){x, y, fmax(a.x + a.width, b.x + b.width) - x,
               fmax(a.y + a.height, b.y + b.height) - y};
}

typedef struct {
  GArray *picture;
  Fonts *fonts;
  GstVideoRectangle visible;
  GstVideoRectangle clip;  /* of the marks to come */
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

/* An entry of a column of whole numbers, which may be an array or bytes. */
static double integer_at(const GValue *column, guint index) {
  if (!column || !G_VALUE_HOLDS(column, G_TYPE_BYTES))
    return index < length_of(column) ? number_of(gst_value_array_get_value(column, index)) : NAN;
  gsize size = 0;
  const guint8 *bytes = g_bytes_get_data(g_value_get_boxed(column), &size);
  return index < size / 4 ? (double)GST_READ_UINT32_LE(bytes + 4 * (gsize)index) : NAN;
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
  gsize bins = value && G_VALUE_HOLDS(value, G_TYPE_BYTES)
                   ? g_bytes_get_size(g_value_get_boxed(value)) / 4
                   : length_of(value);
  for (gsize column = 0; column < PLOT_COLUMNS && bins > 0; column++) {
    gsize first = column * bins / PLOT_COLUMNS;
    gsize end = MAX((column + 1) * bins / PLOT_COLUMNS, first + 1);
    columns[column] = 0;
    for (gsize bin = first; bin < end; bin++)
      columns[column] = fmax(columns[column], integer_at(value, bin));
  }
  return bins > 0;
}

/* ---- Marks ---- */

/* The nearest edge of a pixel, within `size` of them. */
static int pixel_at(const Canvas *canvas, double units, int size) {
  double pixels = units * canvas->unit + 0.5;
  return pixels > 0 ? (int)MIN(pixels, size) : 0;
}

/* The visible part of the box, in the buffer's pixels. */
static GstVideoRectangle pixels_of(const Canvas *canvas, Box box) {
  GstVideoRectangle visible = canvas->visible;
  int left = pixel_at(canvas, box.x, visible.w);
  int top = pixel_at(canvas, box.y, visible.h);
  return (GstVideoRectangle){visible.x + left, visible.y + top,
                             pixel_at(canvas, box.x + box.width, visible.w) - left,
                             pixel_at(canvas, box.y + box.height, visible.h) - top};
}

/* False if none of the box is in the frame. */
static gboolean begin_layer(Canvas *canvas, Box box) {
  canvas->clip = pixels_of(canvas, box);
  if (canvas->clip.w <= 0 || canvas->clip.h <= 0)
    return FALSE;
  gst_npp_picture_add_layer(canvas->picture, canvas->clip);
  return TRUE;
}

static void fill_pixels(Canvas *canvas, GstVideoRectangle box, Colour colour, float opacity) {
  gst_npp_picture_add_mark(canvas->picture, (Mark){box, canvas->clip, colour, opacity});
}

static void fill(Canvas *canvas, Box box, Colour colour, float opacity) {
  fill_pixels(canvas, pixels_of(canvas, box), colour, opacity);
}

/* The ring from `outer` to `inner` pixels inside the box's edge. */
static void outline(Canvas *canvas, GstVideoRectangle box, int outer, int inner, Colour colour,
                    float opacity) {
  box = (GstVideoRectangle){box.x + outer, box.y + outer, box.w - 2 * outer, box.h - 2 * outer};
  int line = inner - outer;
  if (MIN(box.w, box.h) <= 2 * line) {
    fill_pixels(canvas, box, colour, opacity);
    return;
  }
  GstVideoRectangle sides[] = {{box.x, box.y, box.w, line},
                               {box.x, box.y + line, line, box.h - 2 * line},
                               {box.x + box.w - line, box.y + line, line, box.h - 2 * line},
                               {box.x, box.y + box.h - line, box.w, line}};
  for (guint i = 0; i < G_N_ELEMENTS(sides); i++)
    fill_pixels(canvas, sides[i], colour, opacity);
}

static void write_text(Canvas *canvas, Font *font, double left, double baseline, const char *text,
                       Colour colour) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  int x = canvas->visible.x + (int)lround(left * canvas->unit);
  int y = canvas->visible.y + (int)lround(baseline * canvas->unit);
  for (const char *next = valid; *next && x < canvas->clip.x + canvas->clip.w;
       next = g_utf8_next_char(next)) {
    const Glyph *glyph = gst_npp_font_get_glyph(font, g_utf8_get_char(next));
    GstVideoRectangle box = {x + glyph->box.x, y + glyph->box.y, glyph->box.w, glyph->box.h};
    if (glyph->coverage)
      gst_npp_picture_add_mark(canvas->picture,
                               (Mark){box, canvas->clip, colour, 1, glyph->coverage});
    x += glyph->advance;
  }
}

/* In the usual size. `top` is that of the line. */
static void write_line(Canvas *canvas, double left, double top, const char *text, Colour colour) {
  write_text(canvas, &canvas->fonts->text, left, top + FONT_SIZE, text, colour);
}

static double text_width(const Canvas *canvas, Font *font, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  double pixels = 0;
  for (const char *next = valid; *next; next = g_utf8_next_char(next))
    pixels += gst_npp_font_get_glyph(font, g_utf8_get_char(next))->advance;
  return pixels / canvas->unit;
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

static void draw_line(Canvas *canvas, const Line *line, double left, double top) {
  double value_width = text_width(canvas, &canvas->fonts->text, line->value);
  write_line(canvas, left, top, line->label, white);
  write_line(canvas, left + BAR_LEFT - PADDING - value_width, top, line->value, white);
  if (isnan(line->share))
    return;
  Box bar = {left + BAR_LEFT, top + 4, INNER_WIDTH - BAR_LEFT, LINE - 7};
  fill(canvas, bar, white, 0.15F);
  bar.width *= CLAMP(line->share, 0, 1);
  fill(canvas, bar, line->colour, 1);
}

/* Each histogram is scaled to its own tallest bin. Only the stretch with counts gets a mark. */
static void draw_plot(Canvas *canvas, const double *columns, Colour colour, double left,
                      double bottom) {
  int width = (int)lround(INNER_WIDTH * canvas->unit);
  int height = (int)lround((PLOT_HEIGHT - PADDING) * canvas->unit);
  double tallest = 1;
  for (int i = 0; i < PLOT_COLUMNS; i++)
    tallest = MAX(tallest, columns[i]);

  /* In 255ths of a pixel. Where columns are narrower than pixels, the taller of two shows. */
  g_autofree int *heights = g_new(int, width);
  int first = width;
  int end = 0;
  for (int x = 0; x < width; x++) {
    int column = x * PLOT_COLUMNS / width;
    int last = MAX(column, (x + 1) * PLOT_COLUMNS / width - 1);
    heights[x] = (int)(255 * height * fmin(MAX(columns[column], columns[last]) / tallest, 1));
    first = heights[x] > 0 ? MIN(first, x) : first;
    end = heights[x] > 0 ? x + 1 : end;
  }
  if (first >= end)
    return;

  GstVideoRectangle box = {canvas->visible.x + (int)lround(left * canvas->unit) + first,
                           canvas->visible.y + (int)lround(bottom * canvas->unit) - height,
                           end - first, height};
  guint8 *coverage = g_atomic_rc_box_alloc((gsize)box.w * box.h);
  for (int y = 0; y < height; y++) {
    guint8 *restrict row = coverage + y * box.w;
    for (int x = 0; x < box.w; x++)
      row[x] = CLAMP(heights[first + x] - 255 * (height - 1 - y), 0, 255);
  }
  gst_npp_picture_add_mark(canvas->picture, (Mark){box, canvas->clip, colour, 0.8F, coverage});
  g_atomic_rc_box_release(coverage);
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
  Box box = {canvas->panel_x, canvas->panel_y, PANEL_WIDTH, height};
  canvas->panel_y += height + MARGIN;
  if (!begin_layer(canvas, box))
    return;

  fill(canvas, box, shade, 0.78F);
  double left = box.x + PADDING;
  double top = box.y + PADDING;
  write_line(canvas, left, top, name, amber);
  for (guint i = 0; i < panel.n_lines; i++)
    draw_line(canvas, &panel.lines[i], left, top + LINE * (i + 1));
  for (guint i = 0; i < panel.n_plots; i++)
    draw_plot(canvas, panel.plots[i].columns, panel.plots[i].colour, left,
              top + text_height + PLOT_HEIGHT);
}

/* ---- Regions ---- */

static Box region_box(const Canvas *canvas, const GstStructure *regions, guint i) {
  return (Box){integer_at(gst_structure_get_value(regions, "left"), i) / canvas->unit,
               integer_at(gst_structure_get_value(regions, "top"), i) / canvas->unit,
               integer_at(gst_structure_get_value(regions, "width"), i) / canvas->unit,
               integer_at(gst_structure_get_value(regions, "height"), i) / canvas->unit};
}

static void draw_frame(Canvas *canvas, Box box, const char *name, Colour colour, double weight) {
  canvas->clip = pixels_of(canvas, box);
  if (canvas->clip.w <= 0 || canvas->clip.h <= 0)
    return;
  int line = (int)lround(weight * canvas->unit);
  outline(canvas, canvas->clip, 0, line, colour, 1);
  /* A dark line keeps the box visible on its own colour. */
  outline(canvas, canvas->clip, line, line + (int)lround(canvas->unit), shade, 0.5F);
  if (name && box.height >= LINE) {
    double top = box.y + box.height - LINE;
    double width = text_width(canvas, &canvas->fonts->text, name) + 6;
    fill(canvas, (Box){box.x, top, width, LINE}, colour, 0.9F);
    write_line(canvas, box.x + 3, top, name, shade);
  }
}

static void draw_regions(Canvas *canvas, const char *name, const GstStructure *result) {
  const GstStructure *regions = structure_of(gst_structure_get_value(result, "regions"));
  guint count = regions ? length_of(gst_structure_get_value(regions, "name")) : 0;
  Box bounds = no_box;
  for (guint i = 0; i < count; i++)
    bounds = enclose(bounds, region_box(canvas, regions, i));
  if (!begin_layer(canvas, bounds))
    return;
  for (guint i = 0; i < count; i++) {
    gboolean moving = is_true(entry_of(regions, "moving", i));
    gboolean is_named = moving || count <= MAX_NAMES;
    draw_frame(canvas, region_box(canvas, regions, i),
               is_named ? text_of(entry_of(regions, "name", i)) : NULL, moving ? amber : cyan,
               moving ? 3 : 1);
  }
}

/* ---- Where nppwatch looks ---- */

/* Each rectangle is four entries. Those of `roi` are an array, and the others bytes. */
static Box box_at(const Canvas *canvas, const GValue *rectangles, guint i) {
  return (Box){integer_at(rectangles, 4 * i) / canvas->unit,
               integer_at(rectangles, 4 * i + 1) / canvas->unit,
               integer_at(rectangles, 4 * i + 2) / canvas->unit,
               integer_at(rectangles, 4 * i + 3) / canvas->unit};
}

static void tint(Canvas *canvas, const GValue *rectangles, Colour colour, float opacity) {
  Box bounds = no_box;
  guint count = 0;
  for (Box box; !isnan((box = box_at(canvas, rectangles, count)).height); count++)
    bounds = enclose(bounds, box);
  if (!begin_layer(canvas, bounds))
    return;
  for (guint i = 0; i < count; i++)
    fill(canvas, box_at(canvas, rectangles, i), colour, opacity);
}

static void draw_view(Canvas *canvas, const char *name, const GstStructure *result) {
  tint(canvas, gst_structure_get_value(result, "lost"), alarm_red, 0.4F);
  tint(canvas, gst_structure_get_value(result, "excluded"), slate, 0.6F);
  Box roi = box_at(canvas, gst_structure_get_value(result, "roi"), 0);
  GstVideoRectangle pixels = pixels_of(canvas, roi);
  if ((pixels.w < canvas->visible.w || pixels.h < canvas->visible.h) && begin_layer(canvas, roi))
    draw_frame(canvas, roi, "roi", white, 1);
}

/* ---- Open events, down the right side ---- */

static void draw_events(Canvas *canvas, const char *name, const GstStructure *result) {
  for (guint i = 0; i < length_of(gst_structure_get_value(result, "events")); i++) {
    const char *event = text_of(entry_of(result, "events", i));
    Box box = {canvas->visible.w / canvas->unit - MARGIN - BANNER_WIDTH, canvas->banner_y,
               BANNER_WIDTH, BANNER_HEIGHT};
    canvas->banner_y += BANNER_HEIGHT + MARGIN;
    if (!begin_layer(canvas, box))
      return;
    gboolean is_fault = !g_str_equal(event, "motion");
    fill(canvas, box, is_fault ? alarm_red : amber, 0.92F);
    Font *font = &canvas->fonts->banner;
    write_text(canvas, font, box.x + (BANNER_WIDTH - text_width(canvas, font, event)) / 2,
               box.y + BANNER_FONT_SIZE, event, is_fault ? white : shade);
  }
}

GArray *gst_npp_overlay_draw(const GstStructure *results, const GstVideoRectangle *visible,
                             Fonts *fonts) {
  /* From the bottom layer to the top. */
  static void (*const parts[])(Canvas *, const char *, const GstStructure *) = {
      draw_view, draw_regions, draw_panel, draw_events};
  /* Below 0.75 pixels a unit, text could not be read. */
  double unit = fmax(fmin(visible->w / 640.0, visible->h / 360.0), 0.75);
  gst_npp_font_set_size(&fonts->text, FONT_SIZE * unit);
  gst_npp_font_set_size(&fonts->banner, BANNER_FONT_SIZE * unit);
  Canvas canvas = {gst_npp_picture_new(), fonts, *visible, *visible, unit, MARGIN, MARGIN, MARGIN};
  for (guint part = 0; part < G_N_ELEMENTS(parts); part++) {
    for (int i = 0; i < gst_structure_n_fields(results); i++) {
      const char *name = gst_structure_nth_field_name(results, i);
      const GstStructure *result = structure_of(gst_structure_get_value(results, name));
      if (result)
        parts[part](&canvas, name, result);
    }
  }
  return canvas.picture;
}
