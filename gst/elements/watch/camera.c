#include "gst/elements/watch/camera.h"

#include "gst/elements/motion/timeline.h"
#include "gst/elements/watch/outline.h"
#include "gst/elements/watch/report.h"
#include "gst/elements/watch/tiles.h"
#include "gst/locking.h"
#include "gst/upstream.h"

struct WatchCamera {
  WatchShared *shared;
  GstNppOrigin origin;
  GstNppWatchdog watchdog;
  WatchTiles *tiles;
  int is_accepting; /* atomic: accept-view has been called since the last frame */

  /* The streaming thread and the watchdog both raise events. This guards the rest. */
  GMutex lock;
  WatchHealth *health;
  WatchStore store;
  WatchOutline outline;
  gboolean is_fed_from_file;

  MotionTimeline judged;    /* of the measured frames */
  WatchMoment received_end; /* of the latest buffer, measured or not; without `elapsed` */
  gboolean has_ended;
  gboolean is_silent;
  WatchMoment silence; /* its start; `elapsed` is the monotonic clock */
};

static const WatchMoment never = {0, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};

/* ---- Events ---- */

static void raise_event(const WatchEvent *event, gpointer data) {
  WatchCamera *self = data;
  g_auto(GstNppRecord) record = {0};
  watch_report_event(&record, event, self->origin);
  gst_npp_base_publish(self->shared->base, &record);
}

static WatchMoment find_end(const WatchCamera *self) {
  /* Buffers that were received and then flushed before they were measured still count. */
  WatchMoment end =
      self->received_end.frame > self->judged.end.frame ? self->received_end : self->judged.end;
  end.elapsed = motion_timeline_place(&self->judged, &end);
  return end;
}

static void interrupt(WatchCamera *self) {
  WatchMoment end = find_end(self);
  watch_health_interrupt(self->health, &end);
}

/* `at` is NULL where the silence ends for another reason than a buffer. */
static void end_silence(WatchCamera *self, const WatchMoment *at) {
  if (!self->is_silent)
    return;
  self->is_silent = FALSE;
  guint64 duration = gst_npp_now() - self->silence.elapsed;
  WatchMoment end = at ? *at : motion_moment_later(self->silence, duration, 0);
  raise_event(&(WatchEvent){WATCH_NO_SIGNAL, FALSE, end, duration}, self);
}

/* A buffer that is stuck downstream is not the source's fault. But batches of other sources may
 * keep the element busy all the time, so there only a long wait counts. */
static gboolean is_held_up(const WatchCamera *self, GstPad *sink) {
  WatchShared *shared = self->shared;
  gboolean is_busy = g_atomic_int_get(&shared->is_busy) && gst_npp_pad_is_busy(sink);
  if (!self->origin.is_batched)
    return is_busy;
  GST_OBJECT_LOCK(shared->base);
  GstClockTime now = gst_npp_now(), timeout = shared->settings.timeout;
  gboolean has_stalled =
      (is_busy && now - shared->busy_since > timeout / 2) || now - shared->stalled_until < timeout;
  GST_OBJECT_UNLOCK(shared->base);
  return has_stalled;
}

static gboolean start_silence(GstClockTime waited, gpointer data) {
  WatchCamera *self = data;
  guint64 began = gst_npp_now() - waited;
  GstClockTime running_time = gst_element_get_current_running_time(GST_ELEMENT(self->shared->base));
  GstPad *sink = GST_BASE_TRANSFORM_SINK_PAD(self->shared->base);
  GST_OBJECT_LOCK(self->shared->base);
  gboolean is_ignored = watch_is_ignored(&self->shared->settings.thresholds, WATCH_NO_SIGNAL);
  GST_OBJECT_UNLOCK(self->shared->base);
  if (is_ignored || is_held_up(self, sink))
    return TRUE;
  /* A network source that has not connected yet has no pad to ask, and counts as live. */
  if (!gst_npp_upstream_is_live(sink, TRUE))
    return TRUE;
  GST_NPP_HOLD(&self->lock);
  if (self->is_silent || self->has_ended)
    return TRUE;
  /* Nothing is known of a picture that does not come. */
  interrupt(self);
  self->is_silent = TRUE;
  self->silence = self->received_end;
  self->silence.elapsed = began;
  if (!GST_CLOCK_TIME_IS_VALID(self->silence.running_time) && GST_CLOCK_TIME_IS_VALID(running_time))
    self->silence.running_time = running_time - MIN(waited, running_time);
  raise_event(&(WatchEvent){WATCH_NO_SIGNAL, TRUE, self->silence}, self);
  return TRUE;
}

/* ---- The stream ---- */

void watch_camera_received(WatchCamera *self, const GstNppTimes *times) {
  WatchMoment start = motion_moment_of(times);
  if (self->origin.is_batched)
    gst_npp_watchdog_feed(&self->watchdog);
  GST_NPP_HOLD(&self->lock);
  self->has_ended = FALSE;
  end_silence(self, &start);
  self->received_end =
      motion_moment_later(start, GST_CLOCK_TIME_IS_VALID(times->duration) ? times->duration : 0, 1);
}

static void judge(WatchCamera *self, const WatchThresholds *thresholds, const WatchFrame *seen) {
  WatchView *view = watch_health_get_view(self->health);
  if (seen->survey)
    watch_store_load(&self->store, view);
  if (g_atomic_int_compare_and_exchange(&self->is_accepting, TRUE, FALSE))
    watch_view_accept(view);
  watch_health_judge(self->health, thresholds, seen);
  if (seen->survey)
    watch_store_update(&self->store, view, seen->start.elapsed);
}

static void describe(WatchCamera *self, const WatchFrame *seen, GstNppRectangle roi,
                     GstNppRecord *meta) {
  if (seen->survey)
    watch_outline_trace(&self->outline, roi, seen->survey,
                        watch_view_get_comparison(watch_health_get_view(self->health)));
  watch_report_frame(meta, seen, self->health);
  watch_outline_report(&self->outline, roi, meta);
}

void watch_camera_measured(WatchCamera *self, const GstNppFrame *frame, GstNppRecord *meta) {
  GST_OBJECT_LOCK(self->shared->base);
  WatchThresholds thresholds = self->shared->settings.thresholds;
  GST_OBJECT_UNLOCK(self->shared->base);

  WatchFrame seen = {motion_moment_of(&frame->times)};
  gboolean is_fed_from_file =
      !self->judged.has_begun &&
      gst_npp_upstream_is_file(GST_BASE_TRANSFORM_SINK_PAD(self->shared->base));
  GST_NPP_HOLD(&self->lock);
  self->is_fed_from_file |= is_fed_from_file;
  seen.start.elapsed = motion_timeline_place(&self->judged, &seen.start);
  if (!watch_tiles_read(self->tiles, frame, &seen)) {
    watch_health_interrupt(self->health, &seen.start);
    return;
  }
  motion_timeline_advance(&self->judged, &seen.start, &frame->times, frame->info);
  seen.end = self->judged.end;

  judge(self, &thresholds, &seen);
  if (meta)
    describe(self, &seen, frame->geometry->roi, meta);
}

/* A silence outlasts this: a source that reconnects has not yet sent a picture. */
void watch_camera_reset(WatchCamera *self) {
  GST_NPP_HOLD(&self->lock);
  interrupt(self);
  if (self->has_ended)
    gst_npp_watchdog_feed(&self->watchdog);
  self->has_ended = FALSE;
}

static void close_events(WatchCamera *self, gboolean is_whole) {
  WatchMoment end = find_end(self);
  watch_health_close(self->health, &end, is_whole);
  end_silence(self, NULL);
  if (!self->has_ended)
    watch_store_save(&self->store, watch_health_get_view(self->health));
  self->has_ended = TRUE;
}

void watch_camera_finish(WatchCamera *self) {
  GST_NPP_HOLD(&self->lock);
  close_events(self, TRUE);
}

void watch_camera_accept_view(WatchCamera *self) {
  g_atomic_int_set(&self->is_accepting, TRUE);
}

/* ---- Its life ---- */

/* Each source of a batch has a file of its own. Takes the location. */
static char *name_view_file(char *location, GstNppOrigin origin) {
  if (!location || !*location || !origin.is_batched)
    return location;
  g_autofree char *start = location;
  return origin.has_surfaces
             ? g_strdup_printf("%s.%u.%u", start, origin.source_id, origin.surface_index)
             : g_strdup_printf("%s.%u", start, origin.source_id);
}

gboolean watch_camera_open(WatchCamera *self, GError **error) {
  g_autofree char *location = NULL;
  g_autofree char *log = NULL;
  g_autofree char *mask = NULL;
  g_object_get(self->shared->base, "view-location", &location, "location", &log, "mask", &mask,
               NULL);
  location = name_view_file(location, self->origin);
  GST_NPP_HOLD(&self->lock);
  self->judged.has_begun = self->has_ended = self->is_fed_from_file = FALSE;
  self->judged.end = self->received_end = never;
  return watch_store_open(&self->store, location, log, mask, error);
}

/* A log in which every start has its end, however the pipeline was stopped. A pipeline is started
 * again to reconnect to a camera, whose view it keeps, or to play another file. */
void watch_camera_close(WatchCamera *self) {
  GST_NPP_HOLD(&self->lock);
  close_events(self, FALSE);
  if (self->is_fed_from_file)
    watch_view_set_scene(watch_health_get_view(self->health), NULL);
}

WatchCamera *watch_camera_new(WatchShared *shared, GstNppOrigin origin) {
  WatchCamera *self = g_new0(WatchCamera, 1);
  self->shared = shared;
  self->origin = origin;
  gst_npp_watchdog_init(&self->watchdog, "nppwatch", 0, start_silence, self);
  self->store.element = GST_ELEMENT(shared->base);
  self->tiles = watch_tiles_new();
  self->health = watch_health_new((WatchListener){raise_event, self});
  g_mutex_init(&self->lock);
  return self;
}

void watch_camera_free(WatchCamera *self) {
  gst_npp_watchdog_clear(&self->watchdog);
  watch_health_free(self->health);
  watch_tiles_free(self->tiles);
  watch_store_clear(&self->store);
  watch_outline_clear(&self->outline);
  g_mutex_clear(&self->lock);
  g_free(self);
}

GstNppOrigin watch_camera_get_origin(const WatchCamera *self) {
  return self->origin;
}

GstNppWatchdog *watch_camera_get_watchdog(WatchCamera *self) {
  return &self->watchdog;
}

WatchStore *watch_camera_get_store(WatchCamera *self) {
  return &self->store;
}
