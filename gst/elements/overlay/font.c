#include "gst/elements/overlay/font.h"

#include <cairo.h>
#include <math.h>

/* Labels may be in any script, so the letters kept are bounded. */
#define MAX_GLYPHS 1024

static void free_glyph(gpointer glyph) {
  g_clear_pointer(&((Glyph *)glyph)->coverage, g_atomic_rc_box_release);
  g_free(glyph);
}

void gst_npp_font_clear(Font *font) {
  g_clear_pointer(&font->glyphs, g_hash_table_unref);
}

void gst_npp_font_set_size(Font *font, double size) {
  if (font->size != size)
    gst_npp_font_clear(font);
  font->size = size;
}

static cairo_t *begin_writing(const Font *font, int width, int height) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, width, height);
  cairo_t *cairo = cairo_create(surface);
  cairo_surface_destroy(surface);
  cairo_select_font_face(cairo, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
  cairo_set_font_size(cairo, font->size);
  return cairo;
}

static guint8 *draw_coverage(const Font *font, const char *text, GstVideoRectangle box) {
  cairo_t *cairo = begin_writing(font, box.w, box.h);
  cairo_move_to(cairo, -box.x, -box.y);
  cairo_show_text(cairo, text);
  cairo_surface_t *surface = cairo_get_target(cairo);
  cairo_surface_flush(surface);
  const guint8 *rows = cairo_image_surface_get_data(surface);
  guint8 *coverage = g_atomic_rc_box_alloc0((gsize)box.w * box.h);
  for (int y = 0; rows && y < box.h; y++)
    memcpy(coverage + y * box.w, rows + y * cairo_image_surface_get_stride(surface), box.w);
  cairo_destroy(cairo);
  return coverage;
}

static Glyph *draw_glyph(const Font *font, gunichar letter) {
  char text[8] = "";
  g_unichar_to_utf8(letter, text);
  cairo_t *cairo = begin_writing(font, 0, 0);
  cairo_text_extents_t ink;
  cairo_text_extents(cairo, text, &ink);
  cairo_destroy(cairo);

  Glyph *glyph = g_new0(Glyph, 1);
  glyph->advance = (int)lround(ink.x_advance);
  glyph->box.x = (int)floor(ink.x_bearing);
  glyph->box.y = (int)floor(ink.y_bearing);
  glyph->box.w = (int)ceil(ink.x_bearing + ink.width) - glyph->box.x;
  glyph->box.h = (int)ceil(ink.y_bearing + ink.height) - glyph->box.y;
  if (glyph->box.w > 0 && glyph->box.h > 0)
    glyph->coverage = draw_coverage(font, text, glyph->box);
  return glyph;
}

const Glyph *gst_npp_font_get_glyph(Font *font, gunichar letter) {
  if (!font->glyphs)
    font->glyphs = g_hash_table_new_full(NULL, NULL, NULL, free_glyph);
  Glyph *glyph = g_hash_table_lookup(font->glyphs, GUINT_TO_POINTER(letter));
  if (glyph)
    return glyph;
  if (g_hash_table_size(font->glyphs) == MAX_GLYPHS)
    g_hash_table_remove_all(font->glyphs);
  glyph = draw_glyph(font, letter);
  g_hash_table_insert(font->glyphs, GUINT_TO_POINTER(letter), glyph);
  return glyph;
}
