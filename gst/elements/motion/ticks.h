/* What gives a burnt-in clock away: one place changes again and again. Times are seconds. */
#pragma once

#include <glib.h>

/* A clock is known once it has ticked for this long. */
#define MOTION_LEAST_TICKING 2.5F
/* Cameras burn their clock and name into the top or the bottom one of this many bands. */
#define MOTION_MARGIN_BANDS 6

/* Takes a frame that came `step` after the last. `quiet` is the time since the place's last tick.
 * `ticking` is that from the first to the last tick of its series, which a rest of more than
 * `longest` breaks. */
static inline void motion_ticks_follow(float *quiet, float *ticking, gboolean is_tick, float step,
                                       float longest) {
  float rest = *quiet + step;
  float tick = is_tick ? rest : 0;
  float series = *ticking + tick;
  *ticking = rest <= longest ? series : 0;
  *quiet = rest - tick;
}
