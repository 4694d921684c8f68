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
 * makes events of that. camera.c does all that for one source, and this file holds the cameras. */
#include "gst/elements/watch/watch.h"

#include "gst/elements/watch/camera.h"
#include "gst/elements/watch/report.h"
#include "gst/elements/watch/request.h"
#include "gst/locking.h"

struct _GstNppWatch {
  GstNppBase parent;
  WatchShared shared;
  WatchCamera *own;     /* of the pad's one stream; it outlasts a stop, and so does its view */
  gboolean has_batches; /* whether the latest frame was of one */

  /* Held while watchdogs start or stop, and taken before the object lock. */
  GMutex lock;
  gboolean is_playing;
  GPtrArray *cameras; /* all of them; changed under both locks, and read under either */
};

G_DEFINE_FINAL_TYPE(GstNppWatch, gst_npp_watch, GST_TYPE_NPP_BASE)

/* ---- Cameras ---- */

static void add_camera(GstNppWatch *self, WatchCamera *camera) {
  GST_NPP_HOLD(&self->lock);
  GST_OBJECT_LOCK(self);
  g_ptr_array_add(self->cameras, camera);
  gst_npp_watchdog_set_timeout(watch_camera_get_watchdog(camera), self->shared.settings.timeout);
  GST_OBJECT_UNLOCK(self);
  if (self->is_playing)
    gst_npp_watchdog_start(watch_camera_get_watchdog(camera));
}

static void remove_camera(GstNppWatch *self, WatchCamera *camera) {
  GST_NPP_HOLD(&self->lock);
  GST_OBJECT_LOCK(self);
  g_ptr_array_remove_fast(self->cameras, camera);
  GST_OBJECT_UNLOCK(self);
}

static void note_busy(GstNppWatch *self, gboolean is_busy) {
  WatchShared *shared = &self->shared;
  GstClockTime now = gst_npp_now();
  GST_OBJECT_LOCK(self);
  if (is_busy)
    shared->busy_since = now;
  else if (now - shared->busy_since > shared->settings.timeout / 2)
    shared->stalled_until = now;
  GST_OBJECT_UNLOCK(self);
}

static gpointer open_source(GstNppBase *base, GstNppOrigin origin, GError **error) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  self->has_batches = origin.is_batched;
  if (!origin.is_batched)
    return watch_camera_open(self->own, error) ? self->own : NULL;
  WatchCamera *camera = watch_camera_new(&self->shared, origin);
  if (!watch_camera_open(camera, error)) {
    watch_camera_free(camera);
    return NULL;
  }
  /* From now on each source tells of its own silence. */
  watch_camera_finish(self->own);
  note_busy(self, TRUE);
  add_camera(self, camera);
  return camera;
}

static void close_source(GstNppBase *base, gpointer camera) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  watch_camera_close(camera);
  if (camera == self->own)
    return;
  remove_camera(self, camera);
  watch_camera_free(camera);
}

static void set_busy(GstNppBase *base, gboolean is_busy) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  if (self->has_batches)
    note_busy(self, is_busy);
  gst_npp_watchdog_feed(watch_camera_get_watchdog(self->own));
  g_atomic_int_set(&self->shared.is_busy, is_busy);
}

static void received(GstNppBase *base, gpointer camera, const GstNppTimes *times) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  self->has_batches = camera != self->own;
  watch_camera_received(camera, times);
}

static void measured(GstNppBase *base, gpointer camera, const GstNppFrame *frame,
                     GstNppRecord *meta) {
  watch_camera_measured(camera, frame, meta);
}

static void reset(GstNppBase *base, gpointer camera) {
  GstNppWatch *self = GST_NPP_WATCH(base);
  if (camera != self->own || !self->has_batches)
    watch_camera_reset(camera);
}

static void finish(GstNppBase *base, gpointer camera) {
  watch_camera_finish(camera);
}

/* With a negative ID, of every source. */
static void accept_views(GstNppWatch *self, gint64 source_id) {
  GST_OBJECT_LOCK(self);
  for (guint i = 0; i < self->cameras->len; i++) {
    GstNppOrigin origin = watch_camera_get_origin(self->cameras->pdata[i]);
    if (source_id < 0 || (origin.is_batched && origin.source_id == source_id))
      watch_camera_accept_view(self->cameras->pdata[i]);
  }
  GST_OBJECT_UNLOCK(self);
}

static void accept_one_view(GstNppWatch *self, guint source_id) {
  accept_views(self, source_id);
}

static void accept_every_view(GstNppWatch *self) {
  accept_views(self, -1);
}

static void set_playing(GstNppWatch *self, gboolean is_playing) {
  GST_NPP_HOLD(&self->lock);
  self->is_playing = is_playing;
  for (guint i = 0; i < self->cameras->len; i++) {
    GstNppWatchdog *watchdog = watch_camera_get_watchdog(self->cameras->pdata[i]);
    if (is_playing)
      gst_npp_watchdog_start(watchdog);
    else
      gst_npp_watchdog_stop(watchdog);
  }
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange transition) {
  if (transition != GST_STATE_CHANGE_PLAYING_TO_PLAYING)
    set_playing(GST_NPP_WATCH(element), transition == GST_STATE_CHANGE_PAUSED_TO_PLAYING);
  return GST_ELEMENT_CLASS(gst_npp_watch_parent_class)->change_state(element, transition);
}

/* ---- Properties ---- */

#define VIEW_ID (watch_settings_count + 1)

static void set_timeout(GstNppWatch *self, GstClockTime timeout) {
  GST_OBJECT_LOCK(self);
  for (guint i = 0; i < self->cameras->len; i++)
    gst_npp_watchdog_set_timeout(watch_camera_get_watchdog(self->cameras->pdata[i]), timeout);
  GST_OBJECT_UNLOCK(self);
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  if (id == VIEW_ID)
    watch_store_set_bytes(watch_camera_get_store(self->own), g_value_get_boxed(value));
  else
    gst_npp_property_set(object, &watch_settings_table[id - 1], &self->shared.settings, value);
  if (g_str_equal(spec->name, "timeout"))
    set_timeout(self, g_value_get_uint64(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  if (id == VIEW_ID)
    g_value_take_boxed(value, watch_store_get_bytes(watch_camera_get_store(self->own)));
  else
    gst_npp_property_get(object, &watch_settings_table[id - 1], &self->shared.settings, value);
}

/* ---- The class ---- */

static void finalize(GObject *object) {
  GstNppWatch *self = GST_NPP_WATCH(object);
  watch_camera_free(self->own);
  g_ptr_array_unref(self->cameras);
  g_free(self->shared.settings.view_location);
  g_mutex_clear(&self->lock);
  G_OBJECT_CLASS(gst_npp_watch_parent_class)->finalize(object);
}

static void gst_npp_watch_init(GstNppWatch *self) {
  self->shared = (WatchShared){&self->parent, watch_settings_get_defaults()};
  g_mutex_init(&self->lock);
  self->cameras = g_ptr_array_new();
  self->own = watch_camera_new(&self->shared, (GstNppOrigin){0});
  add_camera(self, self->own);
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
                             G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK(accept_every_view),
                             NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new_class_handler("accept-source-view", G_TYPE_FROM_CLASS(class),
                             G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION, G_CALLBACK(accept_one_view), NULL,
                             NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);

  GST_ELEMENT_CLASS(class)->change_state = change_state;
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(class), "Camera health", "Filter/Analyzer/Video",
      "Reports black, bright, covered, moved, blurred, frozen and lost pictures, cuts and motion",
      "The gst-nppstats project");

  GstNppBaseClass *base = GST_NPP_BASE_CLASS(class);
  base->message_name = "nppwatch";
  base->choice = &watch_request_choice;
  base->columns = watch_report_list_columns();
  base->skips_bottom_fields = TRUE;
  base->open_source = open_source;
  base->close_source = close_source;
  base->received = received;
  base->set_busy = set_busy;
  base->measured = measured;
  base->reset = reset;
  base->finish = finish;
}
