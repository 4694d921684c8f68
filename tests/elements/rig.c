#include "tests/elements/rig.h"

#include <math.h>

static Rig *rig_new_valist(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

static Rig *rig_new_valist(const char *format, va_list arguments) {
  g_autofree char *description = g_strdup_vprintf(format, arguments);
  g_autoptr(GError) error = NULL;
  Rig *rig = g_new0(Rig, 1);
  rig->element = gst_parse_launch(description, &error);
  fail_if(error != NULL, "%.200s: %s", description, error ? error->message : "");
  gst_object_ref_sink(rig->element);
  rig->results = g_ptr_array_new_with_free_func((GDestroyNotify)gst_message_unref);
  rig->bus = gst_element_get_bus(rig->element);
  if (!rig->bus) {
    rig->bus = gst_bus_new();
    gst_element_set_bus(rig->element, rig->bus);
  }
  if (gpu_shared_context())
    gst_element_set_context(rig->element, gpu_shared_context());
  return rig;
}

Rig *rig_new_stopped(const char *description, ...) {
  va_list arguments;
  va_start(arguments, description);
  Rig *rig = rig_new_valist(description, arguments);
  va_end(arguments);
  return rig;
}

static Feed feed_new(Rig *rig, int path, const char *sink, const char *source) {
  Feed feed = {gst_harness_new_with_element(rig->element, sink, source), &paths[path]};
  path_imitate_upstream(feed.path, feed.harness->srcpad);
  return feed;
}

Rig *rig_new(int path, const char *description, ...) {
  va_list arguments;
  va_start(arguments, description);
  Rig *rig = rig_new_valist(description, arguments);
  va_end(arguments);
  if (!strstr(description, "backend="))
    gst_util_set_object_arg(G_OBJECT(rig->element), "backend", paths[path].backend);
  if (paths[path].max_in_flight && !strstr(description, "max-in-flight="))
    g_object_set(rig->element, "max-in-flight", paths[path].max_in_flight, NULL);
  rig->frames = feed_new(rig, path, "sink", "src");
  return rig;
}

void rig_link_references(Rig *rig, int path) {
  rig->references = feed_new(rig, path, "ref", NULL);
}

void rig_free(Rig *rig) {
  g_clear_pointer(&rig->references.harness, gst_harness_teardown);
  g_clear_pointer(&rig->frames.harness, gst_harness_teardown);
  gst_element_set_state(rig->element, GST_STATE_NULL);
  gst_bus_set_flushing(rig->bus, TRUE);
  gst_object_unref(rig->bus);
  g_ptr_array_unref(rig->results);
  gst_object_unref(rig->element);
  g_free(rig);
}

void feed_set_format(Feed *feed, const char *format, int width, int height) {
  gst_video_info_set_format(&feed->info, gst_video_format_from_string(format), width, height);
  feed->info.fps_n = 25;
  gst_harness_set_src_caps(feed->harness, path_caps(feed->path, &feed->info));
}

void feed_add_to_caps(Feed *feed, const char *fields, ...) {
  va_list arguments;
  va_start(arguments, fields);
  g_autofree char *list = g_strdup_vprintf(fields, arguments);
  va_end(arguments);
  g_autoptr(GstCaps) plain = path_caps(feed->path, &feed->info);
  g_autofree char *start = gst_caps_to_string(plain);
  g_autofree char *text = g_strdup_printf("%s, %s", start, list);
  g_autoptr(GstCaps) caps = gst_caps_from_string(text);
  gst_harness_push_event(feed->harness, gst_event_new_caps(caps));
}

GstBuffer *feed_flat_frame(const Feed *feed, guint value) {
  gsize size = feed->info.size;
  guint8 *bytes = g_malloc(size);
  memset(bytes, (guint8)value, size);
  if (GST_VIDEO_INFO_COMP_DEPTH(&feed->info, 0) > 8 && value >> 8 != (value & 0xff)) {
    for (gsize i = 1; i < size; i += 2)
      bytes[i] = value >> 8;
  }
  return gst_buffer_new_wrapped(bytes, size);
}

GstFlowReturn feed_push_as_is(Feed *feed, GstBuffer *frame) {
  feed->pushed++;
  return gst_harness_push(feed->harness, frame);
}

GstFlowReturn feed_push(Feed *feed, GstBuffer *frame) {
  frame = gst_buffer_make_writable(frame);
  if (!GST_BUFFER_PTS_IS_VALID(frame)) {
    GST_BUFFER_PTS(frame) = feed->pushed * FRAME_DURATION;
    GST_BUFFER_DURATION(frame) = FRAME_DURATION;
  }
  return feed_push_as_is(feed, path_place(feed->path, frame, &feed->info));
}

void feed_push_flat(Feed *feed, guint value) {
  fail_unless_equals_int(feed_push(feed, feed_flat_frame(feed, value)), GST_FLOW_OK);
}

void feed_flush(Feed *feed) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(feed->harness, gst_event_new_flush_start());
  gst_harness_push_event(feed->harness, gst_event_new_flush_stop(TRUE));
  gst_harness_push_event(feed->harness, gst_event_new_segment(&segment));
  feed->pushed = 0;
}

void feed_end(Feed *feed) {
  fail_unless(gst_harness_push_event(feed->harness, gst_event_new_eos()));
}

static const char *text_of(GstMessage *message) {
  const GValue *error = gst_structure_get_value(gst_message_get_structure(message), "gerror");
  return ((const GError *)g_value_get_boxed(error))->message;
}

static GstMessage *pop(Rig *rig, GstMessageType type) {
  GstMessage *message = gst_bus_timed_pop_filtered(rig->bus, PATIENCE, type | GST_MESSAGE_ERROR);
  if (!message)
    g_error("No %s message came", gst_message_type_get_name(type));
  g_ptr_array_add(rig->results, message);
  if (GST_MESSAGE_TYPE(message) != type)
    fail("An error instead of a %s: %s", gst_message_type_get_name(type), text_of(message));
  return message;
}

const GstStructure *rig_result(Rig *rig) {
  return gst_message_get_structure(pop(rig, GST_MESSAGE_ELEMENT));
}

const GstStructure *rig_measure(Rig *rig, GstBuffer *frame) {
  GstFlowReturn flow = feed_push(&rig->frames, frame);
  const GstStructure *result = rig_result(rig);
  fail_unless_equals_int(flow, GST_FLOW_OK);
  assert_fields(result, "backend=%s, memory=%s", rig->frames.path->backend,
                rig->frames.path->memory);
  return result;
}

const GstStructure *rig_measure_flat(Rig *rig, guint value) {
  return rig_measure(rig, feed_flat_frame(&rig->frames, value));
}

const GstStructure *rig_next_summary(Rig *rig) {
  for (;;) {
    const GstStructure *result = rig_result(rig);
    if (g_str_has_suffix(gst_structure_get_name(result), "-summary"))
      return result;
  }
}

const GstStructure *rig_summary(Rig *rig) {
  feed_end(&rig->frames);
  return rig_next_summary(rig);
}

void rig_expect(Rig *rig, GstMessageType type, const char *pattern) {
  const char *text = text_of(pop(rig, type));
  fail_unless(g_pattern_match_simple(pattern, text), "\"%s\" is not \"%s\"", text, pattern);
}

guint rig_count(Rig *rig, GstMessageType type) {
  guint count = 0;
  for (GstMessage *message; (message = gst_bus_pop_filtered(rig->bus, type)); count++)
    gst_message_unref(message);
  return count;
}

guint64 whole(const GstStructure *result, const char *field) {
  guint64 value = 0;
  fail_unless(gst_structure_get_uint64(result, field, &value), "%s is not a guint64", field);
  return value;
}

double real(const GstStructure *result, const char *field) {
  double value = 0;
  fail_unless(gst_structure_get_double(result, field, &value), "%s is not a double", field);
  return value;
}

const GstStructure *regions_of(const GstStructure *result) {
  fail_unless(gst_structure_has_field_typed(result, "regions", GST_TYPE_STRUCTURE));
  return gst_value_get_structure(gst_structure_get_value(result, "regions"));
}

static gboolean scalars_match(const GValue *actual, const GValue *expected) {
  GValue a = {G_TYPE_DOUBLE}, b = {G_TYPE_DOUBLE};
  if (G_VALUE_TYPE(actual) == G_VALUE_TYPE(expected) && !G_VALUE_HOLDS_DOUBLE(actual))
    return gst_value_compare(actual, expected) == GST_VALUE_EQUAL;
  if (!g_value_transform(actual, &a) || !g_value_transform(expected, &b))
    return FALSE;
  double x = g_value_get_double(&a), y = g_value_get_double(&b);
  return x == y || (isnan(x) && isnan(y)) || (isfinite(y) && fabs(x - y) <= 1e-11 * fabs(y));
}

static gboolean values_match(const GValue *actual, const GValue *expected) {
  if (G_VALUE_HOLDS_STRING(expected) && g_str_equal(g_value_get_string(expected), "absent"))
    return actual == NULL;
  if (!actual || !GST_VALUE_HOLDS_ARRAY(expected))
    return actual && scalars_match(actual, expected);
  guint length = gst_value_array_get_size(expected);
  if (!GST_VALUE_HOLDS_ARRAY(actual) || gst_value_array_get_size(actual) != length)
    return FALSE;
  for (guint i = 0; i < length; i++) {
    if (!scalars_match(gst_value_array_get_value(actual, i),
                       gst_value_array_get_value(expected, i)))
      return FALSE;
  }
  return TRUE;
}

void assert_like_at(const char *file, int line, const GstStructure *result,
                    const GstStructure *expected) {
  for (int i = 0; i < gst_structure_n_fields(expected); i++) {
    const char *name = gst_structure_nth_field_name(expected, i);
    const GValue *value = gst_structure_get_value(result, name);
    if (!values_match(value, gst_structure_get_value(expected, name)))
      fail("%s:%d: %s is %.300s instead of %.300s, in %.400s", file, line, name,
           value ? gst_value_serialize(value) : "absent",
           gst_value_serialize(gst_structure_get_value(expected, name)),
           gst_structure_to_string(result));
  }
}

void assert_fields_at(const char *file, int line, const GstStructure *result, const char *fields,
                      ...) {
  va_list arguments;
  va_start(arguments, fields);
  g_autofree char *list = g_strdup_vprintf(fields, arguments);
  va_end(arguments);
  g_autofree char *text = g_strconcat("expected, ", list, NULL);
  g_autoptr(GstStructure) expected = gst_structure_from_string(text, NULL);
  g_assert_nonnull(expected);
  assert_like_at(file, line, result, expected);
}
