#include "tools/fleet/config.h"

#include <string.h>

#include "tools/common/address.h"
#include "tools/common/result.h"
#include "tools/common/text.h"

/* Each camera takes several threads and descriptors, and no machine decodes this many. */
#define MAX_CAMERAS 2048
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
  GKeyFile *keys;
  char *folder; /* of the file; relative paths start here */
  const Settings *options;
} ConfigFile;

static void camera_config_free(gpointer data) {
  CameraConfig *camera = data;
  g_free(camera->name);
  g_free(camera->uri);
  gst_structure_free(camera->settings);
  g_free(camera);
}

static CameraConfig *add_camera(GPtrArray *cameras, const char *name, const GstStructure *settings,
                                GError **error) {
  g_autofree char *shown = text_for_display(name);
  if (cameras->len == MAX_CAMERAS) {
    fail(error, "One process watches at most %d cameras", MAX_CAMERAS);
    return NULL;
  }
  for (guint i = 0; i < cameras->len; i++) {
    if (g_str_equal(((CameraConfig *)cameras->pdata[i])->name, shown)) {
      fail(error, "Another camera has the same name");
      return NULL;
    }
  }
  CameraConfig *camera = g_new0(CameraConfig, 1);
  camera->name = g_steal_pointer(&shown);
  camera->settings = gst_structure_copy(settings);
  g_ptr_array_add(cameras, camera);
  return camera;
}

/* Raw, since GKeyFile's escapes would eat a password's backslashes. */
static char *read_value(GKeyFile *keys, const char *group, const char *key) {
  g_autofree char *text = g_key_file_get_value(keys, group, key, NULL);
  size_t length = strlen(g_strstrip(text));
  gboolean is_quoted = length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0];
  return is_quoted ? g_strndup(text + 1, length - 2) : g_steal_pointer(&text);
}

static gboolean read_key(const ConfigFile *file, const char *name, const char *value,
                         Settings *settings, char **uri, GError **error) {
  if (g_str_equal(name, "uri")) {
    if (!uri)
      return fail(error, "Each camera has a uri of its own");
    *uri = address_to_uri(value, file->folder, error);
    return *uri != NULL;
  }
  g_autofree char *path =
      g_str_equal(name, "mask") && *value ? g_canonicalize_filename(value, file->folder) : NULL;
  return settings_parse(settings, name, path ? path : value, error);
}

/* `uri` is NULL for the defaults. */
static gboolean read_group(const ConfigFile *file, const char *group, GstStructure *values,
                           char **uri, GError **error) {
  Settings settings = {file->options->elements, file->options->withheld, values};
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) keys = g_key_file_get_keys(file->keys, group, NULL, NULL);
  for (char **key = keys; *key; key++) {
    /* Cut at an equals sign in its password, it would no longer be recognised as having one. */
    if (strchr(*key, ':'))
      return fail(error, "key \"uri\": An address needs \"uri=\" before it");
    char *name = g_strdelimit(g_ascii_strdown(*key, -1), "_ ", '-');
    g_autofree char *value = read_value(file->keys, group, *key);
    /* GKeyFile merges groups of one name, which would silently lose a camera. */
    gboolean ok = g_hash_table_add(seen, name)
                      ? read_key(file, name, value, &settings, uri, error)
                      : fail(error, "It is given twice; do two groups have this name?");
    if (!ok) {
      g_prefix_error(error, "key \"%s\": ", *key);
      return FALSE;
    }
  }
  return !uri || *uri || fail(error, "key \"uri\": It is missing");
}

static gboolean is_defaults(const char *group) {
  g_autofree char *name = g_strstrip(g_ascii_strdown(group, -1));
  return g_str_equal(name, "defaults") || g_str_equal(name, "default");
}

static gboolean read_groups(const ConfigFile *file, GPtrArray *cameras, GError **error) {
  g_auto(GStrv) groups = g_key_file_get_groups(file->keys, NULL);
  g_autoptr(GstStructure) defaults = gst_structure_new_empty("settings");
  for (char **group = groups; *group; group++) {
    if (is_defaults(*group) && !read_group(file, *group, defaults, NULL, error)) {
      g_prefix_error(error, "[%s]: ", *group);
      return FALSE;
    }
  }
  result_override(defaults, file->options->values);
  for (char **group = groups; *group; group++) {
    if (is_defaults(*group))
      continue;
    CameraConfig *camera = add_camera(cameras, *group, defaults, error);
    if (!camera || !read_group(file, *group, camera->settings, &camera->uri, error)) {
      g_prefix_error(error, "camera \"%s\": ", *group);
      return FALSE;
    }
  }
  return cameras->len > 0 || fail(error, "It names no camera; each is a [group] with a uri");
}

static gboolean read_file(const char *path, const Settings *options, GPtrArray *cameras,
                          GError **error) {
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, error))
    return FALSE;
  if (!g_utf8_validate_len(text, length, NULL))
    return fail(error, "%s: This is not UTF-8 text; save it with that encoding", path);

  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  const ConfigFile file = {keys, folder, options};
  /* GKeyFile takes CRLF, but neither a lone CR nor one after trailing spaces. */
  g_strdelimit(text, "\r", '\n');
  size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  if (g_key_file_load_from_data(keys, text + start, length - start, G_KEY_FILE_KEEP_TRANSLATIONS,
                                error) &&
      read_groups(&file, cameras, error))
    return TRUE;
  g_prefix_error(error, "%s: ", path);
  return FALSE;
}

static gboolean add_address(GPtrArray *cameras, const char *address, const Settings *options,
                            GError **error) {
  g_autofree char *shown = text_for_display(address);
  CameraConfig *camera = add_camera(cameras, shown, options->values, error);
  if (camera)
    camera->uri = address_to_uri(address, NULL, error);
  if (camera && camera->uri)
    return TRUE;
  g_prefix_error(error, "%s: ", shown);
  return FALSE;
}

GPtrArray *config_load(const char *path, char **addresses, const Settings *options,
                       GError **error) {
  g_autoptr(GPtrArray) cameras = g_ptr_array_new_with_free_func(camera_config_free);
  if (path && !read_file(path, options, cameras, error))
    return NULL;
  for (char **address = addresses; address && *address; address++)
    if (!add_address(cameras, *address, options, error))
      return NULL;
  return g_steal_pointer(&cameras);
}
