/* Cuts, bars and flashes, in drawn pictures. */
#include "tests/watch/film.h"

#define WIDTH 320
#define HEIGHT 180

/* A script has a character for each frame. `a` to `c` are scenes and `A` to `C` the same in a
 * flash.
 * `-` is the latest scene darkened, `w` is white and `k` is black. */
static void draw(Picture *picture, const char *script, int frame) {
  int latest = frame;
  while (latest > 0 && !strchr("abcABC", script[latest]))
    latest--;
  int scene = g_ascii_tolower(script[latest]) - 'a';
  int light = g_ascii_isupper(script[frame]) ? 80 : 0;
  if (script[frame] == '-')
    light = -60;
  picture_draw_scene(picture, scene + 1, 100 + 10 * scene + light, 40);
  if (strchr("wk", script[frame]))
    picture_fill(picture, 0, 0, picture->width, picture->height, script[frame] == 'w' ? 235 : 16);
  picture_add_noise(picture, frame, 2);
}

static const Bars no_bars = {WIDTH, HEIGHT};

static void expect_cuts(const char *properties, Bars bars, const char *script,
                        const char *expected) {
  g_test_message("%s in %dx%d", script, bars.width, bars.height);
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch %s ! fakesink sync=false", properties);
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  for (int frame = 0; script[frame]; frame++) {
    draw(&picture, script, frame);
    picture_put_in_bars(&picture, bars, frame);
    rig_show(rig, &picture, 1);
  }
  rig_expect_story(rig, expected);
}

static void a_cut_is_found_inside_any_bars(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 60; i++) {
    Bars bars = {i % 3 == 0 ? WIDTH : g_rand_int_range(random, WIDTH * 3 / 10, WIDTH),
                 i % 3 == 1 ? HEIGHT : g_rand_int_range(random, HEIGHT * 3 / 10, HEIGHT),
                 g_rand_int_range(random, 0, 36), i % 2 * 6};
    expect_cuts("", bars, "aaaaaaaaaabbbbbbbbbbcccccccccc", "+cut@1.0 +cut@2.0");
  }
}

static void a_subtitle_in_a_bar_is_no_cut_and_hides_none(void) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch ! fakesink sync=false");
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 0);
  const char *script = "aaaaaaaaaabbbbbb";
  for (int frame = 0; script[frame]; frame++) {
    draw(&picture, script, frame);
    picture_put_in_bars(&picture, (Bars){WIDTH, 58, 16}, frame);
    for (int x = 20; x < WIDTH - 20 && frame >= 5 && frame < 14; x += 6)
      picture_fill(&picture, x, 158, 2, 12, 235);
    rig_show(rig, &picture, 1);
  }
  rig_expect_story(rig, "+cut@1.0");
}

static void a_lamp_in_the_dark_is_no_picture_in_bars(void) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch ! fakesink sync=false");
  g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, 16);
  rig_show(rig, &picture, 10);
  picture_fill(&picture, 120, 60, 40, 30, 235);
  rig_show(rig, &picture, 20);
  rig_expect_story(rig, "+black@0.0 -black@3.0");
}

static void expect_with_and_without_bars(const char *properties, const char *script,
                                         const char *expected) {
  expect_cuts(properties, no_bars, script, expected);
  expect_cuts(properties, (Bars){WIDTH, 70, 16}, script, expected);
  expect_cuts(properties, (Bars){130, 150, 24, 3}, script, expected);
}

static void a_flash_is_no_cut(void) {
  static const char *const scripts[] = {"aaaaaAaaaa",  "aaaaa-aaaa", "aaaaawaaaa", "aaaaakaaaa",
                                        "aaaaaAaAa-a", "Aaaaaa",     "aAaaaa",     "aaaaaA",
                                        "aaaaa-",      "aaaaaw",     "aaaaak"};
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
    expect_with_and_without_bars("", scripts[i], "");
}

static void a_flash_is_no_cut_at_an_interval(void) {
  expect_with_and_without_bars("interval=200000000", "aaaaaaaaAaaaaaaaaaaawaaaa", "");
  expect_with_and_without_bars("interval=400000000", "aaaaaaaaaaaawaaaaaaaaaaak", "");
}

static void a_flash_is_no_motion(void) {
  expect_cuts("grid=2x2", no_bars, "aaaaawaaaa", "");
}

static void a_flash_at_or_near_a_cut_leaves_it_at_its_frame(void) {
  static const char *const scripts[] = {"aaaaaAbbbbb", "aaaaa-bbbbb", "aaaaaaBbbbb",
                                        "aaaaaawbbbb", "aaaaaakbbbb", "aaaawabbbbb",
                                        "aaaAaabbbbb", "aaaaaabwbbb", "aaaaaabbBbb"};
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
    expect_with_and_without_bars("", scripts[i], "+cut@0.6");
}

static void a_shot_in_one_measured_frame_is_a_cut(void) {
  expect_with_and_without_bars("", "aaaaab", "+cut@0.5");
  expect_with_and_without_bars("interval=400000000", "aaaaaaaaaaabbbbaaaaaaaaa", "+cut@1.2");
}

static void a_cut_has_the_figures_of_its_own_frame(void) {
  g_autoptr(Rig) rig = rig_new("! nppwatch name=watch ! fakesink sync=false");
  static const guint8 levels[] = {50, 50, 50, 200, 201};
  for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
    g_auto(Picture) picture = picture_new(WIDTH, HEIGHT, levels[i]);
    rig_show(rig, &picture, 1);
  }
  g_autoptr(GstStructure) cut = rig_next_event(rig);
  guint64 frame = 0;
  g_assert_true(gst_structure_get_uint64(cut, "frame", &frame));
  g_assert_cmpuint(frame, ==, 3);
  g_assert_cmpfloat_with_epsilon(figure_of(cut, "level"), 184.0 / 219, 1e-9);
  g_assert_cmpfloat_with_epsilon(figure_of(cut, "level-change"), 150.0 / 219, 1e-9);
}

#define ADD(name) g_test_add_func("/cuts/" #name, name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  gst_init(NULL, NULL);
  ADD(a_cut_is_found_inside_any_bars);
  ADD(a_subtitle_in_a_bar_is_no_cut_and_hides_none);
  ADD(a_lamp_in_the_dark_is_no_picture_in_bars);
  ADD(a_flash_is_no_cut);
  ADD(a_flash_is_no_cut_at_an_interval);
  ADD(a_flash_is_no_motion);
  ADD(a_flash_at_or_near_a_cut_leaves_it_at_its_frame);
  ADD(a_shot_in_one_measured_frame_is_a_cut);
  ADD(a_cut_has_the_figures_of_its_own_frame);
  return g_test_run();
}
