#include "tools/files/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/common/text.h"

#define MICROSECONDS_BETWEEN_BARS 200000
#define PROGRESS_COLUMNS 30

Progress progress_start(GstClockTime length, gboolean may_draw) {
  gint64 now = g_get_monotonic_time();
  return (Progress){may_draw && isatty(STDERR_FILENO), length, now, now};
}

void progress_show(Progress *progress, GstClockTime position) {
  if (!progress->draws)
    return;
  gint64 now = g_get_monotonic_time();
  if (position == 0 || now - progress->drawn < MICROSECONDS_BETWEEN_BARS)
    return;
  progress->drawn = now;
  double speed = (double)position / (double)((now - progress->started) * GST_USECOND);
  if (!GST_CLOCK_TIME_IS_VALID(progress->length) || progress->length < position) {
    fprintf(stderr, "\r%s  %.1fx\033[K", text_from_time(position).text, speed);
    return;
  }
  double share = (double)position / (double)progress->length;
  g_autofree char *bar = g_strnfill((gsize)(share * PROGRESS_COLUMNS), '#');
  fprintf(stderr, "\r[%-*s] %3.0f%%  %s  %.1fx  %.0f s left\033[K", PROGRESS_COLUMNS, bar,
          100 * share, text_from_time(position).text, speed,
          (double)(progress->length - position) / speed / GST_SECOND);
}

void progress_clear(Progress *progress) {
  if (progress->drawn != progress->started)
    fputs("\r\033[K", stderr);
  progress->drawn = progress->started;
}
