/* Every format, with seeded random contents, layouts and geometry, against the oracle. */
#include "tests/elements/oracle.h"
#include "tests/elements/rig.h"

#define BINS 5
#define N_EXCLUDED 2
#define N_NAMED 2

/* At least these. The tests run on all that the element lists. */
static const char promised_formats[] =
    "GRAY8 GRAY16_LE GRAY16_BE I420 YV12 Y42B Y444 NV12 NV21 NV16 NV24 I420_10LE I420_12LE "
    "I422_10LE I422_12LE Y444_10LE Y444_12LE Y444_16LE P010_10LE P012_LE P016_LE YUY2 UYVY AYUV "
    "VUYA RGB BGR RGBx BGRx xRGB xBGR RGBA BGRA ARGB ABGR ARGB64 RGBA64_LE BGRA64_LE ABGR64_LE "
    "ARGB64_LE RGBA64_BE GBR GBRA RGBP BGRP";

static GStrv list_formats(void) {
  g_autoptr(Rig) rig = rig_new_stopped("nppstats");
  g_autoptr(GstCaps) caps = gst_pad_get_pad_template_caps(rig->element->sinkpads->data);
  const GValue *list = gst_structure_get_value(gst_caps_get_structure(caps, 0), "format");
  g_autoptr(GStrvBuilder) names = g_strv_builder_new();
  for (guint i = 0; i < gst_value_list_get_size(list); i++)
    g_strv_builder_add(names, g_value_get_string(gst_value_list_get_value(list, i)));
  return g_strv_builder_end(names);
}

GST_START_TEST(every_promised_format_is_listed) {
  g_auto(GStrv) listed = list_formats();
  g_auto(GStrv) promised = g_strsplit(promised_formats, " ", -1);
  for (char **name = promised; *name; name++)
    fail_unless(g_strv_contains((const char *const *)listed, *name), "%s", *name);
}
GST_END_TEST

typedef struct {
  GRand *random;
  GstVideoInfo info; /* of the whole buffer */
  gboolean is_plain; /* every component of the whole frame, and no regions */
  Question question;
  GstVideoRectangle roi, excluded[N_EXCLUDED], named[N_NAMED];
  int columns, rows;
  int levels[BINS + 1];
  char letters[5];
} Trial;

#define RANDOM(trial, low, high) g_rand_int_range((trial)->random, low, (high) + 1)

/* May reach outside the frame, or be empty. */
static GstVideoRectangle random_rectangle(Trial *trial, int fraction) {
  GstVideoRectangle crop = trial->question.crop;
  int x = RANDOM(trial, -2, crop.w - 1);
  int y = RANDOM(trial, -2, crop.h - 1);
  int width = RANDOM(trial, 0, crop.w / fraction + 3);
  return (GstVideoRectangle){x, y, width, RANDOM(trial, 1, crop.h / fraction + 3)};
}

static GstVideoRectangle clip(GstVideoRectangle r, GstVideoRectangle crop) {
  int x = MAX(r.x, 0), y = MAX(r.y, 0);
  return (GstVideoRectangle){x, y, MAX(MIN(r.x + r.w, crop.w) - x, 0),
                             MAX(MIN(r.y + r.h, crop.h) - y, 0)};
}

static void choose(Trial *trial, const GstVideoFormatInfo *described) {
  int width = RANDOM(trial, 1, 70);
  gst_video_info_set_format(&trial->info, described->format, width, RANDOM(trial, 1, 24));
  GstVideoRectangle crop = {0, 0, trial->info.width, trial->info.height};
  if (!trial->is_plain && g_rand_boolean(trial->random)) {
    crop.x = RANDOM(trial, 0, crop.w / 3);
    crop.y = RANDOM(trial, 0, crop.h / 3);
    crop.w -= crop.x + RANDOM(trial, 0, crop.w / 3);
    crop.h -= crop.y + RANDOM(trial, 0, crop.h / 3);
  }
  trial->question =
      (Question){.crop = crop, trial->excluded, 0, trial->letters, trial->levels, BINS};
  g_strlcpy(trial->letters, GST_VIDEO_FORMAT_INFO_IS_RGB(described) ? "rgba" : "yuva",
            described->n_components + 1);
  for (int i = 0; i <= BINS; i++)
    trial->levels[i] =
        (i ? trial->levels[i - 1] : 0) + RANDOM(trial, 0, 1 << (described->depth[0] - 2));
  trial->roi = (GstVideoRectangle){0, 0, crop.w, crop.h};
  if (trial->is_plain)
    return;

  int kept = RANDOM(trial, 0, (int)described->n_components - 1);
  for (int c = 0; trial->letters[c]; c++) {
    if (c != kept && RANDOM(trial, 0, 2) == 0)
      trial->letters[c] = ' ';
  }
  if (g_rand_boolean(trial->random))
    trial->roi = random_rectangle(trial, 1);
  trial->question.n_excluded = RANDOM(trial, 0, N_EXCLUDED);
  for (int i = 0; i < N_EXCLUDED; i++)
    trial->excluded[i] = random_rectangle(trial, 3);
  for (int i = 0; i < N_NAMED; i++)
    trial->named[i] = random_rectangle(trial, 1);
  trial->columns = RANDOM(trial, 1, 3);
  trial->rows = RANDOM(trial, 1, 2);
}

static void append_rectangle(GString *text, const char *before, GstVideoRectangle r) {
  g_string_append_printf(text, "%s%d,%d,%d,%d", before, r.x, r.y, r.w, r.h);
}

static char *describe(const Trial *trial) {
  GString *text = g_string_new("nppstats region-histograms=true components=");
  for (const char *letter = trial->letters; *letter; letter++) {
    if (*letter != ' ')
      g_string_append_printf(text, "%c,", *letter);
  }
  g_string_truncate(text, text->len - 1);
  for (int i = 0; i <= BINS; i++)
    g_string_append_printf(text, i ? ",%d" : " levels=%d", trial->levels[i]);
  append_rectangle(text, " roi=", trial->roi);
  for (guint i = 0; i < trial->question.n_excluded; i++)
    append_rectangle(text, i ? ";" : " exclude=", trial->excluded[i]);
  if (!trial->is_plain) {
    append_rectangle(text, " detections=true regions=\"one=", trial->named[0]);
    g_string_append_printf(text, "\" grid=%dx%d", trial->columns, trial->rows);
  }
  return g_string_free(text, FALSE);
}

/* Adds one region's answer to the flat arrays. */
static void append_answer(GstStructure *columns, const Trial *trial, GstVideoRectangle region) {
  g_autoptr(GstStructure) answer = oracle_answer(&trial->question, region);
  GstVideoRectangle clipped = clip(region, trial->question.crop);
  gst_structure_set(answer, "left", G_TYPE_INT, clipped.x, "top", G_TYPE_INT, clipped.y, "width",
                    G_TYPE_INT, clipped.w, "height", G_TYPE_INT, clipped.h, NULL);
  for (int i = 0; i < gst_structure_n_fields(answer); i++) {
    const char *name = gst_structure_nth_field_name(answer, i);
    const GValue *value = gst_structure_get_value(answer, name);
    if (!gst_structure_has_field(columns, name))
      gst_structure_take_value(columns, name, gst_value_array_init(&(GValue)G_VALUE_INIT, 0));
    GValue *column = (GValue *)gst_structure_get_value(columns, name);
    if (!GST_VALUE_HOLDS_ARRAY(value))
      gst_value_array_append_value(column, value);
    for (guint bin = 0; GST_VALUE_HOLDS_ARRAY(value) && bin < BINS; bin++)
      gst_value_array_append_value(column, gst_value_array_get_value(value, bin));
  }
}

static void check(const Trial *trial, const GstStructure *result) {
  g_autoptr(GstStructure) answer = oracle_answer(&trial->question, trial->roi);
  /* A component with no samples has only its count. */
  g_autoptr(GstStructure) expected = gst_structure_copy(answer);
  gboolean has_samples = FALSE;
  for (int i = 0; i < gst_structure_n_fields(answer); i++) {
    const char *name = gst_structure_nth_field_name(answer, i);
    g_autofree char *count = g_strdup_printf("%c-count", name[0]);
    gboolean is_present = name[1] == '-' ? real(answer, count) > 0 : has_samples;
    has_samples |= is_present;
    if (!is_present && !g_str_equal(name, count))
      gst_structure_set(expected, name, G_TYPE_STRING, "absent", NULL);
  }
  assert_like(result, expected);
  assert_fields(result, "width=%d, height=%d", trial->question.crop.w, trial->question.crop.h);
  if (trial->is_plain)
    return;

  g_autoptr(GstStructure) columns = gst_structure_new_empty("regions");
  GstVideoRectangle roi = clip(trial->roi, trial->question.crop);
  for (int row = 0; row < trial->rows; row++) {
    for (int column = 0; column < trial->columns; column++) {
      int x = roi.w * column / trial->columns, y = roi.h * row / trial->rows;
      append_answer(columns, trial,
                    (GstVideoRectangle){roi.x + x, roi.y + y,
                                        roi.w * (column + 1) / trial->columns - x,
                                        roi.h * (row + 1) / trial->rows - y});
    }
  }
  for (int i = 0; i < N_NAMED; i++)
    append_answer(columns, trial, trial->named[i]);
  assert_like(regions_of(result), columns);
  fail_unless_equals_int(gst_structure_n_fields(regions_of(result)),
                         gst_structure_n_fields(columns) + 1);
}

static const GstVideoFormatInfo *format_named(const char *name) {
  return gst_video_format_get_info(gst_video_format_from_string(name));
}

static gboolean is_carried(const GstVideoFormatInfo *format) {
  return format != gst_video_format_get_info(format->format);
}

static void set_format(Feed *feed, const GstVideoFormatInfo *format, int width, int height) {
  feed_set_format(feed, gst_video_format_to_string(format->format), width, height);
  if (is_carried(format))
    feed_add_to_caps(feed, "samples=%s, sample-depth=%u, chroma-x-shift=%u, chroma-y-shift=%u",
                     format->name, format->depth[0], format->w_sub[1], format->h_sub[1]);
}

static GstBuffer *random_frame(Trial *trial, const GstVideoFormatInfo *format, Unpacked *unpacked) {
  if (is_carried(format))
    return oracle_random_planes(trial->random, format, trial->info.width, trial->info.height,
                                unpacked);
  GstBuffer *frame = oracle_random_frame(trial->random, &trial->info);
  *unpacked = oracle_unpack(frame, &trial->info);
  return frame;
}

static void run_trial(int path, const GstVideoFormatInfo *format, guint32 seed, gboolean is_plain) {
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  Trial trial = {random, .is_plain = is_plain};
  choose(&trial, format);
  g_autofree char *description = describe(&trial);
  g_autoptr(Rig) rig = rig_new(path, "%s", description);
  GstVideoRectangle crop = trial.question.crop;
  set_format(&rig->frames, format, crop.w, crop.h);

  Unpacked frames[3];
  for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
    GstBuffer *frame = random_frame(&trial, format, &frames[i]);
    if (!is_plain) {
      GstVideoCropMeta *meta = gst_buffer_add_video_crop_meta(frame);
      *meta = (GstVideoCropMeta){meta->meta, crop.x, crop.y, crop.w, crop.h};
      GstVideoRectangle box = trial.named[1];
      gst_buffer_add_video_region_of_interest_meta(frame, "box", box.x, box.y, box.w, box.h);
    }
    fail_unless_equals_int(feed_push(&rig->frames, frame), GST_FLOW_OK);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
    trial.question.frame = &frames[i];
    trial.question.reference = i ? &frames[i - 1] : NULL;
    const GstStructure *result = rig_result(rig);
    assert_fields(result, "format=%s", format->name);
    check(&trial, result);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(frames); i++)
    g_free(frames[i].pixels);
}

GST_START_TEST(every_format_reads_as_its_unpack_function_does) {
  g_auto(GStrv) formats = list_formats();
  for (guint i = 0; formats[i]; i++)
    run_trial(PATH, format_named(formats[i]), 1000 * PATH + i, TRUE);
}
GST_END_TEST

GST_START_TEST(random_crops_regions_and_exclusions_hold_their_pixels) {
  g_auto(GStrv) formats = list_formats();
  for (guint i = 0; formats[i]; i++)
    run_trial(PATH, format_named(formats[i]), 1000 * PATH + 500 + i, FALSE);
}
GST_END_TEST

GST_START_TEST(carried_planes_are_read_at_their_own_depth_and_subsampling) {
  static const struct {
    const char *name, *carrier;
    guint depth, x_shift, y_shift;
  } cases[] = {
      {"yuv411p", "Y444", 8, 2, 0},
      {"yuv410p", "Y444", 8, 2, 2},
      {"yuv440p", "Y444", 8, 0, 1},
      {"yuv422p16le", "Y444_16LE", 16, 1, 0},
      {"yuv420p9be", "Y444_16BE", 9, 1, 1},
      {"yuv444p14le", "Y444_16LE", 14},
      {"gray10le", "GRAY16_LE", 10},
      {"gray12be", "GRAY16_BE", 12},
      {"yuva444p", "A420", 8},
      {"yuva444p12le", "A444_10LE", 12},
      {"yuva420p16be", "A444_10BE", 16, 1, 1},
      {"gbrp9le", "GBR_12LE", 9},
      {"gbrp14be", "GBR_12BE", 14},
      {"gbrap16le", "GBRA_12LE", 16},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    GstVideoFormatInfo format = *format_named(cases[i].carrier);
    format.name = cases[i].name;
    format.depth[0] = cases[i].depth;
    format.w_sub[1] = format.w_sub[2] = cases[i].x_shift;
    format.h_sub[1] = format.h_sub[2] = cases[i].y_shift;
    for (guint n = 0; n < (cases[i].x_shift == 2 ? 12 : 2); n++)
      run_trial(PATH, &format, 1000 * PATH + 20 * i + n, n == 0);
  }
}
GST_END_TEST

GST_START_TEST(nppstats_equals_the_four_single_elements) {
  static const char *const singles[] = {"nppsum", "nppnorm", "npphist", "npperror"};
  g_autoptr(GRand) random = g_rand_new_with_seed(PATH);
  for (size_t i = 0; i < G_N_ELEMENTS(singles); i++) {
    g_autoptr(Rig) all = rig_new(PATH, "nppstats");
    g_autoptr(Rig) single = rig_new(PATH, "%s", singles[i]);
    feed_set_format(&all->frames, "NV12", 333, 111);
    feed_set_format(&single->frames, "NV12", 333, 111);
    for (int n = 0; n < 2; n++) {
      GstBuffer *frame = oracle_random_frame(random, &all->frames.info);
      const GstStructure *part = rig_measure(single, gst_buffer_ref(frame));
      fail_unless(gst_structure_has_name(part, singles[i]));
      fail_unless(n == 0 || gst_structure_n_fields(part) >= 19);
      assert_like(rig_measure(all, frame), part);
    }
  }
}
GST_END_TEST

static void add_tests(TCase *tests) {
  tcase_add_test(tests, every_promised_format_is_listed);
  add_on_every_path(tests, every_format_reads_as_its_unpack_function_does);
  add_on_every_path(tests, random_crops_regions_and_exclusions_hold_their_pixels);
  add_on_every_path(tests, carried_planes_are_read_at_their_own_depth_and_subsampling);
  add_on_every_path(tests, nppstats_equals_the_four_single_elements);
}

RIG_MAIN("random", add_tests)
