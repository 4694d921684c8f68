#include "gst/elements/overlay/paint.h"

#include "gst/video/formats.h"

#include <math.h>

/* Opacities count up to this, so that an 8-bit sample is blended within 16 bits. */
#define OPAQUE 256
/* Samples of a row that are blended at a time. It is a multiple of every pixel's. */
#define SPAN 1536
/* Spans are lengthened to a multiple of this, which spares the slow end of a vectorised loop. */
#define VECTOR_SAMPLES 16

typedef struct {
  GstVideoFrame frame;
  GstNppFormat format;
  int left, top;
  double red_weight, blue_weight; /* in luma */
  int offsets[GST_VIDEO_MAX_COMPONENTS], scales[GST_VIDEO_MAX_COMPONENTS];
} Target;

/* A mark's colour in one view of the frame, with each value where its samples have it. */
typedef struct {
  guint16 values[GST_NPP_MAX_COMPONENTS];
  guint16 opacities[GST_NPP_MAX_COMPONENTS]; /* 0 for a channel that is padding or another view's */
} Ink;

/* What each sample of a row is mixed with, and how strongly. */
typedef struct {
  guint16 values[SPAN], opacities[SPAN];
  int length;
} Span;

static Ink ink_of(const Target *target, guint view, const Mark *mark) {
  Colour colour = mark->colour;
  double levels[] = {colour.red, colour.green, colour.blue, 1};
  if (!GST_VIDEO_INFO_IS_RGB(&target->frame.info)) {
    levels[0] = colour.green + target->red_weight * (colour.red - colour.green) +
                target->blue_weight * (colour.blue - colour.green);
    levels[1] = (colour.blue - levels[0]) / (2 * (1 - target->blue_weight));
    levels[2] = (colour.red - levels[0]) / (2 * (1 - target->red_weight));
  }
  Ink ink = {0};
  for (guint c = 0; c < target->format.n_components; c++) {
    const GstNppComponent *component = &target->format.components[c];
    if (component->image != view)
      continue;
    ink.values[component->channel] =
        (guint16)(lround(target->offsets[c] + target->scales[c] * levels[c])
                  << target->format.shift);
    ink.opacities[component->channel] = (guint16)lroundf(mark->opacity * OPAQUE);
  }
  return ink;
}

static void blend_bytes(guint8 *restrict samples, const Span *span) {
  for (int i = 0; i < span->length; i++) {
    guint16 change = (span->values[i] - samples[i]) * span->opacities[i] + OPAQUE / 2;
    samples[i] += change >> 8;
  }
}

/* Each byte of the value is blended where it lies in its word, so that all stays within 16 bits. */
static inline void blend_words(guint8 *restrict samples, const Span *span, guint shift,
                               gboolean swap_bytes) {
  const guint16 bits = G_MAXUINT16 << shift;
  const guint16 half = (1u << shift) / 2;
  const guint16 low_half = shift ? 0 : OPAQUE / 2;
  for (int i = 0; i < span->length; i++) {
    guint16 word;
    memcpy(&word, samples + 2 * i, sizeof word);
    word = swap_bytes ? word << 8 | word >> 8 : word;
    guint16 value = word & bits, ink = span->values[i], opacity = span->opacities[i];
    guint16 high = (value & 0xff00) + ((ink >> 8) - (value >> 8)) * opacity + half;
    guint16 low = (value << 8) + ((ink & 0xff) - (value & 0xff)) * opacity + low_half;
    word ^= value ^ ((high + (low >> 8)) & bits);
    word = swap_bytes ? word << 8 | word >> 8 : word;
    memcpy(samples + 2 * i, &word, sizeof word);
  }
}

static void blend(const GstNppFormat *format, guint8 *samples, const Span *span) {
  if (format->type == NPPSTATS_U8)
    blend_bytes(samples, span);
  else if (format->swap_bytes)
    blend_words(samples, span, format->shift, TRUE);
  else
    blend_words(samples, span, format->shift, FALSE);
}

/* A subsampled pixel takes the coverage of the first pixel that it stands for. */
static inline void cover_pixels(Span *restrict span, Ink ink, const guint8 *coverage, int pixels,
                                int channels, int step) {
  for (int x = 0; x < pixels; x++) {
    guint16 share = coverage[x * step];
    for (int c = 0; c < channels; c++)
      span->opacities[x * channels + c] = (guint16)(share * ink.opacities[c] + 255) >> 8;
  }
}

/* The loop is vectorised only where its numbers are constants. */
static void cover(Span *span, Ink ink, const guint8 *coverage, int pixels, const GstNppView *view) {
  int step = 1 << view->x_shift;
  if (view->channels == 1 && step == 1)
    cover_pixels(span, ink, coverage, pixels, 1, 1);
  else if (view->channels == 1)
    cover_pixels(span, ink, coverage, pixels, 1, step);
  else if (view->channels == 2)
    cover_pixels(span, ink, coverage, pixels, 2, step);
  else if (view->channels == 3)
    cover_pixels(span, ink, coverage, pixels, 3, step);
  else
    cover_pixels(span, ink, coverage, pixels, 4, step);
}

static void fill_span(Span *span, Ink ink, int pixels, int channels, int pixels_to_row_end) {
  int samples = pixels * channels;
  span->length = MIN(GST_ROUND_UP_N(samples, VECTOR_SAMPLES), pixels_to_row_end * channels);
  for (int c = 0; c < channels; c++) {
    for (int i = c; i < samples; i += channels) {
      span->values[i] = ink.values[c];
      span->opacities[i] = ink.opacities[c];
    }
  }
  for (int i = samples; i < span->length; i++)
    span->values[i] = span->opacities[i] = 0;
}

/* `box` is the part of the mark to paint, in the frame's pixels. */
static void paint_view(const Target *target, guint index, const Mark *mark, GstVideoRectangle box) {
  const GstNppView *view = &target->format.views[index];
  int width = GST_VIDEO_SUB_SCALE(view->x_shift, GST_VIDEO_FRAME_WIDTH(&target->frame));
  int right = GST_VIDEO_SUB_SCALE(view->x_shift, box.x + box.w);
  int bottom = GST_VIDEO_SUB_SCALE(view->y_shift, box.y + box.h);
  gssize stride = GST_VIDEO_FRAME_PLANE_STRIDE(&target->frame, view->plane);
  Ink ink = ink_of(target, index, mark);
  Span span;
  for (int x = GST_VIDEO_SUB_SCALE(view->x_shift, box.x), pixels; x < right; x += pixels) {
    pixels = MIN(right - x, SPAN / (int)view->channels);
    fill_span(&span, ink, pixels, (int)view->channels, width - x);
    guint8 *column = (guint8 *)target->frame.data[view->plane] + x * view->pixel_bytes;
    for (int y = GST_VIDEO_SUB_SCALE(view->y_shift, box.y); y < bottom; y++) {
      if (mark->coverage) {
        gssize row = (y << view->y_shift) + target->top - mark->box.y;
        int skipped = (x << view->x_shift) + target->left - mark->box.x;
        cover(&span, ink, mark->coverage + row * mark->box.w + skipped, pixels, view);
      }
      blend(&target->format, column + y * stride, &span);
    }
  }
}

static GstVideoRectangle overlap(GstVideoRectangle a, GstVideoRectangle b) {
  int x = MAX(a.x, b.x);
  int y = MAX(a.y, b.y);
  return (GstVideoRectangle){x, y, MIN(a.x + a.w, b.x + b.w) - x, MIN(a.y + a.h, b.y + b.h) - y};
}

static void paint_layer(const Target *target, const Layer *layer) {
  const GstVideoInfo *info = &target->frame.info;
  GstVideoRectangle frame = {target->left, target->top, info->width, info->height};
  for (guint i = 0; i < layer->marks->len; i++) {
    const Mark *mark = &g_array_index(layer->marks, Mark, i);
    GstVideoRectangle box = overlap(overlap(mark->box, mark->clip), frame);
    box.x -= frame.x;
    box.y -= frame.y;
    for (guint view = 0; view < target->format.n_views && box.w > 0 && box.h > 0; view++)
      paint_view(target, view, mark, box);
  }
}

gboolean gst_npp_paint(GstBuffer *buffer, const GstVideoInfo *info, int left, int top,
                       const Layer *layers, guint n_layers) {
  Target target = {
      .format = gst_npp_format_describe(info->finfo, GST_NPP_ALL_ROWS), .left = left, .top = top};
  if (!gst_video_frame_map(&target.frame, info, buffer, GST_MAP_READWRITE))
    return FALSE;
  if (!gst_video_color_matrix_get_Kr_Kb(info->colorimetry.matrix, &target.red_weight,
                                        &target.blue_weight))
    gst_video_color_matrix_get_Kr_Kb(GST_VIDEO_COLOR_MATRIX_BT709, &target.red_weight,
                                     &target.blue_weight);
  gst_video_color_range_offsets(info->colorimetry.range, info->finfo, target.offsets,
                                target.scales);
  for (guint i = 0; i < n_layers; i++)
    paint_layer(&target, &layers[i]);
  gst_video_frame_unmap(&target.frame);
  return TRUE;
}
