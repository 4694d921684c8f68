/* The element is always in passthrough: it makes a buffer writable itself, and only to attach meta.
 * This is its face to GStreamer, and stream.c has the way of its buffers. */
#include "gst/base/base.h"

#include "gst/base/stream.h"
#include "gst/results/meta.h"
#include "gst/video/parse.h"

typedef struct {
  GstNppSettings *properties; /* under the object lock */
  GstNppBackend backend;
  GstNppPairing *pairing; /* NULL in elements with no ref pad */
  GstNppStream *stream;
} GstNppBasePrivate, Self;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(GstNppBase, gst_npp_base, GST_TYPE_BASE_TRANSFORM)

#define PARENT GST_BASE_TRANSFORM_CLASS(gst_npp_base_parent_class)

static Self *self_of(gpointer element) {
  return gst_npp_base_get_instance_private(element);
}

void gst_npp_base_post_error(GstNppBase *base, const GError *error) {
  gboolean is_library = error->domain == NPPSTATS_ERROR;
  gst_element_message_full(
      GST_ELEMENT(base), GST_MESSAGE_ERROR, is_library ? GST_LIBRARY_ERROR : error->domain,
      is_library ? GST_LIBRARY_ERROR_FAILED : error->code, g_utf8_make_valid(error->message, -1),
      NULL, __FILE__, G_STRFUNC, __LINE__);
}

void gst_npp_base_publish(GstNppBase *base, GstNppRecord *result) {
  gst_npp_stream_publish(self_of(base)->stream, result);
}

/* ---- Buffers ---- */

static gboolean start(GstBaseTransform *transform) {
  return gst_npp_stream_start(self_of(transform)->stream);
}

static gboolean stop(GstBaseTransform *transform) {
  gst_npp_stream_stop(self_of(transform)->stream);
  return TRUE;
}

static gboolean set_caps(GstBaseTransform *transform, GstCaps *caps, GstCaps *output) {
  return gst_npp_stream_set_caps(self_of(transform)->stream, caps);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *transform, gboolean is_discont,
                                         GstBuffer *taken) {
  GstFlowReturn flow = PARENT->submit_input_buffer(transform, is_discont, taken);
  g_autoptr(GstBuffer) buffer = g_steal_pointer(&transform->queued_buf);
  return gst_npp_stream_submit(self_of(transform)->stream, buffer, flow);
}

static GstFlowReturn generate_output(GstBaseTransform *transform, GstBuffer **output) {
  return gst_npp_stream_generate_output(self_of(transform)->stream, output);
}

/* ---- Events, queries and states ---- */

static gboolean sink_event(GstBaseTransform *transform, GstEvent *event) {
  gst_npp_stream_observe(self_of(transform)->stream, event);
  return PARENT->sink_event(transform, event);
}

static gboolean src_event(GstBaseTransform *transform, GstEvent *event) {
  Self *self = self_of(transform);
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEEK && self->pairing)
    return gst_npp_pairing_seek(self->pairing, event);
  if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
    gst_npp_stream_mark_stale(self->stream, GST_NPP_STALE_NEIGHBOURS);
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
    gst_npp_stream_drain(self->stream);
  gboolean is_answered = PARENT->query(transform, direction, query);
  if (is_answered && direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
    narrow_to_components(transform, query);
  return is_answered;
}

static gboolean propose_allocation(GstBaseTransform *transform, GstQuery *decided,
                                   GstQuery *query) {
  gboolean is_answered = PARENT->propose_allocation(transform, decided, query);
  return gst_npp_stream_propose_allocation(self_of(transform)->stream, query) || is_answered;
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
    gst_npp_stream_interrupt(self->stream);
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
  gst_npp_stream_mark_stale(self->stream,
                            GST_NPP_STALE_SETTINGS | (is_mask ? GST_NPP_STALE_MASK : 0));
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
  if (gst_element_get_pad_template(element, "ref"))
    self->pairing =
        gst_npp_pairing_new(element, GST_BASE_TRANSFORM_SINK_PAD(object), &self->backend.shared);
  self->stream =
      gst_npp_stream_new(GST_NPP_BASE(object), self->properties, &self->backend, self->pairing);
}

static void finalize(GObject *object) {
  Self *self = self_of(object);
  g_clear_pointer(&self->pairing, gst_npp_pairing_free);
  gst_npp_backend_stop(&self->backend);
  gst_npp_stream_free(self->stream);
  gst_npp_settings_free(self->properties);
  g_mutex_clear(&self->backend.shared.lock);
  G_OBJECT_CLASS(gst_npp_base_parent_class)->finalize(object);
}

static void gst_npp_base_init(GstNppBase *base) {
  Self *self = self_of(base);
  self->backend.element = GST_ELEMENT(base);
  self->backend.device = -1;
  g_mutex_init(&self->backend.shared.lock);
  self->properties = gst_npp_settings_copy(&gst_npp_default_settings);
  gst_base_transform_set_passthrough(GST_BASE_TRANSFORM(base), TRUE);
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
