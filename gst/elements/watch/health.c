#include "gst/elements/watch/health.h"

#include "gst/elements/watch/cuts.h"

#define SECOND 1e9
#define NO_FAULT (-1)

/* Seconds of frames that speak against a condition, less those that speak for it, that end it. */
#define MAX_DOUBT 0.95
/* No one frame counts for more seconds than this, so it takes several to end a condition. */
#define MAX_WEIGHT 0.25

/* An encoder that is fed one picture settles on it. Between key frames it then moves a few samples
 * by one 8-bit code value, which is two after conversion to RGB. A live picture, however quiet,
 * keeps moving some by more. */
#define ROUNDING_PEAK 0.0085
/* Or it dithers in a block or two: by up to this much, and with this share of the mean change that
 * the threshold allows. */
#define DITHER_PEAK 0.02
#define DITHER_SHARE 0.04
/* A key frame's fresh quantisation is slight and all over the picture. A larger mean change is
 * something else, and so is a high peak that is this many times the mean: a small thing moved. */
#define KEY_FRAME_CHANGE 0.02
#define KEY_FRAME_PEAK 0.15
#define KEY_FRAME_PEAK_RATIO 500

/* Seconds over which the camera's usual sharpness is averaged. */
#define SHARPNESS_MEMORY 30.0
/* A picture this sharp is not blurred, whatever it was before. */
#define SHARP_ENOUGH 0.4

const WatchThresholds watch_default_thresholds = {
    .min_duration = 2 * (guint64)SECOND,
    .motion_hold = (guint64)SECOND,
    .black_threshold = 0.1,
    .bright_threshold = 0.9,
    .covered_threshold = 0.012,
    .blur_threshold = 0.18,
    .blur_ratio = 0.5,
    .freeze_threshold = 0.00005,
    .cut_threshold = 0.05,
    .motion_threshold = 0.02,
};

/* What one frame says about one condition. */
typedef struct {
  gboolean may_begin;
  double doubt; /* seconds; negative where the condition holds, infinite where it is disproved */
} Verdict;

/* A stretch of time over which a condition holds, a few frames aside. */
typedef struct {
  gboolean is_running;
  gboolean held_last; /* in the latest frame */
  double held, doubt; /* seconds */
  WatchMoment since;
  WatchMoment doubted; /* when the doubt last rose from zero */
} Run;

typedef struct {
  WatchRegion region; /* owns its name */
  gboolean is_open;
  WatchMoment since, until;
} Motion;

struct WatchHealth {
  WatchEventFunc raise;
  gpointer data;
  GArray *motions; /* a Motion for each region of the latest frame */

  struct {
    guint64 frames; /* judged so far, this one included */
    WatchMoment previous;
    Run runs[WATCH_FAULTS];
    int fault; /* the one that is open */
    double usual_sharpness, sharpness_seconds;
    WatchCuts cuts;
  } stream;
};

static void raise_start(WatchHealth *health, WatchKind kind, const WatchMoment *at,
                        const WatchRegion *region, const WatchFrame *frame) {
  health->raise(&(WatchEvent){kind, TRUE, *at, 0, region, &frame->evidence}, health->data);
}

static void raise_end(WatchHealth *health, WatchKind kind, const WatchMoment *since,
                      const WatchMoment *at, const WatchRegion *region) {
  const WatchMoment *end = at->elapsed < since->elapsed ? since : at;
  health->raise(&(WatchEvent){kind, FALSE, *end, watch_time_between(since, end), region},
                health->data);
}

/* ---- Faults ---- */

/* A condition lasts while it holds in two frames out of three. */
static Verdict verdict_of(gboolean holds, double weight) {
  return (Verdict){holds, holds ? -weight : 2 * weight};
}

static Verdict frozen_verdict(const Run *run, const WatchThresholds *thresholds,
                              const WatchEvidence *evidence, double weight) {
  gboolean has_moved =
      evidence->change > MAX(KEY_FRAME_CHANGE, thresholds->freeze_threshold) ||
      evidence->change_peak > MAX(KEY_FRAME_PEAK, KEY_FRAME_PEAK_RATIO * evidence->change);
  if (has_moved || thresholds->freeze_threshold == 0)
    return (Verdict){FALSE, INFINITY};
  if (!evidence->has_change)
    return (Verdict){FALSE, 0};
  /* Key frames come at most a few times a second, whatever the frame rate. Early in a run, one that
   * follows no settled frame shows that the run was a lull before the true start. */
  if (evidence->change > thresholds->freeze_threshold)
    return (Verdict){FALSE, run->held < MAX_WEIGHT && !run->held_last ? INFINITY : MAX_WEIGHT};
  /* The peak follows the threshold, or raising that would admit nothing more. */
  double scale = thresholds->freeze_threshold / watch_default_thresholds.freeze_threshold;
  gboolean is_settled = evidence->change_peak <= ROUNDING_PEAK * scale ||
                        (evidence->change_peak <= DITHER_PEAK &&
                         evidence->change <= DITHER_SHARE * thresholds->freeze_threshold);
  return (Verdict){TRUE, is_settled ? -weight : weight};
}

static gboolean is_blurred(const WatchHealth *health, const WatchThresholds *thresholds,
                           const WatchEvidence *evidence) {
  /* This frame may be the first of another scene. */
  double usual = health->stream.cuts.is_pending ? 0 : health->stream.usual_sharpness;
  double fallen = MIN(thresholds->blur_ratio * usual, SHARP_ENOUGH);
  return evidence->sharpness < MAX(thresholds->blur_threshold, fallen);
}

/* A fault that ends at `at` had that time to itself, so the other runs count from there. */
static void end_fault(WatchHealth *health, WatchMoment at) {
  Run *runs = health->stream.runs;
  raise_end(health, health->stream.fault, &runs[health->stream.fault].since, &at, NULL);
  health->stream.fault = NO_FAULT;
  for (int kind = 0; kind < WATCH_FAULTS; kind++) {
    if (runs[kind].since.elapsed < at.elapsed)
      runs[kind].since = at;
  }
}

static void stop_run(WatchHealth *health, WatchKind kind, WatchMoment at) {
  if (health->stream.fault == (int)kind)
    end_fault(health, at);
  health->stream.runs[kind].is_running = FALSE;
}

static void advance_run(WatchHealth *health, WatchKind kind, Verdict verdict,
                        const WatchFrame *frame) {
  Run *run = &health->stream.runs[kind];
  if (!run->is_running) {
    if (!verdict.may_begin)
      return;
    /* A freeze shows in the second frame of the picture that it holds. */
    const WatchMoment *since = kind == WATCH_FROZEN ? &health->stream.previous : &frame->start;
    *run = (Run){.is_running = TRUE, .since = *since};
  }
  if (run->doubt == 0 || (isinf(verdict.doubt) && run->held_last))
    run->doubted = frame->start;
  run->doubt = MAX(run->doubt + verdict.doubt, 0);
  run->held_last = verdict.doubt < 0;
  run->held += MAX(-verdict.doubt, 0);
  if (run->doubt > MAX_DOUBT)
    stop_run(health, kind, run->doubted);
}

/* Only the first condition that is running can be raised. One that is still too short holds back
 * those after it, which would otherwise be raised for the moment until it takes over. */
static void open_fault(WatchHealth *health, const WatchThresholds *thresholds,
                       const WatchFrame *frame) {
  int kind = 0;
  while (kind < WATCH_FAULTS && !health->stream.runs[kind].is_running)
    kind++;
  if (kind == WATCH_FAULTS || kind == health->stream.fault)
    return;
  const Run *run = &health->stream.runs[kind];
  if (run->doubt > 0 || watch_time_between(&run->since, &frame->end) < thresholds->min_duration)
    return;
  if (health->stream.fault != NO_FAULT)
    end_fault(health, run->since);
  health->stream.fault = kind;
  raise_start(health, kind, &run->since, NULL, frame);
}

static void learn_sharpness(WatchHealth *health, double sharpness, double seconds) {
  health->stream.sharpness_seconds =
      MIN(health->stream.sharpness_seconds + seconds, SHARPNESS_MEMORY);
  health->stream.usual_sharpness +=
      (sharpness - health->stream.usual_sharpness) * seconds / health->stream.sharpness_seconds;
}

/* Returns whether the frame shows a scene at all. */
static gboolean judge_faults(WatchHealth *health, const WatchThresholds *thresholds,
                             const WatchFrame *frame, double seconds) {
  const WatchEvidence *evidence = &frame->evidence;
  gboolean black = evidence->highlight < thresholds->black_threshold;
  gboolean bright = evidence->shadow > thresholds->bright_threshold;
  gboolean covered = evidence->contrast < thresholds->covered_threshold;
  gboolean blurred = is_blurred(health, thresholds, evidence);
  gboolean shows_scene = !black && !bright && !covered;

  /* Frames with equal timestamps still count for a millisecond. */
  double weight = CLAMP(seconds, 0.001, MAX_WEIGHT);
  const Verdict verdicts[WATCH_FAULTS] = {
      [WATCH_BLACK] = verdict_of(black, weight),
      [WATCH_BRIGHT] = verdict_of(bright, weight),
      [WATCH_COVERED] = verdict_of(covered, weight),
      [WATCH_BLURRED] = verdict_of(blurred, weight),
      [WATCH_FROZEN] =
          frozen_verdict(&health->stream.runs[WATCH_FROZEN], thresholds, evidence, weight),
  };
  for (int kind = 0; kind < WATCH_FAULTS; kind++)
    advance_run(health, kind, verdicts[kind], frame);
  open_fault(health, thresholds, frame);

  if (shows_scene && !blurred && !health->stream.cuts.is_pending)
    learn_sharpness(health, evidence->sharpness, weight);
  return shows_scene;
}

/* ---- Cuts ---- */

static void raise_cut(WatchHealth *health, const WatchFrame *first) {
  /* Another scene has a sharpness of its own. */
  health->stream.usual_sharpness = 0;
  health->stream.sharpness_seconds = 0;
  raise_start(health, WATCH_CUT, &first->start, NULL, first);
}

/* ---- Motion ---- */

static void clear_motion(gpointer motion) {
  g_free((char *)((Motion *)motion)->region.name);
}

static void end_motion(WatchHealth *health, Motion *motion) {
  if (motion->is_open)
    raise_end(health, WATCH_MOTION, &motion->since, &motion->until, &motion->region);
  motion->is_open = FALSE;
}

static void drop_motions(WatchHealth *health, guint first) {
  for (guint i = first; i < health->motions->len; i++)
    end_motion(health, &g_array_index(health->motions, Motion, i));
  g_array_set_size(health->motions, first);
}

/* Regions keep their state for as long as they keep their name and place in the list. */
static void follow_regions(WatchHealth *health, const WatchFrame *frame) {
  guint kept = 0;
  while (kept < MIN(frame->n_regions, health->motions->len) &&
         g_str_equal(frame->regions[kept].name,
                     g_array_index(health->motions, Motion, kept).region.name))
    kept++;
  drop_motions(health, kept);
  for (guint i = kept; i < frame->n_regions; i++) {
    Motion motion = {.region.name = g_strdup(frame->regions[i].name)};
    g_array_append_val(health->motions, motion);
  }
}

static void judge_motion(WatchHealth *health, const WatchThresholds *thresholds,
                         const WatchFrame *frame, gboolean can_move) {
  follow_regions(health, frame);
  for (guint i = 0; i < frame->n_regions; i++) {
    Motion *motion = &g_array_index(health->motions, Motion, i);
    motion->region.motion = frame->regions[i].motion;
    if (can_move && motion->region.motion > thresholds->motion_threshold) {
      motion->until = frame->end;
      if (!motion->is_open) {
        motion->is_open = TRUE;
        motion->since = frame->start;
        raise_start(health, WATCH_MOTION, &motion->since, &motion->region, frame);
      }
    } else if (watch_time_between(&motion->until, &frame->end) >= thresholds->motion_hold) {
      end_motion(health, motion);
    }
  }
}

/* ---- The whole ---- */

WatchHealth *watch_health_new(WatchEventFunc raise, gpointer data) {
  WatchHealth *health = g_new(WatchHealth, 1);
  *health = (WatchHealth){raise, data, g_array_new(FALSE, FALSE, sizeof(Motion)),
                          .stream.fault = NO_FAULT};
  g_array_set_clear_func(health->motions, clear_motion);
  return health;
}

void watch_health_free(WatchHealth *health) {
  g_array_unref(health->motions);
  g_free(health);
}

void watch_health_judge(WatchHealth *health, const WatchThresholds *thresholds,
                        const WatchFrame *frame) {
  if (health->stream.frames++ == 0)
    health->stream.previous = frame->start;
  double seconds = watch_seconds_between(&health->stream.previous, &frame->start);

  WatchCutVerdict verdict =
      watch_cuts_judge(&health->stream.cuts, thresholds->cut_threshold, frame);
  if (verdict.is_cut)
    raise_cut(health, &verdict.cut);
  gboolean shows_scene = judge_faults(health, thresholds, frame, seconds);
  judge_motion(health, thresholds, frame, shows_scene && !verdict.is_jump);
  health->stream.previous = frame->start;
}

void watch_health_close(WatchHealth *health, const WatchMoment *end) {
  const WatchFrame *cut = watch_cuts_finish(&health->stream.cuts);
  if (cut)
    raise_cut(health, cut);
  if (health->stream.fault != NO_FAULT) {
    const Run *run = &health->stream.runs[health->stream.fault];
    end_fault(health, run->held_last ? *end : run->doubted);
  }
  drop_motions(health, 0);
  *health = (WatchHealth){health->raise, health->data, health->motions, .stream.fault = NO_FAULT};
}

gboolean watch_health_get_fault(const WatchHealth *health, WatchKind *fault) {
  *fault = health->stream.fault;
  return health->stream.fault != NO_FAULT;
}

gboolean watch_health_is_moving(const WatchHealth *health, guint region) {
  return g_array_index(health->motions, Motion, region).is_open;
}
