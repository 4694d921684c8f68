/* Connects GStreamer's calls to the stream. The element is always in passthrough: it makes a buffer
 * writable itself, and only to attach meta. */
#include "gst/base.h"

#include "gst/meta.h"
#include "gst/parse.h"
#include "gst/stream.h"

typedef GstNppStream GstNppBasePrivate;
G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstNppBase, gst_npp_base, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS(gst_npp_base_parent_class)

static GstNppStream *stream_of(gpointer element) {
  return gst_npp_base_get_instance_private(element);
}

GstStructure *gst_npp_base_describe(GstNppBase *base, const GstNppFrame *frame) {
  GstNppStream *stream = stream_of(base);
  return gst_npp_report_describe(stream->report, frame, stream->klass->message_name);
}

void gst_npp_base_publish(GstNppBase *base, GstStructure *result) {
  GstNppStream *stream = stream_of(base);
  g_autoptr(GError) error = NULL;
  if (!gst_npp_output_publish(&stream->output, GST_ELEMENT_CAST(base), result, &error))
    gst_npp_stream_fail(stream, error);
}

static gboolean start(GstBaseTransform *transform) {
  GstNppStream *stream = stream_of(transform);
  g_autoptr(GError) error = NULL;
  if (gst_npp_stream_start(stream, &error))
    return TRUE;
  gst_npp_stream_stop(stream);
  gst_npp_stream_fail(stream, error);
  return FALSE;
}

static gboolean stop(GstBaseTransform *transform) {
  gst_npp_stream_stop(stream_of(transform));
  return TRUE;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *input, GstCaps *output) {
  return gst_npp_stream_set_caps(stream_of(transform), input);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean is_discont,
                                         GstBuffer *buffer) {
  GstNppStream *stream = stream_of(transform);
  if (g_atomic_int_get(&stream->flow) == GST_FLOW_ERROR) {
    gst_buffer_unref(buffer);
    return GST_FLOW_ERROR;
  }
  GstFlowReturn flow = PARENT->submit_input_buffer(transform, is_discont, buffer);
  return flow == GST_FLOW_OK ? gst_npp_stream_submit(stream) : flow;
}

/* An error stays until a flush. */
static GstFlowReturn take_flow(GstNppStream *stream) {
  GstFlowReturn flow = g_atomic_int_get(&stream->flow);
  if (flow != GST_FLOW_OK && flow != GST_FLOW_ERROR)
    g_atomic_int_compare_and_exchange(&stream->flow, flow, GST_FLOW_OK);
  return flow;
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **output) {
  GstNppStream *stream = stream_of(transform);
  *output = stream->flight.length > stream->frames_to_hold
                ? gst_npp_stream_collect(stream)
                : g_steal_pointer(&transform->queued_buf);
  return *output ? GST_FLOW_OK : take_flow(stream);
}

static void finish(GstNppStream *stream) {
  /* No later input will carry this refusal to the source, which would have reported it. */
  if (take_flow(stream) == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR(stream->base, GST_FLOW_NOT_NEGOTIATED);
  gboolean has_failed = g_atomic_int_get(&stream->flow) == GST_FLOW_ERROR;
  gboolean with_pairs = stream->pairing && gst_npp_pairing_finish(stream->pairing, !has_failed);
  if (g_atomic_int_get(&stream->is_flushing))
    return;
  if (stream->klass->finish)
    stream->klass->finish(stream->base);
  gst_npp_stream_post_summary(stream, with_pairs);
}

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  GstNppStream *stream = stream_of(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    gst_npp_stream_discard(stream);
  else if (GST_EVENT_IS_SERIALIZED(event))
    gst_npp_stream_drain(stream);

  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_FLUSH_START:
    g_atomic_int_set(&stream->is_flushing, TRUE);
    break;
  case GST_EVENT_FLUSH_STOP:
    g_atomic_int_set(&stream->is_flushing, FALSE);
    g_atomic_int_set(&stream->flow, GST_FLOW_OK);
    gst_npp_stream_reset(stream);
    break;
  case GST_EVENT_STREAM_START:
    gst_npp_stream_reset(stream);
    break;
  case GST_EVENT_SEGMENT:
    g_atomic_int_compare_and_exchange(&stream->flow, GST_FLOW_EOS, GST_FLOW_OK);
    g_atomic_int_or(&stream->stale, GST_NPP_STALE_NEIGHBOURS);
    break;
  case GST_EVENT_EOS:
    finish(stream);
    break;
  default:
    break;
  }
  if (stream->pairing)
    gst_npp_pairing_observe(stream->pairing, event, &transform->segment);
  return PARENT->sink_event(transform, event);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  GstNppStream *stream = stream_of(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK && stream->pairing)
    return gst_npp_pairing_seek(stream->pairing, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
    g_atomic_int_or(&stream->stale, GST_NPP_STALE_NEIGHBOURS);
  return PARENT->src_event(transform, event);
}

/* Where upstream has a choice, it gets only formats with the named components. Where it has none,
 * the first frame raises an error that says more than a failed negotiation would. */
static void narrow_to_components(GstBaseTransform *transform, GstQuery *query) {
  GST_OBJECT_LOCK(transform);
  g_autofree char *components =
      g_value_dup_string(&stream_of(transform)->properties.values[GST_NPP_PROP_COMPONENTS]);
  GST_OBJECT_UNLOCK(transform);
  GstCaps *offered;
  gst_query_parse_caps(query, &offered);
  guint letters;
  if (!offered || !components || !gst_npp_parse_components(components, &letters, NULL))
    return;
  GstCaps *possible;
  gst_query_parse_caps_result(query, &possible);
  g_autoptr(GstCaps) fitting = gst_npp_format_caps(letters);
  g_autoptr(GstCaps) narrowed =
      gst_caps_intersect_full(possible, fitting, GST_CAPS_INTERSECT_FIRST);
  if (!gst_caps_is_empty(narrowed))
    gst_query_set_caps_result(query, narrowed);
}

static gboolean query(GstBaseTransform *transform, GstPadDirection direction, GstQuery *query) {
  GstNppStream *stream = stream_of(transform);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
      gst_npp_interop_answer(&stream->backend.shared, GST_ELEMENT(transform), query))
    return TRUE;
  if (direction == GST_PAD_SINK && GST_QUERY_IS_SERIALIZED(query))
    gst_npp_stream_drain(stream);
  gboolean is_answered = PARENT->query(transform, direction, query);
  if (is_answered && direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    narrow_to_components(transform, query);
  return is_answered;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  GstNppStream *stream = stream_of(transform);
  gboolean is_answered = PARENT->propose_allocation(transform, decided, query);
  /* A query that failed because of a flush is asked again, and must not look answered. */
  if (g_atomic_int_get(&stream->is_flushing))
    return is_answered;
  return gst_npp_backend_propose(&stream->backend, stream->settings, query) || is_answered;
}

static void set_context(GstElement *element, GstContext *context) {
  GstNppBackend *backend = &stream_of(element)->backend;
  gst_npp_interop_set_context(&backend->shared, element, context,
                              g_atomic_int_get(&backend->device));
  GST_ELEMENT_CLASS(gst_npp_base_parent_class)->set_context(element, context);
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const char *name,
                               const GstCaps *caps) {
  return gst_npp_pairing_request_pad(stream_of(element)->pairing, template);
}

static void release_pad(GstElement *element, GstPad *pad) {
  gst_npp_pairing_release_pad(stream_of(element)->pairing, pad);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
  GstNppStream *stream = stream_of(element);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
    g_atomic_int_set(&stream->is_flushing, TRUE);
  if (stream->pairing && change == GST_STATE_CHANGE_READY_TO_PAUSED)
    gst_npp_pairing_start(stream->pairing);
  if (stream->pairing && change == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_npp_pairing_interrupt(stream->pairing);
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS(gst_npp_base_parent_class)->change_state(element, change);
  if (stream->pairing && change == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_npp_pairing_stop(stream->pairing);
  return result;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
  GstNppStream *stream = stream_of(object);
  gboolean is_mask = id == GST_NPP_PROP_MASK || id == GST_NPP_PROP_EXCLUDE;
  GST_OBJECT_LOCK(object);
  g_value_copy(value, &stream->properties.values[id]);
  GST_OBJECT_UNLOCK(object);
  g_atomic_int_or(&stream->stale, GST_NPP_STALE_SETTINGS | (is_mask ? GST_NPP_STALE_MASK : 0));
  if (id == GST_NPP_PROP_CUDA_DEVICE_ID)
    gst_npp_backend_set_device(&stream->backend, g_value_get_int(value));
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  GST_OBJECT_LOCK(object);
  g_value_copy(&stream_of(object)->properties.values[id], value);
  GST_OBJECT_UNLOCK(object);
}

void gst_npp_base_class_install(GstNppBaseClass *klass, GstNppProperty first, GstNppProperty last) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  for (GstNppProperty id = first; id <= last; id++)
    g_object_class_install_property(object_class, id, gst_npp_property_new(id));
}

/* The instance has its subclass's class only from here on. */
static void constructed(GObject *object) {
  G_OBJECT_CLASS(gst_npp_base_parent_class)->constructed(object);
  GstNppStream *stream = stream_of(object);
  GstElement *element = GST_ELEMENT(object);
  stream->klass = GST_NPP_BASE_GET_CLASS(object);
  if (gst_element_get_pad_template(element, "ref"))
    stream->pairing =
        gst_npp_pairing_new(element, stream->transform->sinkpad, &stream->backend.shared);
}

static void finalize(GObject *object) {
  GstNppStream *stream = stream_of(object);
  g_clear_pointer(&stream->pairing, gst_npp_pairing_free);
  gst_npp_backend_stop(&stream->backend);
  gst_npp_flight_clear(&stream->flight);
  gst_npp_properties_clear(&stream->properties);
  g_mutex_clear(&stream->backend.shared.lock);
  gst_npp_output_clear(&stream->output);
  G_OBJECT_CLASS(gst_npp_base_parent_class)->finalize(object);
}

static void drain(gpointer stream) {
  gst_npp_stream_drain(stream);
}

static void gst_npp_base_init(GstNppBase *base) {
  GstNppStream *stream = stream_of(base);
  stream->base = base;
  stream->transform = GST_BASE_TRANSFORM(base);
  stream->backend.element = GST_ELEMENT(base);
  stream->backend.device = -1;
  g_mutex_init(&stream->backend.shared.lock);
  gst_npp_output_init(&stream->output);
  gst_npp_properties_copy(&stream->properties, gst_npp_properties_defaults());
  gst_npp_flight_init(&stream->flight, stream->transform->sinkpad, drain, stream);
  gst_base_transform_set_passthrough(stream->transform, TRUE);
}

static void gst_npp_base_class_init(GstNppBaseClass *klass) {
  gst_npp_meta_register();
  gst_npp_properties_defaults();
  gst_npp_base_class_install(klass, GST_NPP_PROP_BACKEND, GST_NPP_PROP_MAX_IN_FLIGHT);
  G_OBJECT_CLASS(klass)->constructed = constructed;
  G_OBJECT_CLASS(klass)->finalize = finalize;

  GstElementClass *element_class = GST_ELEMENT_CLASS(klass);
  g_autoptr(GstCaps) caps = gst_npp_format_caps(0);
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
