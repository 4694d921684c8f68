/* Letters at one size, each drawn by Cairo when it is first asked for. */
#pragma once

#include <gst/video/video.h>

typedef struct {
  GstVideoRectangle box; /* from the pen, which is on the baseline */
  int advance;
  guint8 *coverage; /* as a Mark's; NULL for a blank */
} Glyph;

/* All zero at first. */
typedef struct {
  double size; /* pixels */
  GHashTable *glyphs;
} Font;

void gst_npp_font_clear(Font *font);
void gst_npp_font_set_size(Font *font, double size);

/* Valid until the next call. */
const Glyph *gst_npp_font_get_glyph(Font *font, gunichar letter);
