#include "gst/elements/watch/faults/tampering.h"

#include <string.h>

#include "gst/elements/watch/faults/waits.h"

/* It ends once the picture has been right for this share of the time that it was wrong, within
 * these bounds in seconds. Before it is raised, it is given up after the lower one. */
#define RECOVERY_SHARE 0.25
#define LEAST_RECOVERY 1.0
#define MOST_RECOVERY 5.0
/* Darkness mends nothing. Unless this share of what was spoilt is seen again, it takes longer. */
#define REGAINED_SHARE 0.15
#define UNSEEN_RECOVERY 30.0
/* This fall in the match, from its mean over this many seconds, makes another event. */
#define GROWTH 0.5
#define MATCH_MEMORY 30.0

WatchMoment watch_onset_follow(WatchOnset *onset, const WatchFrame *frame) {
  const WatchEvidence *now = &frame->evidence;
  double jump = now->scene_change + fabs(now->level_change) +
                fabs(now->contrast - onset->before.contrast) +
                fabs(now->sharpness - onset->before.sharpness);
  if (jump >= onset->jump)
    *onset = (WatchOnset){frame->start, jump};
  onset->before = *now;
  if (!frame->survey)
    return frame->start;
  onset->jump = 0;
  return onset->at;
}

static gboolean is_regained(const WatchTampering *tampering, const WatchComparison *comparison) {
  int spoilt = 0;
  int regained = 0;
  for (int block = 0; block < WATCH_BLOCKS; block++) {
    spoilt += tampering->is_spoilt[block];
    regained += tampering->is_spoilt[block] & comparison->is_sure[block];
  }
  return regained >= REGAINED_SHARE * spoilt;
}

static double find_recovery(const WatchTampering *tampering, const WatchCase *frame,
                            const WatchRun *run) {
  if (!frame->is_open)
    return LEAST_RECOVERY;
  if (!frame->comparison || !is_regained(tampering, frame->comparison))
    return UNSEEN_RECOVERY;
  return CLAMP(RECOVERY_SHARE * run->held, LEAST_RECOVERY, MOST_RECOVERY);
}

WatchVerdict watch_tampering_judge(WatchTampering *tampering, const WatchCase *frame,
                                   const WatchRun *run, gboolean holds, WatchMoment at,
                                   double weight) {
  const WatchComparison *comparison = frame->comparison;
  if (!holds)
    return (WatchVerdict){FALSE, weight / find_recovery(tampering, frame, run), at};
  if (comparison) {
    tampering->match +=
        (comparison->match - tampering->match) * (frame->is_open ? weight / MATCH_MEMORY : 1);
    memcpy(tampering->is_spoilt, comparison->is_spoilt, WATCH_BLOCKS);
  }
  double longest = WATCH_STIRRING_DURATIONS * (double)frame->thresholds->min_duration / 1e9;
  gboolean must_wait =
      comparison && comparison->is_stirring && (run->is_running ? run->held : 0) < longest;
  return (WatchVerdict){TRUE, -weight, at, must_wait};
}

gboolean watch_tampering_has_grown(const WatchTampering *tampering, const WatchCase *frame) {
  return frame->comparison && !frame->comparison->is_stirring &&
         tampering->match - frame->comparison->match > GROWTH;
}
