#include "tools/fleet/pacer.h"

#include "gst/locking.h"

/* The pace gives way by 2%, so that neither a backlog nor the drift of a camera's clock lasts. */
#define STEPS_PER_CORRECTION 50
/* A longer step is a break in the timestamps. */
#define LONGEST_STEP (3 * G_TIME_SPAN_SECOND)
/* A frame that took this much longer than its step waited for the network, not for the decoder. */
#define STARVATION (G_TIME_SPAN_SECOND / 2)

/* Times are microseconds of the monotonic clock. */
struct Pacer {
  GMutex lock;
  GCond released;
  gboolean is_released;
  GstClockTime running_time; /* these three are of the previous frame */
  gint64 due;
  gint64 passed;
};

Pacer *pacer_new(void) {
  Pacer *pacer = g_new0(Pacer, 1);
  g_mutex_init(&pacer->lock);
  g_cond_init(&pacer->released);
  pacer->running_time = GST_CLOCK_TIME_NONE;
  return pacer;
}

void pacer_free(Pacer *pacer) {
  g_cond_clear(&pacer->released);
  g_mutex_clear(&pacer->lock);
  g_free(pacer);
}

double pacer_wait(Pacer *pacer, GstClockTime running_time) {
  GST_NPP_HOLD(&pacer->lock);
  gint64 now = g_get_monotonic_time();
  gint64 step = 0;
  if (GST_CLOCK_TIME_IS_VALID(running_time) && GST_CLOCK_TIME_IS_VALID(pacer->running_time))
    step = GST_TIME_AS_USECONDS(GST_CLOCK_DIFF(pacer->running_time, running_time));
  if (step <= 0 || step > LONGEST_STEP || now - pacer->passed > step + STARVATION)
    pacer->due = now;
  else
    pacer->due += step;

  gint64 correction = MAX(step, 0) / STEPS_PER_CORRECTION;
  pacer->due += CLAMP(now - pacer->due, -correction, correction);
  gboolean is_early = TRUE;
  while (is_early && !pacer->is_released)
    is_early = g_cond_wait_until(&pacer->released, &pacer->lock, pacer->due);
  pacer->running_time = running_time;
  pacer->passed = MAX(now, pacer->due);
  return (double)(pacer->passed - pacer->due) / G_TIME_SPAN_SECOND;
}

void pacer_release(Pacer *pacer) {
  GST_NPP_HOLD(&pacer->lock);
  pacer->is_released = TRUE;
  g_cond_signal(&pacer->released);
}
