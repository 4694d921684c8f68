#include "gst/base/stream.h"

#include "gst/base/sources.h"
#include "gst/base/watchdog.h"
#include "gst/debug.h"
#include "gst/measure/queue.h"
#include "gst/results/meta.h"
#include "gst/results/structure.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"

/* Frames in flight are pushed out this long after the last input. */
#define IDLE_TIME (2 * GST_MSECOND)

/* Of one run, from start to stop; under the sink pad's stream lock. */
typedef struct {
  GstNppSettings *settings;
  GstNppSources *sources;
  GstNppQueue *queue;
  GstVideoInfo info;           /* `finfo` is NULL until the caps come */
  GArray *inputs, *references; /* GstNppInput, of the buffers being taken in */
  GPtrArray *metas;            /* GstStructure, for the next buffer to leave */
  char *name;
  gboolean is_fed_from_file, meta_is_wanted;
  guint launches_to_hold; /* in flight after this input */
} Run;

struct GstNppStream {
  GstBaseTransform *transform;
  const GstNppBaseClass *klass;
  const GstNppSettings *properties;
  GstNppBackend *backend;
  GstNppPairing *pairing;
  guint stale;     /* atomic */
  int flow;        /* atomic: what the next input is told, of a push outside its call */
  int is_flushing; /* atomic */
  GstNppOutput output;
  GstNppWatchdog idle;
  Run run;
};

#define BASE(self) ((GstNppBase *)(self)->transform)
#define ELEMENT(self) GST_ELEMENT_CAST((self)->transform)

/* ---- Frames out ---- */

static gboolean has_failed(GstNppStream *self) {
  return g_atomic_int_get(&self->flow) == GST_FLOW_ERROR;
}

/* Any thread. Posts the first error, which is the cause, and fails all input until a flush. */
static void fail(GstNppStream *self, const GError *error) {
  if (has_failed(self))
    return;
  g_atomic_int_set(&self->flow, GST_FLOW_ERROR);
  gst_npp_base_post_error(BASE(self), error);
}

void gst_npp_stream_publish(GstNppStream *self, GstNppRecord *result) {
  g_autoptr(GError) error = NULL;
  if (!gst_npp_output_publish(&self->output, ELEMENT(self), result, self->klass->message_name,
                              &error))
    fail(self, error);
}

static void report(const GstNppFrame *frame, gpointer owner, gpointer data) {
  GstNppVideoSource *source = owner;
  GstNppStream *self = data;
  Run *run = &self->run;
  gst_npp_report_pool(frame, &source->summary);
  const GstNppSettings *settings = run->settings;
  gboolean wants_meta = settings->attach_meta || run->meta_is_wanted;
  gboolean is_published = !self->klass->measured && (settings->post_messages || settings->location);
  GstNppRecord *result =
      wants_meta || is_published ? gst_npp_report_describe(source->report, frame) : NULL;
  if (self->klass->measured)
    self->klass->measured(BASE(self), source->state, frame, result);
  if (is_published)
    gst_npp_stream_publish(self, result);
  if (wants_meta)
    g_ptr_array_add(run->metas, gst_npp_structure_new(result, self->klass->message_name));
}

static GstBuffer *pass(GstNppStream *self, GstBuffer *buffer) {
  GPtrArray *metas = self->run.metas;
  while (buffer && metas->len)
    buffer = gst_npp_meta_attach(buffer, self->run.name, g_ptr_array_steal_index(metas, 0));
  return buffer && self->klass->pass ? self->klass->pass(BASE(self), buffer) : buffer;
}

static void discard(GstNppStream *self) {
  gst_npp_queue_discard(self->run.queue);
  g_ptr_array_set_size(self->run.metas, 0);
}

/* Waits for the oldest launch and publishes its results. Returns the buffer to push, if any. */
static GstBuffer *collect(GstNppStream *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GstBuffer) buffer = NULL;
  if (gst_npp_queue_collect(self->run.queue, report, self, &buffer, &error))
    return pass(self, g_steal_pointer(&buffer));
  discard(self);
  fail(self, error);
  return NULL;
}

void gst_npp_stream_drain(GstNppStream *self) {
  while (gst_npp_queue_count_in_flight(self->run.queue)) {
    GstBuffer *buffer = NULL;
    if (g_atomic_int_get(&self->is_flushing) || has_failed(self))
      discard(self);
    else if ((buffer = collect(self)))
      g_atomic_int_compare_and_exchange(&self->flow, GST_FLOW_OK,
                                        gst_pad_push(self->transform->srcpad, buffer));
  }
}

/* GstBaseTransform makes output only when input arrives. */
static gboolean drain_when_idle(GstClockTime waited, gpointer data) {
  GstNppStream *self = data;
  GST_PAD_STREAM_LOCK(self->transform->sinkpad);
  if (!gst_npp_watchdog_was_fed(&self->idle))
    gst_npp_stream_drain(self);
  GST_PAD_STREAM_UNLOCK(self->transform->sinkpad);
  return FALSE;
}

/* An error stays until a flush. */
static GstFlowReturn take_flow(GstNppStream *self) {
  GstFlowReturn flow = g_atomic_int_get(&self->flow);
  if (flow != GST_FLOW_OK && flow != GST_FLOW_ERROR)
    g_atomic_int_compare_and_exchange(&self->flow, flow, GST_FLOW_OK);
  return flow;
}

GstFlowReturn gst_npp_stream_generate_output(GstNppStream *self, GstBuffer **output) {
  *output = gst_npp_queue_count_in_flight(self->run.queue) > self->run.launches_to_hold
                ? collect(self)
                : pass(self, g_steal_pointer(&self->transform->queued_buf));
  /* A long wait for a result is not idleness. */
  if (*output && self->run.launches_to_hold)
    gst_npp_watchdog_feed(&self->idle);
  if (!*output && self->klass->set_busy)
    self->klass->set_busy(BASE(self), FALSE);
  return *output ? GST_FLOW_OK : take_flow(self);
}

/* ---- Keeping up with the properties and the video ---- */

static gboolean load_settings(GstNppStream *self, GError **error) {
  Run *run = &self->run;
  /* The mask's mark is taken with the settings that it came with. */
  guint stale = g_atomic_int_and(&self->stale, GST_NPP_STALE_NEIGHBOURS);
  GST_OBJECT_LOCK(self->transform);
  g_autoptr(GstNppSettings) settings = gst_npp_settings_copy(self->properties);
  g_free(run->name);
  run->name = g_strdup(GST_OBJECT_NAME(self->transform));
  GST_OBJECT_UNLOCK(self->transform);
  if (!gst_npp_settings_parse(settings, self->klass->fields, self->klass->choice, error) ||
      !gst_npp_output_configure(&self->output, settings, self->klass->columns, error)) {
    g_atomic_int_or(&self->stale, stale | GST_NPP_STALE_SETTINGS);
    return FALSE;
  }
  gst_npp_sources_configure(run->sources, settings, (stale & GST_NPP_STALE_MASK) != 0);
  gst_npp_queue_configure(run->queue, &settings->meter);
  if (self->pairing)
    gst_npp_pairing_configure(self->pairing, settings->pairing, settings->ref_timeout);
  g_clear_pointer(&run->settings, gst_npp_settings_free);
  run->settings = g_steal_pointer(&settings);
  return TRUE;
}

static gboolean refresh(GstNppStream *self, GError **error) {
  Run *run = &self->run;
  guint stale = g_atomic_int_get(&self->stale);
  if (stale & GST_NPP_STALE_NEIGHBOURS) {
    g_atomic_int_and(&self->stale, ~(guint)GST_NPP_STALE_NEIGHBOURS);
    run->is_fed_from_file = gst_npp_upstream_is_file(self->transform->sinkpad);
    run->meta_is_wanted = gst_npp_meta_is_wanted(self->transform->srcpad);
    GST_INFO_OBJECT(self->transform, "frames %s stay in flight, and downstream %s the meta",
                    run->is_fed_from_file ? "may" : "do not",
                    run->meta_is_wanted ? "reads" : "does not ask for");
  }
  if (!(stale & GST_NPP_STALE_SETTINGS))
    return TRUE;
  gst_npp_stream_drain(self);
  return load_settings(self, error);
}

gboolean gst_npp_stream_set_caps(GstNppStream *self, GstCaps *caps) {
  GstVideoInfo info;
  g_autoptr(GError) error = NULL;
  GST_INFO_OBJECT(self->transform, "negotiated %" GST_PTR_FORMAT, caps);
  gst_npp_stream_drain(self);
  if (!gst_npp_caps_read(caps, &info, &error)) {
    fail(self, error);
    return FALSE;
  }
  /* The caps of a batch say nothing of any one source. */
  if (!gst_npp_caps_are_alike(&info, &self->run.info))
    gst_npp_sources_reset_single(self->run.sources);
  self->run.info = info;
  if (self->pairing)
    gst_npp_pairing_set_frame_caps(self->pairing, caps, &info);
  return TRUE;
}

static void clear_run(Run *run) {
  gst_npp_queue_free(run->queue);
  gst_npp_sources_free(run->sources);
  g_clear_pointer(&run->settings, gst_npp_settings_free);
  g_array_unref(run->inputs);
  g_array_unref(run->references);
  g_ptr_array_unref(run->metas);
  g_free(run->name);
}

static void begin_run(GstNppStream *self) {
  self->run = (Run){
      .sources = gst_npp_sources_new(BASE(self), &self->output, self->pairing),
      .queue = gst_npp_queue_new(self->backend),
      .inputs = g_array_new(FALSE, FALSE, sizeof(GstNppInput)),
      .references = g_array_new(FALSE, FALSE, sizeof(GstNppInput)),
      .metas = g_ptr_array_new_with_free_func((GDestroyNotify)gst_structure_free),
  };
  g_atomic_int_set(&self->stale, GST_NPP_STALE_SETTINGS | GST_NPP_STALE_NEIGHBOURS);
}

void gst_npp_stream_stop(GstNppStream *self) {
  gst_npp_watchdog_stop(&self->idle);
  clear_run(&self->run);
  begin_run(self);
  gst_npp_backend_stop(self->backend);
  gst_npp_output_close(&self->output);
}

/* The sink pad is already open to a source that is playing. */
gboolean gst_npp_stream_start(GstNppStream *self) {
  g_autoptr(GError) error = NULL;
  GST_PAD_STREAM_LOCK(self->transform->sinkpad);
  g_atomic_int_set(&self->flow, GST_FLOW_OK);
  g_atomic_int_set(&self->is_flushing, FALSE);
  gboolean has_started = load_settings(self, &error) &&
                         gst_npp_queue_start(self->run.queue, &error) &&
                         gst_npp_sources_find(self->run.sources, (GstNppOrigin){0}, &error);
  GST_PAD_STREAM_UNLOCK(self->transform->sinkpad);
  if (!has_started) {
    gst_npp_stream_stop(self);
    fail(self, error);
  }
  return has_started;
}

/* ---- Frames in ---- */

static GstNppPair pair(GstNppStream *self, GstBuffer *buffer, GstNppReference *reference) {
  if (!self->pairing)
    return GST_NPP_PAIR_NO_PAD;
  GstNppMoment moment = gst_npp_moment_new(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer),
                                           &self->transform->segment, &self->run.info);
  GstNppPair outcome = gst_npp_pairing_take(self->pairing, moment, FALSE, reference);
  if (outcome != GST_NPP_PAIR_PENDING)
    return outcome;
  /* The frames in flight hold references, which their decoder may need back first. */
  gst_npp_stream_drain(self);
  return gst_npp_pairing_take(self->pairing, moment, TRUE, reference);
}

static gboolean launch(GstNppStream *self, GstBuffer *buffer, gboolean in_background,
                       GError **error) {
  if (gst_npp_queue_changes_engine(self->run.queue))
    gst_npp_stream_drain(self);
  return gst_npp_queue_launch(self->run.queue, buffer, in_background, error);
}

static gboolean prepare_for(GstNppStream *self, GstNppVideoSource *source, const GstNppInput *input,
                            GError **error) {
  GstNppChange change = gst_npp_meter_foresee(source->meter, input);
  if (change == GST_NPP_CHANGE_NOTHING)
    return TRUE;
  /* A source may change its size between two frames of one batch. */
  if (gst_npp_queue_has_waiting(self->run.queue, source->meter) &&
      !launch(self, NULL, FALSE, error))
    return FALSE;
  gst_npp_stream_drain(self);
  if (gst_npp_sources_fit(self->run.sources, source, input, change, error))
    return TRUE;
  /* A frame after a flush tries again. */
  g_atomic_int_or(&self->stale, GST_NPP_STALE_SETTINGS);
  return FALSE;
}

/* `reference` is NULL without a ref pad. */
static gboolean enqueue(GstNppStream *self, GstNppVideoSource *source, const GstNppInput *input,
                        GstNppTimes times, const GstNppReference *reference, GError **error) {
  Run *run = &self->run;
  GstNppPartner partner = {NULL, reference && reference->is_still};
  if (!prepare_for(self, source, input, error) ||
      !gst_npp_inputs_match(run->references, partner.is_still, input, &partner.input, error))
    return FALSE;
  GST_LOG_OBJECT(self->transform, "frame %" G_GUINT64_FORMAT " of source %u in %s memory, %s",
                 times.index, source->origin.source_id, input->place.importer->name,
                 !reference      ? "with no ref pad"
                 : partner.input ? "paired"
                                 : "unpaired");
  if (GST_CLOCK_TIME_IS_VALID(times.running_time))
    source->last_measured = times.running_time;
  return gst_npp_queue_add(run->queue, source->meter, source, input, times,
                           reference ? &partner : NULL, error);
}

static gboolean take_frame(GstNppStream *self, const GstNppInput *input,
                           const GstNppReference *reference, GError **error) {
  GstNppSources *sources = self->run.sources;
  GstNppVideoSource *source = gst_npp_sources_find(sources, input->entry.origin, error);
  if (!source)
    return FALSE;
  GstNppTimes times = gst_npp_sources_note_times(sources, source, input, &self->transform->segment);
  gboolean is_taken = !gst_npp_sources_is_due(sources, source, input, times.running_time) ||
                      enqueue(self, source, input, times, reference, error);
  if (self->klass->received)
    self->klass->received(BASE(self), source->state, &times);
  return is_taken;
}

static gboolean take_frames(GstNppStream *self, GstBuffer *buffer, const GstNppReference *reference,
                            GError **error) {
  Run *run = &self->run;
  g_array_set_size(run->references, 0);
  gboolean is_taken =
      gst_npp_inputs_list(run->inputs, buffer, &run->info, error) &&
      (!reference || !reference->buffer ||
       gst_npp_inputs_list(run->references, reference->buffer, &reference->info, error));
  for (guint i = 0; is_taken && i < run->inputs->len; i++)
    is_taken = take_frame(self, &g_array_index(run->inputs, GstNppInput, i), reference, error);
  return is_taken;
}

/* GstBaseTransform marks its next output as the discontinuity, so that must be this buffer.
 * DeepStream's pools have no buffers to spare: holding two halved nvv4l2decoder's speed. */
static gboolean may_hold(const GstNppStream *self, const GstBuffer *buffer) {
  const Run *run = &self->run;
  return run->is_fed_from_file && run->settings->meter.max_in_flight > 1 &&
         !self->klass->adds_no_latency && !GST_BUFFER_IS_DISCONT(buffer) &&
         !(gst_npp_caps_are_nvmm(&run->info) && run->settings->is_in_flight_automatic);
}

/* Puts the buffer in flight, or leaves it queued to pass unmeasured. */
static GstFlowReturn take_in(GstNppStream *self, GstBuffer *buffer, GError **error) {
  Run *run = &self->run;
  if (!refresh(self, error))
    return GST_FLOW_ERROR;
  guint max_in_flight = run->settings->meter.max_in_flight;
  /* The queue is full only if downstream refused a buffer when several were due. */
  if (GST_BUFFER_IS_DISCONT(buffer) || gst_npp_queue_count_in_flight(run->queue) == max_in_flight)
    gst_npp_stream_drain(self);
  GstNppReference reference = {0};
  GstNppPair outcome = pair(self, buffer, &reference);
  G_GNUC_UNUSED g_autoptr(GstBuffer) reference_buffer = reference.buffer;
  if (outcome == GST_NPP_PAIR_FLUSHING)
    return GST_FLOW_FLUSHING;
  if (!take_frames(self, buffer, outcome == GST_NPP_PAIR_NO_PAD ? NULL : &reference, error))
    return GST_FLOW_ERROR;
  if (!gst_npp_queue_has_waiting(run->queue, NULL)) {
    gst_npp_stream_drain(self);
    self->transform->queued_buf = gst_buffer_ref(buffer);
    return GST_FLOW_OK;
  }
  /* The CPU takes other cores only if it is asked to. */
  gboolean in_background = may_hold(self, buffer) && !run->settings->is_in_flight_automatic;
  if (!launch(self, buffer, in_background, error))
    return GST_FLOW_ERROR;
  if (in_background || (may_hold(self, buffer) && gst_npp_queue_is_on_gpu(run->queue))) {
    run->launches_to_hold = max_in_flight - 1;
    gst_npp_watchdog_start(&self->idle);
  }
  return GST_FLOW_OK;
}

GstFlowReturn gst_npp_stream_submit(GstNppStream *self, GstBuffer *buffer, GstFlowReturn flow) {
  self->run.launches_to_hold = 0;
  if (has_failed(self))
    return GST_FLOW_ERROR;
  if (flow != GST_FLOW_OK)
    return flow;
  if (!self->run.info.finfo)
    return GST_FLOW_NOT_NEGOTIATED;
  g_autoptr(GError) error = NULL;
  if (self->klass->set_busy)
    self->klass->set_busy(BASE(self), TRUE);
  flow = take_in(self, buffer, &error);
  if (error) {
    gst_npp_queue_cancel(self->run.queue);
    gst_npp_stream_drain(self);
    fail(self, error);
  }
  return flow;
}

/* ---- Events and queries ---- */

static void finish(GstNppStream *self) {
  /* No later input will carry this refusal to the source, which would have reported it. */
  if (take_flow(self) == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR(self->transform, GST_FLOW_NOT_NEGOTIATED);
  gboolean with_pairs = self->pairing && gst_npp_pairing_finish(self->pairing, !has_failed(self));
  if (!g_atomic_int_get(&self->is_flushing))
    gst_npp_sources_finish(self->run.sources, with_pairs);
}

void gst_npp_stream_observe(GstNppStream *self, GstEvent *event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    discard(self);
  else if (GST_EVENT_IS_SERIALIZED(event))
    gst_npp_stream_drain(self);

  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    gst_npp_stream_interrupt(self);
    break;
  case GST_EVENT_FLUSH_STOP:
    g_atomic_int_set(&self->is_flushing, FALSE);
    g_atomic_int_set(&self->flow, GST_FLOW_OK);
    gst_npp_sources_reset(self->run.sources);
    break;
  case GST_EVENT_STREAM_START:
    gst_npp_sources_reset(self->run.sources);
    break;
  case GST_EVENT_SEGMENT:
    g_atomic_int_compare_and_exchange(&self->flow, GST_FLOW_EOS, GST_FLOW_OK);
    g_atomic_int_or(&self->stale, GST_NPP_STALE_NEIGHBOURS);
    break;
  case GST_EVENT_EOS:
    finish(self);
    break;
  default:
    if (GST_EVENT_IS_SERIALIZED(event))
      gst_npp_sources_observe(self->run.sources, event);
  }
  if (self->pairing)
    gst_npp_pairing_observe(self->pairing, event, &self->transform->segment);
}

gboolean gst_npp_stream_propose_allocation(GstNppStream *self, GstQuery *query) {
  /* A query that failed because of a flush is asked again, and must not look answered. */
  if (g_atomic_int_get(&self->is_flushing) || !self->run.settings)
    return FALSE;
  const GstNppMeterSettings *settings = &self->run.settings->meter;
  return gst_npp_backend_propose(self->backend, settings->backend, settings->max_in_flight - 1,
                                 query);
}

void gst_npp_stream_mark_stale(GstNppStream *self, GstNppStale stale) {
  g_atomic_int_or(&self->stale, stale);
}

void gst_npp_stream_interrupt(GstNppStream *self) {
  g_atomic_int_set(&self->is_flushing, TRUE);
}

/* ---- Its life ---- */

GstNppStream *gst_npp_stream_new(GstNppBase *base, const GstNppSettings *properties,
                                 GstNppBackend *backend, GstNppPairing *pairing) {
  GstNppStream *self = g_new(GstNppStream, 1);
  *self = (GstNppStream){GST_BASE_TRANSFORM(base), GST_NPP_BASE_GET_CLASS(base), properties,
                         backend, pairing};
  gst_npp_output_init(&self->output);
  gst_npp_watchdog_init(&self->idle, "nppstats:idle", IDLE_TIME, drain_when_idle, self);
  begin_run(self);
  return self;
}

void gst_npp_stream_free(GstNppStream *self) {
  clear_run(&self->run);
  gst_npp_watchdog_clear(&self->idle);
  gst_npp_output_clear(&self->output);
  g_free(self);
}
