#include "tests/elements/oracle.h"

#include <math.h>

GstBuffer *oracle_random_frame(GRand *random, const GstVideoInfo *info) {
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
  int strides[GST_VIDEO_MAX_PLANES] = {0};
  gsize size = 0;
  /* GStreamer's unpack functions read whole words. */
  int step = GST_VIDEO_INFO_COMP_DEPTH(info, 0) > 8 ? 2 : 1;
  for (guint plane = 0; plane < GST_VIDEO_INFO_N_PLANES(info); plane++) {
    offsets[plane] = size + (gsize)step * g_rand_int_range(random, 0, 20);
    strides[plane] = info->stride[plane] + step * g_rand_int_range(random, 0, 20);
    size = offsets[plane] + (gsize)strides[plane] * info->height;
  }
  guint8 *bytes = g_malloc(size + 1);
  for (gsize i = 0; i < size; i++)
    bytes[i] = g_rand_int(random);
  GstBuffer *frame = gst_buffer_new_wrapped(bytes, size);
  gst_buffer_add_video_meta_full(frame, 0, GST_VIDEO_INFO_FORMAT(info), info->width, info->height,
                                 GST_VIDEO_INFO_N_PLANES(info), offsets, strides);
  return frame;
}

Unpacked oracle_unpack(GstBuffer *frame, const GstVideoInfo *info) {
  const GstVideoFormatInfo *format = info->finfo;
  Unpacked unpacked = {format, info->width, info->height,
                       g_malloc_n((gsize)info->width * info->height, sizeof *unpacked.pixels)};
  GstVideoFrame mapped;
  g_assert_true(gst_video_frame_map(&mapped, info, frame, GST_MAP_READ));
  gboolean is_wide = gst_video_format_get_info(format->unpack_format)->depth[0] == 16;
  guint16 *row = g_new(guint16, 4 * (info->width + 2));
  for (int y = 0; y < info->height; y++) {
    format->unpack_func(format, GST_VIDEO_PACK_FLAG_TRUNCATE_RANGE, row, mapped.data,
                        mapped.info.stride, 0, y, info->width);
    for (int x = 0; x < info->width; x++) {
      for (int c = 0; c < 4; c++) {
        int at = 4 * x + (c + 1) % 4; /* alpha comes first */
        unpacked.pixels[y * info->width + x][c] =
            is_wide ? row[at] >> (16 - format->depth[0]) : ((guint8 *)row)[at];
      }
    }
  }
  g_free(row);
  gst_video_frame_unmap(&mapped);
  return unpacked;
}

static GstMemory *random_plane(GRand *random, Unpacked *unpacked, int c, int *stride) {
  const GstVideoFormatInfo *format = unpacked->format;
  int step = format->pixel_stride[c];
  int columns = ((unpacked->width - 1) >> format->w_sub[c]) + 1;
  int rows = ((unpacked->height - 1) >> format->h_sub[c]) + 1;
  *stride = step * (columns + g_rand_int_range(random, 0, 20));
  gsize size = (gsize)*stride * (rows - 1) + (gsize)step * columns;
  guint8 *bytes = g_malloc0(size);
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < columns; x++) {
      int value = g_rand_int_range(random, 0, 1 << format->depth[0]);
      unpacked->pixels[(y << format->h_sub[c]) * unpacked->width + (x << format->w_sub[c])][c] =
          value;
      for (int i = 0; i < step; i++)
        bytes[y * *stride + x * step + i] =
            value >> 8 * (GST_VIDEO_FORMAT_INFO_IS_LE(format) ? i : step - 1 - i);
    }
  }
  return gst_memory_new_wrapped(0, bytes, size, 0, size, bytes, g_free);
}

GstBuffer *oracle_random_planes(GRand *random, const GstVideoFormatInfo *format, int width,
                                int height, Unpacked *unpacked) {
  *unpacked = (Unpacked){format, width, height,
                         g_malloc0_n((gsize)width * height, sizeof *unpacked->pixels)};
  GstBuffer *frame = gst_buffer_new();
  gsize offsets[GST_VIDEO_MAX_PLANES] = {0};
  int strides[GST_VIDEO_MAX_PLANES] = {0};
  for (guint plane = 0; plane < format->n_planes; plane++) {
    int components[GST_VIDEO_MAX_COMPONENTS];
    gst_video_format_info_component(format, plane, components);
    offsets[plane] = gst_buffer_get_size(frame);
    gst_buffer_append_memory(frame, random_plane(random, unpacked, components[0], &strides[plane]));
  }
  gst_buffer_add_video_meta_full(frame, 0, format->format, width, height, format->n_planes, offsets,
                                 strides);
  return frame;
}

static gboolean contains(GstVideoRectangle rectangle, int x, int y) {
  return x >= rectangle.x && x < rectangle.x + rectangle.w && y >= rectangle.y &&
         y < rectangle.y + rectangle.h;
}

/* Whether the sample whose first pixel is (left, top) covers a visible pixel of the rectangle, and
 * one that is not excluded. */
static gboolean counts(const Question *question, GstVideoRectangle rectangle, int c, int left,
                       int top) {
  const GstVideoFormatInfo *format = question->frame->format;
  GstVideoRectangle crop = question->crop;
  gboolean is_inside = FALSE, is_kept = FALSE;
  for (int y = top; y < top + (1 << format->h_sub[c]); y++) {
    for (int x = left; x < left + (1 << format->w_sub[c]); x++) {
      gboolean is_excluded = !contains(crop, x, y);
      is_inside |= !is_excluded && contains(rectangle, x - crop.x, y - crop.y);
      for (guint i = 0; i < question->n_excluded; i++)
        is_excluded |= contains(question->excluded[i], x - crop.x, y - crop.y);
      is_kept |= !is_excluded;
    }
  }
  return is_inside && is_kept;
}

static void set(GstStructure *answer, char letter, const char *name, double value) {
  g_autofree char *field = letter ? g_strdup_printf("%c-%s", letter, name) : g_strdup(name);
  gst_structure_set(answer, field, G_TYPE_DOUBLE, value, NULL);
}

static int compare_values(gconstpointer a, gconstpointer b) {
  return *(const int *)a - *(const int *)b;
}

static void set_histogram(GstStructure *answer, const Question *question, char letter,
                          const int *values, guint count) {
  GValue histogram = G_VALUE_INIT;
  gst_value_array_init(&histogram, question->bins);
  guint outside = count;
  for (guint bin = 0; bin < question->bins; bin++) {
    int inside = 0;
    for (guint i = 0; i < count; i++)
      inside += values[i] >= question->levels[bin] && values[i] < question->levels[bin + 1];
    gst_value_array_append_value(&histogram, &(GValue){G_TYPE_INT, {{.v_int = inside}}});
    outside -= inside;
  }
  g_autofree char *field = g_strdup_printf("%c-histogram", letter);
  gst_structure_take_value(answer, field, &histogram);
  set(answer, letter, "outside", outside);
}

static int percentile(const int *sorted, guint count, guint percent) {
  return sorted[(count * percent + 99) / 100 - 1];
}

static void set_values(GstStructure *answer, const Question *question, char letter, GArray *list) {
  g_array_sort(list, compare_values);
  guint count = list->len;
  const int *values = count ? &g_array_index(list, int, 0) : &(int){0};
  double sum = 0, squares = 0, spread = 0;
  for (guint i = 0; i < count; i++) {
    sum += values[i];
    squares += (double)values[i] * values[i];
  }
  for (guint i = 0; i < count; i++)
    spread += pow(values[i] - sum / count, 2);
  guint n = MAX(count, 1);
  double samples = count ? (double)count : NAN;
  set(answer, letter, "count", count);
  set(answer, letter, "sum", sum);
  set(answer, letter, "mean", sum / samples);
  set(answer, letter, "l1", sum);
  set(answer, letter, "l2", count ? sqrt(squares) : NAN);
  set(answer, letter, "rms", sqrt(squares / samples));
  set(answer, letter, "stddev", sqrt(spread / samples));
  set(answer, letter, "min", values[0]);
  set(answer, letter, "max", values[n - 1]);
  set(answer, letter, "inf", values[n - 1]);
  set(answer, letter, "p10", percentile(values, n, 10));
  set(answer, letter, "median", percentile(values, n, 50));
  set(answer, letter, "p90", percentile(values, n, 90));
  set_histogram(answer, question, letter, values, count);
}

typedef struct {
  double count, sum, squares, largest;
} Differences;

static void set_differences(GstStructure *answer, char letter, Differences d, guint depth) {
  double count = d.count ? d.count : NAN;
  set(answer, letter, "mae", d.sum / count);
  set(answer, letter, "mse", d.squares / count);
  set(answer, letter, "psnr", 20 * log10(((1 << depth) - 1) / sqrt(d.squares / count)));
  if (!letter)
    return;
  set(answer, letter, "diff-l1", d.sum);
  set(answer, letter, "diff-l2", d.count ? sqrt(d.squares) : NAN);
  set(answer, letter, "diff-inf", d.largest);
}

static void add_difference(Differences *d, double difference) {
  *d = (Differences){d->count + 1, d->sum + difference, d->squares + difference * difference,
                     MAX(d->largest, difference)};
}

GstStructure *oracle_answer(const Question *question, GstVideoRectangle rectangle) {
  const Unpacked *frame = question->frame;
  const Unpacked *reference = question->reference ? question->reference : frame;
  const GstVideoFormatInfo *format = frame->format;
  GstStructure *answer = gst_structure_new_empty("answer");
  Differences all = {0};
  for (int c = 0; question->letters[c]; c++) {
    if (question->letters[c] == ' ')
      continue;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(int));
    Differences own = {0};
    for (int y = 0; y < frame->height; y += 1 << format->h_sub[c]) {
      for (int x = 0; x < frame->width; x += 1 << format->w_sub[c]) {
        if (!counts(question, rectangle, c, x, y))
          continue;
        int value = frame->pixels[y * frame->width + x][c];
        int difference = abs(value - reference->pixels[y * frame->width + x][c]);
        g_array_append_val(values, value);
        add_difference(&own, difference);
        add_difference(&all, difference);
      }
    }
    set_values(answer, question, question->letters[c], values);
    if (question->reference)
      set_differences(answer, question->letters[c], own, format->depth[0]);
  }
  if (question->reference)
    set_differences(answer, 0, all, format->depth[0]);
  return answer;
}
