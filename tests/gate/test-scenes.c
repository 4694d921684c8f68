/* What is motion and what is not. `__i__` is the seed, or picks a case and then is the seed. */
#include "tests/gate/stand.h"

#include <math.h>

#define SEEDS 4
#define ONLY_MOTION "max-interval=0"

static const int rates[SEEDS] = {5, 12, 25, 60};

static int pick(Stand *stand, int least, int most) {
  return g_rand_int_range(stand->scene.random, least, most + 1);
}

static Stand new_stand(int seed) {
  return stand_new(PATH_CPU, ONLY_MOTION, 640, 360, rates[seed % SEEDS], seed);
}

/* Only the first frame may pass. */
static void show_no_motion(Stand *stand, Shot shot) {
  gboolean is_first = stand->index == 0;
  fail_unless(stand_show(stand, shot) == is_first, "Motion at %g s", stand_now(stand));
}

/* ---- No motion ---- */

GST_START_TEST(sensor_noise_is_no_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  double noise = pick(&stand, 5, 16);
  while (stand_now(&stand) < 6)
    show_no_motion(&stand, scene_shoot(&stand.scene, 0.5, noise));
}
GST_END_TEST;

GST_START_TEST(key_frames_are_no_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  while (stand_now(&stand) < 6) {
    Shot shot = scene_shoot(&stand.scene, 1, 0);
    shot_quantise(shot, stand.index / stand.rate, 3);
    show_no_motion(&stand, shot);
  }
}
GST_END_TEST;

/* It burns out the brightest parts, and leaves the bars as they are. */
GST_START_TEST(exposure_that_drifts_and_steps_is_no_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  for (double now; (now = stand_now(&stand)) < 8;) {
    Shot shot = scene_shoot(&stand.scene, 1.1 + 0.5 * sin(now) + (now > 5 ? 0.15 : 0), 2);
    shot_brighten(shot, 0, 0, 640, 54, -255);
    shot_brighten(shot, 0, 306, 640, 54, -255);
    show_no_motion(&stand, shot);
  }
}
GST_END_TEST;

GST_START_TEST(a_soft_shadow_is_no_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  for (double now; (now = stand_now(&stand)) < 6;) {
    Shot shot = stand_shoot(&stand);
    for (int x = 0; x < shot.width; x++)
      shot_brighten(shot, x, 0, 1, shot.height, (int)(-0.15 * CLAMP(now * 100 - x, 0, 200)));
    show_no_motion(&stand, shot);
  }
}
GST_END_TEST;

static void draw_clock(Shot shot, int x, int y, int height, double now, gboolean has_hundredths) {
  int seconds = 9 * 3600 + 59 * 60 + 48 + (int)now;
  g_autofree char *digits = g_strdup_printf("%02d%02d%02d%02d", seconds / 3600, seconds / 60 % 60,
                                            seconds % 60, (int)(now * 100) % 100);
  digits[has_hundredths ? 8 : 6] = '\0';
  shot_draw_digits(shot, x, y, height, digits);
}

/* Every digit changes at ten o'clock. */
GST_START_TEST(a_clock_in_a_margin_is_never_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  int x = pick(&stand, 0, 500);
  int y = pick(&stand, 4, 20) + (__i__ % 2 ? 316 : 0);
  for (double now; (now = stand_now(&stand)) < 14;) {
    Shot shot = stand_shoot(&stand);
    draw_clock(shot, x, y, 18, now, FALSE);
    show_no_motion(&stand, shot);
  }
}
GST_END_TEST;

GST_START_TEST(a_clock_elsewhere_or_of_hundredths_is_learned) {
  g_auto(Stand) stand = new_stand(__i__);
  gboolean has_hundredths = __i__ >= SEEDS;
  int x = pick(&stand, 0, 500);
  int y = has_hundredths ? pick(&stand, 4, 20) : pick(&stand, 80, 260);
  for (double now; (now = stand_now(&stand)) < 14;) {
    Shot shot = stand_shoot(&stand);
    draw_clock(shot, x, y, 18, now, has_hundredths);
    fail_if(stand_show(&stand, shot) && now > 10, "Motion at %g s", now);
  }
}
GST_END_TEST;

GST_START_TEST(rain_is_no_motion_once_it_has_been_seen) {
  g_auto(Stand) stand = new_stand(__i__);
  for (double now; (now = stand_now(&stand)) < 5;) {
    Shot shot = stand_shoot(&stand);
    int x = pick(&stand, 0, 640);
    shot_brighten(shot, x, pick(&stand, 0, 300), 4, 60, 60);
    fail_if(stand_show(&stand, shot) && now > 2, "Motion at %g s", now);
  }
}
GST_END_TEST;

/* ---- Motion ---- */

typedef struct {
  int width, height, rate;
  double gain, noise;
  int contrast;
  double speed; /* pixels a second; 40 is a usual pace for someone of this height */
} Walk;

static const Walk walks[] = {
    {320, 240, 25, 1, 2, 50, 40},     {640, 360, 5, 1, 2, -50, 40},
    {640, 360, 60, 1, 2, 50, 8},      {640, 360, 5, 1, 2, 50, 8},
    {640, 360, 30, 1, 2, -50, 120},   {1280, 720, 15, 0.4, 6, 25, 40},
    {1920, 1080, 10, 0.4, 6, 25, 12}, {3840, 2160, 5, 1, 2, -50, 20},
};

/* The walker stands there from the start, so only walking can be seen. */
GST_START_TEST(someone_48_pixels_tall_is_followed) {
  Walk walk = walks[__i__ % G_N_ELEMENTS(walks)];
  g_auto(Stand) stand = stand_new(PATH_CPU, ONLY_MOTION, walk.width, walk.height, walk.rate, __i__);
  int start = pick(&stand, 0, walk.width - WALKER_WIDTH - (int)(4 * walk.speed));
  int y = pick(&stand, 0, walk.height - WALKER_HEIGHT);
  double cover = 0;
  int frames = 0;
  for (double now; (now = stand_now(&stand)) < 4.5;) {
    double x = start + MAX(now - 0.5, 0) * walk.speed;
    Shot shot = scene_shoot(&stand.scene, walk.gain, walk.noise);
    shot_draw_walker(shot, x, y, walk.contrast);
    gboolean has_passed = stand_show(&stand, shot);
    fail_if(has_passed && now > 0 && now <= 0.5, "Motion before the walk");
    if (now < 0.9 + WALKER_WIDTH / walk.speed)
      continue;
    fail_unless(has_passed, "Lost at %g s", now);
    fail_if(stand_measure_areas(&stand) > 20 * WALKER_WIDTH * WALKER_HEIGHT, "Too large an area");
    cover += stand_cover(&stand, x, y);
    frames++;
  }
  fail_unless(cover > 0.85 * frames, "The areas cover %g of the walker", cover / frames);
}
GST_END_TEST;

GST_START_TEST(someone_is_seen_under_a_clock_while_the_exposure_drifts) {
  g_auto(Stand) stand = new_stand(__i__);
  for (double now; (now = stand_now(&stand)) < 9;) {
    double x = 40 * (now - 5) - WALKER_WIDTH;
    Shot shot = scene_shoot(&stand.scene, 1 + 0.02 * now, 3);
    shot_draw_walker(shot, x, 10, 60);
    draw_clock(shot, 40, 8, 18, now, FALSE);
    gboolean has_passed = stand_show(&stand, shot);
    fail_if(has_passed ? now > 0 && now < 5 : now > 5.8, "Wrong at %g s", now);
  }
}
GST_END_TEST;

GST_START_TEST(a_large_plain_thing_is_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  int speed = pick(&stand, 30, 150);
  for (double now; (now = stand_now(&stand)) < 3;) {
    Shot shot = stand_shoot(&stand);
    shot_brighten(shot, (int)(now * speed), 70, 150, 220, 40);
    fail_unless(stand_show(&stand, shot) || now < 0.6, "Lost at %g s", now);
  }
}
GST_END_TEST;

/* As in a test pattern, where nothing else changes at all. */
GST_START_TEST(someone_is_seen_on_a_plain_background_without_noise) {
  static const int backgrounds[SEEDS] = {0, 16, 128, 255};
  g_auto(Stand) stand = new_stand(__i__);
  for (double now; (now = stand_now(&stand)) < 2;) {
    Shot shot = scene_shoot(&stand.scene, 0, 0);
    shot_brighten(shot, 0, 0, shot.width, shot.height, backgrounds[__i__]);
    if (now >= 1)
      shot_draw_walker(shot, 40 * now, 150, backgrounds[__i__] > 100 ? -80 : 80);
    fail_unless_equals_int(stand_show(&stand, shot), now == 0 || now >= 1);
  }
}
GST_END_TEST;

GST_START_TEST(switching_on_the_light_is_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  while (stand_now(&stand) < 1)
    show_no_motion(&stand, scene_shoot(&stand.scene, 0, 0));
  Shot shot = scene_shoot(&stand.scene, 0, 0);
  shot_brighten(shot, 0, 0, shot.width, shot.height, 120);
  fail_unless(stand_show(&stand, shot));
}
GST_END_TEST;

GST_START_TEST(another_scene_is_motion) {
  g_auto(Stand) stand = new_stand(__i__);
  g_auto(Scene) other = scene_new(640, 360, __i__ + SEEDS);
  while (stand_now(&stand) < 1)
    show_no_motion(&stand, stand_shoot(&stand));
  fail_unless(stand_show(&stand, scene_shoot(&other, 1, 2)));
}
GST_END_TEST;

/* Each of 40 has an area, or shares one. */
GST_START_TEST(a_crowd_gets_few_areas_that_miss_nobody) {
  g_auto(Stand) stand = stand_new(PATH_CPU, "", 1280, 720, 25, __i__);
  stand_show_nobody(&stand);
  Shot shot = stand_shoot(&stand);
  for (int i = 0; i < 40; i++)
    shot_draw_walker(shot, 20 + i % 10 * 125, 125 + i / 10 * 140, 90);
  fail_unless(stand_show(&stand, shot));
  fail_unless(stand_count_areas(&stand) <= 32);
  for (int i = 0; i < 40; i++)
    fail_unless_equals_float(stand_cover(&stand, 20 + i % 10 * 125, 125 + i / 10 * 140), 1);
}
GST_END_TEST;

static void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, sensor_noise_is_no_motion, 0, SEEDS);
  tcase_add_loop_test(tests, key_frames_are_no_motion, 0, SEEDS);
  tcase_add_loop_test(tests, exposure_that_drifts_and_steps_is_no_motion, 0, SEEDS);
  tcase_add_loop_test(tests, a_soft_shadow_is_no_motion, 0, SEEDS);
  tcase_add_loop_test(tests, a_clock_in_a_margin_is_never_motion, 0, SEEDS);
  tcase_add_loop_test(tests, a_clock_elsewhere_or_of_hundredths_is_learned, 0, 2 * SEEDS);
  tcase_add_loop_test(tests, rain_is_no_motion_once_it_has_been_seen, 1, SEEDS);
  tcase_add_loop_test(tests, someone_48_pixels_tall_is_followed, 0, G_N_ELEMENTS(walks));
  tcase_add_loop_test(tests, someone_is_seen_under_a_clock_while_the_exposure_drifts, 0, SEEDS);
  tcase_add_loop_test(tests, a_large_plain_thing_is_motion, 0, SEEDS);
  tcase_add_loop_test(tests, someone_is_seen_on_a_plain_background_without_noise, 0, SEEDS);
  tcase_add_loop_test(tests, switching_on_the_light_is_motion, 0, 1);
  tcase_add_loop_test(tests, another_scene_is_motion, 0, SEEDS);
  tcase_add_loop_test(tests, a_crowd_gets_few_areas_that_miss_nobody, 0, 1);
}

RIG_MAIN("gate-scenes", add_tests)
