/* What nppwatch makes of drawn pictures, on every backend present. */
#include "tests/watch/film.h"

#include <gst/app/app.h>

#define WIDTH 320
#define HEIGHT 180
#define SINK " ! fakesink sync=false"

typedef struct {
  guint32 seed;
  int level, contrast, noise;
} Scene;

static const Scene street = {1, 120, 70, 2};

static void film(Picture *picture, int frame, gpointer data) {
  const Scene *scene = data;
  picture_draw_scene(picture, scene->seed, scene->level, scene->contrast);
  picture_add_noise(picture, frame + 1000, scene->noise);
}

static void show_scene(Rig *rig, Picture *picture, Scene scene, int frames) {
  for (int i = 0; i < frames; i++) {
    film(picture, (int)rig->frames, &scene);
    rig_show(rig, picture, 1);
  }
}

static void faults_are_found_in_every_kind_of_format(gconstpointer backend) {
  static const char *const formats[] = {
      "I420", "P010_10LE", "I420,colorimetry=1:4:0:0", "GRAY16_BE", "UYVY", "RGB", "xBGR", "GBR",
  };
  for (guint i = 0; i < G_N_ELEMENTS(formats); i++) {
    g_autoptr(Rig) rig = rig_new("! videoconvert dither=none ! video/x-raw,format=%s ! "
                                 "nppwatch name=watch backend=%s" SINK,
                                 formats[i], (const char *)backend);
    rig_check_faults(rig, 192, 108, film, (gpointer)&street, FALSE);
  }
}

static void faults_are_found_in_random_scenes(gconstpointer backend) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int i = 0; i < 4; i++) {
    Scene scene = {g_rand_int(random)};
    scene.level = g_rand_int_range(random, 100, 150);
    scene.contrast = g_rand_int_range(random, 25, 60);
    scene.noise = g_rand_int_range(random, 1, 4);
    int width = 8 * g_rand_int_range(random, 20, 50);
    int height = 2 * g_rand_int_range(random, 60, 160);
    g_autoptr(Rig) rig =
        rig_new("! nppwatch name=watch exclude=0,0,96,16 backend=%s" SINK, (const char *)backend);
    rig_check_faults(rig, width, height, film, &scene, TRUE);
  }
}

static void black_follows_the_range(gconstpointer backend) {
  static const struct {
    const char *format, *colour, *story;
  } cases[] = {
      /* 30 of 255 is above a tenth of full range, and 14 of 219 is below that of limited range. */
      {"GRAY8", "0xff1e1e1e", "+covered@0.0 -covered@3.0"},
      {"RGB", "0xff1e1e1e", "+covered@0.0 -covered@3.0"},
      {"I420", "0xff101010", "+black@0.0 -black@3.0"},
      {"RGB", "0xffff0000", "+covered@0.0 -covered@3.0"},
  };
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(Rig) rig = rig_new(
        SINK " videotestsrc num-buffers=30 pattern=solid-color foreground-color=%s ! "
             "video/x-raw,format=RGB,framerate=10/1 ! videoconvert ! video/x-raw,format=%s ! "
             "nppwatch name=watch backend=%s" SINK,
        cases[i].colour, cases[i].format, (const char *)backend);
    rig_expect_story(rig, cases[i].story);
  }
  g_autoptr(Rig) rig = rig_new("! capssetter caps=video/x-raw,colorimetry=1:4:0:0 ! "
                               "nppwatch name=watch backend=%s" SINK,
                               (const char *)backend);
  g_auto(Picture) gray = picture_new(WIDTH, HEIGHT, 30);
  rig_show(rig, &gray, 30);
  rig_expect_story(rig, "+covered@0.0 -covered@3.0");
}

static void a_caption_does_not_hide_a_black_picture(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 16);
  picture_fill(&picture, 4, 4, 100, 12, 235);
  rig_show(rig, &picture, 25);
  rig_expect_story(rig, "+black@0.0 -black@2.5");
}

static void hard_scenes_are_healthy(gconstpointer backend) {
  g_autoptr(Rig) rig =
      rig_new("! nppwatch name=watch cut-threshold=1 backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  show_scene(rig, &picture, (Scene){2, 40, 20, 6}, 30);  /* a noisy night */
  show_scene(rig, &picture, (Scene){3, 170, 10, 1}, 30); /* fog */
  show_scene(rig, &picture, (Scene){4, 120, 2, 60}, 30); /* running water */
  for (int frame = 0; frame < 30; frame++) {             /* blinds */
    for (int y = 0; y < HEIGHT; y += 9)
      picture_fill(&picture, 0, y, WIDTH, 9, y % 2 ? 80 : 160);
    picture_add_noise(&picture, frame, 1);
    rig_show(rig, &picture, 1);
  }
  rig_expect_story(rig, "");
}

static void a_small_thing_that_moves_defeats_frozen(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(1920, 1080, 0);
  for (int frame = 0; frame < 30; frame++) {
    picture_draw_scene(&picture, 1, 120, 70);
    picture_fill(&picture, 1890, 1071, 16, 9, 100);
    picture_fill(&picture, 1890 + frame % 2, 1072, 7, 7, 110);
    rig_show(rig, &picture, 1);
  }
  picture_fill(&picture, 1890, 1071, 16, 9, 235);
  rig_show(rig, &picture, 20);
  rig_expect_story(rig, "+frozen@3.0 -frozen@5.0");
}

static void only_the_roi_is_judged(gconstpointer backend) {
  g_autoptr(Rig) rig =
      rig_new("! nppwatch name=watch roi=101,301,200,151 backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(640, 720, 0);
  for (int frame = 0; frame < 25; frame++) {
    film(&picture, frame, (gpointer)&street);
    picture_fill(&picture, 101, 301, 200, 151, 235);
    rig_show(rig, &picture, 1);
  }
  rig_expect_story(rig, "+bright@0.0 -bright@2.5");
}

static void the_border_of_an_excluded_box_is_no_sharp_edge(gconstpointer backend) {
  g_autoptr(Rig) rig =
      rig_new("! nppwatch name=watch exclude=50,40,220,100 backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  film(&picture, 0, (gpointer)&street);
  picture_blur(&picture, 6);
  picture_fill(&picture, 50, 40, 220, 100, 16);
  rig_show(rig, &picture, 25);
  rig_expect_story(rig, "+blurred@0.0 -blurred@2.5");
}

static void nothing_to_see_raises_nothing(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch grid=2x2 exclude=0,0,320,180 backend=%s" SINK,
                               (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 16);
  rig_show(rig, &picture, 25);
  rig_expect_story(rig, "");
}

static void tiny_frames_are_judged(gconstpointer backend) {
  static const char *const sizes[] = {"width=1,height=1", "width=33,height=1", "width=1,height=999",
                                      "width=2001,height=3"};
  for (guint i = 0; i < G_N_ELEMENTS(sizes); i++) {
    g_autoptr(Rig) rig = rig_new(SINK " videotestsrc num-buffers=30 pattern=white ! video/x-raw,"
                                      "format=NV12,framerate=10/1,%s ! nppwatch name=watch "
                                      "backend=%s" SINK,
                                 sizes[i], (const char *)backend);
    rig_expect_story(rig, "+bright@0.0 -bright@3.0");
  }
}

static void a_cut_is_raised_and_a_change_of_exposure_is_not(gconstpointer backend) {
  g_autoptr(Rig) rig =
      rig_new("! nppwatch name=watch grid=2x2 backend=%s" SINK, (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  for (int level = 90; level < 150; level += 6)
    show_scene(rig, &picture, (Scene){1, level, 70, 2}, 1);
  show_scene(rig, &picture, (Scene){2, 150, 70, 2}, 10);
  rig_expect_story(rig, "+cut@1.0");
}

static void motion_is_raised_where_it_is(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch backend=%s regions=\"door=100,500,80,160;"
                               "wire=100,521,80,1;road=300,0,340,720\"" SINK,
                               (const char *)backend);
  g_auto(Picture) picture = picture_new(640, 720, 0);
  for (int frame = 0; frame < 35; frame++) {
    film(&picture, frame, (gpointer)&street);
    if (frame >= 10)
      picture_fill(&picture, 100 + 4 * MIN(frame - 10, 9), 521, 20, 40, 235);
    rig_show(rig, &picture, 1);
  }
  rig_expect_story(rig, "+motion:door@1.0 +motion:wire@1.0 -motion:door@2.0 -motion:wire@2.0");
}

static void an_interval_coarsens_the_times(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch interval=500000000 cut-threshold=1 "
                               "backend=%s" SINK,
                               (const char *)backend);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  show_scene(rig, &picture, street, 13);
  rig_show(rig, &picture, 40);
  rig_expect_story(rig, "+frozen@1.5 -frozen@5.3");
}

/* Flat or noisy, mostly below black or above white, with a box of either. */
static void draw_extremes(Picture *picture, GRand *random) {
  static const guint8 levels[] = {0, 0, 8, 128, 245, 255, 255};
  for (int box = 0; box < 2; box++) {
    int x = box * g_rand_int_range(random, 0, picture->width);
    int y = box * g_rand_int_range(random, 0, picture->height);
    picture_fill(picture, x, y, picture->width, picture->height,
                 levels[g_rand_int_range(random, 0, G_N_ELEMENTS(levels))]);
  }
  picture_add_noise(picture, g_rand_int(random), g_rand_int_range(random, 0, 4) ? 0 : 2000);
}

static void assert_share(double figure) {
  g_assert_cmpfloat(figure, >=, 0);
  g_assert_cmpfloat(figure, <=, 1);
}

static void every_figure_stays_from_0_to_1(gconstpointer backend) {
  static const char *const formats[] = {"I420", "P010_10LE", "GRAY8", "BGRx"};
  static const char *const shares[] = {"level",     "highlight", "shadow",      "contrast",
                                       "sharpness", "change",    "change-peak", "scene-change"};
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t format = 0; format < G_N_ELEMENTS(formats); format++) {
    g_autoptr(Rig) rig =
        rig_new("! videoconvert ! video/x-raw,format=%s ! nppwatch name=watch attach-meta=true "
                "grid=2x2 backend=%s ! appsink name=sink sync=false",
                formats[format], (const char *)backend);
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->pipeline), "sink");
    g_auto(Picture) picture = picture_new(64, 36, 0);
    for (int frame = 0; frame < 200; frame++) {
      draw_extremes(&picture, random);
      rig_show(rig, &picture, 1);
      g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
      if (frame == 0)
        continue;
      const GstStructure *result = result_of(sample);
      for (size_t i = 0; i < G_N_ELEMENTS(shares); i++)
        assert_share(figure_of(result, shares[i]));
      assert_share(ABS(figure_of(result, "level-change")));
      const GValue *motions = gst_structure_get_value(
          gst_value_get_structure(gst_structure_get_value(result, "regions")), "motion");
      for (guint i = 0; i < 4; i++)
        assert_share(g_value_get_double(gst_value_array_get_value(motions, i)));
    }
  }
}

static void events_that_are_off_stay_off_beyond_black_and_white(gconstpointer backend) {
  g_autoptr(Rig) rig =
      rig_new("! nppwatch name=watch black-threshold=0 bright-threshold=1 covered-threshold=0 "
              "blur-threshold=0 freeze-threshold=0 cut-threshold=1 backend=%s" SINK,
              (const char *)backend);
  for (int level = 0; level < 256; level += 255) {
    g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, level);
    rig_show(rig, &picture, 30);
  }
  rig_expect_story(rig, "");
}

static void the_meta_has_the_figures_and_the_open_events(gconstpointer backend) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch attach-meta=true min-duration=200000000 "
                               "grid=2x1 backend=%s ! appsink name=sink sync=false",
                               (const char *)backend);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(rig->pipeline), "sink");
  for (guint frame = 0; frame < 2; frame++) {
    g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 89 + frame);
    rig_show(rig, &picture, 1);
    g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
    const GstStructure *result = result_of(sample);
    g_assert_cmpfloat_with_epsilon(figure_of(result, "level"), (73.0 + frame) / 219, 1e-9);
    g_assert_cmpint(gst_structure_has_field(result, "change"), ==, frame);
    const GValue *events = gst_structure_get_value(result, "events");
    g_assert_cmpuint(gst_value_array_get_size(events), ==, frame);
    if (frame == 1) {
      g_assert_cmpfloat_with_epsilon(figure_of(result, "change"), 1.0 / 219, 1e-9);
      g_assert_cmpstr(g_value_get_string(gst_value_array_get_value(events, 0)), ==, "covered");
    }
  }
  g_autoptr(GstStructure) start = rig_next_event(rig);
  g_assert_cmpfloat_with_epsilon(figure_of(start, "contrast"), 0, 1e-6);
}

#define ADD(name) film_add_test(#name, name, *backend)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  for (const char *const *backend = film_backends(); *backend; backend++) {
    ADD(faults_are_found_in_every_kind_of_format);
    ADD(faults_are_found_in_random_scenes);
    ADD(black_follows_the_range);
    ADD(a_caption_does_not_hide_a_black_picture);
    ADD(hard_scenes_are_healthy);
    ADD(a_small_thing_that_moves_defeats_frozen);
    ADD(only_the_roi_is_judged);
    ADD(the_border_of_an_excluded_box_is_no_sharp_edge);
    ADD(nothing_to_see_raises_nothing);
    ADD(tiny_frames_are_judged);
    ADD(a_cut_is_raised_and_a_change_of_exposure_is_not);
    ADD(motion_is_raised_where_it_is);
    ADD(an_interval_coarsens_the_times);
    ADD(every_figure_stays_from_0_to_1);
    ADD(events_that_are_off_stay_off_beyond_black_and_white);
    ADD(the_meta_has_the_figures_and_the_open_events);
  }
  return g_test_run();
}
