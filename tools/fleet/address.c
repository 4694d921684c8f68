#include "tools/fleet/address.h"

#include <string.h>

#include "tools/common/names.h"
#include "tools/common/text.h"

static char *path_to_uri(const char *path, GError **error) {
  /* A device need not exist yet: it is a camera that is down. */
  if (name_is_camera(path))
    return g_strconcat("v4l2://", path, NULL);
  return name_check_file(path, FALSE, error) ? g_filename_to_uri(path, NULL, error) : NULL;
}

/* `rest` follows the "://". People paste passwords unescaped, most often with an @ in them. */
static char *network_uri(const char *scheme, const char *rest, GError **error) {
  const char *at = strrchr(rest, '@');
  const char *host = at ? at + 1 : rest;
  g_autofree char *credentials = g_strndup(rest, at ? (gsize)(at - rest) : 0);
  if (!gst_uri_protocol_is_supported(GST_URI_SRC, scheme)) {
    fail(error, "No installed GStreamer plugin reads %s addresses", scheme);
    return NULL;
  }
  if (strpbrk(credentials, "/?#")) {
    fail(error, "Write / ? # in a password as %%2F %%3F %%23, and an at sign in a path as %%40");
    return NULL;
  }
  if (!*host || strpbrk(host, " \t")) {
    fail(error, "The address has no host, or has a space in it");
    return NULL;
  }
  g_autofree char *bare = g_strconcat(scheme, "://", host, NULL);
  if (!g_uri_is_valid(bare, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL)) {
    fail(error, "The host or the port is malformed; a login is user:password and an at sign");
    return NULL;
  }
  /* A percent sign that begins no escape is the password's own. */
  g_autofree char *unescaped = g_uri_unescape_string(credentials, NULL);
  g_autofree char *escaped = g_uri_escape_string(credentials, unescaped ? ":%" : ":", FALSE);
  return g_strconcat(scheme, "://", escaped, at ? "@" : "", host, NULL);
}

char *address_to_uri(const char *address, const char *folder, GError **error) {
  const char *scheme = name_get_scheme(address);
  if (!scheme) {
    g_autofree char *path = g_canonicalize_filename(address, folder);
    return path_to_uri(path, error);
  }
  if (g_str_equal(scheme, "file")) {
    g_autofree char *path = g_filename_from_uri(address, NULL, error);
    return path ? path_to_uri(path, error) : NULL;
  }
  return network_uri(scheme, address + strlen(scheme) + strlen("://"), error);
}

gboolean uri_is_file(const char *uri) {
  return gst_uri_has_protocol(uri, "file");
}
