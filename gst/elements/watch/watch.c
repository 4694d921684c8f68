/* nppwatch tells when a camera goes black, bright, covered, moved, blurred, frozen or silent, and
 * reports cuts and motion:
 *
 *   gst-launch-1.0 -m videotestsrc pattern=black num-buffers=90 ! nppwatch ! fakesink
 *
 * Each event is a message `nppwatch` with `event`, `state` (start or end), and the `timestamp`,
 * `stream-time`, `running-time` and `frame` at which the condition began or ended. A start has the
 * evidence, an end has `duration`, and motion has `region`. docs/watch.md lists every field.
 *
 * The meter measures maps (request.c), which become a frame's cells, tiles and survey (tiles.c).
 * The detectors (faults/, cuts.c, motion.c) judge those and the learned view (view/), and health.c
 * makes events of that. This file gives them times, and ties them to the stream's life. */
#include "gst/elements/watch/watch.h"

#include "gst/base/watchdog.h"
#include "gst/elements/watch/outline.h"
#include "gst/elements/watch/report.h"
#include "gst/elements/watch/request.h"
#include "gst/elements/watch/settings.h"
#include "gst/elements/watch/store.h"
#include "gst/elements/watch/tiles.h"
#include "gst/locking.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"

struct _GstNppWatch {
  GstNppBase parent;
  WatchSettings settings; /* under the object lock */
  GstNppWatchdog watchdog;
  WatchTiles *tiles;
  int is_accepting; /* atomic: accept-view has been called since the last frame */
  int is_busy;      /* atomic: the latest buffer has not been seen to pass */

  /* The streaming thread and the watchdog both raise events. This guards the rest. */
  GMutex lock;
  WatchHealth *health;
  WatchStore store;
  WatchOutline outline;
  gboolean is_fed_from_file;

  gboolean has_judged;
  WatchMoment judged, judged_end; /* the latest measured frame */
  GstClockTime judged_at;         /* the monotonic clock then */

  WatchMoment received_end; /* of the latest buffer, measured or not; without `elapsed` */
  gboolean has_ended;
  gboolean is_silent;
  WatchMoment silence; /* its start; `elapsed` is the monotonic clock */
};

G_DEFINE_FINAL_TYPE(GstNppWatch, gst_npp_watch, GST_TYPE_NPP_BASE)

/* ---- Time ---- */

static const WatchMoment never = {0, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE, GST_CLOCK_TIME_NONE};

static GstClockTime add_time(GstClockTime time, GstClockTime duration) {
  return GST_CLOCK_TIME_IS_VALID(time) ? time + duration : time;
}

static WatchMoment later(WatchMoment moment, GstClockTime duration, guint64 frames) {
  return (WatchMoment){moment.elapsed + duration, add_time(moment.timestamp, duration),
                       add_time(moment.stream_time, duration),
                       add_time(moment.running_time, duration), moment.frame + frames};
}

/* 0 where neither the buffer nor the caps tell. */
static GstClockTime duration_of(const GstNppFrame *frame) {
  if (GST_CLOCK_TIME_IS_VALID(frame->times.duration))
    return frame->times.duration;
  GstClockTime period = gst_npp_caps_get_period(frame->info);
  return GST_CLOCK_TIME_IS_VALID(period) ? period : 0;
}

/* Places a moment after the latest measured frame: by running time, or where that is missing or
 * does not advance by the frames between, or without a frame rate by the clock. */
static guint64 elapsed_at(const GstNppWatch *self, const WatchMoment *moment) {
  const WatchMoment *last = &self->judged;
  if (!self->has_judged)
    return 0;
  if (GST_CLOCK_TIME_IS_VALID(moment->running_time) && moment->running_time > last->running_time)
    return last->elapsed + (moment->running_time - last->running_time);
  guint64 period = self->judged_end.elapsed - last->elapsed;
  if (period > 0 || GST_CLOCK_TIME_IS_VALID(moment->running_time))
    return last->elapsed + period * (moment->frame - last->frame);
  return last->elapsed + (gst_npp_now() - self->judged_at);
}

/* ---- Events ---- */

static void raise_event(const WatchEvent *event, gpointer data) {
  GstNppWatch *self = data;
  g_auto(GstNppRecord) record = {0};
  watch_report_event(&record, event);
  gst_npp_base_publish(GST_NPP_BASE(self), &record);
}

static WatchMoment find_end(const GstNppWatch *self) {
  /* Buffers that were received and then flushed before they were measured still count. */
  WatchMoment end =
      self->received_end.frame > self->judged_end.frame ? self->received_end : self->judged_end;
  end.elapsed = elapsed_at(self, &end);
  return end;
}

static void interrupt(GstNppWatch *self) {
  WatchMoment end = find_end(self);
  watch_health_interrupt(self->health, &end);
}

/* `at` is NULL where the silence ends for another reason than a buffer. */
static void end_silence(GstNppWatch *self, const WatchMoment *at) {
  if (!self->is_silent)
    return;
  self->is_silent = FALSE;
  guint64 duration = gst_npp_now() - self->silence.elapsed;
  WatchMoment end = at ? *at : later(self->silence, duration, 0);
  raise_event(&(WatchEvent){WATCH_NO_SIGNAL, FALSE, end, duration}, self);
}

static gboolean start_silence(GstClockTime waited, gpointer data) {
  GstNppWatch *self = data;
  guint64 began = gst_npp_now() - waited;
  GstClockTime running_time = gst_element_get_current_running_time(GST_ELEMENT(self));
  GstPad *sink = GST_BASE_TRANSFORM_SINK_PAD(self);
  GST_OBJECT_LOCK(self);
  gboolean is_ignored = watch_is_ignored(&self->settings.thresholds, WATCH_NO_SIGNAL);
  GST_OBJECT_UNLOCK(self);
  if (is_ignored)
    return TRUE;
  /* A buffer that is stuck downstream is not the source's fault. */
  if (g_atomic_int_get(&self->is_busy) && gst_npp_pad_is_busy(sink))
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

static WatchMoment moment_of(const GstNppTimes *times) {
  return (WatchMoment){0, times->timestamp, times->stream_time, times->running_time, times->index};
}

static void received(GstNppBase *base, const GstNppTimes *times) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  WatchMoment start = moment_of(times);
  GST_NPP_HOLD(&self->lock);
  self->has_ended = FALSE;
  end_silence(self, &start);
  self->received_end =
      later(start, GST_CLOCK_TIME_IS_VALID(times->duration) ? times->duration : 0, 1);
}

static void set_busy(GstNppBase *base, gboolean is_busy) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  gst_npp_watchdog_feed(&self->watchdog);
  g_atomic_int_set(&self->is_busy, is_busy);
}

static void judge(GstNppWatch *self, const WatchThresholds *thresholds, const WatchFrame *seen) {
  WatchView *view = watch_health_get_view(self->health);
  if (seen->survey)
    watch_store_load(&self->store, view);
  if (g_atomic_int_compare_and_exchange(&self->is_accepting, TRUE, FALSE))
    watch_view_accept(view);
  watch_health_judge(self->health, thresholds, seen);
  if (seen->survey)
    watch_store_update(&self->store, view, seen->start.elapsed);
}

static void describe(GstNppWatch *self, const WatchFrame *seen, GstNppRectangle roi,
                     GstNppRecord *meta) {
  if (seen->survey)
    watch_outline_trace(&self->outline, roi, seen->survey,
                        watch_view_get_comparison(watch_health_get_view(self->health)));
  watch_report_frame(meta, seen, self->health);
  watch_outline_report(&self->outline, roi, meta);
}

static void measured(GstNppBase *base, const GstNppFrame *frame, GstNppRecord *meta) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  GST_OBJECT_LOCK(self);
  WatchThresholds thresholds = self->settings.thresholds;
  GST_OBJECT_UNLOCK(self);

  WatchFrame seen = {moment_of(&frame->times)};
  gboolean is_fed_from_file =
      !self->has_judged && gst_npp_upstream_is_file(GST_BASE_TRANSFORM_SINK_PAD(self));
  GST_NPP_HOLD(&self->lock);
  self->is_fed_from_file |= is_fed_from_file;
  seen.start.elapsed = elapsed_at(self, &seen.start);
  if (!watch_tiles_read(self->tiles, frame, &seen)) {
    watch_health_interrupt(self->health, &seen.start);
    return;
  }
  seen.end = later(seen.start, duration_of(frame), 1);
  self->has_judged = TRUE;
  self->judged = seen.start;
  self->judged_end = seen.end;
  self->judged_at = gst_npp_now();

  judge(self, &thresholds, &seen);
  if (meta)
    describe(self, &seen, frame->geometry->roi, meta);
}

/* A silence outlasts this: a source that reconnects has not yet sent a picture. */
static void reset(GstNppBase *base) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  GST_NPP_HOLD(&self->lock);
  interrupt(self);
  if (self->has_ended)
    gst_npp_watchdog_feed(&self->watchdog);
  self->has_ended = FALSE;
}

static void close_events(GstNppWatch *self, gboolean is_whole) {
  WatchMoment end = find_end(self);
  watch_health_close(self->health, &end, is_whole);
  end_silence(self, NULL);
  if (!self->has_ended)
    watch_store_save(&self->store, watch_health_get_view(self->health));
  self->has_ended = TRUE;
}

static void finish(GstNppBase *base) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  GST_NPP_HOLD(&self->lock);
  close_events(self, TRUE);
}

static gboolean open_store(GstNppWatch *self) {
  g_autofree char *location = NULL;
  g_autofree char *log = NULL;
  g_autofree char *mask = NULL;
  g_object_get(self, "view-location", &location, "location", &log, "mask", &mask, NULL);
  g_autoptr(GError) error = NULL;
  g_mutex_lock(&self->lock);
  gboolean is_open = watch_store_open(&self->store, location, log, mask, &error);
  g_mutex_unlock(&self->lock);
  if (!is_open)
    gst_npp_base_post_error(GST_NPP_BASE(self), error);
  return is_open;
}

static gboolean start(GstBaseTransform *transform) {
  GstNppWatch *self = GST_NPP_WATCH(transform);
  self->has_judged = self->has_ended = self->is_fed_from_file = FALSE;
  self->judged_end = self->received_end = never;
  return open_store(self) && GST_BASE_TRANSFORM_CLASS(gst_npp_watch_parent_class)->start(transform);
}

/* A log in which every start has its end, however the pipeline was stopped. A pipeline is started
 * again to reconnect to a camera, whose view it keeps, or to play another file. */
static gboolean stop(GstBaseTransform *transform) {
  GstNppWatch *self = GST_NPP_WATCH(transform);
  g_mutex_lock(&self->lock);
  close_events(self, FALSE);
  if (self->is_fed_from_file)
    watch_view_set_scene(watch_health_get_view(self->health), NULL);
  g_mutex_unlock(&self->lock);
  return GST_BASE_TRANSFORM_CLASS(gst_npp_watch_parent_class)->stop(transform);
}

/* It takes no lock, so that a handler of this element's messages can call it. */
static void accept_view(GstNppWatch *self) {
  g_atomic_int_set(&self->is_accepting, TRUE);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GstNppWatch *self = GST_NPP_WATCH(element);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    gst_npp_watchdog_start(&self->watchdog);
  else if (GST_STATE_TRANSITION_NEXT(transition) != GST_STATE_PLAYING)
    gst_npp_watchdog_stop(&self->watchdog);
  return GST_ELEMENT_CLASS(gst_npp_watch_parent_class)->change_state(element, transition);
}

/* ---- Properties ---- */

#define VIEW_ID (watch_settings_count + 1)

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  if (id == VIEW_ID)
    watch_store_set_bytes(&self->store, g_value_get_boxed(value));
  else
    gst_npp_property_set(object, &watch_settings_table[id - 1], &self->settings, value);
  if (g_str_equal(spec->name, "timeout"))
    gst_npp_watchdog_set_timeout(&self->watchdog, g_value_get_uint64(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  if (id == VIEW_ID)
    g_value_take_boxed(value, watch_store_get_bytes(&self->store));
  else
    gst_npp_property_get(object, &watch_settings_table[id - 1], &self->settings, value);
}

/* ---- The class ---- */

static void finalize(GObject *object) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  gst_npp_watchdog_clear(&self->watchdog);
  watch_health_free(self->health);
  watch_tiles_free(self->tiles);
  watch_store_clear(&self->store);
  watch_outline_clear(&self->outline);
  g_free(self->settings.view_location);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(gst_npp_watch_parent_class)->finalize(object);
}

static void gst_npp_watch_init(GstNppWatch *self) {
  self->settings = watch_settings_get_defaults();
  gst_npp_watchdog_init(&self->watchdog, "nppwatch", self->settings.timeout, start_silence, self);
  self->store.element = GST_ELEMENT(self);
  self->tiles = watch_tiles_new();
  self->health = watch_health_new((WatchListener){raise_event, self});
  g_mutex_init(&self->lock);
}

static void gst_npp_watch_class_init(GstNppWatchClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  WatchSettings defaults = watch_settings_get_defaults();
  for (guint i = 0; i < watch_settings_count; i++)
    gst_npp_property_install(object, watch_settings_table, i, &defaults);
  g_object_class_install_property(
      object, VIEW_ID,
      g_param_spec_boxed("view", "view", "The learned view, as the bytes of its file", G_TYPE_BYTES,
                         G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING));
  g_signal_new_class_handler("accept-view", G_TYPE_FROM_CLASS(class),
                             G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK(accept_view), NULL,
                             NULL, NULL, G_TYPE_NONE, 0);

  GST_ELEMENT_CLASS(class)->change_state = change_state;
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(class), "Camera health", "Filter/Analyzer/Video",
      "Reports black, bright, covered, moved, blurred, frozen and lost pictures, cuts and motion",
      "The gst-nppstats project");

  GST_BASE_TRANSFORM_CLASS(class)->start = start;
  GST_BASE_TRANSFORM_CLASS(class)->stop = stop;

  GstNppBaseClass *base = GST_NPP_BASE_CLASS(class);
  base->message_name = "nppwatch";
  base->choice = &watch_request_choice;
  base->columns = watch_report_list_columns();
  base->skips_bottom_fields = TRUE;
  base->received = received;
  base->set_busy = set_busy;
  base->measured = measured;
  base->reset = reset;
  base->finish = finish;
}
