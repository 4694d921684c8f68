#include "tools/common/secrets.h"

#include <string.h>

#define HIDDEN "***"

#define HOST_AND_PORT "^([\\w.-]*|\\[[\\da-f:.]+\\])(:\\d{1,5})?$"

/* What the makers of cameras and servers put in paths, and where people put cameras. */
#define WORD                                                                                       \
  "(?:api|asf|audio|av|axis|bin|cam|camera|cgi|ch|channels?|chunklist|default|feed|flv|hd|hevc|"   \
  "high|hls|image|img|index|isapi|jpe?g|live|low|m3u8|main|master|media|mjpe?g|mkv|mp4|mpd|"       \
  "mpeg4?|amp|onvif|play|playlist|preview|profile|realmonitor|rtsp|sd|sdp|snapshot|stream|"        \
  "streaming|sub|tcp|track|ts|udp|unicast|video|webm|h\\.?26[45]|\\d{3,4}(?:p|x\\d{3,4})|"         \
  "back|door|drive|east|entrance|front|garage|garden|gate|hall|lobby|north|office|porch|south|"    \
  "west|yard|[._-])"
/* Those words, with one number too short to be a PIN; or a single letter. */
#define HARMLESS "^(?:" WORD "*(?:\\d{1,3}" WORD "*)?|[a-z]\\d?)$"
/* Longer than any of them, and it bounds the time that matching takes. */
#define LONGEST_HARMLESS 32

/* The parameters that choose a stream. */
#define CHOOSING_PARAMETER                                                                         \
  "^(action|camera|ch|channel|chn|codec|compression|fps|latency|mode|profile|proto|quality|"       \
  "rate|res|resolution|stream|subtype|transportmode|type|unicast|videocodec)$"
/* Their values are secret, but their names are not. */
#define SECRET_PARAMETER                                                                           \
  "^(auth|key|pass(code|phrase|wd|word)?|psw|pwd?|secret|sig(nature)?|token|user(name)?|usr)$"

/* Passwords hold any character, so an address runs to the text's last at sign, and then to
 * punctuation that a space follows. */
#define ADDRESS_IN_TEXT "(?<!file)://(?:.*@)?.*?(?=[:,;] | \\(| #\\d+: |[\"')]*$)"

static gboolean matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char *if_harmless(const char *text) {
  return strlen(text) <= LONGEST_HARMLESS && matches(HARMLESS, text) ? text : HIDDEN;
}

static void append_parameter(GString *shown, const char *parameter) {
  g_auto(GStrv) parts = g_strsplit(parameter, "=", 2);
  if (!parts[0])
    return;
  if (parts[1] && matches(CHOOSING_PARAMETER, parts[0]))
    g_string_append_printf(shown, "%s=%s", parts[0], if_harmless(parts[1]));
  else if (parts[1] && matches(SECRET_PARAMETER, parts[0]))
    g_string_append_printf(shown, "%s=" HIDDEN, parts[0]);
  else
    g_string_append(shown, HIDDEN);
}

/* `rest` begins with a separator. Some cameras take parameters in the path, with no "?". */
static void append_path_and_parameters(GString *shown, const char *rest) {
  gboolean is_path = TRUE;
  while (*rest) {
    is_path = is_path && *rest == '/' && rest[1 + strcspn(rest + 1, "/?#=")] != '=';
    g_string_append_c(shown, *rest++);
    g_autofree char *piece = g_strndup(rest, strcspn(rest, is_path ? "/?#" : "&"));
    if (is_path)
      g_string_append(shown, if_harmless(piece));
    else
      append_parameter(shown, piece);
    rest += strlen(piece);
  }
}

char *secrets_hide_in_address(const char *address) {
  const char *rest = strstr(address, "://") + strlen("://");
  GString *shown = g_string_new_len(address, rest - address);
  const char *at = strrchr(rest, '@');
  const char *path = rest + strcspn(rest, "/?#");
  /* An at sign after a slash leaves no telling which side of it is the password. */
  const char *start = at ? at + 1 : rest;
  g_autofree char *host = start <= path ? g_strndup(start, path - start) : NULL;
  if (!host || !matches(HOST_AND_PORT, host))
    return g_string_free(g_string_append(shown, HIDDEN), FALSE);
  g_string_append_printf(shown, "%s%s", at ? HIDDEN "@" : "", host);
  append_path_and_parameters(shown, path);
  return g_string_free(shown, FALSE);
}

static gboolean hide_match(const GMatchInfo *match, GString *result, gpointer unused) {
  g_autofree char *address = g_match_info_fetch(match, 0);
  g_autofree char *shown = secrets_hide_in_address(address);
  g_string_append(result, shown);
  return FALSE;
}

char *secrets_hide_in_text(const char *text) {
  g_autoptr(GRegex) regex =
      g_regex_new(ADDRESS_IN_TEXT, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  char *shown = g_regex_replace_eval(regex, text, -1, 0, 0, hide_match, NULL, NULL);
  return shown ? shown : g_strdup(HIDDEN);
}
