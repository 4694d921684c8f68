/* nppwatch's state machine, fed evidence by hand. */
#include "gst/elements/watch/health.h"

#define MILLISECOND G_GUINT64_CONSTANT(1000000)

#define PICTURE .level = 0.5, .highlight = 0.8, .shadow = 0.3, .contrast = 0.2
#define MOVING .has_change = TRUE, .change = 0.03, .change_peak = 0.5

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

typedef struct {
  WatchHealth *health;
  WatchThresholds thresholds;
  guint64 now, period;
  WatchRegion regions[2];
  guint n_regions;
  GString *events; /* "+black@1000 -black@4000 ", in milliseconds */
} Camera;

static void note(const WatchEvent *event, gpointer data) {
  GString *events = data;
  g_string_append_printf(events, "%c%s%s%s@%" G_GUINT64_FORMAT " ", event->is_start ? '+' : '-',
                         watch_kind_name(event->kind), event->region ? ":" : "",
                         event->region ? event->region->name : "", event->at.elapsed / MILLISECOND);
}

static void set_up(Camera *camera, gconstpointer data) {
  *camera = (Camera){.thresholds = watch_default_thresholds,
                     .period = 100 * MILLISECOND,
                     .regions = {{"door"}, {"road"}},
                     .events = g_string_new("")};
  camera->health = watch_health_new(note, camera->events);
}

static void tear_down(Camera *camera, gconstpointer data) {
  watch_health_free(camera->health);
  g_string_free(camera->events, TRUE);
}

static void show(Camera *camera, const WatchEvidence *evidence, int frames) {
  for (int i = 0; i < frames; i++, camera->now += camera->period) {
    WatchFrame frame = {{camera->now},
                        {camera->now + camera->period},
                        *evidence,
                        camera->regions,
                        camera->n_regions};
    watch_health_judge(camera->health, &camera->thresholds, &frame);
  }
}

static void alternate(Camera *camera, const WatchEvidence *usual, int frames,
                      const WatchEvidence *other, int times) {
  for (int i = 0; i < times; i++) {
    show(camera, usual, frames);
    show(camera, other, 1);
  }
}

static const char *finish(Camera *camera) {
  watch_health_close(camera->health, &(WatchMoment){camera->now});
  return g_strchomp(camera->events->str);
}

#define BEHAVIOUR(name) static void name(Camera *camera, gconstpointer data)

BEHAVIOUR(a_fault_is_dated_from_its_first_frame_to_the_first_good_one) {
  show(camera, &healthy, 10);
  show(camera, &covered, 19);
  g_assert_cmpstr(camera->events->str, ==, "");
  show(camera, &covered, 1);
  g_assert_cmpstr(camera->events->str, ==, "+covered@1000 ");
  show(camera, &healthy, 10);
  g_assert_cmpstr(camera->events->str, ==, "+covered@1000 -covered@3000 ");
}

BEHAVIOUR(a_short_fault_is_not_raised) {
  show(camera, &black, 19);
  show(camera, &healthy, 30);
  g_assert_cmpstr(finish(camera), ==, "");
}

BEHAVIOUR(only_the_first_fault_that_applies_is_raised) {
  show(camera, &black, 30);
  show(camera, &bright, 30);
  show(camera, &covered, 30);
  show(camera, &blurred, 30);
  show(camera, &repeated, 30);
  g_assert_cmpstr(finish(camera), ==,
                  "+black@0 -black@3000 +bright@3000 -bright@6000 +covered@6000 -covered@9000 "
                  "+blurred@9000 -blurred@12000 +frozen@12000 -frozen@15000");
}

BEHAVIOUR(a_graver_fault_takes_over_from_where_it_began) {
  show(camera, &blurred, 30);
  show(camera, &black, 30);
  g_assert_cmpstr(finish(camera), ==, "+blurred@0 -blurred@3000 +black@3000 -black@6000");
}

BEHAVIOUR(a_fade_to_black_is_only_black) {
  show(camera, &covered, 5);
  show(camera, &black, 30);
  g_assert_cmpstr(finish(camera), ==, "+black@500 -black@3500");
}

BEHAVIOUR(a_picture_on_the_edge_of_black_is_one_event) {
  alternate(camera, &covered, 1, &black, 1);
  alternate(camera, &covered, 2, &black, 100);
  g_assert_cmpstr(finish(camera), ==, "+covered@0 -covered@30200");
}

BEHAVIOUR(a_stray_good_frame_does_not_end_a_fault) {
  alternate(camera, &black, 9, &healthy, 5);
  g_assert_cmpstr(finish(camera), ==, "+black@0 -black@4900");
}

BEHAVIOUR(a_freeze_rides_out_key_frames) {
  camera->period = 40 * MILLISECOND;
  show(camera, &healthy, 26);
  alternate(camera, &repeated, 9, &key_frame, 10);
  show(camera, &repeated, 1);
  show(camera, &healthy, 1);
  g_assert_cmpstr(camera->events->str, ==, "+frozen@1000 -frozen@5080 ");
}

BEHAVIOUR(a_freeze_includes_the_frames_in_which_the_encoder_settles) {
  show(camera, &healthy, 11);
  show(camera, &quiet, 4);
  show(camera, &repeated, 25);
  g_assert_cmpstr(finish(camera), ==, "+frozen@1000 -frozen@4000");
}

BEHAVIOUR(a_freeze_ends_where_a_quiet_scene_resumed) {
  show(camera, &repeated, 30);
  alternate(camera, &quiet, 3, &repeated, 10);
  g_assert_cmpstr(camera->events->str, ==, "+frozen@0 -frozen@3000 ");
}

BEHAVIOUR(a_freeze_is_not_dated_from_a_lull_before_it) {
  show(camera, &quiet, 10);
  show(camera, &repeated, 1);
  show(camera, &key_frame, 3);
  show(camera, &repeated, 26);
  g_assert_cmpstr(finish(camera), ==, "+frozen@1300 -frozen@4000");
}

BEHAVIOUR(a_quiet_live_scene_is_not_frozen) {
  alternate(camera, &quiet, 2, &repeated, 100);
  g_assert_cmpstr(finish(camera), ==, "");
}

BEHAVIOUR(a_slow_camera_whose_frames_are_repeated_is_not_frozen) {
  camera->period = 33 * MILLISECOND;
  alternate(camera, &repeated, 5, &key_frame, 100);
  g_assert_cmpstr(finish(camera), ==, "");
}

BEHAVIOUR(a_higher_freeze_threshold_admits_a_restless_encoder) {
  camera->thresholds.freeze_threshold = 0.003;
  show(camera, &key_frame, 30);
  g_assert_cmpstr(finish(camera), ==, "+frozen@0 -frozen@3000");
}

BEHAVIOUR(thresholds_at_their_ends_raise_nothing) {
  camera->thresholds = (WatchThresholds){.bright_threshold = 1, .cut_threshold = 1};
  show(camera, &black, 30);
  show(camera, &bright, 30);
  show(camera, &upheaval, 1);
  g_assert_cmpstr(finish(camera), ==, "");
}

BEHAVIOUR(blur_is_also_a_fall_from_the_usual_sharpness) {
  show(camera, &healthy, 50);
  show(camera, &softer, 1000);
  g_assert_cmpstr(finish(camera), ==, "+blurred@5000 -blurred@105000");
}

BEHAVIOUR(a_soft_scene_is_not_blurred_after_a_cut_from_a_sharp_one) {
  show(camera, &healthy, 50);
  WatchEvidence first = upheaval;
  first.sharpness = softer.sharpness;
  show(camera, &first, 1);
  show(camera, &softer, 50);
  g_assert_cmpstr(finish(camera), ==, "+cut@5000");
}

BEHAVIOUR(a_pan_is_at_most_one_cut) {
  show(camera, &healthy, 10);
  show(camera, &upheaval, 20);
  alternate(camera, &healthy, 1, &upheaval, 10);
  g_assert_cmpstr(finish(camera), ==, "+cut@1000");
}

BEHAVIOUR(a_stream_that_starts_in_a_pan_has_no_cut) {
  show(camera, &healthy, 1);
  show(camera, &upheaval, 20);
  g_assert_cmpstr(finish(camera), ==, "");
}

BEHAVIOUR(a_leap_in_level_is_a_cut) {
  alternate(camera, &healthy, 3, &exposure, 1);
  show(camera, &healthy, 1);
  g_assert_cmpstr(finish(camera), ==, "+cut@300");
}

BEHAVIOUR(exposure_is_no_cut_between_distant_frames) {
  camera->period = 1000 * MILLISECOND;
  alternate(camera, &healthy, 3, &exposure, 1);
  alternate(camera, &healthy, 3, &upheaval, 1);
  show(camera, &healthy, 1);
  g_assert_cmpstr(finish(camera), ==, "+cut@7000");
}

BEHAVIOUR(motion_spans_short_rests_and_names_its_region) {
  camera->n_regions = 2;
  for (int second = 0; second < 3; second++) {
    camera->regions[1].motion = 0;
    show(camera, &healthy, 5);
    camera->regions[1].motion = 0.1;
    show(camera, &healthy, 5);
  }
  camera->regions[1].motion = 0;
  show(camera, &healthy, 10);
  g_assert_cmpstr(camera->events->str, ==, "+motion:road@500 -motion:road@3000 ");
}

BEHAVIOUR(motion_ends_when_its_region_goes) {
  camera->n_regions = 2;
  camera->regions[0].motion = camera->regions[1].motion = 0.1;
  show(camera, &healthy, 5);
  camera->n_regions = 1;
  show(camera, &healthy, 5);
  g_assert_cmpstr(finish(camera), ==,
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
  camera->health = watch_health_new(check_order, &ledger);
  for (int i = 0; i < 20000; i++) {
    camera->period = g_rand_int_range(random, 0, 400) * MILLISECOND;
    camera->thresholds.min_duration = g_rand_int_range(random, 0, 3000) * MILLISECOND;
    show(camera, pictures[g_rand_int_range(random, 0, G_N_ELEMENTS(pictures))],
         g_rand_int_range(random, 1, 20));
  }
  finish(camera);
  g_assert_cmpint(ledger.open, ==, -1);
  g_assert_cmpint(ledger.count, >, 1000);
}

#define ADD(name) g_test_add("/decisions/" #name, Camera, NULL, set_up, name, tear_down)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  ADD(a_fault_is_dated_from_its_first_frame_to_the_first_good_one);
  ADD(a_short_fault_is_not_raised);
  ADD(only_the_first_fault_that_applies_is_raised);
  ADD(a_graver_fault_takes_over_from_where_it_began);
  ADD(a_fade_to_black_is_only_black);
  ADD(a_picture_on_the_edge_of_black_is_one_event);
  ADD(a_stray_good_frame_does_not_end_a_fault);
  ADD(a_freeze_rides_out_key_frames);
  ADD(a_freeze_includes_the_frames_in_which_the_encoder_settles);
  ADD(a_freeze_ends_where_a_quiet_scene_resumed);
  ADD(a_freeze_is_not_dated_from_a_lull_before_it);
  ADD(a_quiet_live_scene_is_not_frozen);
  ADD(a_slow_camera_whose_frames_are_repeated_is_not_frozen);
  ADD(a_higher_freeze_threshold_admits_a_restless_encoder);
  ADD(thresholds_at_their_ends_raise_nothing);
  ADD(blur_is_also_a_fall_from_the_usual_sharpness);
  ADD(a_soft_scene_is_not_blurred_after_a_cut_from_a_sharp_one);
  ADD(a_pan_is_at_most_one_cut);
  ADD(a_stream_that_starts_in_a_pan_has_no_cut);
  ADD(a_leap_in_level_is_a_cut);
  ADD(exposure_is_no_cut_between_distant_frames);
  ADD(motion_spans_short_rests_and_names_its_region);
  ADD(motion_ends_when_its_region_goes);
  ADD(faults_never_overlap_and_always_end);
  return g_test_run();
}
