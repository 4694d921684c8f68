/* Text for people: diagnostics and times. */
#pragma once

#include <gst/gst.h>

/* Exit statuses besides EXIT_SUCCESS. */
enum {
  EXIT_CHECK_FAILED = 1,
  EXIT_TROUBLE = 2,
};

/* Sets the error and returns FALSE. */
gboolean fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One printable line. */
char *text_on_one_line(const char *text);

/* The same, without the secrets of any address in it. */
char *text_for_display(const char *text);

/* Writes a diagnostic, for display. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What an error or warning message says, for display. */
char *text_from_message(GstMessage *message);

/* On standard output, flush right, and "-" for a NaN. */
void text_print_number(double number, int width, int decimals);

static inline double seconds_of(gint64 time) {
  return (double)time / GST_SECOND;
}

typedef struct {
  char text[32];
} TimeText;

/* "1:02:03.040" */
TimeText text_from_time(GstClockTime time);
