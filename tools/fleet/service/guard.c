#include "tools/fleet/service/guard.h"

static gboolean is_same(const char *name, const char *other) {
  return other && g_ascii_strcasecmp(name, other) == 0;
}

static char *host_of(const char *authority) {
  g_autoptr(GSocketConnectable) address = g_network_address_parse(authority, 0, NULL);
  return address ? g_strdup(g_network_address_get_hostname(G_NETWORK_ADDRESS(address))) : NULL;
}

/* Any port will do, as through a tunnel. No other site can point a bare address at us. */
static gboolean is_own_host(const Options *options, const char *authority) {
  g_autofree char *name = authority ? host_of(authority) : NULL;
  if (!name)
    return FALSE;
  g_autoptr(GInetAddress) address = g_inet_address_new_from_string(name);
  if (is_same(name, "localhost") || (address && g_inet_address_get_is_loopback(address)))
    return TRUE;
  g_autofree char *listening =
      strchr(options->texts[OPTION_WEB], ':') ? host_of(options->texts[OPTION_WEB]) : NULL;
  if (is_same(name, listening))
    return TRUE;
  g_autofree char *local = g_strconcat(g_get_host_name(), ".local", NULL);
  return options->texts[OPTION_WEB_TOKEN] &&
         (address || is_same(name, g_get_host_name()) || is_same(name, local) ||
          is_same(name, options->texts[OPTION_WEB_HOST]));
}

/* A proxy may have put its own Host on the request, and added TLS. */
static gboolean is_own_origin(const Options *options, const char *origin, const char *host) {
  if (!origin)
    return TRUE;
  const char *separator = strstr(origin, "://");
  if (!separator)
    return FALSE;
  const char *authority = separator + strlen("://");
  return is_same(authority, host) || is_same(authority, options->texts[OPTION_WEB_HOST]);
}

/* A bearer token, or the password of a basic login with any name. */
static char *read_token(const char *authorization) {
  g_auto(GStrv) parts = g_strsplit(authorization ? authorization : "", " ", 2);
  if (g_strv_length(parts) < 2)
    return NULL;
  if (!is_same("Basic", parts[0]))
    return is_same("Bearer", parts[0]) ? g_strdup(parts[1]) : NULL;
  gsize length = 0;
  g_autofree guchar *bytes = g_base64_decode(parts[1], &length);
  g_autofree char *login = g_strndup((const char *)bytes, length);
  const char *colon = login ? strchr(login, ':') : NULL;
  return colon ? g_strdup(colon + 1) : NULL;
}

/* Digests are compared, so that the time taken tells nothing of the token. */
static gboolean has_token(const char *token, const char *authorization) {
  g_autofree char *given = read_token(authorization);
  g_autofree char *theirs =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, given ? given : "", -1);
  g_autofree char *ours = g_compute_checksum_for_string(G_CHECKSUM_SHA256, token, -1);
  return g_str_equal(theirs, ours);
}

guint guard_check(const Options *options, SoupServerMessage *message, const char **reason) {
  SoupMessageHeaders *headers = soup_server_message_get_request_headers(message);
  const char *host = soup_message_headers_get_one(headers, "Host");
  const char *token = options->texts[OPTION_WEB_TOKEN];
  *reason = "The page is not served under this host name; web-host adds one.";
  if (!is_own_host(options, host))
    return SOUP_STATUS_FORBIDDEN;
  *reason = "The request comes from another site.";
  if (!is_own_origin(options, soup_message_headers_get_one(headers, "Origin"), host))
    return SOUP_STATUS_FORBIDDEN;
  if (!token || has_token(token, soup_message_headers_get_one(headers, "Authorization")))
    return SOUP_STATUS_OK;
  *reason = "Log in with any name, and the web-token as the password.";
  soup_message_headers_replace(soup_server_message_get_response_headers(message),
                               "WWW-Authenticate",
                               "Basic realm=\"gst-nppstats\", charset=\"UTF-8\"");
  return SOUP_STATUS_UNAUTHORIZED;
}
