/* libpng's simplified reader will not do. It corrects gamma, which makes black of dark 16-bit
 * values, inflates every text chunk, and needs the whole picture in memory. */
#include "gst/video/mask-file.h"

#include "gst/failure.h"
#include <errno.h>
#include <png.h>

typedef struct {
  const char *path;
  GError **error;
  FILE *file;
  png_structp png;
  png_infop info;
  size_t width, height;
  size_t pixel_bytes, colour_bytes; /* any further bytes of a pixel are its alpha */
  guint8 *row;
  size_t *columns; /* the picture's column under each of the frame's */
} Reader;

/* The pixels of one pass over the picture: every (1 << shift)th, from a first one on. */
typedef struct {
  size_t left, top;
  guint x_shift, y_shift;
} Pass;

static void reader_clear(Reader *reader) {
  png_destroy_read_struct(&reader->png, &reader->info, NULL);
  g_clear_pointer(&reader->file, fclose);
  g_free(reader->row);
  g_free(reader->columns);
}

static gboolean refuse(const Reader *reader, const char *cause) {
  return GST_NPP_FAIL(reader->error, RESOURCE, OPEN_READ, "Could not read the mask %s as a PNG: %s",
                      reader->path, cause);
}

static void on_png_error(png_structp png, const char *message) {
  const Reader *reader = png_get_error_ptr(png);
  if (ferror(reader->file))
    refuse(reader, g_strerror(errno));
  else
    refuse(reader, feof(reader->file) ? "The file ends too soon" : message);
  png_longjmp(png, 1);
}

static void on_png_warning(png_structp png, const char *message) {}

static gboolean read_header(Reader *reader) {
  png_structp png = reader->png;
  png_init_io(png, reader->file);
  /* Skips, unread and whatever its length, every chunk that does not hold pixels or their alpha. */
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_chunk_malloc_max(png, 0);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(png, reader->info);
  reader->width = png_get_image_width(png, reader->info);
  reader->height = png_get_image_height(png, reader->info);
  if (MAX(reader->width, reader->height) > GST_NPP_MAX_SIZE)
    return GST_NPP_BAD_SETTING(reader->error, "The mask %s is %zux%zu, and the limit is %d a side",
                               reader->path, reader->width, reader->height, GST_NPP_MAX_SIZE);

  /* Leaves gray or RGB, with or without alpha, of 8 or 16 bits. */
  png_set_expand(png);
  png_read_update_info(png, reader->info);
  size_t sample_bytes = png_get_bit_depth(png, reader->info) / 8;
  gboolean is_colour = png_get_color_type(png, reader->info) & PNG_COLOR_MASK_COLOR;
  reader->pixel_bytes = sample_bytes * png_get_channels(png, reader->info);
  reader->colour_bytes = sample_bytes * (is_colour ? 3 : 1);
  return TRUE;
}

/* A transparent pixel is not black, whatever colour it hides, so that black may be painted on an
 * empty layer. */
static gboolean is_black(const Reader *reader, const guint8 *pixel) {
  size_t zeros = 0;
  while (zeros < reader->pixel_bytes && pixel[zeros] == 0)
    zeros++;
  gboolean has_alpha = reader->pixel_bytes > reader->colour_bytes;
  return zeros >= reader->colour_bytes && !(has_alpha && zeros == reader->pixel_bytes);
}

/* The picture's row or column under the centre of the frame's. */
static size_t under(size_t position, size_t frame_size, size_t picture_size) {
  return (2 * position + 1) * picture_size / (2 * frame_size);
}

static void apply_row(const Reader *reader, Pass pass, guint8 *kept, size_t width) {
  size_t phase = ((size_t)1 << pass.x_shift) - 1;
  for (size_t x = 0; x < width; x++) {
    size_t column = reader->columns[x];
    if ((column & phase) == pass.left &&
        is_black(reader, reader->row + (column >> pass.x_shift) * reader->pixel_bytes))
      kept[x] = 0;
  }
}

static void apply_pass(const Reader *reader, Pass pass, GstNppMaskPlane *plane, size_t width) {
  /* The file holds no rows for a pass with no columns. */
  if (pass.left >= reader->width)
    return;
  size_t y = 0;
  for (size_t row = pass.top; row < reader->height; row += (size_t)1 << pass.y_shift) {
    png_read_row(reader->png, reader->row, NULL);
    for (; y < plane->height && under(y, plane->height, reader->height) <= row; y++) {
      if (under(y, plane->height, reader->height) == row)
        apply_row(reader, pass, plane->data + y * plane->stride, width);
    }
  }
}

static void apply_picture(Reader *reader, GstNppMaskPlane *plane, size_t width) {
  reader->row = g_malloc(reader->width * reader->pixel_bytes);
  reader->columns = g_new(size_t, width);
  for (size_t x = 0; x < width; x++)
    reader->columns[x] = under(x, width, reader->width);

  if (png_get_interlace_type(reader->png, reader->info) == PNG_INTERLACE_NONE) {
    apply_pass(reader, (Pass){0}, plane, width);
    return;
  }
  for (int i = 0; i < PNG_INTERLACE_ADAM7_PASSES; i++) {
    Pass pass = {PNG_PASS_START_COL(i), PNG_PASS_START_ROW(i), PNG_PASS_COL_SHIFT(i),
                 PNG_PASS_ROW_SHIFT(i)};
    apply_pass(reader, pass, plane, width);
  }
}

/* libpng fails by jumping back here, so all that needs freeing belongs to the caller's reader. */
static gboolean read_png(Reader *reader, GstNppMaskPlane *plane, size_t width) {
  reader->file = fopen(reader->path, "rbe");
  if (!reader->file)
    return refuse(reader, g_strerror(errno));
  reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, on_png_error, on_png_warning);
  reader->info = png_create_info_struct(reader->png);
  if (!reader->info)
    return refuse(reader, g_strerror(ENOMEM));
  if (setjmp(png_jmpbuf(reader->png)))
    return FALSE;
  if (!read_header(reader))
    return FALSE;
  apply_picture(reader, plane, width);
  return TRUE;
}

gboolean gst_npp_mask_file_apply(GstNppMask *mask, size_t width, const char *path, GError **error) {
  Reader reader = {path, error};
  gboolean is_read = read_png(&reader, &mask->planes[0], width);
  mask->file_width = (int)reader.width;
  mask->file_height = (int)reader.height;
  reader_clear(&reader);
  return is_read;
}
