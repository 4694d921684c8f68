/* The decisions: frames in, events out. Knows nothing of video or of GStreamer. */
#pragma once

#include "gst/elements/watch/frame.h"
#include "gst/elements/watch/view/view.h"

typedef struct WatchHealth WatchHealth;

WatchHealth *watch_health_new(WatchListener listener);
void watch_health_free(WatchHealth *health);

void watch_health_judge(WatchHealth *health, const WatchThresholds *thresholds,
                        const WatchFrame *frame);

/* The next frame does not follow from the last. Ends every open event at `end`, but for tampering
 * with a learned view, which only the picture can end. */
void watch_health_interrupt(WatchHealth *health, const WatchMoment *end);

/* Ends every open event. `is_whole` says that the stream has played to its end. The view stays. */
void watch_health_close(WatchHealth *health, const WatchMoment *end, gboolean is_whole);

WatchView *watch_health_get_view(const WatchHealth *health);

/* The figure `match`, or NULL without a view to tell it. */
const double *watch_health_get_match(const WatchHealth *health);

/* Whether a fault is open, and which. */
gboolean watch_health_get_fault(const WatchHealth *health, WatchKind *fault);

/* Whether motion is open in a region of the latest frame. */
gboolean watch_health_is_moving(const WatchHealth *health, guint region);
