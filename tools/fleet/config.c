#include "tools/fleet/config.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>

#include "tools/common/result.h"
#include "tools/common/secrets.h"
#include "tools/common/text.h"
#include "tools/fleet/address.h"
#include "tools/fleet/naming.h"

/* Each camera takes several threads and descriptors, and no machine decodes this many. */
#define MAX_CAMERAS 2048
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct {
  GKeyFile *keys;
  GStrv lines;
  char *folder; /* of the file; relative paths start here */
  const Settings *options;
  Options *watcher;
} ConfigFile;

static void clear_camera(gpointer data) {
  CameraConfig *camera = data;
  g_free(camera->name);
  g_free(camera->id);
  g_free(camera->stem);
  g_free(camera->file_stamps);
  g_free(camera->uri);
  gst_structure_free(camera->settings);
  g_list_free_full(camera->certificates, g_object_unref);
}

CameraConfig *camera_config_ref(CameraConfig *camera) {
  return g_rc_box_acquire(camera);
}

void camera_config_unref(CameraConfig *camera) {
  g_rc_box_release_full(camera, clear_camera);
}

gboolean camera_config_equal(const CameraConfig *a, const CameraConfig *b) {
  return g_str_equal(a->name, b->name) && g_str_equal(a->id, b->id) &&
         g_str_equal(a->uri, b->uri) && g_str_equal(a->file_stamps, b->file_stamps) &&
         gst_structure_is_equal(a->settings, b->settings);
}

GstElement *camera_config_make_element(const CameraConfig *camera) {
  GstElement *watch = gst_object_ref_sink(gst_element_factory_make("nppwatch", NULL));
  settings_apply(camera->settings, watch);
  return watch;
}

/* ---- Settings ---- */

static GList *read_certificates(const char *path, GError **error) {
  g_autoptr(GError) cause = NULL;
  GList *certificates = g_tls_certificate_list_new_from_file(path, &cause);
  if (cause)
    g_propagate_error(error, g_steal_pointer(&cause));
  else if (!certificates)
    fail(error, "%s: It has no certificate in PEM form, between BEGIN and END lines", path);
  return certificates;
}

gboolean config_check_certificates(const char *path, GError **error) {
  g_autolist(GTlsCertificate) certificates = read_certificates(path, error);
  return certificates || settings_keep_secret(path, error);
}

gboolean config_parse_setting(Settings *settings, const char *name, const char *text,
                              GError **error) {
  gboolean is_mode = g_str_equal(name, "mode");
  if (!is_mode && !g_str_equal(name, "certificate"))
    return settings_parse(settings, name, text, error);
  if (is_mode && !device_parse_mode(text, &(DeviceMode){0}, error))
    return FALSE;
  if (!is_mode && *text && !config_check_certificates(text, error))
    return FALSE;
  gst_structure_set(settings->values, name, G_TYPE_STRING, *text ? text : NULL, NULL);
  return TRUE;
}

static gint64 stamp_of(const char *path) {
  GStatBuf status;
  if (!path || g_stat(path, &status) != 0)
    return 0;
  return status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

static gboolean load_own_settings(CameraConfig *camera, GError **error) {
  const char *mode = gst_structure_get_string(camera->settings, "mode");
  const char *path = gst_structure_get_string(camera->settings, "certificate");
  camera->file_stamps =
      g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT, stamp_of(path),
                      stamp_of(gst_structure_get_string(camera->settings, "mask")));
  if (path && !(camera->certificates = read_certificates(path, error)))
    return FALSE;
  return !mode || device_parse_mode(mode, &camera->mode, error);
}

/* ---- Names ---- */

static gboolean is_taken(GPtrArray *cameras, const char *name) {
  for (guint i = 0; i < cameras->len; i++)
    if (g_str_equal(((CameraConfig *)cameras->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

/* Addresses that differ only in what is hidden are numbered in the order given. A digest would tell
 * them apart too, but would let whoever reads it test guesses at the password. */
static char *name_by_address(GPtrArray *cameras, const char *address) {
  g_autofree char *line = text_on_one_line(address);
  g_autofree char *hidden = secrets_hide_in_address(line);
  g_autofree char *numbered = g_strconcat(hidden, " #", NULL);
  guint number = 1;
  for (guint i = 0; i < cameras->len; i++) {
    const char *name = ((CameraConfig *)cameras->pdata[i])->name;
    number += g_str_equal(name, hidden) || g_str_has_prefix(name, numbered);
  }
  return number > 1 ? g_strdup_printf("%s%u", numbered, number) : g_steal_pointer(&hidden);
}

/* A name is the user's own, unless it is an address with a login or parameters. */
static char *name_by_group(GPtrArray *cameras, const char *group) {
  const char *address = strstr(group, "://");
  return address && strpbrk(address, "@=") ? name_by_address(cameras, group)
                                           : text_on_one_line(group);
}

static char *name_by_argument(GPtrArray *cameras, const char *argument) {
  if (g_regex_match_simple("^\\s*(?!file:|v4l2:)[a-z][a-z\\d+.-]*://", argument,
                           G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return name_by_address(cameras, argument);
  /* No file has this name, so it may be an address whose scheme is missing or mistyped. */
  if (!g_file_test(argument, G_FILE_TEST_EXISTS) &&
      g_regex_match_simple("^(?!/dev/|file:|v4l2:)(.*[:@=?]|[\\w-]+\\.[\\w.-]+/)", argument,
                           G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0))
    return g_strdup_printf("Camera %u, which is no file and lacks a scheme like rtsp",
                           cameras->len + 1);
  return text_on_one_line(argument);
}

static CameraConfig *add_camera(GPtrArray *cameras, const char *name, const GstStructure *settings,
                                GError **error) {
  if (cameras->len == MAX_CAMERAS) {
    fail(error, "One process watches at most %d cameras", MAX_CAMERAS);
    return NULL;
  }
  if (is_taken(cameras, name)) {
    fail(error, "Another camera has the same name");
    return NULL;
  }
  CameraConfig *camera = g_rc_box_new0(CameraConfig);
  camera->name = g_strdup(name);
  camera->settings = gst_structure_copy(settings);
  g_ptr_array_add(cameras, camera);
  return camera;
}

/* ---- The file ---- */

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
  Option option = option_find(name);
  if (option < OPTIONS && uri)
    return fail(error, "It is for the whole watcher, so it belongs in [defaults]");
  gboolean is_path =
      option_is_path(option) ||
      g_strv_contains((const char *const[]){"mask", "certificate", "view-location", NULL}, name);
  g_autofree char *path = is_path && *value ? g_canonicalize_filename(value, file->folder) : NULL;
  if (option == OPTIONS)
    return config_parse_setting(settings, name, path ? path : value, error);
  options_set(file->watcher, option, path ? path : value);
  return TRUE;
}

/* Comments are not cut off, since a password or a file's name may hold the same characters. */
static void blame_comment(const char *value, GError **error) {
  if (!g_regex_match_simple("\\s(#|; )", value, 0, 0))
    return;
  g_clear_error(error);
  fail(error, "It is not valid; a comment needs a line of its own");
}

/* What stands before an equals sign may be the start of a password, unless it reads like a name. */
static void name_key(const ConfigFile *file, const char *key, const char *value, GError **error) {
  if (*value && *value != '=' &&
      g_regex_match_simple("^([A-Z]?[a-z]{1,12}|[A-Z]{1,12})([-_](?1)){0,3}$", key, 0, 0)) {
    g_prefix_error(error, "key \"%s\": ", key);
    return;
  }
  guint line = 0;
  while (file->lines[line] && !g_str_has_prefix(file->lines[line], key))
    line++;
  g_prefix_error(error, "line %u: ", line + 1);
}

/* `uri` is NULL for the defaults. */
static gboolean read_group(const ConfigFile *file, const char *group, GstStructure *values,
                           char **uri, GError **error) {
  Settings settings = {file->options->elements, file->options->withheld, values};
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_auto(GStrv) keys = g_key_file_get_keys(file->keys, group, NULL, NULL);
  for (char **key = keys; *key; key++) {
    /* An address that was cut at an equals sign in it. */
    if (strchr(*key, ':'))
      return fail(error, "key \"uri\": An address needs \"uri=\" before it");
    g_autofree char *name = g_strdelimit(g_ascii_strdown(*key, -1), "_ ", '-');
    g_autofree char *value = read_value(file->keys, group, *key);
    /* GKeyFile merges groups of one name, which would silently lose a camera. */
    gboolean ok = g_hash_table_add(seen, g_strdup(name))
                      ? read_key(file, name, value, &settings, uri, error)
                      : fail(error, "It is given twice; do two groups have this name?");
    if (!ok) {
      blame_comment(value, error);
      if (g_str_equal(name, "uri") || option_find(name) < OPTIONS || settings_has(&settings, name))
        g_prefix_error(error, "key \"%s\": ", *key);
      else
        name_key(file, *key, value, error);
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
    g_autofree char *name = name_by_group(cameras, *group);
    CameraConfig *camera = add_camera(cameras, name, defaults, error);
    if (!camera || !read_group(file, *group, camera->settings, &camera->uri, error)) {
      g_prefix_error(error, "camera \"%s\": ", name);
      return FALSE;
    }
  }
  return cameras->len > 0 || fail(error, "It names no camera; each is a [group] with a uri");
}

static gboolean load_text(GKeyFile *keys, const char *text) {
  return g_key_file_load_from_data(keys, text, -1, G_KEY_FILE_KEEP_TRANSLATIONS, NULL);
}

/* GKeyFile's own error quotes the line, with any password in it, and does not number it. */
static gboolean load_lines(const ConfigFile *file, GError **error) {
  g_autofree char *text = g_strjoinv("\n", file->lines);
  if (load_text(file->keys, text))
    return TRUE;
  gboolean is_in_group = FALSE;
  for (guint i = 0; file->lines[i]; i++) {
    g_autoptr(GKeyFile) keys = g_key_file_new();
    g_autofree char *alone = g_strconcat(is_in_group ? "[camera]\n" : "", file->lines[i], NULL);
    if (!load_text(keys, alone))
      return fail(error, "line %u: Expected %s or a # comment", i + 1,
                  is_in_group ? "key=value, a camera's [name]" : "a camera's [name]");
    is_in_group |= file->lines[i][0] == '[';
  }
  return fail(error, "It is not a list of [cameras] with key=value lines");
}

static gboolean read_file(const char *path, const Settings *options, Options *watcher,
                          GPtrArray *cameras, GError **error) {
  g_autofree char *text = NULL;
  gsize length = 0;
  if (!g_file_get_contents(path, &text, &length, error))
    return FALSE;
  if (!g_utf8_validate_len(text, length, NULL))
    return fail(error, "%s: This is not UTF-8 text; save it with that encoding", path);

  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
  g_auto(GStrv) lines = g_regex_split_simple("\\h*(?:\\r*\\n|\\r)\\h*", text + start, 0, 0);
  const ConfigFile file = {keys, lines, folder, options, watcher};
  if (load_lines(&file, error) && read_groups(&file, cameras, error))
    return TRUE;
  g_prefix_error(error, "%s: ", path);
  return FALSE;
}

/* ---- The command line ---- */

static gboolean is_repeated(char **addresses, char **address) {
  while (!g_str_equal(*addresses, *address))
    addresses++;
  return addresses != address;
}

static gboolean add_addresses(GPtrArray *cameras, char **addresses, const Settings *options,
                              GError **error) {
  for (char **address = addresses; *address; address++) {
    g_autofree char *name = name_by_argument(cameras, *address);
    if (is_repeated(addresses, address))
      return fail(error, "%s: It is given twice", name);
    CameraConfig *camera = add_camera(cameras, name, options->values, error);
    if (!camera || !(camera->uri = address_to_uri(*address, NULL, error))) {
      g_prefix_error(error, "%s: ", name);
      return FALSE;
    }
  }
  return TRUE;
}

GPtrArray *config_load(const char *path, char **addresses, const Settings *options,
                       Options *watcher, GError **error) {
  g_autoptr(GPtrArray) cameras =
      g_ptr_array_new_with_free_func((GDestroyNotify)camera_config_unref);
  if (path && !read_file(path, options, watcher, cameras, error))
    return NULL;
  if (addresses && !add_addresses(cameras, addresses, options, error))
    return NULL;
  for (guint i = 0; i < cameras->len; i++)
    if (!load_own_settings(cameras->pdata[i], error))
      return NULL;
  naming_identify(cameras);
  return g_steal_pointer(&cameras);
}

void config_list_inputs(const CameraConfig *camera, GPtrArray *paths) {
  g_ptr_array_add(paths, g_filename_from_uri(camera->uri, NULL, NULL));
  g_ptr_array_add(paths, g_strdup(gst_structure_get_string(camera->settings, "mask")));
  g_ptr_array_add(paths, g_strdup(gst_structure_get_string(camera->settings, "certificate")));
}
