#include "tools/reader/input.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/common/names.h"
#include "tools/common/secrets.h"
#include "tools/common/text.h"

/* Film frames are often numbered from 1001, or by their time code. */
#define HIGHEST_FIRST_NUMBER 1000000
#define LONGEST_GAP 1000
#define NETWORK_TIMEOUT (30 * G_USEC_PER_SEC)

static const char live_source[] = "This is a live source, which \"gst-nppstats watch\" takes";

char *input_get_path(const char *name) {
  const char *scheme = name_get_scheme(name);
  if (!scheme)
    return g_strdup(g_str_equal(name, "-") ? "/dev/stdin" : name);
  if (!g_str_equal(scheme, "file"))
    return NULL;
  char *path = g_filename_from_uri(name, NULL, NULL);
  return path ? path : g_strdup(name + strlen("file://"));
}

char *input_show(const char *name) {
  g_autofree char *path = input_get_path(name);
  if (!path)
    return secrets_hide_in_address(name);
  if (g_file_test(path, G_FILE_TEST_EXISTS) ||
      !g_regex_match_simple(":.*@|\\?.*=", name, G_REGEX_RAW, 0))
    return g_strdup(name);
  g_autofree char *address = g_strconcat("://", name, NULL);
  g_autofree char *shown = secrets_hide_in_address(address);
  return g_strdup(shown + strlen("://"));
}

gboolean input_is_repeatable(const char *name) {
  g_autofree char *path = input_get_path(name);
  struct stat status;
  return !path || stat(path, &status) != 0 || S_ISREG(status.st_mode);
}

static gboolean is_pattern(const char *path) {
  return av_filename_number_test(path) && !g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean input_goes_on_after(const char *name, const char *last) {
  g_autofree char *pattern = input_get_path(name);
  if (!pattern || !is_pattern(pattern))
    return FALSE;
  size_t start = 0;
  while (last[start] && last[start] == pattern[start])
    start++;
  int number = (int)g_ascii_strtoll(last + start, NULL, 10);
  char next[PATH_MAX];
  for (int step = 1; step <= LONGEST_GAP && number <= G_MAXINT - step; step++)
    if (av_get_frame_filename(next, sizeof next, pattern, number + step) == 0 &&
        g_file_test(next, G_FILE_TEST_EXISTS))
      return TRUE;
  return FALSE;
}

static char *file_url(const char *name, const char *path, AVDictionary **options, GError **error) {
  if (is_pattern(path)) {
    av_dict_set_int(options, "start_number_range", HIGHEST_FIRST_NUMBER, 0);
    return g_strconcat("file:", path, NULL);
  }
  if (name_is_camera(path)) {
    fail(error, live_source);
    return NULL;
  }
  if (!name_check_file(path, TRUE, error))
    return NULL;
  av_dict_set(options, "pattern_type", "none", 0);
  /* A file on standard input is opened by name, so that an index at its end can be reached. */
  gboolean is_piped = g_str_equal(name, "-") && !input_is_repeatable(name);
  return is_piped ? g_strdup("pipe:0") : g_strconcat("file:", path, NULL);
}

static char *network_url(const char *name, AVDictionary **options, GError **error) {
  static const char *const downloads[] = {"http", "https", "ftp", "sftp", NULL};
  const char *scheme = name_get_scheme(name);
  if (!g_strv_contains(downloads, scheme)) {
    fail(error, live_source);
    return NULL;
  }
  av_dict_set_int(options, "tls_verify", TRUE, 0);
  av_dict_set_int(options, "rw_timeout", NETWORK_TIMEOUT, 0);
  return g_strconcat(scheme, name + strlen(scheme), NULL);
}

/* By its contents alone. A format that was tried for the name's ending fails on any other file. */
static gboolean has_known_format(const char *url) {
  AVIOContext *file = NULL;
  const AVInputFormat *format = NULL;
  int score = avio_open(&file, url, AVIO_FLAG_READ) < 0
                  ? 0
                  : av_probe_input_buffer2(file, (void *)&format, "", NULL, 0, 0);
  avio_closep(&file);
  return score > AVPROBE_SCORE_EXTENSION;
}

static gboolean explain(const char *name, const char *url, int code, GError **error) {
  gboolean is_file = g_str_has_prefix(url, "file:");
  gboolean is_about_contents =
      code == AVERROR_INVALIDDATA || code == AVERROR_EOF ||
      (is_file && (code == AVERROR(EINVAL) || code == AVERROR(EIO) || code == AVERROR(EPERM)));
  if (!is_about_contents)
    return fail(error, "%s", av_err2str(code));
  if (!input_is_repeatable(name))
    return fail(error, "What comes through the pipe is no video that can be read without seeking");
  return fail(error, has_known_format(url) ? "Its header is truncated or damaged" : INPUT_NO_VIDEO);
}

gboolean input_open(AVFormatContext **container, const char *name, GError **error) {
  AVDictionary *options = NULL;
  g_autofree char *path = input_get_path(name);
  g_autofree char *url =
      path ? file_url(name, path, &options, error) : network_url(name, &options, error);
  if (!url)
    return FALSE;
  int code = avformat_open_input(container, url, NULL, &options);
  av_dict_free(&options);
  if (code < 0)
    return explain(name, url, code, error);
  return !g_str_equal((*container)->iformat->name, "hls") || (*container)->duration > 0 ||
         fail(error, live_source);
}
