/* The learned view, on surveys drawn by hand. */
#include "gst/elements/watch/view/format.h"
#include "tests/watch/camera.h"
#include "tests/watch/film.h"

#define WIDTH WATCH_SURVEY_COLUMNS
#define HEIGHT WATCH_SURVEY_ROWS

/* What befalls the scene. All zero is nothing. */
typedef struct {
  guint32 scene;
  double shift;           /* to the left, in means */
  double blur;            /* from 0 to 1 */
  double cover;           /* the share of the width, from the left */
  int cover_level;        /* or below 0 for stripes */
  double dimming, shadow; /* the share of the light that is gone: all over, and on the right */
  int cars;               /* parked */
  gboolean has_caption;
} Fate;

static void draw_scene(Picture *picture, guint32 scene) {
  picture_draw_scene(picture, scene + 1, 120, 60);
  g_autoptr(GRand) random = g_rand_new_with_seed(scene);
  for (int speck = 0; speck < 900; speck++) {
    int x = g_rand_int_range(random, 0, picture->width);
    int y = g_rand_int_range(random, 0, picture->height);
    picture_fill(picture, x, y, 2 + speck % 3, 2 + speck % 2, g_rand_int_range(random, 70, 170));
  }
}

static void park_cars(Picture *picture, int cars) {
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (int car = 0; car < cars; car++) {
    int x = g_rand_int_range(random, 0, WIDTH - 30);
    int y = g_rand_int_range(random, 0, HEIGHT - 18);
    for (int part = 0; part < 30; part++)
      picture_fill(picture, x + part % 6 * 5, y + part / 6 * 4, 5, 4,
                   g_rand_int_range(random, 40, 220));
  }
}

static double level_at(const Picture *sharp, const Picture *soft, Fate fate, int x, int y) {
  if (fate.has_caption && y >= 2 && y < 8 && x < 70)
    return (x / 2 + y / 3) % 2 ? 235 : 16;
  if (x < fate.cover * WIDTH)
    return fate.cover_level >= 0 ? fate.cover_level : 60 + x * 7919 / 3 % 120;
  int at = y * sharp->width + x + (int)fate.shift;
  double light = (1 - fate.dimming) * (1 - fate.shadow * CLAMP(4.0 * x / WIDTH - 1.5, 0, 1));
  return light * (sharp->luma[at] * (1 - fate.blur) + soft->luma[at] * fate.blur);
}

static void show_surveys(Camera *camera, Fate fate, int count) {
  static const WatchEvidence evidence = {PICTURE, MOVING, .sharpness = 0.6};
  g_auto(Picture) sharp = picture_new(WIDTH + 64, HEIGHT, 0);
  draw_scene(&sharp, fate.scene);
  park_cars(&sharp, fate.cars);
  g_auto(Picture) soft = {sharp.width, HEIGHT, g_memdup2(sharp.luma, (gsize)sharp.width * HEIGHT)};
  if (fate.blur > 0)
    picture_blur(&soft, 2);
  g_autofree WatchSurvey *survey = g_new0(WatchSurvey, 1);
  g_auto(Picture) noise = picture_new(WIDTH, HEIGHT, 1);
  picture_add_noise(&noise, (guint32)(camera->now / MILLISECOND), 1);
  for (int i = 0; i < WIDTH * HEIGHT; i++)
    survey->means[i / WIDTH][i % WIDTH] =
        (float)(level_at(&sharp, &soft, fate, i % WIDTH, i / WIDTH) + 0.5 * noise.luma[i]) / 255;
  WatchCells cells = camera_make_cells(WATCH_CELLS, 0.05F);
  camera->period = WATCH_SURVEY_INTERVAL;
  for (int i = 0; i < count; i++)
    camera_show_maps(camera, &evidence, &cells, survey);
}

static void show(Camera *camera, Fate fate, int seconds) {
  show_surveys(camera, fate, 2 * seconds);
}

static const Fate nothing = {0};

static const WatchScene *scene_of(const Camera *camera) {
  return watch_view_get_scene(watch_health_get_view(camera->health));
}

static void expect(Camera *camera, const char *pattern) {
  g_test_message("%s", camera_tell(camera));
  g_assert_true(g_pattern_match_simple(pattern, camera_tell(camera)));
}

static void expect_only(Camera *camera, const char *start) {
  expect(camera, start);
  g_assert_null(strchr(camera_tell(camera), ' '));
}

static void restart(Camera *camera) {
  camera_tear_down(camera, NULL);
  camera_set_up(camera, NULL);
}

BEHAVIOUR(a_steady_view_is_learned_within_ten_seconds) {
  for (int roaming = 0; roaming < 20; roaming++) {
    restart(camera);
    for (int i = 0; i < roaming; i++)
      show_surveys(camera, (Fate){.scene = 1 + i}, 1);
    show(camera, nothing, 10);
    g_assert_cmpfloat(*watch_health_get_match(camera->health), >, 0.95);
    expect(camera, "");
  }
}

BEHAVIOUR(each_fault_is_one_event_until_the_view_is_back) {
  static const struct {
    Fate fate;
    const char *name;
  } faults[] = {
      {{.shift = 25}, "moved"},
      {{.scene = 9}, "moved"},
      {{.cover = 0.5, .cover_level = 10}, "covered"},
      {{.cover = 0.5, .cover_level = 120}, "covered"},
      {{.cover = 0.85, .cover_level = 200}, "covered"},
      {{.cover = 1, .cover_level = 90}, "covered"},
      {{.cover = 0.6, .cover_level = -1}, "covered"},
      {{.blur = 1}, "blurred"},
      {{.blur = 1, .dimming = 0.6}, "blurred"},
  };
  for (size_t i = 0; i < 2 * G_N_ELEMENTS(faults); i++) {
    restart(camera);
    Fate fate = faults[i / 2].fate;
    Fate healthy = {.has_caption = fate.has_caption = i % 2};
    show(camera, healthy, 20);
    show(camera, fate, 100);
    show(camera, healthy, 20);
    g_autofree char *story =
        g_strdup_printf("+%s@20000 -%s@120000", faults[i / 2].name, faults[i / 2].name);
    g_assert_cmpstr(camera_finish(camera), ==, story);
  }
}

BEHAVIOUR(light_wind_and_passers_by_raise_nothing) {
  static const Fate harmless[] = {{.dimming = 0.7},
                                  {.shadow = 0.6},
                                  {.shift = 5},
                                  {.cars = 6},
                                  {.cover = 0.2, .cover_level = 200},
                                  {.dimming = 0.5, .shadow = 0.95}};
  for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++) {
    show(camera, nothing, 20);
    show(camera, harmless[i], 60);
    show(camera, (Fate){.cover = 0.8, .cover_level = 60}, 1);
  }
  expect(camera, "");
}

BEHAVIOUR(night_falls_and_a_cover_is_still_found) {
  show(camera, nothing, 20);
  for (int step = 0; step <= 100; step++)
    show(camera, (Fate){.dimming = 0.006 * step, .shadow = 0.01 * step}, 2);
  show(camera, (Fate){.dimming = 0.6, .shadow = 1}, 78);
  expect(camera, "");
  show(camera, (Fate){.cover = 0.6, .cover_level = 5, .dimming = 0.6, .shadow = 1}, 10);
  expect_only(camera, "+covered@300000");
}

BEHAVIOUR(a_car_park_fills_and_empties) {
  for (int step = 0; step <= 120; step++)
    show(camera, (Fate){.cars = MIN(step, 120 - step)}, 20);
  expect(camera, "");
}

BEHAVIOUR(a_slow_fault_is_not_learned) {
  static const char *const names[] = {"+moved@*", "+blurred@*", "+covered@*", "+covered@*"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    restart(camera);
    for (int step = 0; step <= 60; step++) {
      const Fate fates[] = {{.shift = step / 2.0},
                            {.blur = step / 60.0},
                            {.cover = step / 100.0, .cover_level = 20},
                            {.cover = step / 100.0, .cover_level = 120}};
      show(camera, fates[i], 20);
    }
    expect_only(camera, names[i]);
  }
}

BEHAVIOUR(a_camera_that_is_never_steady_learns_nothing) {
  for (int shot = 0; shot < 60; shot++)
    show(camera, (Fate){.scene = shot}, 1 + shot % 3);
  for (int step = 0; step < 60; step++)
    show_surveys(camera, (Fate){.shift = 4 * (step % 16)}, 1);
  g_assert_null(scene_of(camera));
  expect(camera, "");
}

BEHAVIOUR(a_pause_in_a_film_is_given_up_and_the_next_is_not_trusted) {
  for (int shot = 0; shot < 200; shot++)
    show(camera, (Fate){.scene = shot}, shot % 50 ? 2 : 10);
  expect(camera, "+moved@10000 -moved@*(relearned)");
}

BEHAVIOUR(a_fault_outlasts_a_break_in_the_stream) {
  show(camera, nothing, 20);
  for (int connection = 0; connection < 3; connection++) {
    show(camera, (Fate){.blur = 1}, 10);
    watch_health_interrupt(camera->health, &(WatchMoment){camera->now});
  }
  g_assert_cmpstr(camera_finish(camera), ==, "+blurred@20000 -blurred@50000(stopped)");
}

BEHAVIOUR(a_blur_that_is_suddenly_covered_is_another_event) {
  show(camera, nothing, 20);
  show(camera, (Fate){.blur = 0.8}, 20);
  show(camera, (Fate){.cover = 1, .cover_level = 90}, 20);
  expect(camera, "+blurred@20000 -blurred@40??? +covered@40???");
}

BEHAVIOUR(an_accepted_view_takes_the_place_of_the_old) {
  show(camera, nothing, 20);
  show(camera, (Fate){.scene = 1}, 20);
  watch_view_accept(watch_health_get_view(camera->health));
  show(camera, (Fate){.scene = 1}, 20);
  show(camera, nothing, 5);
  expect(camera, "+moved@20000 -moved@40000(relearned) +moved@60000");
}

BEHAVIOUR(a_blank_cover_cannot_be_accepted_nor_what_comes_long_after) {
  show(camera, nothing, 20);
  show(camera, (Fate){.cover = 1, .cover_level = 90}, 20);
  watch_view_accept(watch_health_get_view(camera->health));
  show(camera, (Fate){.cover = 1, .cover_level = 90}, 100);
  show(camera, (Fate){.scene = 1}, 100);
  expect_only(camera, "+covered@20000");
}

BEHAVIOUR(a_new_view_is_relearned_in_time_or_never) {
  camera->thresholds.relearn_after = 0;
  show(camera, nothing, 20);
  show(camera, (Fate){.scene = 1}, 200);
  expect_only(camera, "+moved@20000");
  camera->thresholds.relearn_after = 300000 * MILLISECOND;
  show(camera, (Fate){.scene = 1}, 200);
  expect(camera, "+moved@20000 -moved@32*(relearned)");
}

BEHAVIOUR(each_fault_can_be_turned_off) {
  camera->thresholds.moved_threshold = camera->thresholds.blur_ratio = 0;
  show(camera, nothing, 20);
  show(camera, (Fate){.shift = 30}, 10);
  show(camera, (Fate){.blur = 0.7}, 10);
  camera->thresholds.covered_threshold = 0;
  show(camera, (Fate){.cover = 1, .cover_level = 90}, 10);
  expect(camera, "");
}

BEHAVIOUR(a_stored_view_comes_back_whole_or_not_at_all) {
  show(camera, nothing, 20);
  g_autoptr(GBytes) stored = watch_format_encode(scene_of(camera));
  g_autofree WatchScene *scene = g_new(WatchScene, 1);
  g_assert_null(watch_format_decode(stored, scene));
  g_assert_cmpmem(scene, sizeof *scene, scene_of(camera), sizeof *scene);

  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int i = 0; i < 100; i++) {
    gsize size = g_bytes_get_size(stored);
    guint8 *copy = g_memdup2(g_bytes_get_data(stored, NULL), size);
    gsize place = g_rand_int_range(random, 0, i < 40 ? 24 : (int)size);
    copy[place] ^= 1 << i % 8;
    g_autoptr(GBytes) damaged = g_bytes_new_take(copy, i % 2 ? size : place);
    g_assert_nonnull(watch_format_decode(damaged, scene));
  }
}

#define ADD(name) ADD_BEHAVIOUR("view", name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD(a_steady_view_is_learned_within_ten_seconds);
  ADD(each_fault_is_one_event_until_the_view_is_back);
  ADD(light_wind_and_passers_by_raise_nothing);
  ADD(night_falls_and_a_cover_is_still_found);
  ADD(a_car_park_fills_and_empties);
  ADD(a_slow_fault_is_not_learned);
  ADD(a_camera_that_is_never_steady_learns_nothing);
  ADD(a_pause_in_a_film_is_given_up_and_the_next_is_not_trusted);
  ADD(a_fault_outlasts_a_break_in_the_stream);
  ADD(a_blur_that_is_suddenly_covered_is_another_event);
  ADD(an_accepted_view_takes_the_place_of_the_old);
  ADD(a_blank_cover_cannot_be_accepted_nor_what_comes_long_after);
  ADD(a_new_view_is_relearned_in_time_or_never);
  ADD(each_fault_can_be_turned_off);
  ADD(a_stored_view_comes_back_whole_or_not_at_all);
  return g_test_run();
}
