/* Masks of every kind of PNG and every size, and rectangles that do not suit the frame. */
#include "tests/elements/rig.h"

#include <glib/gstdio.h>
#include <png.h>
#include <unistd.h>

typedef struct {
  int colour_type, depth;
  gboolean is_interlaced;
  gboolean hides_black; /* a kept pixel is black but transparent, not the darkest other colour */
  double gamma;         /* 0 for no such chunk */
  guint text_bytes;     /* of each of two text chunks, of which one is compressed */
} Kind;

static const Kind plain = {PNG_COLOR_TYPE_GRAY, 8};

/* A file that is removed with its name. */
typedef char MaskFile;

static void mask_file_free(MaskFile *path) {
  g_unlink(path);
  g_free(path);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(MaskFile, mask_file_free)

static void describe_png(png_structp png, png_infop info, Kind kind) {
  if (kind.colour_type == PNG_COLOR_TYPE_PALETTE) {
    png_set_PLTE(png, info, (png_color[]){{0, 0, !kind.hides_black}, {0, 0, 0}}, 2);
    if (kind.hides_black)
      png_set_tRNS(png, info, (png_byte[]){0}, 1, NULL);
  } else if (kind.hides_black && !(kind.colour_type & PNG_COLOR_MASK_ALPHA)) {
    png_set_tRNS(png, info, NULL, 0, &(png_color_16){0});
  }
  if (kind.gamma > 0)
    png_set_gAMA(png, info, kind.gamma);
  g_autofree char *text = g_strnfill(kind.text_bytes, 'a');
  png_text chunks[] = {{PNG_TEXT_COMPRESSION_zTXt, (char *)"Comment", text},
                       {PNG_TEXT_COMPRESSION_NONE, (char *)"Comment", text}};
  png_set_text(png, info, chunks, kind.text_bytes ? 2 : 0);
}

/* Every value is 0 or 1, and samples of under 8 bits take a byte each. */
static void paint(guint8 *pixel, Kind kind, size_t pixel_bytes, gboolean is_kept) {
  size_t alpha_bytes = kind.colour_type & PNG_COLOR_MASK_ALPHA ? kind.depth / 8 : 0;
  memset(pixel, 0, pixel_bytes);
  if (kind.colour_type == PNG_COLOR_TYPE_PALETTE)
    *pixel = !is_kept;
  else
    pixel[pixel_bytes - alpha_bytes - 1] = is_kept && !kind.hides_black;
  if (alpha_bytes)
    pixel[pixel_bytes - 1] = !(is_kept && kind.hides_black);
}

/* `drawing` is `columns` characters a row, with '#' for black. Each fills a block of the file. */
static MaskFile *write_mask(Kind kind, int width, int height, const char *drawing, int columns) {
  char *path;
  FILE *file = fdopen(g_file_open_tmp("mask-XXXXXX.png", &path, NULL), "wb");
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, file);
  png_set_compression_level(png, 1);
  png_set_IHDR(png, info, width, height, kind.depth, kind.colour_type, kind.is_interlaced, 0, 0);
  describe_png(png, info, kind);
  png_write_info(png, info);
  png_set_packing(png);

  size_t pixel_bytes = png_get_channels(png, info) * (kind.depth == 16 ? 2 : 1);
  int rows = (int)strlen(drawing) / columns;
  g_autofree guint8 *pixels = g_malloc_n((size_t)rows * width, pixel_bytes);
  for (int i = 0; i < rows * width; i++)
    paint(pixels + i * pixel_bytes, kind, pixel_bytes,
          drawing[i / width * columns + i % width * columns / width] != '#');
  for (int pass = png_set_interlace_handling(png); pass > 0; pass--) {
    for (int y = 0; y < height; y++)
      png_write_row(png, pixels + (size_t)(y * rows / height) * width * pixel_bytes);
  }
  png_write_end(png, NULL);
  png_destroy_write_struct(&png, &info);
  fail_unless(fclose(file) == 0);
  return path;
}

/* On a frame of `columns` by `rows` cells, each `scale` pixels a side. */
static void assert_masks_as_drawn(const char *path, const char *drawing, int columns, int scale) {
  int rows = (int)strlen(drawing) / columns;
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum grid=%dx%d mask=\"%s\"", columns, rows, path);
  feed_set_format(&rig->frames, "GRAY8", columns * scale, rows * scale);
  const GValue *counts = gst_structure_get_value(regions_of(rig_measure_flat(rig, 1)), "y-count");
  for (guint i = 0; drawing[i]; i++)
    g_assert_cmpuint(g_value_get_uint64(gst_value_array_get_value(counts, i)), ==,
                     drawing[i] == '#' ? 0 : scale * scale);
}

static char *draw_at_random(GRand *random, int cells) {
  char *drawing = g_strnfill(cells, '.');
  for (int i = 0; i < cells; i++)
    drawing[i] = g_rand_boolean(random) ? '#' : '.';
  return drawing;
}

GST_START_TEST(every_kind_of_png_of_zeros_and_ones_masks_as_drawn_at_any_scale) {
  static const int kinds[][2] = {
      {PNG_COLOR_TYPE_GRAY, 1},    {PNG_COLOR_TYPE_GRAY, 2},    {PNG_COLOR_TYPE_GRAY, 4},
      {PNG_COLOR_TYPE_GRAY, 8},    {PNG_COLOR_TYPE_GRAY, 16},   {PNG_COLOR_TYPE_PALETTE, 1},
      {PNG_COLOR_TYPE_PALETTE, 2}, {PNG_COLOR_TYPE_PALETTE, 4}, {PNG_COLOR_TYPE_PALETTE, 8},
      {PNG_COLOR_TYPE_RGB, 8},     {PNG_COLOR_TYPE_RGB, 16},    {PNG_COLOR_TYPE_GA, 8},
      {PNG_COLOR_TYPE_GA, 16},     {PNG_COLOR_TYPE_RGBA, 8},    {PNG_COLOR_TYPE_RGBA, 16}};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < G_N_ELEMENTS(kinds) * 8; i++) {
    Kind kind = {kinds[i / 8][0], kinds[i / 8][1], i & 1, (i & 2) != 0, i & 4 ? 0.1 : 0};
    int columns = g_rand_int_range(random, 1, 14);
    int rows = g_rand_int_range(random, 1, 14);
    int scale = g_rand_int_range(random, 1, 4);
    g_autofree char *drawing = draw_at_random(random, columns * rows);
    g_autoptr(MaskFile) path = write_mask(kind, columns * scale, rows * scale, drawing, columns);
    /* With no alpha of its own, a pixel is transparent by its colour, and so is all black. */
    if (kind.hides_black &&
        (kind.colour_type == PNG_COLOR_TYPE_GRAY || kind.colour_type == PNG_COLOR_TYPE_RGB))
      memset(drawing, '.', strlen(drawing));
    for (int frame_scale = 1; frame_scale <= 3; frame_scale++)
      assert_masks_as_drawn(path, drawing, columns, frame_scale);
  }
}
GST_END_TEST

GST_START_TEST(a_mask_follows_a_camera_to_its_substreams) {
  g_autoptr(MaskFile) path = write_mask(plain, 1920, 1080, "#...", 2);
  g_autoptr(Rig) rig = rig_new(PATH, "nppsum grid=2x2 mask=\"%s\"", path);
  static const int sizes[][2] = {{1920, 1080}, {704, 576}, {640, 480}, {352, 240}, {2560, 1440}};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
    int quarter = sizes[i][0] * sizes[i][1] / 4;
    feed_set_format(&rig->frames, "NV12", sizes[i][0], sizes[i][1]);
    const GstStructure *result = rig_measure_flat(rig, 1);
    assert_fields(regions_of(result), "y-count=<0,%d,%d,%d>", quarter, quarter, quarter);
    assert_fields(result, "u-count=%d", 3 * quarter / 4);
  }
}
GST_END_TEST

GST_START_TEST(a_mask_at_the_size_limit_is_read) {
  g_autoptr(MaskFile) path = write_mask((Kind){PNG_COLOR_TYPE_GRAY, 1}, 32768, 32768, "#..#", 2);
  assert_masks_as_drawn(path, "#..#", 2, 8);
}
GST_END_TEST

/* libpng refuses to hold a chunk of over 8 MB. */
GST_START_TEST(text_of_any_length_is_skipped) {
  g_autoptr(MaskFile) path =
      write_mask((Kind){PNG_COLOR_TYPE_GRAY, 8, .text_bytes = 9000000}, 2, 2, "#..#", 2);
  assert_masks_as_drawn(path, "#..#", 2, 1);
}
GST_END_TEST

static void assert_refused(const char *path, const char *pattern) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "nppsum mask=\"%s\"", path);
  feed_set_format(&rig->frames, "GRAY8", 4, 4);
  feed_push(&rig->frames, feed_flat_frame(&rig->frames, 1));
  rig_expect(rig, GST_MESSAGE_ERROR, pattern);
}

GST_START_TEST(a_file_that_is_no_mask_is_refused_with_its_cause) {
  g_autoptr(MaskFile) path = write_mask(plain, 32769, 1, "#", 1);
  assert_refused(path, "The mask *.png is 32769x1, and the limit is 32768 a side");
  fail_unless(g_file_set_contents(path, "\xff\xd8\xff\xe0 a JPEG", -1, NULL));
  assert_refused(path, "Could not read the mask *: Not a PNG file");
  assert_refused(g_get_tmp_dir(), "Could not read the mask *: Is a directory");

  g_autoptr(MaskFile) unfinished = write_mask(plain, 640, 360, "#..#", 2);
  fail_unless(truncate(unfinished, 100) == 0);
  assert_refused(unfinished, "Could not read the mask *: The file ends too soon");
}
GST_END_TEST

/* Of a frame of 64x36. */
static void assert_warns_once(const char *element, const char *pattern) {
  g_autoptr(Rig) rig = rig_new(PATH_CPU, "%s", element);
  feed_set_format(&rig->frames, "GRAY8", 64, 36);
  feed_push_flat(&rig->frames, 1);
  g_object_set(rig->element, "attach-meta", TRUE, NULL);
  feed_push_flat(&rig->frames, 1);
  if (pattern)
    rig_expect(rig, GST_MESSAGE_WARNING, pattern);
  fail_unless_equals_int(rig_count(rig, GST_MESSAGE_WARNING), 0);
}

GST_START_TEST(rectangles_that_do_not_suit_the_frame_are_named_once) {
  static const char *const cases[][2] = {
      {"nppsum roi=64,0,8,8",
       "The frame is 64x36; roi 64,0,8,8 lies outside the frame, so nothing is measured there"},
      {"nppsum roi=-9,0,8,8", "*roi -9,0,8,8 lies outside*"},
      {"nppsum roi=1,1,0,8", "*roi 1,1,0,8 is empty, so nothing*"},
      {"nppsum roi=60,30,40,40", "*roi 60,30,40,40 lies mostly outside the frame"},
      {"nppsum roi=0,0,8,8 exclude=\"0,0,4,8;4,0,4,8\"", "*roi 0,0,8,8 is wholly left out*"},
      {"nppwatch exclude=0,0,64,36", "*64x36; exclude and mask leave nothing to measure"},
      {"nppwatch roi=64,0,8,8", "*outside the frame, so the whole frame is watched instead"},
      {"nppwatch roi=64,0,8,8 exclude=0,0,64,36", "*outside the frame; exclude and mask leave*"},
      {"nppwatch exclude=100,0,8,8", "*64x36; exclude 100,0,8,8 lies outside the frame"},
      {"nppwatch exclude=0,0,8,8 regions=\"in=8,8,8,8;door=0,36,8,8;clock=0,0,4,4\"",
       "*64x36; region door=0,36,8,8 lies outside the frame; region clock=0,0,4,4 is wholly*"},
      {"nppsum exclude=\"99,0,1,1;99,1,1,1;99,2,1,1;99,3,1,1;99,4,1,1;99,5,1,1;99,6,1,1;99,7,1,1;"
       "99,8,1,1;99,9,1,1\"",
       "*exclude 99,7,1,1 lies outside the frame; 2 more rectangles*"},
      {"nppsum roi=0,0,70,40 exclude=60,0,6,6 regions=\"edge=-2,0,8,8\" grid=99x2", NULL},
      {"nppwatch", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_warns_once(cases[i][0], cases[i][1]);
}
GST_END_TEST

GST_START_TEST(a_mask_that_does_not_suit_the_frame_is_named_once) {
  static const struct {
    int width, height;
    const char *drawing, *warning;
  } cases[] = {
      {36, 64, "#.", "The frame is 64x36; the mask *.png is 36x64, another shape*"},
      {704, 576, "#.", NULL},
      {64, 36, ".#", "*roi 32,0,32,36 is wholly left out by exclude and mask, so nothing*"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(MaskFile) path =
        write_mask(plain, cases[i].width, cases[i].height, cases[i].drawing, 2);
    g_autofree char *element = g_strdup_printf("nppwatch roi=32,0,32,36 mask=\"%s\"", path);
    assert_warns_once(element, cases[i].warning);
  }
}
GST_END_TEST

GST_START_TEST(a_camera_that_shrinks_away_from_its_roi_is_still_watched) {
  g_autoptr(Rig) rig = rig_new(PATH, "nppwatch roi=100,60,20,10 min-duration=0");
  feed_set_format(&rig->frames, "GRAY8", 128, 72);
  feed_push_flat(&rig->frames, 255);
  feed_set_format(&rig->frames, "GRAY8", 64, 36);
  assert_fields(rig_result(rig), "event=bright, state=start");
  assert_fields(rig_result(rig), "event=bright, state=end");
  feed_push_flat(&rig->frames, 0);
  rig_expect(rig, GST_MESSAGE_WARNING, "The frame is 64x36; roi 100,60,20,10 lies outside*");
  assert_fields(rig_result(rig), "event=black, state=start, frame=1");
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, every_kind_of_png_of_zeros_and_ones_masks_as_drawn_at_any_scale);
  add_on_every_path(tests, a_mask_follows_a_camera_to_its_substreams);
  tcase_add_test(tests, a_mask_at_the_size_limit_is_read);
  tcase_add_test(tests, text_of_any_length_is_skipped);
  tcase_add_test(tests, a_file_that_is_no_mask_is_refused_with_its_cause);
  tcase_add_test(tests, rectangles_that_do_not_suit_the_frame_are_named_once);
  tcase_add_test(tests, a_mask_that_does_not_suit_the_frame_is_named_once);
  add_on_every_path(tests, a_camera_that_shrinks_away_from_its_roi_is_still_watched);
}

RIG_MAIN("masks", add_tests)
