/* Lets frames that arrive in bursts, as the segments of HLS do, through at their timestamps' pace.
 * Rates and the times of events then mean what they do for any other camera. */
#pragma once

#include <gst/gst.h>

typedef struct Pacer Pacer;

Pacer *pacer_new(void);
void pacer_free(Pacer *pacer);

/* Waits until the frame is due. Returns the seconds by which this machine has fallen behind. */
double pacer_wait(Pacer *pacer, GstClockTime running_time);

/* From another thread: ends this wait and all later ones. */
void pacer_release(Pacer *pacer);
