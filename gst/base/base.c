/* The element is always in passthrough: it makes a buffer writable itself, and only to attach meta.
 * Whatever changes how frames are measured first drains those in flight. */
#include "gst/base/base.h"

#include "gst/base/sources.h"
#include "gst/base/watchdog.h"
#include "gst/debug.h"
#include "gst/measure/queue.h"
#include "gst/results/meta.h"
#include "gst/results/structure.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"
#include "gst/video/parse.h"

/* Frames in flight are pushed out this long after the last input. */
#define IDLE_TIME (2 * GST_MSECOND)

/* What other threads have made out of date. */
enum {
  STALE_SETTINGS = 1 << 0,
  STALE_MASK = 1 << 1,       /* only together with the settings */
  STALE_NEIGHBOURS = 1 << 2, /* is_fed_from_file and meta_is_wanted */
};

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
} Stream;

typedef struct {
  GstBaseTransform *transform;
  const GstNppBaseClass *klass;
  GstNppSettings *properties; /* under the object lock */
  guint stale;                /* atomic */
  int flow;                   /* atomic: what the next input is told, of a push outside its call */
  int is_flushing;            /* atomic */
  GstNppBackend backend;
  GstNppPairing *pairing; /* NULL in elements with no ref pad */
  GstNppOutput output;
  GstNppWatchdog idle;
  Stream stream;
} GstNppBasePrivate, Self;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstNppBase, gst_npp_base, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS(gst_npp_base_parent_class)
#define BASE(self) ((GstNppBase *)(self)->transform)
#define ELEMENT(self) GST_ELEMENT_CAST((self)->transform)

static Self *self_of(gpointer element) {
  return gst_npp_base_get_instance_private(element);
}

/* ---- Frames out ---- */

static gboolean has_failed(Self *self) {
  return g_atomic_int_get(&self->flow) == GST_FLOW_ERROR;
}

void gst_npp_base_post_error(GstNppBase *base, const GError *error) {
  gboolean is_library = error->domain == NPPSTATS_ERROR;
  gst_element_message_full(
      GST_ELEMENT(base), GST_MESSAGE_ERROR, is_library ? GST_LIBRARY_ERROR : error->domain,
      is_library ? GST_LIBRARY_ERROR_FAILED : error->code, g_utf8_make_valid(error->message, -1),
      NULL, __FILE__, G_STRFUNC, __LINE__);
}

/* Any thread. Posts the first error, which is the cause, and fails all input until a flush. */
static void fail(Self *self, const GError *error) {
  if (has_failed(self))
    return;
  g_atomic_int_set(&self->flow, GST_FLOW_ERROR);
  gst_npp_base_post_error(BASE(self), error);
}

void gst_npp_base_publish(GstNppBase *base, GstNppRecord *result) {
  Self *self = self_of(base);
  g_autoptr(GError) error = NULL;
  if (!gst_npp_output_publish(&self->output, ELEMENT(self), result, self->klass->message_name,
                              &error))
    fail(self, error);
}

static void report(const GstNppFrame *frame, gpointer owner, gpointer data) {
  GstNppVideoSource *source = owner;
  Self *self = data;
  Stream *stream = &self->stream;
  gst_npp_report_pool(frame, &source->summary);
  const GstNppSettings *settings = stream->settings;
  gboolean wants_meta = settings->attach_meta || stream->meta_is_wanted;
  gboolean is_published = !self->klass->measured && (settings->post_messages || settings->location);
  GstNppRecord *result =
      wants_meta || is_published ? gst_npp_report_describe(source->report, frame) : NULL;
  if (self->klass->measured)
    self->klass->measured(BASE(self), source->state, frame, result);
  if (is_published)
    gst_npp_base_publish(BASE(self), result);
  if (wants_meta)
    g_ptr_array_add(stream->metas, gst_npp_structure_new(result, self->klass->message_name));
}

static GstBuffer *pass(Self *self, GstBuffer *buffer) {
  GPtrArray *metas = self->stream.metas;
  while (buffer && metas->len)
    buffer = gst_npp_meta_attach(buffer, self->stream.name, g_ptr_array_steal_index(metas, 0));
  return buffer && self->klass->pass ? self->klass->pass(BASE(self), buffer) : buffer;
}

static void discard(Self *self) {
  gst_npp_queue_discard(self->stream.queue);
  g_ptr_array_set_size(self->stream.metas, 0);
}

/* Waits for the oldest launch and publishes its results. Returns the buffer to push, if any. */
static GstBuffer *collect(Self *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GstBuffer) buffer = NULL;
  if (gst_npp_queue_collect(self->stream.queue, report, self, &buffer, &error))
    return pass(self, g_steal_pointer(&buffer));
  discard(self);
  fail(self, error);
  return NULL;
}

/* Pushes every frame in flight. */
static void drain(Self *self) {
  while (gst_npp_queue_count_in_flight(self->stream.queue)) {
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
  Self *self = data;
  GST_PAD_STREAM_LOCK(self->transform->sinkpad);
  if (!gst_npp_watchdog_was_fed(&self->idle))
    drain(self);
  GST_PAD_STREAM_UNLOCK(self->transform->sinkpad);
  return FALSE;
}

/* An error stays until a flush. */
static GstFlowReturn take_flow(Self *self) {
  GstFlowReturn flow = g_atomic_int_get(&self->flow);
  if (flow != GST_FLOW_OK && flow != GST_FLOW_ERROR)
    g_atomic_int_compare_and_exchange(&self->flow, flow, GST_FLOW_OK);
  return flow;
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **output) {
  Self *self = self_of(transform);
  *output = gst_npp_queue_count_in_flight(self->stream.queue) > self->stream.launches_to_hold
                ? collect(self)
                : pass(self, g_steal_pointer(&transform->queued_buf));
  if (!*output && self->klass->set_busy)
    self->klass->set_busy(BASE(self), FALSE);
  return *output ? GST_FLOW_OK : take_flow(self);
}

/* ---- Keeping up with the properties and the video ---- */

static gboolean load_settings(Self *self, GError **error) {
  Stream *stream = &self->stream;
  /* The mask's mark is taken with the settings that it came with. */
  guint stale = g_atomic_int_and(&self->stale, STALE_NEIGHBOURS);
  GST_OBJECT_LOCK(self->transform);
  g_autoptr(GstNppSettings) settings = gst_npp_settings_copy(self->properties);
  g_free(stream->name);
  stream->name = g_strdup(GST_OBJECT_NAME(self->transform));
  GST_OBJECT_UNLOCK(self->transform);
  if (!gst_npp_settings_parse(settings, self->klass->fields, self->klass->choice, error) ||
      !gst_npp_output_configure(&self->output, settings, self->klass->columns, error)) {
    g_atomic_int_or(&self->stale, stale | STALE_SETTINGS);
    return FALSE;
  }
  gst_npp_sources_configure(stream->sources, settings, (stale & STALE_MASK) != 0);
  gst_npp_queue_configure(stream->queue, &settings->meter);
  if (self->pairing)
    gst_npp_pairing_configure(self->pairing, settings->pairing, settings->ref_timeout);
  g_clear_pointer(&stream->settings, gst_npp_settings_free);
  stream->settings = g_steal_pointer(&settings);
  return TRUE;
}

static gboolean refresh(Self *self, GError **error) {
  Stream *stream = &self->stream;
  guint stale = g_atomic_int_get(&self->stale);
  if (stale & STALE_NEIGHBOURS) {
    g_atomic_int_and(&self->stale, ~(guint)STALE_NEIGHBOURS);
    stream->is_fed_from_file = gst_npp_upstream_is_file(self->transform->sinkpad);
    stream->meta_is_wanted = gst_npp_meta_is_wanted(self->transform->srcpad);
    GST_INFO_OBJECT(self->transform, "frames %s stay in flight, and downstream %s the meta",
                    stream->is_fed_from_file ? "may" : "do not",
                    stream->meta_is_wanted ? "reads" : "does not ask for");
  }
  if (!(stale & STALE_SETTINGS))
    return TRUE;
  drain(self);
  return load_settings(self, error);
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *caps, GstCaps *output) {
  Self *self = self_of(transform);
  GstVideoInfo info;
  g_autoptr(GError) error = NULL;
  GST_INFO_OBJECT(transform, "negotiated %" GST_PTR_FORMAT, caps);
  drain(self);
  if (!gst_npp_caps_read(caps, &info, &error)) {
    fail(self, error);
    return FALSE;
  }
  /* The caps of a batch say nothing of any one source. */
  if (!gst_npp_caps_are_alike(&info, &self->stream.info))
    gst_npp_sources_reset_single(self->stream.sources);
  self->stream.info = info;
  if (self->pairing)
    gst_npp_pairing_set_frame_caps(self->pairing, caps, &info);
  return TRUE;
}

static void clear_stream(Stream *stream) {
  gst_npp_queue_free(stream->queue);
  gst_npp_sources_free(stream->sources);
  g_clear_pointer(&stream->settings, gst_npp_settings_free);
  g_array_unref(stream->inputs);
  g_array_unref(stream->references);
  g_ptr_array_unref(stream->metas);
  g_free(stream->name);
}

static void init_stream(Self *self) {
  self->stream = (Stream){
      .sources = gst_npp_sources_new(BASE(self), &self->output, self->pairing),
      .queue = gst_npp_queue_new(&self->backend),
      .inputs = g_array_new(FALSE, FALSE, sizeof(GstNppInput)),
      .references = g_array_new(FALSE, FALSE, sizeof(GstNppInput)),
      .metas = g_ptr_array_new_with_free_func((GDestroyNotify)gst_structure_free),
  };
  g_atomic_int_set(&self->stale, STALE_SETTINGS | STALE_NEIGHBOURS);
}

static gboolean stop(GstBaseTransform *transform) {
  Self *self = self_of(transform);
  gst_npp_watchdog_stop(&self->idle);
  clear_stream(&self->stream);
  init_stream(self);
  gst_npp_backend_stop(&self->backend);
  gst_npp_output_close(&self->output);
  return TRUE;
}

/* The sink pad is already open to a source that is playing. */
static gboolean start(GstBaseTransform *transform) {
  Self *self = self_of(transform);
  g_autoptr(GError) error = NULL;
  GST_PAD_STREAM_LOCK(transform->sinkpad);
  g_atomic_int_set(&self->flow, GST_FLOW_OK);
  g_atomic_int_set(&self->is_flushing, FALSE);
  gboolean has_started = load_settings(self, &error) &&
                         gst_npp_queue_start(self->stream.queue, &error) &&
                         gst_npp_sources_find(self->stream.sources, (GstNppOrigin){0}, &error);
  GST_PAD_STREAM_UNLOCK(transform->sinkpad);
  if (!has_started) {
    stop(transform);
    fail(self, error);
  }
  return has_started;
}

/* ---- Frames in ---- */

static GstNppPair pair(Self *self, GstBuffer *buffer, GstNppReference *reference) {
  if (!self->pairing)
    return GST_NPP_PAIR_NO_PAD;
  GstNppMoment moment = gst_npp_moment_new(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer),
                                           &self->transform->segment, &self->stream.info);
  GstNppPair outcome = gst_npp_pairing_take(self->pairing, moment, FALSE, reference);
  if (outcome != GST_NPP_PAIR_PENDING)
    return outcome;
  /* The frames in flight hold references, which their decoder may need back first. */
  drain(self);
  return gst_npp_pairing_take(self->pairing, moment, TRUE, reference);
}

static gboolean launch(Self *self, GstBuffer *buffer, GError **error) {
  if (gst_npp_queue_changes_engine(self->stream.queue))
    drain(self);
  return gst_npp_queue_launch(self->stream.queue, buffer, error);
}

static gboolean prepare_for(Self *self, GstNppVideoSource *source, const GstNppInput *input,
                            GError **error) {
  GstNppChange change = gst_npp_meter_foresee(source->meter, input);
  if (change == GST_NPP_CHANGE_NOTHING)
    return TRUE;
  /* A source may change its size between two frames of one batch. */
  if (gst_npp_queue_has_waiting(self->stream.queue, source->meter) && !launch(self, NULL, error))
    return FALSE;
  drain(self);
  if (gst_npp_sources_fit(self->stream.sources, source, input, change, error))
    return TRUE;
  /* A frame after a flush tries again. */
  g_atomic_int_or(&self->stale, STALE_SETTINGS);
  return FALSE;
}

/* `reference` is NULL without a ref pad. */
static gboolean enqueue(Self *self, GstNppVideoSource *source, const GstNppInput *input,
                        GstNppTimes times, const GstNppReference *reference, GError **error) {
  Stream *stream = &self->stream;
  GstNppPartner partner = {NULL, reference && reference->is_still};
  if (!prepare_for(self, source, input, error) ||
      !gst_npp_inputs_match(stream->references, partner.is_still, input, &partner.input, error))
    return FALSE;
  GST_LOG_OBJECT(self->transform, "frame %" G_GUINT64_FORMAT " of source %u in %s memory, %s",
                 times.index, source->origin.source_id, input->place.importer->name,
                 !reference      ? "with no ref pad"
                 : partner.input ? "paired"
                                 : "unpaired");
  if (GST_CLOCK_TIME_IS_VALID(times.running_time))
    source->last_measured = times.running_time;
  return gst_npp_queue_add(stream->queue, source->meter, source, input, times,
                           reference ? &partner : NULL, error);
}

static gboolean take_frame(Self *self, const GstNppInput *input, const GstNppReference *reference,
                           GError **error) {
  GstNppSources *sources = self->stream.sources;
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

static gboolean take_frames(Self *self, GstBuffer *buffer, const GstNppReference *reference,
                            GError **error) {
  Stream *stream = &self->stream;
  g_array_set_size(stream->references, 0);
  gboolean is_taken =
      gst_npp_inputs_list(stream->inputs, buffer, &stream->info, error) &&
      (!reference || !reference->buffer ||
       gst_npp_inputs_list(stream->references, reference->buffer, &reference->info, error));
  for (guint i = 0; is_taken && i < stream->inputs->len; i++)
    is_taken = take_frame(self, &g_array_index(stream->inputs, GstNppInput, i), reference, error);
  return is_taken;
}

/* GstBaseTransform marks its next output as the discontinuity, so that must be this buffer.
 * DeepStream's pools have no buffers to spare: holding two halved nvv4l2decoder's speed. */
static gboolean may_hold(const Self *self, const GstBuffer *buffer) {
  const Stream *stream = &self->stream;
  return stream->is_fed_from_file && gst_npp_queue_is_on_gpu(stream->queue) &&
         !self->klass->adds_no_latency && !GST_BUFFER_IS_DISCONT(buffer) &&
         !(gst_npp_caps_are_nvmm(&stream->info) && stream->settings->is_in_flight_automatic);
}

/* Puts the buffer in flight, or leaves it queued to pass unmeasured. */
static GstFlowReturn take_in(Self *self, GstBuffer *buffer, GError **error) {
  Stream *stream = &self->stream;
  if (!refresh(self, error))
    return GST_FLOW_ERROR;
  guint max_in_flight = stream->settings->meter.max_in_flight;
  /* The queue is full only if downstream refused a buffer when several were due. */
  if (GST_BUFFER_IS_DISCONT(buffer) ||
      gst_npp_queue_count_in_flight(stream->queue) == max_in_flight)
    drain(self);
  GstNppReference reference = {0};
  GstNppPair outcome = pair(self, buffer, &reference);
  G_GNUC_UNUSED g_autoptr(GstBuffer) reference_buffer = reference.buffer;
  if (outcome == GST_NPP_PAIR_FLUSHING)
    return GST_FLOW_FLUSHING;
  if (!take_frames(self, buffer, outcome == GST_NPP_PAIR_NO_PAD ? NULL : &reference, error))
    return GST_FLOW_ERROR;
  if (!gst_npp_queue_has_waiting(stream->queue, NULL)) {
    drain(self);
    self->transform->queued_buf = gst_buffer_ref(buffer);
    return GST_FLOW_OK;
  }
  if (!launch(self, buffer, error))
    return GST_FLOW_ERROR;
  stream->launches_to_hold = may_hold(self, buffer) ? max_in_flight - 1 : 0;
  if (stream->launches_to_hold)
    gst_npp_watchdog_start(&self->idle);
  return GST_FLOW_OK;
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean is_discont,
                                         GstBuffer *taken) {
  Self *self = self_of(transform);
  GstFlowReturn flow = PARENT->submit_input_buffer(transform, is_discont, taken);
  g_autoptr(GstBuffer) buffer = g_steal_pointer(&transform->queued_buf);
  self->stream.launches_to_hold = 0;
  if (has_failed(self))
    return GST_FLOW_ERROR;
  if (flow != GST_FLOW_OK)
    return flow;
  if (!self->stream.info.finfo)
    return GST_FLOW_NOT_NEGOTIATED;
  g_autoptr(GError) error = NULL;
  if (self->klass->set_busy)
    self->klass->set_busy(BASE(self), TRUE);
  flow = take_in(self, buffer, &error);
  if (error) {
    gst_npp_queue_cancel(self->stream.queue);
    drain(self);
    fail(self, error);
  }
  return flow;
}

/* ---- Events, queries and states ---- */

static void finish(Self *self) {
  /* No later input will carry this refusal to the source, which would have reported it. */
  if (take_flow(self) == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR(self->transform, GST_FLOW_NOT_NEGOTIATED);
  gboolean with_pairs = self->pairing && gst_npp_pairing_finish(self->pairing, !has_failed(self));
  if (!g_atomic_int_get(&self->is_flushing))
    gst_npp_sources_finish(self->stream.sources, with_pairs);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  Self *self = self_of(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    discard(self);
  else if (GST_EVENT_IS_SERIALIZED(event))
    drain(self);

  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    g_atomic_int_set(&self->is_flushing, TRUE);
    break;
  case GST_EVENT_FLUSH_STOP:
    g_atomic_int_set(&self->is_flushing, FALSE);
    g_atomic_int_set(&self->flow, GST_FLOW_OK);
    gst_npp_sources_reset(self->stream.sources);
    break;
  case GST_EVENT_STREAM_START:
    gst_npp_sources_reset(self->stream.sources);
    break;
  case GST_EVENT_SEGMENT:
    g_atomic_int_compare_and_exchange(&self->flow, GST_FLOW_EOS, GST_FLOW_OK);
    g_atomic_int_or(&self->stale, STALE_NEIGHBOURS);
    break;
  case GST_EVENT_EOS:
    finish(self);
    break;
  default:
    if (GST_EVENT_IS_SERIALIZED(event))
      gst_npp_sources_observe(self->stream.sources, event);
  }
  if (self->pairing)
    gst_npp_pairing_observe(self->pairing, event, &transform->segment);
  return PARENT->sink_event(transform, event);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  Self *self = self_of(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK && self->pairing)
    return gst_npp_pairing_seek(self->pairing, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
    g_atomic_int_or(&self->stale, STALE_NEIGHBOURS);
  return PARENT->src_event(transform, event);
}

/* Where upstream has a choice, it gets only formats with the named components. Where it has none,
 * the first frame raises an error that says more than a failed negotiation would. */
static void narrow_to_components(GstBaseTransform *transform, GstQuery *query) {
  GST_OBJECT_LOCK(transform);
  g_autofree char *components = g_strdup(self_of(transform)->properties->typed.components);
  GST_OBJECT_UNLOCK(transform);
  GstCaps *offered;
  gst_query_parse_caps(query, &offered);
  guint letters;
  if (!offered || !components || !gst_npp_parse_components(components, &letters, NULL))
    return;
  GstCaps *possible;
  gst_query_parse_caps_result(query, &possible);
  g_autoptr(GstCaps) fitting = gst_npp_importer_caps(letters);
  g_autoptr(GstCaps) narrowed =
      gst_caps_intersect_full(possible, fitting, GST_CAPS_INTERSECT_FIRST);
  if (!gst_caps_is_empty(narrowed))
    gst_query_set_caps_result(query, narrowed);
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *query) {
  Self *self = self_of(transform);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
      gst_npp_interop_answer(&self->backend.shared, GST_ELEMENT(transform), query))
    return TRUE;
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED(query))
    drain(self);
  gboolean is_answered = PARENT->query(transform, direction, query);
  if (is_answered && direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    narrow_to_components(transform, query);
  return is_answered;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  Self *self = self_of(transform);
  gboolean is_answered = PARENT->propose_allocation(transform, decided, query);
  /* A query that failed because of a flush is asked again, and must not look answered. */
  if (g_atomic_int_get(&self->is_flushing) || !self->stream.settings)
    return is_answered;
  const GstNppMeterSettings *settings = &self->stream.settings->meter;
  return gst_npp_backend_propose(&self->backend, settings->backend, settings->max_in_flight - 1,
                                 query) ||
         is_answered;
}

static void set_context(GstElement *element, GstContext *context) {
  GstNppBackend *backend = &self_of(element)->backend;
  gst_npp_interop_set_context(&backend->shared, element, context,
                              g_atomic_int_get(&backend->device));
  GST_ELEMENT_CLASS(gst_npp_base_parent_class)->set_context(element, context);
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *name,
                               const GstCaps *caps) {
  return gst_npp_pairing_request_pad(self_of(element)->pairing, template);
}

static void release_pad(GstElement *element, GstPad *pad) {
  gst_npp_pairing_release_pad(self_of(element)->pairing, pad);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  Self *self = self_of(element);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
    g_atomic_int_set(&self->is_flushing, TRUE);
  if (self->pairing)
    gst_npp_pairing_prepare_state(self->pairing, change);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_npp_base_parent_class)->change_state(element, change);
  if (self->pairing && change == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_npp_pairing_stop(self->pairing);
  return result;
}

/* ---- The class ---- */

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  Self *self = self_of(object);
  gst_npp_property_set(object, &gst_npp_settings_table[id - 1], self->properties, value);
  gboolean is_mask = g_str_equal(spec->name, "mask") || g_str_equal(spec->name, "exclude");
  g_atomic_int_or(&self->stale, STALE_SETTINGS | (is_mask ? STALE_MASK : 0));
  if (g_str_equal(spec->name, "cuda-device-id"))
    gst_npp_backend_set_device(&self->backend, g_value_get_int(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  gst_npp_property_get(object, &gst_npp_settings_table[id - 1], self_of(object)->properties, value);
}

static void install_properties(GObjectClass *klass, GstNppFields fields) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  gst_npp_settings_install(klass, fields);
}

void gst_npp_base_class_set_fields(GstNppBaseClass *klass, GstNppFields fields) {
  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  klass->fields = fields;
  install_properties(G_OBJECT_CLASS(klass), fields);
  GstCaps *caps = GST_PAD_TEMPLATE_CAPS(gst_element_class_get_pad_template(element_class, "sink"));
  if (fields & GST_NPP_FIELDS_ERROR)
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new("ref", GST_PAD_SINK, GST_PAD_REQUEST, caps));
}

/* The instance has its subclass's class only from here on. */
static void constructed(GObject *object) {
  G_OBJECT_CLASS(gst_npp_base_parent_class)->constructed(object);
  Self *self = self_of(object);
  GstElement *element = GST_ELEMENT(object);
  self->klass = GST_NPP_BASE_GET_CLASS(object);
  if (gst_element_get_pad_template(element, "ref"))
    self->pairing = gst_npp_pairing_new(element, self->transform->sinkpad, &self->backend.shared);
  init_stream(self);
}

static void finalize(GObject *object) {
  Self *self = self_of(object);
  g_clear_pointer(&self->pairing, gst_npp_pairing_free);
  gst_npp_backend_stop(&self->backend);
  clear_stream(&self->stream);
  gst_npp_watchdog_clear(&self->idle);
  gst_npp_settings_free(self->properties);
  g_mutex_clear(&self->backend.shared.lock);
  gst_npp_output_clear(&self->output);
  G_OBJECT_CLASS(gst_npp_base_parent_class)->finalize(object);
}

static void gst_npp_base_init(GstNppBase *base) {
  Self *self = self_of(base);
  self->transform = GST_BASE_TRANSFORM(base);
  self->backend.element = GST_ELEMENT(base);
  self->backend.device = -1;
  g_mutex_init(&self->backend.shared.lock);
  gst_npp_output_init(&self->output);
  self->properties = gst_npp_settings_copy(&gst_npp_default_settings);
  gst_npp_watchdog_init(&self->idle, "nppstats:idle", IDLE_TIME, drain_when_idle, self);
  gst_base_transform_set_passthrough(self->transform, TRUE);
}

static void gst_npp_base_class_init(GstNppBaseClass *klass) {
  gst_npp_meta_register();
  install_properties(G_OBJECT_CLASS(klass), 0);
  G_OBJECT_CLASS(klass)->constructed = constructed;
  G_OBJECT_CLASS(klass)->finalize = finalize;

  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  g_autoptr(GstCaps) caps = gst_npp_importer_caps(0);
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template(
      element_class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  element_class->set_context = set_context;
  element_class->request_new_pad = request_new_pad;
  element_class->release_pad = release_pad;
  element_class->change_state = change_state;

  GstBaseTransformClass *transform_class = GST_BASE_TRANSFORM_CLASS(klass);
  transform_class->start = start;
  transform_class->stop = stop;
  transform_class->set_caps = set_caps;
  transform_class->submit_input_buffer = submit_input_buffer;
  transform_class->generate_output = generate_output;
  transform_class->sink_event = sink_event;
  transform_class->src_event = src_event;
  transform_class->query = query;
  transform_class->propose_allocation = propose_allocation;
  gst_type_mark_as_plugin_api(GST_TYPE_NPP_BASE, 0);
}
