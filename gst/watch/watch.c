/* nppwatch tells when a camera goes black, bright, covered, blurred, frozen or silent, and reports
 * cuts and motion:
 *
 *   gst-launch-1.0 -m videotestsrc pattern=black num-buffers=90 ! nppwatch ! fakesink
 *
 * Each event is a message `nppwatch` with `event`, `state` (start or end), and the `timestamp`,
 * `stream-time`, `running-time` and `frame` at which the condition began or ended. A start has the
 * evidence, an end has `duration`, and motion has `region`. docs/watch.md lists every field.
 *
 * A frame's totals become patches (tiles.c), those become evidence (evidence.c) and a sketch
 * (sketch.c), and those become events (health.c, cuts.c). This file gives them times, and ties them
 * to the stream's life. */
#include "gst/watch/watch.h"

#include "gst/caps.h"
#include "gst/watch/report.h"
#include "gst/watch/tiles.h"
#include "gst/watch/watchdog.h"

#define DEFAULT_TIMEOUT (5 * GST_SECOND)

typedef struct {
  WatchThresholds thresholds;
  guint64 timeout;
} Settings;

struct _GstNppWatch {
  GstNppBase parent;
  Settings settings; /* under the object lock */
  GstPadChainFunction parent_chain;
  Watchdog *watchdog;
  WatchTiles *tiles;

  /* The streaming thread and the watchdog both raise events. This guards the rest. */
  GMutex lock;
  WatchHealth *health;

  gboolean has_judged;
  WatchMoment judged, judged_end; /* the latest measured frame */
  gint64 judged_at;               /* the monotonic clock then */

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
  if (GST_CLOCK_TIME_IS_VALID(frame->duration))
    return frame->duration;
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
  return last->elapsed + (g_get_monotonic_time() - self->judged_at) * GST_USECOND;
}

/* ---- Events ---- */

static void raise_event(const WatchEvent *event, gpointer data) {
  GstNppWatch *self = data;
  gst_npp_base_publish(GST_NPP_BASE(self), watch_report_event(event));
}

static void close_events(GstNppWatch *self) {
  /* Buffers that were received and then flushed before they were measured still count. */
  WatchMoment end =
      self->received_end.frame > self->judged_end.frame ? self->received_end : self->judged_end;
  end.elapsed = elapsed_at(self, &end);
  watch_health_close(self->health, &end);
}

/* `at` is NULL where the silence ends for another reason than a buffer. */
static void end_silence(GstNppWatch *self, const WatchMoment *at) {
  if (!self->is_silent)
    return;
  self->is_silent = FALSE;
  guint64 duration = g_get_monotonic_time() * GST_USECOND - self->silence.elapsed;
  WatchMoment end = at ? *at : later(self->silence, duration, 0);
  raise_event(&(WatchEvent){WATCH_NO_SIGNAL, FALSE, end, duration}, self);
}

/* A network source that has not connected yet has no pad to ask, and counts as live. */
static gboolean is_live(GstNppWatch *self) {
  g_autoptr(GstQuery) query = gst_query_new_latency();
  gboolean live = TRUE;
  if (gst_pad_peer_query(GST_BASE_TRANSFORM_SINK_PAD(self), query))
    gst_query_parse_latency(query, &live, NULL, NULL);
  return live;
}

static void start_silence(guint64 waited, gpointer data) {
  GstNppWatch *self = data;
  guint64 began = g_get_monotonic_time() * GST_USECOND - waited;
  GstClockTime running_time = gst_element_get_current_running_time(GST_ELEMENT(self));
  if (!is_live(self))
    return;
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (self->is_silent || self->has_ended)
    return;
  /* Nothing is known of a picture that does not come. */
  close_events(self);
  self->is_silent = TRUE;
  self->silence = self->received_end;
  self->silence.elapsed = began;
  if (!GST_CLOCK_TIME_IS_VALID(self->silence.running_time) && GST_CLOCK_TIME_IS_VALID(running_time))
    self->silence.running_time = running_time - MIN(waited, running_time);
  raise_event(&(WatchEvent){WATCH_NO_SIGNAL, TRUE, self->silence}, self);
}

/* ---- The stream ---- */

static void choose(GstNppBase *base, const GstNppFormat *format, GstNppChoice *choice) {
  watch_tiles_choose(format, choice);
}

static guint add_images(GstNppBase *base, const GstNppFrame *frame, NppStatsImage *images,
                        NppStatsImage *added) {
  return watch_tiles_add_images(GST_NPP_WATCH(base)->tiles, frame, images, added);
}

static GstStructure *measured(GstNppBase *base, const GstNppFrame *frame, gboolean wants_meta) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  GST_OBJECT_LOCK(self);
  WatchThresholds thresholds = self->settings.thresholds;
  GST_OBJECT_UNLOCK(self);

  GstStructure *result = wants_meta ? gst_npp_base_describe(base, frame) : NULL;
  WatchFrame seen = {{0, frame->timestamp, frame->stream_time, frame->running_time, frame->index}};
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  if (!watch_tiles_read(self->tiles, frame, &seen)) {
    close_events(self);
    return result;
  }
  seen.start.elapsed = elapsed_at(self, &seen.start);
  seen.end = later(seen.start, duration_of(frame), 1);
  self->has_judged = TRUE;
  self->judged = seen.start;
  self->judged_end = seen.end;
  self->judged_at = g_get_monotonic_time();

  watch_health_judge(self->health, &thresholds, &seen);
  if (result)
    watch_report_frame(result, &seen, self->health);
  return result;
}

static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  GstNppWatch *self = GST_NPP_WATCH(parent);
  const GstSegment *segment = &GST_BASE_TRANSFORM(self)->segment;
  WatchMoment start = never;
  start.timestamp = GST_BUFFER_PTS(buffer);
  if (segment->format == GST_FORMAT_TIME) {
    start.stream_time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, start.timestamp);
    start.running_time = gst_segment_to_running_time(segment, GST_FORMAT_TIME, start.timestamp);
  }
  GstClockTime duration = GST_BUFFER_DURATION_IS_VALID(buffer) ? GST_BUFFER_DURATION(buffer) : 0;

  watchdog_feed(self->watchdog, TRUE);
  g_mutex_lock(&self->lock);
  start.frame = self->received_end.frame;
  self->has_ended = FALSE;
  end_silence(self, &start);
  g_mutex_unlock(&self->lock);

  GstFlowReturn flow = self->parent_chain(pad, parent, buffer);

  /* Only now, since a frame of another size ends the events before it. */
  g_mutex_lock(&self->lock);
  self->received_end = later(start, duration, 1);
  g_mutex_unlock(&self->lock);
  watchdog_feed(self->watchdog, FALSE);
  return flow;
}

/* A silence outlasts this: a source that reconnects has not yet sent a picture. */
static void reset(GstNppBase *base) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  close_events(self);
  if (self->has_ended)
    watchdog_feed(self->watchdog, FALSE);
  self->has_ended = FALSE;
}

static void finish(GstNppBase *base) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
  close_events(self);
  end_silence(self, NULL);
  self->has_ended = TRUE;
}

static gboolean start(GstBaseTransform *transform) {
  GstNppWatch *self = GST_NPP_WATCH(transform);
  self->has_judged = self->has_ended = FALSE;
  self->judged_end = self->received_end = never;
  return GST_BASE_TRANSFORM_CLASS(gst_npp_watch_parent_class)->start(transform);
}

/* A log in which every start has its end, however the pipeline was stopped. */
static gboolean stop(GstBaseTransform *transform) {
  finish(GST_NPP_BASE(transform));
  return GST_BASE_TRANSFORM_CLASS(gst_npp_watch_parent_class)->stop(transform);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  GstNppWatch *self = GST_NPP_WATCH(element);
  if (transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING)
    watchdog_play(self->watchdog);
  else if (GST_STATE_TRANSITION_NEXT(transition) != GST_STATE_PLAYING)
    watchdog_pause(self->watchdog);
  return GST_ELEMENT_CLASS(gst_npp_watch_parent_class)->change_state(element, transition);
}

/* ---- Properties ---- */

#define THRESHOLD(member) G_STRUCT_OFFSET(Settings, thresholds.member)

/* A property's id is its index plus one. */
static const struct {
  const char *name;
  GType type; /* nanoseconds, or a share from 0 to 1 */
  glong offset;
  const char *meaning;
} properties[] = {
    {"min-duration", G_TYPE_UINT64, THRESHOLD(min_duration),
     "Nanoseconds that black, bright, covered, blurred or frozen must last to be raised"},
    {"timeout", G_TYPE_UINT64, G_STRUCT_OFFSET(Settings, timeout),
     "Nanoseconds without a buffer from a live source that raise no-signal (0 = never)"},
    {"black-threshold", G_TYPE_DOUBLE, THRESHOLD(black_threshold),
     "Black: nearly all of the picture is below this share of the nominal range (0 = never)"},
    {"bright-threshold", G_TYPE_DOUBLE, THRESHOLD(bright_threshold),
     "Bright: three quarters of the picture are above this share of the nominal range (1 = never)"},
    {"covered-threshold", G_TYPE_DOUBLE, THRESHOLD(covered_threshold),
     "Covered: the standard deviation, noise aside, is below this share of the nominal range "
     "(0 = never)"},
    {"blur-threshold", G_TYPE_DOUBLE, THRESHOLD(blur_threshold),
     "Blurred: edges rise by less than this share of their height in one step (0 = never)"},
    {"blur-ratio", G_TYPE_DOUBLE, THRESHOLD(blur_ratio),
     "Blurred, too: the sharpness is below this share of the camera's usual one (0 = never)"},
    {"freeze-threshold", G_TYPE_DOUBLE, THRESHOLD(freeze_threshold),
     "Frozen: but for key frames, the mean change from frame to frame is at most this share of "
     "the nominal range (0 = never)"},
    {"cut-threshold", G_TYPE_DOUBLE, THRESHOLD(cut_threshold),
     "Cut: half of the picture abruptly changes by more than this share of the nominal range "
     "(1 = never)"},
    {"motion-threshold", G_TYPE_DOUBLE, THRESHOLD(motion_threshold),
     "Motion: a region's RMS change, noise and exposure aside, is above this share of the nominal "
     "range (1 = never)"},
    {"motion-hold", G_TYPE_UINT64, THRESHOLD(motion_hold),
     "Nanoseconds of rest that end a region's motion"},
};

static Settings default_settings(void) {
  return (Settings){watch_default_thresholds, DEFAULT_TIMEOUT};
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  gpointer member = G_STRUCT_MEMBER_P(&self->settings, properties[id - 1].offset);
  GST_OBJECT_LOCK(self);
  if (G_VALUE_HOLDS_DOUBLE(value))
    *(double *)member = g_value_get_double(value);
  else
    *(guint64 *)member = g_value_get_uint64(value);
  watchdog_set_timeout(self->watchdog, self->settings.timeout);
  GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  gconstpointer member = G_STRUCT_MEMBER_P(&self->settings, properties[id - 1].offset);
  GST_OBJECT_LOCK(self);
  if (G_VALUE_HOLDS_DOUBLE(value))
    g_value_set_double(value, *(const double *)member);
  else
    g_value_set_uint64(value, *(const guint64 *)member);
  GST_OBJECT_UNLOCK(self);
}

static void install_properties(GObjectClass *class) {
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
  Settings defaults = default_settings();
  for (guint i = 0; i < G_N_ELEMENTS(properties); i++) {
    const char *name = properties[i].name;
    gconstpointer member = G_STRUCT_MEMBER_P(&defaults, properties[i].offset);
    g_object_class_install_property(class, i + 1,
                                    properties[i].type == G_TYPE_DOUBLE
                                        ? g_param_spec_double(name, name, properties[i].meaning, 0,
                                                              1, *(const double *)member, flags)
                                        : g_param_spec_uint64(name, name, properties[i].meaning, 0,
                                                              G_MAXUINT64, *(const guint64 *)member,
                                                              flags));
  }
}

/* ---- The class ---- */

static void finalize(GObject *object) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  watchdog_free(self->watchdog);
  watch_health_free(self->health);
  watch_tiles_free(self->tiles);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(gst_npp_watch_parent_class)->finalize(object);
}

static void gst_npp_watch_init(GstNppWatch *self) {
  self->settings = default_settings();
  self->watchdog = watchdog_new(start_silence, self);
  watchdog_set_timeout(self->watchdog, self->settings.timeout);
  self->tiles = watch_tiles_new();
  self->health = watch_health_new(raise_event, self);
  g_mutex_init(&self->lock);

  /* No method sees every buffer both before and after it goes downstream. */
  GstPad *sink = GST_BASE_TRANSFORM_SINK_PAD(self);
  self->parent_chain = GST_PAD_CHAINFUNC(sink);
  gst_pad_set_chain_function(sink, chain);
}

static void gst_npp_watch_class_init(GstNppWatchClass *class) {
  GObjectClass *object = G_OBJECT_CLASS(class);
  object->set_property = set_property;
  object->get_property = get_property;
  object->finalize = finalize;
  install_properties(object);

  GST_ELEMENT_CLASS(class)->change_state = change_state;
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(class), "Camera health", "Filter/Analyzer/Video",
      "Reports black, bright, covered, blurred, frozen and lost pictures, cuts and motion",
      "The gst-nppstats project");

  GST_BASE_TRANSFORM_CLASS(class)->start = start;
  GST_BASE_TRANSFORM_CLASS(class)->stop = stop;

  GstNppBaseClass *base = GST_NPP_BASE_CLASS(class);
  base->message_name = "nppwatch";
  base->columns = watch_report_columns;
  base->skips_bottom_fields = TRUE;
  base->choose = choose;
  base->add_images = add_images;
  base->measured = measured;
  base->reset = reset;
  base->finish = finish;
}
