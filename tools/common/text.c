#include "tools/common/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/common/secrets.h"

gboolean fail(GError **error, const char *format, ...) {
  GQuark domain = g_quark_from_static_string("gst-nppstats");
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(domain, 0, format, arguments));
  va_end(arguments);
  return FALSE;
}

char *text_on_one_line(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autoptr(GRegex) breaks = g_regex_new("\\s*[[:cntrl:]]+\\s*", 0, 0, NULL);
  return g_strstrip(g_regex_replace_literal(breaks, valid, -1, 0, " ", 0, NULL));
}

char *text_for_display(const char *text) {
  g_autofree char *line = text_on_one_line(text);
  return secrets_hide_in_text(line);
}

void complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = text_for_display(text);
  const char *erase_progress_bar = isatty(STDERR_FILENO) ? "\r\033[K" : "";
  fprintf(stderr, "%sgst-nppstats: %s\n", erase_progress_bar, line);
}

char *text_from_message(GstMessage *message) {
  g_autoptr(GError) error = NULL;
  g_autofree char *debug = NULL;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    gst_message_parse_error(message, &error, &debug);
  else
    gst_message_parse_warning(message, &error, &debug);

  /* The debug text's first line is a place in the source code. The rest is often the cause. */
  const char *detail = debug ? strchr(debug, '\n') : NULL;
  if (!detail || strstr(detail, error->message))
    return text_for_display(error->message);
  g_autofree char *text = g_strdup_printf("%s (%s)", error->message, detail + 1);
  return text_for_display(text);
}

void text_print_number(double number, int width, int decimals) {
  if (isnan(number))
    printf("%*s", width, "-");
  else
    printf(" %*.*f", width - 1, decimals, number);
}

TimeText text_from_time(GstClockTime time) {
  TimeText result = {"-:--:--.---"};
  if (GST_CLOCK_TIME_IS_VALID(time)) {
    guint64 milliseconds = (time + GST_MSECOND / 2) / GST_MSECOND;
    guint seconds = (guint)(milliseconds / 1000);
    g_snprintf(result.text, sizeof result.text, "%u:%02u:%02u.%03u", seconds / 3600,
               seconds / 60 % 60, seconds % 60, (guint)(milliseconds % 1000));
  }
  return result;
}
