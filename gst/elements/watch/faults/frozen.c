/* At a low bit rate, an empty room is as still as a stuck picture from one key frame to the next.
 * Only the key frames tell them apart. A live one quantises the sensor's noise afresh, which
 * changes every cell that has any detail: it renews the picture. A stuck one leaves many cells
 * exactly as they were. So a still picture is frozen once a renewal is overdue, and how long that
 * takes follows from how the stream has behaved so far. */
#include "gst/elements/watch/faults/frozen.h"

#include "gst/elements/watch/faults/waits.h"

/* An encoder that is fed one picture settles on it. Between key frames it then moves a few samples
 * by one 8-bit code value, which is two after conversion to RGB. */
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

/* A renewal changes the first share of the cells that have this standard deviation, and the
 * sensor's noise changes the second. */
#define RENEWED_SHARE 0.9
#define NOISY_SHARE 0.6
#define DETAIL 0.005F
/* No encoder sends key frames more often than this, in seconds. */
#define LEAST_SPACING 0.45
/* Seconds in which the longest spacing fades by a factor of e. */
#define SPACING_MEMORY 86400.0
/* A picture is noisy if this share of its frames is, over about this many seconds. A step of this
 * much in its level is other light, which brings other noise. */
#define NOISY 0.7
#define NOISE_MEMORY 1.5
#define RELIT 0.05
/* A live picture that is still for the first of these times has rested, and for the second it is
 * taken to be able to. */
#define LEAST_REST 1.0
#define REST_MEMORY 600.0

/* Something stirs where an inner cell has the first peak. Much is moving where this many have the
 * second, and after going on for this many seconds it cannot stop dead. */
#define STIR_PEAK 0.04F
#define BUSTLE_PEAK 0.15F
#define BUSTLE_CELLS 6
#define LEAST_BUSTLE 0.5
#define STOPPING_TIME 0.35
/* An encoder settles on a stuck picture within this many seconds and this many key frames. */
#define SETTLING_TIME 1.5
#define SETTLING_RENEWALS 2
/* Where the noise has stopped, only this many show that it was no freeze. */
#define HUSHED_RENEWALS 15

/* A renewal is overdue after this many spacings. A calm scene is given more, and at least this many
 * seconds, since some encoders space their key frames further then. */
#define ACTIVE_SPACINGS 1.5
#define CALM_SPACINGS 2.5
#define CALM_WAIT 10.0

/* ---- One frame ---- */

/* Counts of cells, a clock's aside. */
typedef struct {
  int stirred, bustling;
  int detailed, renewed, noisy;
} Activity;

/* The outer rows are left out of a renewal, since a caption may have a strip to itself there. */
GST_NPP_VECTORISED static Activity find_activity(const WatchCells *cells) {
  Activity activity = {0};
  for (int cell = WATCH_FIRST_INNER_CELL; cell < WATCH_CELLS - WATCH_FIRST_INNER_CELL; cell++) {
    int is_scene = !cells->is_clock[cell];
    activity.stirred += is_scene & (cells->peak[cell] > STIR_PEAK);
    activity.bustling += is_scene & (cells->peak[cell] > BUSTLE_PEAK);
  }
  for (int cell = WATCH_CELL_COLUMNS; cell < WATCH_CELLS - WATCH_CELL_COLUMNS; cell++) {
    int has_detail = (cells->variance[cell] > DETAIL * DETAIL) & !cells->is_clock[cell];
    activity.detailed += has_detail;
    activity.renewed += has_detail & (cells->peak[cell] > 0);
    activity.noisy += has_detail & (cells->peak[cell] > (float)ROUNDING_PEAK);
  }
  return activity;
}

static gboolean is_renewal(Activity activity) {
  return activity.renewed > 0 && activity.renewed >= RENEWED_SHARE * activity.detailed;
}

static WatchVerdict judge_stillness(const WatchFreezeCase *frame, Activity activity) {
  const WatchEvidence *evidence = &frame->frame->evidence;
  double threshold = frame->thresholds->freeze_threshold;
  WatchMoment now = frame->frame->start;
  gboolean has_moved =
      evidence->change > MAX(KEY_FRAME_CHANGE, threshold) ||
      evidence->change_peak > MAX(KEY_FRAME_PEAK, KEY_FRAME_PEAK_RATIO * evidence->change);
  /* One change in the margins may be a clock's minutes, or a caption. */
  if (threshold == 0 ||
      (has_moved && (activity.stirred > 0 || evidence->change > KEY_FRAME_CHANGE)))
    return (WatchVerdict){FALSE, INFINITY, now};
  if (!evidence->has_change)
    return (WatchVerdict){FALSE, 0, now};
  /* Key frames come at most a few times a second, whatever the frame rate. Early in a run, one that
   * follows no settled frame shows that the run was a lull before the true start. */
  if (evidence->change > threshold) {
    gboolean was_lull = frame->run->held < WATCH_MAX_WEIGHT && !frame->run->held_last;
    return (WatchVerdict){FALSE, was_lull ? INFINITY : WATCH_MAX_WEIGHT, now};
  }
  /* The peak follows the threshold, or raising that would admit nothing more. */
  double scale = threshold / watch_default_thresholds.freeze_threshold;
  gboolean is_settled =
      evidence->change_peak <= ROUNDING_PEAK * scale ||
      (evidence->change_peak <= DITHER_PEAK && evidence->change <= DITHER_SHARE * threshold);
  /* A freeze shows in the second frame of the picture that it holds. */
  return (WatchVerdict){TRUE, is_settled ? -frame->weight : frame->weight,
                        frame->run->is_running ? now : frame->previous};
}

/* ---- The stream ---- */

static void note_activity(WatchFreeze *freeze, Activity activity, double seconds) {
  gboolean is_noisy = activity.noisy > NOISY_SHARE * activity.detailed;
  freeze->since_noise = is_noisy ? 0 : freeze->since_noise + seconds;
  /* It falls slowly, to outlast the frames in which an encoder settles. */
  double step = MIN(seconds / NOISE_MEMORY, 0.5);
  if (is_noisy)
    freeze->noisiness += step * (1 - freeze->noisiness);
  else
    freeze->noisiness *= 1 - step / 4;
  /* A lone renewal is a key frame. */
  gboolean is_key_frame = is_renewal(activity) && freeze->since_renewal > 0;
  freeze->since_stir = activity.stirred > 0 && !is_key_frame ? 0 : freeze->since_stir + seconds;
  freeze->since_bustle += seconds;
  if (activity.bustling >= BUSTLE_CELLS) {
    freeze->bustle =
        freeze->since_bustle > STOPPING_TIME ? 0 : freeze->bustle + freeze->since_bustle;
    freeze->since_bustle = 0;
  }
  freeze->rest_left = MAX(freeze->rest_left - seconds, 0);
}

/* In a stream that comes to rest by itself, a sudden stop may be a door that shuts. */
static WatchStop find_stop(const WatchFreeze *freeze) {
  gboolean may_rest = freeze->rest_left > 0;
  if (!may_rest && freeze->noisiness > NOISY && freeze->since_noise < SETTLING_TIME)
    return WATCH_STOP_HUSH;
  if (!may_rest && freeze->bustle >= LEAST_BUSTLE && freeze->since_bustle < STOPPING_TIME)
    return WATCH_STOP_HALT;
  return freeze->since_stir < SETTLING_TIME ? WATCH_STOP_ACTIVE : WATCH_STOP_CALM;
}

static double find_wait(const WatchFreeze *freeze) {
  if (freeze->stop >= WATCH_STOP_HALT)
    return 0;
  if (freeze->spacing < LEAST_SPACING)
    return WATCH_KEY_FRAME_WAIT;
  return freeze->stop == WATCH_STOP_ACTIVE ? ACTIVE_SPACINGS * freeze->spacing
                                           : MAX(CALM_SPACINGS * freeze->spacing, CALM_WAIT);
}

/* Returns whether the renewal shows that a still picture has been live. */
static gboolean note_renewal(WatchFreeze *freeze, const WatchFreezeCase *frame) {
  double spacing = freeze->since_renewal;
  /* A stuck picture is renewed too, but only now and then, when its encoder changes the quality. */
  gboolean is_on_time = spacing < CALM_SPACINGS * MAX(freeze->spacing, freeze->last_spacing);
  freeze->renewals = is_on_time ? freeze->renewals + 1 : 1;
  freeze->last_spacing = spacing;
  freeze->since_renewal = 0;

  gboolean is_still = frame->run->is_running;
  guint allowed = frame->is_open || freeze->stop > WATCH_STOP_CALM ? SETTLING_RENEWALS : 0;
  gboolean is_live =
      freeze->renewals > (freeze->stop == WATCH_STOP_HUSH ? HUSHED_RENEWALS : allowed);
  if (!is_still || is_live || (!frame->is_open && freeze->stop < WATCH_STOP_HALT))
    freeze->spacing = MAX(freeze->spacing * exp(-spacing / SPACING_MEMORY), spacing);
  return is_still && is_live;
}

static void follow_run(WatchFreeze *freeze, const WatchFreezeCase *frame, gboolean is_still) {
  if (!frame->run->is_running) {
    freeze->stop = find_stop(freeze);
    freeze->renewals = 0;
    freeze->has_changed = freeze->is_spoilt = FALSE;
  } else if (!is_still) {
    freeze->has_changed = TRUE;
  }
  freeze->is_spoilt |= !frame->shows_scene;
}

/* Neither a freeze nor a black picture tells how the stream lives. */
static void end_run(WatchFreeze *freeze, const WatchFreezeCase *frame, gboolean was_live) {
  if (frame->run->held >= LEAST_REST && !freeze->is_spoilt && (was_live || !frame->is_open))
    freeze->rest_left = REST_MEMORY;
  if (frame->is_open)
    freeze->since_renewal = 0;
}

WatchVerdict watch_freeze_judge(WatchFreeze *freeze, const WatchFreezeCase *frame) {
  Activity activity = find_activity(frame->frame->cells);
  WatchVerdict verdict = judge_stillness(frame, activity);
  /* The threshold is raised for an encoder that never settles, and all its key frames renew. */
  if (frame->thresholds->freeze_threshold > watch_default_thresholds.freeze_threshold)
    return verdict;

  double seconds = watch_seconds_between(&frame->previous, &frame->frame->start);
  follow_run(freeze, frame, verdict.may_begin);
  if (frame->shows_scene && !frame->is_open)
    note_activity(freeze, activity, seconds);
  if (fabs(frame->frame->evidence.level_change) > RELIT)
    freeze->noisiness = freeze->bustle = 0;
  freeze->since_renewal = frame->shows_scene ? freeze->since_renewal + seconds : 0;
  gboolean is_live = is_renewal(activity) && note_renewal(freeze, frame);
  if (is_live)
    verdict.doubt = INFINITY;
  if (frame->run->is_running && frame->run->doubt + verdict.doubt > WATCH_MAX_DOUBT)
    end_run(freeze, frame, is_live);
  verdict.must_wait = freeze->since_renewal < find_wait(freeze);
  return verdict;
}

gboolean watch_freeze_is_likely(const WatchFreeze *freeze) {
  return freeze->spacing < LEAST_SPACING
             ? !freeze->has_changed
             : freeze->since_renewal > ACTIVE_SPACINGS * freeze->spacing;
}
