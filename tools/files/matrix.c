#include "tools/files/matrix.h"

#include <math.h>

#include "tools/files/plane.h"

/* Chroma is within 2^15 of its middle and each pair of factors is below 1.3, so sums fit an int. */
#define FRACTION_BITS 14

typedef struct {
  double red, blue;
} Weights;

/* What a step of one chroma component adds to luma, and becomes in both. */
typedef struct {
  int y, u, v;
} Factors;

/* FFmpeg numbers the matrices as the ISO standard does. */
static gboolean get_weights(enum AVColorSpace matrix, Weights *weights) {
  return matrix != AVCOL_SPC_BT2020_CL &&
         gst_video_color_matrix_get_Kr_Kb(gst_video_color_matrix_from_iso(matrix), &weights->red,
                                          &weights->blue);
}

gboolean matrix_differs(enum AVColorSpace from, enum AVColorSpace to) {
  Weights a;
  Weights b;
  return get_weights(from, &a) && get_weights(to, &b) && (a.red != b.red || a.blue != b.blue);
}

/* Gray is the same under every matrix, so luma takes no part. */
static Factors factors_of(double u, double v, Weights from, Weights to, double luma_per_chroma) {
  double red = 2 * (1 - from.red) * v;
  double blue = 2 * (1 - from.blue) * u;
  double green = -(from.red * red + from.blue * blue) / (1 - from.red - from.blue);
  double luma = to.red * red + (1 - to.red - to.blue) * green + to.blue * blue;
  const double one = 1 << FRACTION_BITS;
  return (Factors){(int)lround(one * luma * luma_per_chroma),
                   (int)lround(one * (blue - luma) / (2 * (1 - to.blue))),
                   (int)lround(one * (red - luma) / (2 * (1 - to.red)))};
}

static int add_rounded(int base, int fraction, int peak) {
  return CLAMP(base + ((fraction + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS), 0, peak);
}

static void apply(const AVFrame *from, AVFrame *to, Factors of_u, Factors of_v) {
  Samples samples = format_get_samples(from->format);
  const int middle = 1 << (samples.depth - 1);
  const int peak = 2 * middle - 1;
  const Plane in[] = {plane_of(from, 0), plane_of(from, 1), plane_of(from, 2)};
  const Plane out[] = {plane_of(to, 0), plane_of(to, 1), plane_of(to, 2)};
  for (int y = 0; y < in[0].height; y++) {
    for (int x = 0; x < in[0].width; x++) {
      int u = plane_get(in[1], x >> samples.x_shift, y >> samples.y_shift) - middle;
      int v = plane_get(in[2], x >> samples.x_shift, y >> samples.y_shift) - middle;
      plane_set(out[0], x, y, add_rounded(plane_get(in[0], x, y), of_u.y * u + of_v.y * v, peak));
    }
  }
  for (int y = 0; y < in[1].height; y++) {
    for (int x = 0; x < in[1].width; x++) {
      int u = plane_get(in[1], x, y) - middle;
      int v = plane_get(in[2], x, y) - middle;
      plane_set(out[1], x, y, add_rounded(middle, of_u.u * u + of_v.u * v, peak));
      plane_set(out[2], x, y, add_rounded(middle, of_u.v * u + of_v.v * v, peak));
    }
  }
}

gboolean matrix_convert(Frame *frame, enum AVColorSpace to, GError **error) {
  const AVFrame *from = frame->picture;
  Weights old = {0};
  Weights new = {0};
  get_weights(from->colorspace, &old);
  get_weights(to, &new);
  double luma_per_chroma = from->color_range == AVCOL_RANGE_JPEG ? 1 : 219.0 / 224;
  AVFrame *picture = picture_new(from, from->format, from->width, from->height, error);
  if (!picture)
    return FALSE;
  picture->colorspace = to;
  apply(from, picture, factors_of(1, 0, old, new, luma_per_chroma),
        factors_of(0, 1, old, new, luma_per_chroma));
  return frame_replace(frame, picture);
}
