/* The no-signal timer. An element's watchdog sleeps until its deadline; the command that watches
 * cameras looks at it between connections too, when there is no element. It reads the monotonic
 * clock, since a pipeline's clock may stop with the source that provides it. */
#pragma once

#include <gst/gst.h>

typedef struct {
  GstClockTime timeout; /* 0 never expires */
  GstClockTime since;   /* the last frame, or at first when watching began */
} GstNppSilence;

static inline GstClockTime gst_npp_now(void) {
  return (GstClockTime)g_get_monotonic_time() * GST_USECOND;
}

/* When no-signal is due, if it is put off by `grace`. NONE, which no clock reaches, for never. */
static inline GstClockTime gst_npp_silence_deadline(GstNppSilence silence, GstClockTime grace) {
  GstClockTime start = silence.since + grace;
  return silence.timeout ? start + MIN(silence.timeout, GST_CLOCK_TIME_NONE - start)
                         : GST_CLOCK_TIME_NONE;
}
