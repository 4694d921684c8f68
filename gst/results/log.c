#include "gst/results/log.h"

#include "gst/failure.h"
#include "gst/results/text.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Several times the longest header. */
#define HEADER_BYTES 8192
/* A log of events of version 1 lacks these, and goes on without them. */
#define LATER_COLUMNS ",match,reason,source-id,surface-index"

struct GstNppLog {
  char *path;
  int file;
  gboolean is_csv;
  gboolean is_torn; /* the file's last line has no end */
  char *header;     /* the file's first line when it was opened, or NULL */
  GStrv columns;
  GString *text;
};

/* From its dot on; "" for none. */
static const char *extension_of(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && !strchr(dot, '/') ? dot : "";
}

gboolean gst_npp_log_is_csv(const char *path) {
  return g_ascii_strcasecmp(extension_of(path), ".csv") == 0;
}

/* A name with no extension, such as /dev/stdout, is JSON Lines. */
static gboolean choose_format(GstNppLog *log, GError **error) {
  const char *extension = extension_of(log->path);
  log->is_csv = gst_npp_log_is_csv(log->path);
  if (!*extension || log->is_csv || g_ascii_strcasecmp(extension, ".jsonl") == 0 ||
      g_ascii_strcasecmp(extension, ".ndjson") == 0)
    return TRUE;
  return GST_NPP_BAD_SETTING(error, "Bad location: %s ends in neither .jsonl nor .csv", log->path);
}

/* Reads the first line, less what a spreadsheet adds when it saves, and the last byte. */
static gboolean inspect_contents(GstNppLog *log) {
  struct stat status;
  if (fstat(log->file, &status) != 0)
    return FALSE;
  if (!S_ISREG(status.st_mode) || status.st_size == 0)
    return TRUE;
  int reader = open(log->path, O_RDONLY | O_CLOEXEC);
  if (reader < 0)
    return FALSE;
  char start[HEADER_BYTES] = "";
  char last = '\n';
  gboolean was_read = pread(reader, start, sizeof start - 1, 0) >= 0 &&
                      pread(reader, &last, 1, status.st_size - 1) >= 0;
  close(reader);
  g_autoptr(GString) line = g_string_new_len(start, (gssize)strcspn(start, "\r\n"));
  g_string_replace(line, BYTE_ORDER_MARK, "", 1);
  g_string_replace(line, "\"", "", 0);
  log->header = g_strdup(line->str);
  log->is_torn = last != '\n';
  return was_read;
}

static gboolean open_file(GstNppLog *log, gboolean append, GError **error) {
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (append ? 0 : O_TRUNC);
  log->file = open(log->path, flags, 0666);
  return (log->file >= 0 && inspect_contents(log)) ||
         GST_NPP_FAIL(error, RESOURCE, OPEN_WRITE, "Could not open the log %s: %s", log->path,
                      g_strerror(errno));
}

GstNppLog *gst_npp_log_open(const char *path, gboolean append, GError **error) {
  GstNppLog *log = g_new(GstNppLog, 1);
  *log = (GstNppLog){g_strdup(path), .file = -1, .text = g_string_new(NULL)};
  if (choose_format(log, error) && open_file(log, append, error))
    return log;
  gst_npp_log_close(log);
  return NULL;
}

void gst_npp_log_close(GstNppLog *log) {
  if (log->file >= 0)
    close(log->file);
  g_free(log->path);
  g_free(log->header);
  g_strfreev(log->columns);
  g_string_free(log->text, TRUE);
  g_free(log);
}

static gboolean names(const char *path, const struct stat *file) {
  struct stat named;
  return stat(path, &named) == 0 && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

gboolean gst_npp_log_is_at(const GstNppLog *log, const char *path) {
  struct stat own;
  return fstat(log->file, &own) == 0 && names(path, &own);
}

gboolean gst_npp_log_would_overwrite(const char *path, const char *input) {
  struct stat own;
  return stat(path, &own) == 0 && names(input, &own);
}

/* Takes back the part of a line that a full disk accepted. */
static gboolean refuse_write(GstNppLog *log, size_t written, int cause, GError **error) {
  off_t end = lseek(log->file, 0, SEEK_CUR);
  if (written && (end < 0 || ftruncate(log->file, end - (off_t)written) != 0))
    log->is_torn = TRUE;
  g_set_error(error, GST_RESOURCE_ERROR,
              cause == ENOSPC ? GST_RESOURCE_ERROR_NO_SPACE_LEFT : GST_RESOURCE_ERROR_WRITE,
              "Could not write to the log %s: %s", log->path, g_strerror(cause));
  return FALSE;
}

static gboolean is_empty(const GstNppLog *log) {
  struct stat status;
  return fstat(log->file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0;
}

/* logrotate's copytruncate empties the file at any time, so this looks just before the write. */
static void prepend_what_is_missing(GstNppLog *log) {
  if (!log->columns && !log->is_torn)
    return;
  if (!is_empty(log)) {
    g_string_prepend(log->text, log->is_torn ? "\n" : "");
  } else if (log->columns) {
    g_autofree char *header = g_strjoinv(",", log->columns);
    g_string_prepend(g_string_prepend_c(log->text, '\n'), header);
  }
}

static gboolean write_text(GstNppLog *log, GError **error) {
  prepend_what_is_missing(log);
  for (size_t written = 0; written < log->text->len;) {
    ssize_t length = write(log->file, log->text->str + written, log->text->len - written);
    if (length < 0 && errno != EINTR)
      return refuse_write(log, written, errno, error);
    written += MAX(length, 0);
  }
  log->is_torn = FALSE;
  return TRUE;
}

/* Whether it lacks nothing, or only later columns. */
static gboolean is_start_of(const char *found, const char *header) {
  if (!g_str_has_prefix(header, found))
    return FALSE;
  const char *rest = header + strlen(found);
  return !*rest || (*rest == ',' && g_str_has_suffix(LATER_COLUMNS, rest));
}

static gboolean fix_columns(GstNppLog *log, const char *const *columns, GError **error) {
  /* Another element may have started the file since it was opened. */
  if (!log->header && !inspect_contents(log))
    return refuse_write(log, 0, errno, error);
  g_autofree char *header = g_strjoinv(",", (char **)columns);
  if (log->header && !is_start_of(log->header, header))
    return GST_NPP_FAIL(error, RESOURCE, SETTINGS,
                        "The log %s has other columns than %s; choose another location, or set "
                        "append=false to replace it",
                        log->path, header);
  if (!log->header) {
    g_string_printf(log->text, "%s\n", header);
    if (!write_text(log, error))
      return FALSE;
  }
  log->columns = g_strsplit(log->header ? log->header : header, ",", -1);
  return TRUE;
}

gboolean gst_npp_log_expect(GstNppLog *log, const char *const *columns, GError **error) {
  if (!log->is_csv)
    return TRUE;
  if (!log->columns)
    return fix_columns(log, columns, error);
  for (; *columns; columns++) {
    if (!g_strv_contains((const char *const *)log->columns, *columns))
      return GST_NPP_FAIL(error, RESOURCE, SETTINGS,
                          "The log %s has no column for %s; use JSON Lines when the format, "
                          "components or statistics change",
                          log->path, *columns);
  }
  return TRUE;
}

gboolean gst_npp_log_write_record(GstNppLog *log, const GstNppRecord *result, GError **error) {
  g_string_truncate(log->text, 0);
  if (log->is_csv)
    gst_npp_text_append_csv(log->text, result, (const char *const *)log->columns);
  else
    gst_npp_text_append_object(log->text, result);
  return write_text(log, error);
}

gboolean gst_npp_log_write(GstNppLog *log, const GstStructure *result, GError **error) {
  g_auto(GstNppRecord) record = {0};
  gst_npp_record_add_structure(&record, result);
  return gst_npp_log_write_record(log, &record, error);
}
