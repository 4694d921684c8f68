#include "tests/npp/case.h"

#include <json-glib/json-glib.h>

/* So that a mistyped size is refused before it is generated. */
#define MAX_INPUT_BYTES G_MAXINT

#define MALFORMED(error, ...)                                                                      \
  (g_set_error(error, JSON_PARSER_ERROR, JSON_PARSER_ERROR_INVALID_DATA, __VA_ARGS__), FALSE)

static void case_free(Case *self) {
  for (size_t channel = 0; channel < G_N_ELEMENTS(self->levels); channel++)
    g_clear_pointer(&self->levels[channel], g_array_unref);
  g_array_unref(self->expected);
  g_free(self);
}

static gboolean holds(JsonNode *node, GType type) {
  return node && JSON_NODE_HOLDS_VALUE(node) && json_node_get_value_type(node) == type;
}

static gboolean read_int(JsonNode *node, const char *name, int lowest, int highest, int *value,
                         GError **error) {
  if (!holds(node, G_TYPE_INT64) || json_node_get_int(node) < lowest ||
      json_node_get_int(node) > highest)
    return MALFORMED(error, "\"%s\" needs an integer from %d to %d", name, lowest, highest);
  *value = (int)json_node_get_int(node);
  return TRUE;
}

static gboolean read_member(JsonObject *object, const char *name, int *value, GError **error) {
  return read_int(json_object_get_member(object, name), name, G_MININT, G_MAXINT, value, error);
}

/* Flattens nested arrays. NOLINTNEXTLINE(misc-no-recursion) */
static gboolean read_numbers(JsonNode *node, const char *name, Answer *numbers, GError **error) {
  if (holds(node, G_TYPE_INT64)) {
    answer_add(numbers, json_node_get_int(node));
  } else if (holds(node, G_TYPE_DOUBLE)) {
    answer_add(numbers, json_node_get_double(node));
  } else if (node && JSON_NODE_HOLDS_ARRAY(node)) {
    JsonArray *array = json_node_get_array(node);
    for (unsigned i = 0; i < json_array_get_length(array); i++)
      if (!read_numbers(json_array_get_element(array, i), name, numbers, error))
        return FALSE;
  } else {
    return MALFORMED(error, "\"%s\" needs an array of numbers for each result or channel", name);
  }
  return TRUE;
}

static JsonNode *get_channel(JsonObject *object, const char *name, unsigned channel) {
  JsonNode *node = json_object_get_member(object, name);
  JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  return array && channel < json_array_get_length(array) ? json_array_get_element(array, channel)
                                                         : NULL;
}

static gboolean read_bins(Case *self, JsonObject *object, unsigned channel, GError **error) {
  Arguments *scalars = &self->scalars;
  if (function_takes_levels(self->function)) {
    self->levels[channel] = answer_new();
    return read_numbers(get_channel(object, "levels", channel), "levels", self->levels[channel],
                        error);
  }
  return read_int(get_channel(object, "n_levels", channel), "n_levels", G_MININT,
                  NPPSTATS_MAX_BINS + 1, &scalars->n_levels[channel], error) &&
         read_int(get_channel(object, "lower", channel), "lower", G_MININT, G_MAXINT,
                  &scalars->lower[channel], error) &&
         read_int(get_channel(object, "upper", channel), "upper", G_MININT, G_MAXINT,
                  &scalars->upper[channel], error);
}

static gboolean read_recipe(Case *self, JsonObject *object, GError **error) {
  NppiSize *size = &self->recipe.size;
  size->height = 1;
  if (function_is_signal(self->function) ? !read_member(object, "length", &size->width, error)
                                         : !read_member(object, "width", &size->width, error) ||
                                               !read_member(object, "height", &size->height, error))
    return FALSE;
  if ((double)MAX(size->width, 1) * MAX(size->height, 1) * function_pixel_size(self->function) >
      MAX_INPUT_BYTES)
    return MALFORMED(error, "an input of %dx%d is past the limit of 2 GiB", size->width,
                     size->height);

  JsonNode *seed = json_object_get_member(object, "seed");
  if (!holds(seed, G_TYPE_INT64))
    return MALFORMED(error, "\"seed\" needs an integer");
  self->recipe.seed = json_node_get_int(seed);
  const Sample *sample = function_sample(self->function);
  return sample->is_float || read_int(json_object_get_member(object, "bits"), "bits", 1,
                                      8 * (int)sample->part_size, (int *)&self->recipe.bits, error);
}

static gboolean read_measurement(Case *self, JsonObject *object, GError **error) {
  const Function *function = self->function;
  if (!read_recipe(self, object, error) ||
      (function->shape == SHAPE_COI && !read_member(object, "coi", &self->scalars.coi, error)) ||
      (function->shape == SHAPE_SCALED &&
       !read_member(object, "scale_factor", &self->scalars.scale, error)))
    return FALSE;
  for (unsigned channel = 0; channel < function_outputs(function); channel++)
    if (function_is_histogram(function) && !read_bins(self, object, channel, error))
      return FALSE;
  if (self->status != NPP_SUCCESS || !self->recipe.size.width || !self->recipe.size.height)
    return TRUE;
  if (!read_numbers(json_object_get_member(object, "exact"), "exact", self->expected, error))
    return FALSE;
  return self->expected->len > 0 || MALFORMED(error, "\"exact\" is empty");
}

static gboolean read_even_levels(Case *self, JsonObject *object, GError **error) {
  Arguments *scalars = &self->scalars;
  if (!read_int(json_object_get_member(object, "n_levels"), "n_levels", G_MININT,
                NPPSTATS_MAX_REQUEST_BINS, scalars->n_levels, error) ||
      !read_member(object, "lower", scalars->lower, error) ||
      !read_member(object, "upper", scalars->upper, error))
    return FALSE;
  /* NPP reports success here and writes garbage, so what it recorded is not the right answer. */
  if (self->status == NPP_SUCCESS && *scalars->upper < *scalars->lower)
    self->status = NPP_RANGE_ERROR;
  return self->status != NPP_SUCCESS ||
         read_numbers(json_object_get_member(object, "npp"), "npp", self->expected, error);
}

/* Alone, a second value on the line would be dropped in silence; inside an array it shows. */
static JsonNode *parse_line(JsonParser *parser, const char *line) {
  g_autofree char *text = g_strdup_printf("[%s]", line);
  if (!json_parser_load_from_data(parser, text, -1, NULL))
    return NULL;
  JsonArray *values = json_node_get_array(json_parser_get_root(parser));
  return json_array_get_length(values) == 1 ? json_array_get_element(values, 0) : NULL;
}

static gboolean read_case(Case *self, const char *line, GError **error) {
  g_autoptr(JsonParser) parser = json_parser_new();
  JsonNode *root = parse_line(parser, line);
  if (!root || !JSON_NODE_HOLDS_OBJECT(root))
    return MALFORMED(error, "the line is not one JSON object");
  JsonObject *object = json_node_get_object(root);
  JsonNode *function = json_object_get_member(object, "function");
  if (!holds(function, G_TYPE_STRING))
    return MALFORMED(error, "\"function\" needs a name");
  if (!read_member(object, "status", (int *)&self->status, error))
    return FALSE;

  const char *name = json_node_get_string(function);
  if (g_str_equal(name, EVEN_LEVELS_NAME))
    return read_even_levels(self, object, error);
  self->function = function_find(name);
  if (self->function)
    return read_measurement(self, object, error);
  g_autofree char *printable = g_strescape(name, NULL);
  return MALFORMED(error, "\"%s\" is not a function that computes", printable);
}

static gboolean read_file(GPtrArray *cases, const char *path, GError **error) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, error))
    return FALSE;
  if (!g_utf8_validate_len(text, length, NULL))
    return MALFORMED(error, "%s: the file is not UTF-8 text", path);
  size_t start = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
  g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", text + start, G_REGEX_RAW, 0);

  for (unsigned i = 0; lines[i]; i++) {
    if (!*g_strstrip(lines[i]))
      continue;
    Case *self = g_new(Case, 1);
    *self = (Case){.line = i + 1, .expected = answer_new()};
    g_ptr_array_add(cases, self);
    if (!read_case(self, lines[i], error)) {
      g_prefix_error(error, "%s:%u: ", path, self->line);
      return FALSE;
    }
  }
  return cases->len > 0 || MALFORMED(error, "%s: the file has no cases", path);
}

GPtrArray *cases_load(const char *path, GError **error) {
  g_autoptr(GPtrArray) cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_free);
  return read_file(cases, path, error) ? g_steal_pointer(&cases) : NULL;
}

Trial *case_to_trial(const Case *self, NppStatsEngine *engine) {
  Trial *trial = trial_new(self->function, engine, NPPSTATS_MEMORY_HOST);
  trial->arguments = self->scalars;
  trial_generate(trial, &self->recipe);
  for (unsigned channel = 0; channel < G_N_ELEMENTS(self->levels); channel++)
    if (self->levels[channel])
      trial_set_levels(trial, channel, self->levels[channel]);
  return trial;
}
