#include "tools/common/settings.h"

#include <errno.h>
#include <gst/base/gstbasetransform.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/pipeline.h"
#include "tools/common/text.h"

/* A month. Anything longer is nanoseconds, copied from a pipeline. */
#define MAX_SECONDS 2678400

/* The command sets these itself, or has no use for them. */
static const char *const reserved[] = {"location",          "post-messages",  "attach-meta",
                                       "max-in-flight",     "cuda-device-id", "histogram-format",
                                       "region-histograms", "detections",     "measure",
                                       "ref-timeout",       "view",           NULL};

void settings_clear(Settings *settings) {
  gst_clear_structure(&settings->values);
}

/* Never released, like every class of a static type. */
static GObjectClass *class_of(const char *element) {
  g_autoptr(GstElementFactory) factory = gst_element_factory_find(element);
  return g_type_class_ref(gst_element_factory_get_element_type(factory));
}

static gboolean is_offered(const Settings *settings, const GParamSpec *property) {
  return !g_type_is_a(GST_TYPE_BASE_TRANSFORM, property->owner_type) &&
         (property->flags & G_PARAM_WRITABLE) && !g_strv_contains(reserved, property->name) &&
         !g_strv_contains(settings->withheld, property->name);
}

/* The property of the first element that has it. */
static GParamSpec *find_property(const Settings *settings, const char *name, const char **element) {
  for (const char *const *each = settings->elements; *each; each++) {
    GParamSpec *property = g_object_class_find_property(class_of(*each), name);
    *element = *each;
    if (property && is_offered(settings, property))
      return property;
  }
  return NULL;
}

gboolean settings_has(const Settings *settings, const char *name) {
  const char *element = NULL;
  return find_property(settings, name, &element) != NULL;
}

static gboolean is_time(const GParamSpec *property) {
  return property->value_type == G_TYPE_UINT64;
}

/* What the property takes: "auto|cpu|cuda", or "0..1". */
static char *describe_values(GParamSpec *property) {
  if (is_time(property))
    return g_strdup("SECONDS");
  if (G_IS_PARAM_SPEC_DOUBLE(property))
    return g_strdup_printf("%g..%g", G_PARAM_SPEC_DOUBLE(property)->minimum,
                           G_PARAM_SPEC_DOUBLE(property)->maximum);
  if (G_IS_PARAM_SPEC_BOOLEAN(property))
    return g_strdup("true|false");
  if (!G_IS_PARAM_SPEC_ENUM(property) && !G_IS_PARAM_SPEC_FLAGS(property))
    return g_strdup(G_IS_PARAM_SPEC_STRING(property) ? "TEXT" : "NUMBER");
  GString *names = g_string_new(NULL);
  if (G_IS_PARAM_SPEC_FLAGS(property)) {
    for (GFlagsValue *each = G_PARAM_SPEC_FLAGS(property)->flags_class->values; each->value; each++)
      g_string_append_printf(names, "%s%s", names->len ? "," : "", each->value_nick);
    return g_string_free(names, FALSE);
  }
  for (GEnumValue *each = G_PARAM_SPEC_ENUM(property)->enum_class->values; each->value_nick; each++)
    g_string_append_printf(names, "%s%s", names->len ? "|" : "", each->value_nick);
  return g_string_free(names, FALSE);
}

static gboolean parse_seconds(const char *text, GValue *value, GError **error) {
  char *end = NULL;
  double seconds = g_ascii_strtod(text, &end);
  gboolean in_range = seconds >= 0 && seconds <= MAX_SECONDS;
  end += strspn(end, " ");
  if (end == text || (*end && g_ascii_strcasecmp(end, "s") != 0) || !in_range)
    return fail(error, "\"%s\" is not a number of seconds from 0 to %d, such as 0.5", text,
                MAX_SECONDS);
  g_value_set_uint64(value, (guint64)(seconds * GST_SECOND + 0.5));
  return TRUE;
}

/* Any number of names, however they are separated. */
static gboolean parse_flags(GParamSpec *property, const char *text, GValue *value) {
  g_auto(GStrv) names = g_strsplit_set(text, ",;+| \t", -1);
  for (char **name = names; *name; name++) {
    GFlagsValue *flag = g_flags_get_value_by_nick(G_PARAM_SPEC_FLAGS(property)->flags_class,
                                                  g_strdelimit(*name, "_", '-'));
    if (flag)
      g_value_set_flags(value, g_value_get_flags(value) | flag->value);
    else if (**name)
      return FALSE;
  }
  return TRUE;
}

static gboolean parse_value(GParamSpec *property, const char *text, GValue *value, GError **error) {
  g_value_init(value, property->value_type);
  if (G_VALUE_HOLDS_STRING(value)) {
    g_value_set_string(value, *text ? text : NULL);
    return TRUE;
  }
  if (is_time(property))
    return parse_seconds(text, value, error);
  g_autofree char *lowered = g_ascii_strdown(text, -1);
  if (G_VALUE_HOLDS_FLAGS(value)
          ? parse_flags(property, lowered, value)
          : *lowered && gst_value_deserialize(value, lowered) && !strstr(lowered, "nan") &&
                !g_param_value_validate(property, value))
    return TRUE;
  g_autofree char *expected = describe_values(property);
  return fail(error, "Expected %s%s, not \"%s\"", G_VALUE_HOLDS_FLAGS(value) ? "any of " : "",
              expected, text);
}

/* An element refuses a malformed rectangle, or CUDA without a GPU, when it starts. */
static gboolean check_value(const char *factory, const char *name, const GValue *value,
                            GError **error) {
  GstElement *pipeline = pipeline_new(NULL, NULL);
  GstElement *element = pipeline_add(pipeline, NULL, factory);
  gst_util_set_object_arg(G_OBJECT(element), "backend", "cpu");
  g_object_set_property(G_OBJECT(element), name, value);
  gst_element_set_state(pipeline, GST_STATE_PAUSED);
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
  g_autofree char *problem = message ? text_from_message(message) : NULL;
  pipeline_free(pipeline);
  return !problem || fail(error, "%s", problem);
}

/* The element reads a mask only at its first frame, which a camera may send days later. */
static gboolean check_mask(const GParamSpec *property, const char *text, GError **error) {
  return !g_str_equal(property->name, "mask") || !*text || access(text, R_OK) == 0 ||
         fail(error, "%s: %s", text, g_strerror(errno));
}

gboolean settings_keep_secret(const char *text, GError **error) {
  /* A scheme, a login, a parameter, or another key whose line has run into this one. */
  if (!g_regex_match_simple(":/|:.*@|[?&].*=|[^;\\s]\\s+\\w+\\s*=(?![\\d\\s]+,)", text, G_REGEX_RAW,
                            0))
    return FALSE;
  g_clear_error(error);
  return fail(error, "Its value is not valid, and is not shown since it may hold a password");
}

gboolean settings_parse(Settings *settings, const char *name, const char *text, GError **error) {
  const char *element = NULL;
  GParamSpec *property = find_property(settings, name, &element);
  if (!property)
    return fail(error, "There is no such setting; --help lists them");
  g_auto(GValue) value = G_VALUE_INIT;
  if (!parse_value(property, text, &value, error) ||
      !check_value(element, property->name, &value, error) || !check_mask(property, text, error))
    return settings_keep_secret(text, error);
  gst_structure_set_value(settings->values, property->name, &value);
  return TRUE;
}

static gboolean on_option(const char *option, const char *text, gpointer data, GError **error) {
  if (settings_parse(data, option + strlen("--"), text, error))
    return TRUE;
  g_prefix_error(error, "%s: ", option);
  return FALSE;
}

static char *describe_property(GParamSpec *property) {
  const GValue *initial = g_param_spec_get_default_value(property);
  GString *text = g_string_new(g_param_spec_get_blurb(property));
  g_string_replace(text, "Nanoseconds", "Seconds", 0);
  g_string_replace(text, "nanoseconds", "seconds", 0);
  if (is_time(property))
    g_string_append_printf(text, " [%g]", (double)g_value_get_uint64(initial) / GST_SECOND);
  else if (G_VALUE_HOLDS_DOUBLE(initial))
    g_string_append_printf(text, " [%g]", g_value_get_double(initial));
  return g_string_free(text, FALSE);
}

static void add_options(const Settings *settings, const char *element, GOptionGroup *group) {
  guint count = 0;
  g_autofree GParamSpec **properties = g_object_class_list_properties(class_of(element), &count);
  for (guint i = 0; i < count; i++) {
    const char *owner = NULL;
    if (!find_property(settings, properties[i]->name, &owner) || owner != element)
      continue;
    g_autofree char *description = describe_property(properties[i]);
    g_autofree char *values = describe_values(properties[i]);
    /* FILENAME hands over the bytes as they were typed, whatever the locale. */
    const GOptionEntry entries[] = {{properties[i]->name, 0, G_OPTION_FLAG_FILENAME,
                                     G_OPTION_ARG_CALLBACK, on_option, g_intern_string(description),
                                     g_intern_string(values)},
                                    {0}};
    g_option_group_add_entries(group, entries);
  }
}

gboolean settings_parse_arguments(Settings *settings, const char *usage, const char *summary,
                                  const GOptionEntry *entries, char ***arguments, GError **error) {
  settings->values = gst_structure_new_empty("settings");
  GOptionGroup *group = g_option_group_new("", "", "", settings, NULL);
  g_option_group_add_entries(group, entries);
  for (const char *const *element = settings->elements; *element; element++)
    add_options(settings, *element, group);

  g_autoptr(GOptionContext) context = g_option_context_new(usage);
  g_option_context_set_summary(context, summary);
  g_option_context_set_main_group(context, group);
  return g_option_context_parse_strv(context, arguments, error);
}

void settings_apply(const GstStructure *values, GstElement *element) {
  for (int i = 0; i < gst_structure_n_fields(values); i++) {
    const char *name = gst_structure_nth_field_name(values, i);
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), name))
      g_object_set_property(G_OBJECT(element), name, gst_structure_get_value(values, name));
  }
}

gboolean settings_allow_gpu(const GstStructure *values) {
  const GValue *backend = gst_structure_get_value(values, "backend");
  g_autofree char *name = backend ? gst_value_serialize(backend) : NULL;
  return g_strcmp0(name, "cpu") != 0;
}
