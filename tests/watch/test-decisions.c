/* nppwatch's state machine, fed evidence by hand. */
#include "tests/watch/camera.h"

static const WatchEvidence healthy = {PICTURE, MOVING, .sharpness = 0.6};
static const WatchEvidence softer = {PICTURE, MOVING, .sharpness = 0.25};
static const WatchEvidence blurred = {PICTURE, MOVING, .sharpness = 0.08};
static const WatchEvidence black = {.has_change = TRUE};
static const WatchEvidence bright = {MOVING, .level = 1, .highlight = 1, .shadow = 1};
static const WatchEvidence covered = {MOVING, .level = 0.2, .highlight = 0.22, .shadow = 0.2};
static const WatchEvidence repeated = {PICTURE, .sharpness = 0.6, .has_change = TRUE};
static const WatchEvidence key_frame = {PICTURE, .sharpness = 0.6, .has_change = TRUE,
                                        .change = 0.002, .change_peak = 0.08};
static const WatchEvidence quiet = {PICTURE, .sharpness = 0.6, .has_change = TRUE,
                                    .change = 0.00001, .change_peak = 0.015};
static const WatchEvidence upheaval = {PICTURE, MOVING, .sharpness = 0.6, .scene_change = 0.2};
static const WatchEvidence exposure = {PICTURE, MOVING, .sharpness = 0.6, .level_change = 0.2};

static void alternate(Camera *camera, const WatchEvidence *usual, int frames,
                      const WatchEvidence *other, int times) {
  for (int i = 0; i < times; i++) {
    camera_show(camera, usual, frames);
    camera_show(camera, other, 1);
  }
}

BEHAVIOUR(a_fault_is_dated_from_its_first_frame_to_the_first_good_one) {
  camera_show(camera, &healthy, 10);
  camera_show(camera, &covered, 19);
  g_assert_cmpstr(camera_tell(camera), ==, "");
  camera_show(camera, &covered, 1);
  g_assert_cmpstr(camera_tell(camera), ==, "+covered@1000");
  camera_show(camera, &healthy, 10);
  g_assert_cmpstr(camera_tell(camera), ==, "+covered@1000 -covered@3000");
}

BEHAVIOUR(a_short_fault_is_not_raised) {
  camera_show(camera, &black, 19);
  camera_show(camera, &healthy, 30);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(only_the_first_fault_that_applies_is_raised) {
  camera_show(camera, &black, 30);
  camera_show(camera, &bright, 30);
  camera_show(camera, &covered, 30);
  camera_show(camera, &blurred, 30);
  camera_show(camera, &repeated, 330);
  g_assert_cmpstr(camera_finish(camera), ==,
                  "+black@0 -black@3000 +bright@3000 -bright@6000 +covered@6000 -covered@9000 "
                  "+blurred@9000 -blurred@12000 +frozen@12000 -frozen@45000");
}

BEHAVIOUR(a_fault_may_have_a_duration_of_its_own) {
  camera->thresholds.durations[WATCH_BLACK] = 10000 * MILLISECOND;
  camera_show(camera, &black, 99);
  camera_show(camera, &healthy, 11);
  camera_show(camera, &bright, 20);
  camera_show(camera, &black, 100);
  g_assert_cmpstr(camera_finish(camera), ==,
                  "+bright@11000 -bright@13000 +black@13000 -black@23000");
}

BEHAVIOUR(an_ignored_fault_is_not_raised_under_another_name) {
  camera->thresholds.ignore = 1 << WATCH_BLACK;
  camera_show(camera, &black, 600);
  camera_show(camera, &covered, 15);
  camera_show(camera, &healthy, 15);
  g_assert_cmpstr(camera_tell(camera), ==, "");
  camera_show(camera, &black, 100);
  camera_show(camera, &covered, 30);
  g_assert_cmpstr(camera_finish(camera), ==, "+covered@73000 -covered@76000");
}

BEHAVIOUR(cuts_can_be_ignored) {
  camera->thresholds.ignore = 1 << WATCH_CUT;
  alternate(camera, &healthy, 30, &upheaval, 2);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(a_graver_fault_takes_over_from_where_it_began) {
  camera_show(camera, &blurred, 30);
  camera_show(camera, &black, 30);
  g_assert_cmpstr(camera_finish(camera), ==, "+blurred@0 -blurred@3000 +black@3000 -black@6000");
}

BEHAVIOUR(a_fade_to_black_is_only_black) {
  camera_show(camera, &covered, 5);
  camera_show(camera, &black, 30);
  g_assert_cmpstr(camera_finish(camera), ==, "+black@500 -black@3500");
}

BEHAVIOUR(a_picture_on_the_edge_of_black_is_one_event) {
  alternate(camera, &covered, 1, &black, 1);
  alternate(camera, &covered, 2, &black, 100);
  g_assert_cmpstr(camera_finish(camera), ==, "+covered@0 -covered@30200");
}

BEHAVIOUR(a_stray_good_frame_does_not_end_a_fault) {
  alternate(camera, &black, 9, &healthy, 5);
  g_assert_cmpstr(camera_finish(camera), ==, "+black@0 -black@4900");
}

BEHAVIOUR(thresholds_at_their_ends_raise_nothing) {
  camera->thresholds = (WatchThresholds){.bright_threshold = 1, .cut_threshold = 1};
  camera_show(camera, &black, 30);
  camera_show(camera, &bright, 30);
  camera_show(camera, &upheaval, 1);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(without_a_view_a_softer_scene_is_not_blurred) {
  camera_show(camera, &healthy, 50);
  camera_show(camera, &softer, 50);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(flicker_is_at_most_one_cut) {
  camera_show(camera, &healthy, 10);
  for (int i = 0; i < 30; i++)
    alternate(camera, &healthy, 1 + i % 2, &exposure, 1);
  g_assert_cmpstr(camera_finish(camera), ==, "+cut@1100");
}

BEHAVIOUR(a_pan_is_at_most_one_cut) {
  camera_show(camera, &healthy, 10);
  camera_show(camera, &upheaval, 20);
  alternate(camera, &healthy, 1, &upheaval, 10);
  g_assert_cmpstr(camera_finish(camera), ==, "+cut@1000");
}

BEHAVIOUR(a_stream_that_starts_in_a_pan_has_no_cut) {
  camera_show(camera, &healthy, 1);
  camera_show(camera, &upheaval, 20);
  g_assert_cmpstr(camera_finish(camera), ==, "");
}

BEHAVIOUR(a_leap_in_level_is_a_cut) {
  alternate(camera, &healthy, 3, &exposure, 1);
  camera_show(camera, &healthy, 1);
  g_assert_cmpstr(camera_finish(camera), ==, "+cut@300");
}

BEHAVIOUR(exposure_is_no_cut_between_distant_frames) {
  camera->period = 1000 * MILLISECOND;
  alternate(camera, &healthy, 3, &exposure, 1);
  alternate(camera, &healthy, 3, &upheaval, 1);
  camera_show(camera, &healthy, 1);
  g_assert_cmpstr(camera_finish(camera), ==, "+cut@7000");
}

BEHAVIOUR(motion_spans_short_rests_and_names_its_region) {
  camera->n_regions = 2;
  for (int second = 0; second < 3; second++) {
    camera->regions[1].motion = 0;
    camera_show(camera, &healthy, 5);
    camera->regions[1].motion = 0.1;
    camera_show(camera, &healthy, 5);
  }
  camera->regions[1].motion = 0;
  camera_show(camera, &healthy, 10);
  g_assert_cmpstr(camera_tell(camera), ==, "+motion:road@500 -motion:road@3000");
}

BEHAVIOUR(motion_ends_when_its_region_goes) {
  camera->n_regions = 2;
  camera->regions[0].motion = camera->regions[1].motion = 0.1;
  camera_show(camera, &healthy, 5);
  camera->n_regions = 1;
  camera_show(camera, &healthy, 5);
  g_assert_cmpstr(camera_finish(camera), ==,
                  "+motion:door@0 +motion:road@0 -motion:road@500 -motion:door@1000");
}

typedef struct {
  int open; /* the fault's kind, or -1 */
  guint64 latest;
  int count;
} Ledger;

static void check_order(const WatchEvent *event, gpointer data) {
  Ledger *ledger = data;
  if (event->kind >= WATCH_FAULTS)
    return;
  g_assert_cmpint(ledger->open, ==, event->is_start ? -1 : (int)event->kind);
  g_assert_cmpuint(event->at.elapsed, >=, ledger->latest);
  if (!event->is_start)
    g_assert_cmpuint(event->duration, ==, event->at.elapsed - ledger->latest);
  *ledger = (Ledger){event->is_start ? (int)event->kind : -1, event->at.elapsed, ledger->count + 1};
}

BEHAVIOUR(faults_never_overlap_and_always_end) {
  const WatchEvidence *pictures[] = {&healthy, &softer,   &blurred,   &black, &bright,
                                     &covered, &repeated, &key_frame, &quiet, &upheaval};
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  Ledger ledger = {-1};
  watch_health_free(camera->health);
  camera->health = watch_health_new((WatchListener){check_order, &ledger});
  for (int i = 0; i < 20000; i++) {
    camera->period = g_rand_int_range(random, 0, 400) * MILLISECOND;
    camera->thresholds.min_duration = g_rand_int_range(random, 0, 3000) * MILLISECOND;
    camera_show(camera, pictures[g_rand_int_range(random, 0, G_N_ELEMENTS(pictures))],
                g_rand_int_range(random, 1, 20));
  }
  camera_finish(camera);
  g_assert_cmpint(ledger.open, ==, -1);
  g_assert_cmpint(ledger.count, >, 1000);
}

#define ADD(name) ADD_BEHAVIOUR("decisions", name)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD(a_fault_is_dated_from_its_first_frame_to_the_first_good_one);
  ADD(a_short_fault_is_not_raised);
  ADD(only_the_first_fault_that_applies_is_raised);
  ADD(a_fault_may_have_a_duration_of_its_own);
  ADD(an_ignored_fault_is_not_raised_under_another_name);
  ADD(cuts_can_be_ignored);
  ADD(a_graver_fault_takes_over_from_where_it_began);
  ADD(a_fade_to_black_is_only_black);
  ADD(a_picture_on_the_edge_of_black_is_one_event);
  ADD(a_stray_good_frame_does_not_end_a_fault);
  ADD(thresholds_at_their_ends_raise_nothing);
  ADD(without_a_view_a_softer_scene_is_not_blurred);
  ADD(flicker_is_at_most_one_cut);
  ADD(a_pan_is_at_most_one_cut);
  ADD(a_stream_that_starts_in_a_pan_has_no_cut);
  ADD(a_leap_in_level_is_a_cut);
  ADD(exposure_is_no_cut_between_distant_frames);
  ADD(motion_spans_short_rests_and_names_its_region);
  ADD(motion_ends_when_its_region_goes);
  ADD(faults_never_overlap_and_always_end);
  return g_test_run();
}
