#include "gst/elements/watch/health.h"

#include "gst/elements/watch/cuts.h"
#include "gst/elements/watch/faults/fault.h"
#include "gst/elements/watch/faults/frozen.h"
#include "gst/elements/watch/faults/tampering.h"
#include "gst/elements/watch/motion.h"
#include <string.h>

#define SECOND G_GUINT64_CONSTANT(1000000000)
#define NO_FAULT (-1)
/* Time without a picture teaches nothing, so no survey counts for more seconds than this. */
#define LONGEST_SURVEY 60.0

const WatchThresholds watch_default_thresholds = {
    .min_duration = 2 * SECOND,
    .motion_hold = MOTION_DEFAULT_HOLD,
    .relearn_after = SECOND * 24 * 60 * 60,
    .black_threshold = 0.1,
    .bright_threshold = 0.9,
    .covered_threshold = 0.012,
    .moved_threshold = 0.3,
    .blur_threshold = 0.18,
    .blur_ratio = 0.5,
    .freeze_threshold = 0.00005,
    .cut_threshold = 0.05,
    .motion_threshold = 0.02,
};

/* The faults that one frame and the view can tell. `frozen` has a state of its own. */
static gboolean (*const detectors[WATCH_FROZEN])(const WatchCase *frame) = {
    [WATCH_BLACK] = watch_is_black,     [WATCH_BRIGHT] = watch_is_bright,
    [WATCH_COVERED] = watch_is_covered, [WATCH_MOVED] = watch_is_moved,
    [WATCH_BLURRED] = watch_is_blurred,
};

struct WatchHealth {
  WatchListener listener;
  WatchMotions *motions;
  WatchView *view;
  WatchRun runs[WATCH_FAULTS];
  int fault; /* the one that is open */
  WatchTampering tampering;

  struct {
    gboolean has_begun;
    WatchFrame previous; /* points to nothing */
    WatchThresholds thresholds;
    WatchMoment surveyed;
    WatchOnset onset;
    WatchFreeze freeze;
    WatchCuts cuts;
  } stream;
};

static void raise_start(WatchHealth *health, WatchKind kind, const WatchMoment *at,
                        const WatchFrame *frame) {
  WatchEvent start = {kind, TRUE, *at, .evidence = &frame->evidence,
                      .match = watch_health_get_match(health)};
  health->listener.raise(&start, health->listener.data);
}

/* ---- Opening and ending faults ---- */

/* A condition had the time until `end` to itself, so the other runs count from there. */
static void restart_runs(WatchRun *first, const WatchRun *last, WatchMoment end) {
  for (WatchRun *run = first; run <= last; run++) {
    if (run->since.elapsed < end.elapsed)
      run->since = end;
  }
}

static void end_fault(WatchHealth *health, WatchMoment at, const char *reason) {
  WatchEvent end = watch_event_end(health->fault, &health->runs[health->fault].since, &at);
  end.reason = reason;
  health->listener.raise(&end, health->listener.data);
  health->fault = NO_FAULT;
  restart_runs(health->runs, &health->runs[WATCH_FROZEN], end.at);
}

static void advance_run(WatchHealth *health, WatchKind kind, WatchVerdict verdict) {
  WatchRun *run = &health->runs[kind];
  if (!watch_run_advance(run, verdict))
    return;
  const WatchThresholds *thresholds = &health->stream.thresholds;
  gboolean was_excused = watch_is_ignored(thresholds, kind) || thresholds->durations[kind];
  if (health->fault == (int)kind)
    end_fault(health, run->doubted, NULL);
  else if (was_excused && health->fault == NO_FAULT &&
           watch_time_between(&run->since, &run->doubted) >= thresholds->min_duration)
    restart_runs(run + 1, &health->runs[WATCH_FROZEN], run->doubted);
}

static guint64 time_to_raise(const WatchThresholds *thresholds, WatchKind kind) {
  if (watch_is_ignored(thresholds, kind))
    return G_MAXUINT64;
  return thresholds->durations[kind] ? thresholds->durations[kind] : thresholds->min_duration;
}

/* Only the first condition that is running can be raised. One that is ignored or still too short
 * holds back those after it, which would otherwise be raised in its place. */
static void open_fault(WatchHealth *health, const WatchFrame *frame) {
  int kind = 0;
  while (kind < WATCH_FAULTS && !health->runs[kind].is_running)
    kind++;
  if (kind == WATCH_FAULTS || kind == health->fault)
    return;
  const WatchRun *run = &health->runs[kind];
  if (run->doubt > 0 || run->must_wait ||
      watch_time_between(&run->since, &frame->end) <
          time_to_raise(&health->stream.thresholds, kind))
    return;
  if (health->fault != NO_FAULT)
    end_fault(health, run->since, NULL);
  health->fault = kind;
  raise_start(health, kind, &run->since, frame);
}

/* ---- Tampering with a learned view ---- */

static gboolean is_tampering_open(const WatchHealth *health) {
  return health->fault != NO_FAULT && watch_kind_is_tampering(health->fault) &&
         watch_view_get_scene(health->view);
}

static void drop_tampering(WatchHealth *health) {
  for (int kind = WATCH_COVERED; kind <= WATCH_BLURRED; kind++)
    health->runs[kind].is_running = FALSE;
}

/* Moves the one run that they share to the row of its name. */
static void judge_tampering(WatchHealth *health, WatchCase seen, const gboolean *holds,
                            WatchMoment at, double weight) {
  int name = WATCH_COVERED;
  while (name <= WATCH_BLURRED && !holds[name])
    name++;
  int running = WATCH_COVERED;
  while (running < WATCH_BLURRED && !health->runs[running].is_running)
    running++;
  WatchRun run = health->runs[running];
  if (seen.is_open && name < running && watch_tampering_has_grown(&health->tampering, &seen)) {
    end_fault(health, at, NULL);
    seen.is_open = run.is_running = FALSE;
  }
  gboolean is_spoilt = name <= WATCH_BLURRED;
  if (seen.is_open || !is_spoilt)
    name = seen.is_open ? health->fault : running;
  drop_tampering(health);
  health->runs[name] = run;
  advance_run(health, name,
              watch_tampering_judge(&health->tampering, &seen, &run, is_spoilt, at, weight));
}

static void learn_view(WatchHealth *health, const WatchCase *seen, const WatchFrame *frame,
                       gboolean is_healthy) {
  double seconds = watch_seconds_between(&health->stream.surveyed, &frame->start);
  health->stream.surveyed = frame->start;
  gboolean is_open = health->fault != NO_FAULT && watch_kind_is_tampering(health->fault);
  WatchLesson lesson = {&frame->evidence, MIN(seconds, LONGEST_SURVEY),
                        .is_healthy = is_healthy && !is_open, .is_tampered_with = is_open,
                        .relearn_after = (double)seen->thresholds->relearn_after / SECOND};
  if (!watch_view_learn(health->view, &lesson))
    return;
  if (is_open)
    end_fault(health, frame->start, "relearned");
  drop_tampering(health);
}

/* ---- One frame ---- */

/* Returns whether the frame shows a scene at all. */
static gboolean judge_faults(WatchHealth *health, const WatchThresholds *thresholds,
                             const WatchFrame *frame) {
  if (frame->survey)
    watch_view_compare(health->view, frame->survey, thresholds->blur_ratio);
  const WatchComparison *comparison = watch_view_get_comparison(health->view);
  WatchCase seen = {thresholds, &frame->evidence, watch_view_get_scene(health->view),
                    comparison && comparison->is_told ? comparison : NULL,
                    is_tampering_open(health)};
  gboolean holds[WATCH_FROZEN];
  gboolean is_healthy = TRUE;
  for (int kind = 0; kind < WATCH_FROZEN; kind++) {
    /* Those that share a run would hide each other for good. */
    gboolean is_off =
        seen.scene && watch_kind_is_tampering(kind) && watch_is_ignored(thresholds, kind);
    holds[kind] = !is_off && detectors[kind](&seen);
    is_healthy &= !holds[kind];
  }

  /* Frames with equal timestamps still count for a millisecond. */
  const WatchMoment *previous = &health->stream.previous.start;
  double weight = CLAMP(watch_seconds_between(previous, &frame->start), 0.001, WATCH_MAX_WEIGHT);
  /* These last while they hold in two frames out of three. */
  for (int kind = 0; kind < (seen.scene ? WATCH_COVERED : WATCH_FROZEN); kind++)
    advance_run(health, kind,
                (WatchVerdict){holds[kind], holds[kind] ? -weight : 2 * weight, frame->start});
  WatchMoment onset = watch_onset_follow(&health->stream.onset, frame);
  if (seen.scene)
    judge_tampering(health, seen, holds, onset, weight);
  WatchFreezeCase still = {thresholds,
                           frame,
                           *previous,
                           weight,
                           &health->runs[WATCH_FROZEN],
                           health->fault == WATCH_FROZEN,
                           is_healthy};
  advance_run(health, WATCH_FROZEN, watch_freeze_judge(&health->stream.freeze, &still));
  open_fault(health, frame);

  if (frame->survey)
    learn_view(health, &seen, frame, is_healthy);
  return !holds[WATCH_BLACK] && !holds[WATCH_BRIGHT] &&
         frame->evidence.contrast >= thresholds->covered_threshold;
}

void watch_health_judge(WatchHealth *health, const WatchThresholds *thresholds,
                        const WatchFrame *frame) {
  WatchFrame kept = {frame->start, frame->end, frame->evidence};
  if (!health->stream.has_begun) {
    health->stream.has_begun = TRUE;
    health->stream.previous = kept;
    health->stream.surveyed = frame->start;
  }
  health->stream.thresholds = *thresholds;

  WatchCutVerdict verdict =
      watch_cuts_judge(&health->stream.cuts, thresholds->cut_threshold, frame);
  if (verdict.is_cut && !watch_is_ignored(thresholds, WATCH_CUT))
    raise_start(health, WATCH_CUT, &verdict.cut.start, &verdict.cut);
  gboolean shows_scene = judge_faults(health, thresholds, frame);
  watch_motions_judge(health->motions, thresholds, frame, shows_scene && !verdict.is_jump,
                      health->listener);
  health->stream.previous = kept;
}

/* ---- The whole ---- */

WatchHealth *watch_health_new(WatchListener listener) {
  WatchHealth *health = g_new(WatchHealth, 1);
  *health = (WatchHealth){listener, watch_motions_new(), watch_view_new(), .fault = NO_FAULT};
  return health;
}

void watch_health_free(WatchHealth *health) {
  watch_view_free(health->view);
  g_array_unref(health->motions);
  g_free(health);
}

static void end_stream(WatchHealth *health, const WatchMoment *end, gboolean keeps_tampering) {
  const WatchFrame *cut = watch_cuts_finish(&health->stream.cuts);
  if (cut && !watch_is_ignored(&health->stream.thresholds, WATCH_CUT))
    raise_start(health, WATCH_CUT, &cut->start, cut);
  gboolean is_tampering = is_tampering_open(health);
  if (health->fault != NO_FAULT && !(is_tampering && keeps_tampering)) {
    const WatchRun *run = &health->runs[health->fault];
    end_fault(health, is_tampering || run->held_last ? *end : run->doubted,
              is_tampering ? "stopped" : NULL);
  }
  for (int kind = 0; kind < WATCH_FAULTS; kind++)
    health->runs[kind].is_running = kind == health->fault;
  watch_motions_close(health->motions, health->listener);
  watch_view_interrupt(health->view);
  memset(&health->stream, 0, sizeof health->stream);
}

void watch_health_interrupt(WatchHealth *health, const WatchMoment *end) {
  end_stream(health, end, TRUE);
}

void watch_health_close(WatchHealth *health, const WatchMoment *end, gboolean is_whole) {
  /* No key frame will come now to tell a still picture. */
  if (is_whole && watch_freeze_is_likely(&health->stream.freeze)) {
    health->runs[WATCH_FROZEN].must_wait = FALSE;
    open_fault(health, &health->stream.previous);
  }
  end_stream(health, end, FALSE);
}

WatchView *watch_health_get_view(const WatchHealth *health) {
  return health->view;
}

const double *watch_health_get_match(const WatchHealth *health) {
  const WatchComparison *comparison = watch_view_get_comparison(health->view);
  return comparison && comparison->is_told ? &comparison->match : NULL;
}

gboolean watch_health_get_fault(const WatchHealth *health, WatchKind *fault) {
  *fault = health->fault;
  return health->fault != NO_FAULT;
}

gboolean watch_health_is_moving(const WatchHealth *health, guint region) {
  return watch_motions_is_open(health->motions, region);
}
