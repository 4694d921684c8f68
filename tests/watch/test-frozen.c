/* A stuck picture, a quiet one and a burnt-in clock, on cells made by hand. */
#include "gst/elements/watch/clock.h"
#include "tests/watch/camera.h"

#define STILL PICTURE, .sharpness = 0.6, .has_change = TRUE

static const WatchEvidence noisy = {STILL, .change = 0.03, .change_peak = 0.1};
static const WatchEvidence repeated = {STILL};
static const WatchEvidence key_frame = {STILL, .change = 0.002, .change_peak = 0.08};
static const WatchEvidence settling = {STILL, .change = 0.00001, .change_peak = 0.015};
static const WatchEvidence walker = {STILL, .change = 0.0005, .change_peak = 0.5};

#define LIVE WATCH_CELLS
#define STUCK (WATCH_CELLS / 2)

/* Identical frames, and then a key frame that changes so many cells. */
static void show_groups(Camera *camera, int groups, int frames, int changed) {
  WatchCells cells = camera_make_cells(changed, 0.08F);
  for (int i = 0; i < groups; i++) {
    camera_show(camera, &repeated, frames - 1);
    camera_show_maps(camera, &key_frame, &cells, NULL);
  }
}

static void show_traffic(Camera *camera, int frames) {
  WatchCells cells = camera_make_cells(20, 0.5F);
  for (int i = 0; i < frames; i++)
    camera_show_maps(camera, &walker, &cells, NULL);
}

BEHAVIOUR(a_freeze_in_a_noisy_picture_is_raised_after_min_duration) {
  camera_show(camera, &noisy, 31);
  camera_show(camera, &repeated, 18);
  g_assert_cmpstr(camera_tell(camera), ==, "");
  camera_show(camera, &repeated, 1);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@3000");
}

BEHAVIOUR(so_is_one_in_traffic_at_a_low_bit_rate) {
  show_traffic(camera, 31);
  camera_show(camera, &repeated, 19);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@3000");
}

BEHAVIOUR(a_freeze_rides_out_key_frames) {
  camera_show(camera, &noisy, 31);
  show_groups(camera, 5, 10, LIVE);
  show_groups(camera, 50, 10, STUCK);
  camera_show(camera, &repeated, 1);
  camera_show(camera, &noisy, 1);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@3000 -frozen@58200");
}

BEHAVIOUR(a_freeze_includes_the_frames_in_which_the_encoder_settles) {
  camera_show(camera, &noisy, 31);
  camera_show(camera, &settling, 4);
  camera_show(camera, &repeated, 25);
  g_assert_cmpstr(camera_finish(camera), ==, "+frozen@3000 -frozen@6000");
}

BEHAVIOUR(a_freeze_ends_where_a_quiet_scene_resumed) {
  camera_show(camera, &noisy, 31);
  camera_show(camera, &repeated, 29);
  for (int i = 0; i < 10; i++) {
    camera_show(camera, &settling, 3);
    camera_show(camera, &repeated, 1);
  }
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@3000 -frozen@6000");
}

BEHAVIOUR(an_empty_room_is_not_frozen_whatever_its_key_frames_spacing) {
  static const int spacings[] = {5, 10, 40, 100, 250};
  for (size_t i = 0; i < G_N_ELEMENTS(spacings); i++) {
    show_groups(camera, 30, spacings[i], LIVE);
    camera_show(camera, &repeated, spacings[i] - 1);
    watch_health_close(camera->health, &(WatchMoment){camera->now}, TRUE);
    g_assert_cmpstr(camera_tell(camera), ==, "");
  }
}

BEHAVIOUR(nor_is_it_after_each_visit) {
  for (int visit = 0; visit < 20; visit++) {
    show_groups(camera, 5, 40, LIVE);
    show_traffic(camera, 15);
    show_groups(camera, 1, 25, LIVE);
  }
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(nor_once_daylight_has_ended_the_noise) {
  camera->thresholds.cut_threshold = 1;
  camera_show(camera, &noisy, 100);
  camera_show(camera,
              &(WatchEvidence){STILL, .change = 0.2, .change_peak = 0.5, .level_change = 0.2}, 1);
  show_groups(camera, 10, 40, LIVE);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(a_freeze_in_an_empty_room_is_dated_back_to_the_last_live_key_frame) {
  show_groups(camera, 5, 40, LIVE);
  show_groups(camera, 2, 40, STUCK);
  g_assert_cmpstr(camera_tell(camera), ==, "");
  show_groups(camera, 1, 40, STUCK);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@19900");
}

BEHAVIOUR(a_picture_that_was_never_live_is_frozen_in_the_end) {
  camera_show(camera, &repeated, 290);
  g_assert_cmpstr(camera_tell(camera), ==, "");
  camera_show(camera, &repeated, 20);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@0");
}

BEHAVIOUR(or_when_its_file_ends) {
  camera_show(camera, &repeated, 30);
  watch_health_close(camera->health, &(WatchMoment){camera->now}, TRUE);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@0 -frozen@3000");
}

BEHAVIOUR(key_frames_further_apart_than_ever_mislead_only_once) {
  show_groups(camera, 5, 10, LIVE);
  show_groups(camera, 20, 200, LIVE);
  g_assert_cmpstr(camera_finish(camera), ==, "+frozen@4900 -frozen@64900");
}

BEHAVIOUR(a_slow_camera_whose_frames_are_repeated_is_not_frozen) {
  camera->period = 33 * MILLISECOND;
  show_groups(camera, 300, 6, LIVE);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(a_higher_threshold_admits_a_restless_encoder) {
  camera->thresholds.freeze_threshold = 0.003;
  camera_show(camera, &noisy, 31);
  camera_show(camera, &key_frame, 29);
  g_assert_cmpstr(camera_finish(camera), ==, "+frozen@3000 -frozen@6000");
}

BEHAVIOUR(the_minutes_of_a_clock_do_not_end_a_freeze) {
  WatchCells cells = camera_make_cells(0, 0);
  cells.peak[3] = 0.9F;
  camera_show(camera, &noisy, 31);
  camera_show(camera, &repeated, 100);
  camera_show_maps(camera, &walker, &cells, NULL);
  camera_show(camera, &repeated, 8);
  camera_show(camera, &walker, 1);
  g_assert_cmpstr(camera_tell(camera), ==, "+frozen@3000 -frozen@14000");
}

/* How many cells are set aside after a box of them has changed every `every` frames for 5 s. */
static int count_clock_cells(int left, int top, int width, int height, int every, float peak) {
  WatchClock clock = {0};
  WatchCells cells;
  for (int frame = 0; frame < 50; frame++) {
    cells = camera_make_cells(WATCH_CELLS, 0.05F);
    for (int i = 0; i < width * height && frame % every == 0; i++)
      cells.peak[(top + i / width) * WATCH_CELL_COLUMNS + left + i % width] = peak;
    watch_clock_find(&clock, &cells, 0.1);
  }
  int count = 0;
  for (int cell = 0; cell < WATCH_CELLS; cell++)
    count += cells.is_clock[cell];
  return count;
}

static void a_clock_is_set_aside_with_the_cells_around_it(void) {
  g_assert_cmpint(count_clock_cells(4, 0, 1, 1, 10, 0.8F), ==, 3 * 2);
  g_assert_cmpint(count_clock_cells(13, 10, 3, 2, 1, 0.8F), ==, 4 * 3);
  g_assert_cmpint(count_clock_cells(7, 5, 1, 1, 10, 0.8F), ==, 3 * 3);
}

static void traffic_and_leaves_are_no_clock(void) {
  g_assert_cmpint(count_clock_cells(0, 5, 16, 1, 1, 0.8F), ==, 0);
  g_assert_cmpint(count_clock_cells(12, 9, 4, 3, 1, 0.8F), ==, 0);
  g_assert_cmpint(count_clock_cells(4, 0, 1, 1, 1, 0.1F), ==, 0);
  g_assert_cmpint(count_clock_cells(4, 0, 1, 1, 24, 0.8F), ==, 0);
}

#define ADD(name) ADD_BEHAVIOUR("frozen", name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD(a_freeze_in_a_noisy_picture_is_raised_after_min_duration);
  ADD(so_is_one_in_traffic_at_a_low_bit_rate);
  ADD(a_freeze_rides_out_key_frames);
  ADD(a_freeze_includes_the_frames_in_which_the_encoder_settles);
  ADD(a_freeze_ends_where_a_quiet_scene_resumed);
  ADD(an_empty_room_is_not_frozen_whatever_its_key_frames_spacing);
  ADD(nor_is_it_after_each_visit);
  ADD(nor_once_daylight_has_ended_the_noise);
  ADD(a_freeze_in_an_empty_room_is_dated_back_to_the_last_live_key_frame);
  ADD(a_picture_that_was_never_live_is_frozen_in_the_end);
  ADD(or_when_its_file_ends);
  ADD(key_frames_further_apart_than_ever_mislead_only_once);
  ADD(a_slow_camera_whose_frames_are_repeated_is_not_frozen);
  ADD(a_higher_threshold_admits_a_restless_encoder);
  ADD(the_minutes_of_a_clock_do_not_end_a_freeze);
  g_test_add_func("/clock/a_clock_is_set_aside_with_the_cells_around_it",
                  a_clock_is_set_aside_with_the_cells_around_it);
  g_test_add_func("/clock/traffic_and_leaves_are_no_clock", traffic_and_leaves_are_no_clock);
  return g_test_run();
}
