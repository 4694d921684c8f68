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

/* People paste passwords unescaped, most often with an @ in them. */
static char *network_uri(const char *address, GError **error) {
  const char *scheme = name_get_scheme(address);
  const char *rest = address + strlen(scheme) + strlen("://");
  const char *at = strrchr(rest, '@');
  const char *host = at ? at + 1 : rest;
  g_autofree char *credentials = g_strndup(rest, at ? (gsize)(at - rest) : 0);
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
  if (!gst_uri_protocol_is_supported(GST_URI_SRC, scheme)) {
    fail(error, "No installed GStreamer plugin reads %s addresses", scheme);
    return NULL;
  }
  return network_uri(address, error);
}

GUri *address_parse_receiver(const char *address, const char *plain, GError **error) {
  g_autofree char *trimmed = g_strstrip(g_strdup(address));
  g_autofree char *secure = g_strconcat(plain, "s", NULL);
  const char *scheme = name_get_scheme(trimmed);
  if (g_strcmp0(scheme, plain) != 0 && g_strcmp0(scheme, secure) != 0) {
    fail(error, "Expected an address whose scheme is %s or %s", plain, secure);
    return NULL;
  }
  g_autofree char *text = network_uri(trimmed, error);
  if (!text)
    return NULL;
  g_autoptr(GUri) uri =
      g_uri_parse(text,
                  G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY |
                      G_URI_FLAGS_ENCODED_FRAGMENT | G_URI_FLAGS_PARSE_RELAXED,
                  NULL);
  if (uri && *g_uri_get_host(uri))
    return g_steal_pointer(&uri);
  fail(error, "The address has no host, or a malformed login");
  return NULL;
}

gboolean uri_is_file(const char *uri) {
  return gst_uri_has_protocol(uri, "file");
}
