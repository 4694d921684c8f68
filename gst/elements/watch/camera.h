/* One source that nppwatch watches. It gives the detectors their times, publishes their events, and
 * raises no-signal. */
#pragma once

#include "gst/base/base.h"
#include "gst/base/watchdog.h"
#include "gst/elements/watch/settings.h"
#include "gst/elements/watch/store.h"

/* What the cameras of an element have in common. */
typedef struct {
  GstNppBase *base;
  WatchSettings settings; /* under the object lock */
  int is_busy;            /* atomic: the latest buffer has not been seen to pass */
  /* On the monotonic clock, and under the object lock. They are kept only for batches. */
  GstClockTime busy_since, stalled_until;
} WatchShared;

typedef struct WatchCamera WatchCamera;

/* Borrows `shared`. */
WatchCamera *watch_camera_new(WatchShared *shared, GstNppOrigin origin);
void watch_camera_free(WatchCamera *self);

GstNppOrigin watch_camera_get_origin(const WatchCamera *self);
GstNppWatchdog *watch_camera_get_watchdog(WatchCamera *self);
WatchStore *watch_camera_get_store(WatchCamera *self);

/* A camera may be opened again after it is closed, and then keeps a live source's view. */
gboolean watch_camera_open(WatchCamera *self, GError **error);
void watch_camera_close(WatchCamera *self);

/* The base class's methods of these names. */
void watch_camera_received(WatchCamera *self, const GstNppTimes *times);
void watch_camera_measured(WatchCamera *self, const GstNppFrame *frame, GstNppRecord *meta);
void watch_camera_reset(WatchCamera *self);
void watch_camera_finish(WatchCamera *self);

/* It takes no lock, so that a handler of the element's messages can call it. */
void watch_camera_accept_view(WatchCamera *self);
