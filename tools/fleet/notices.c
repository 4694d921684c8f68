#include "tools/fleet/notices.h"

#include <stdatomic.h>
#include <unistd.h>

#include "tools/common/text.h"
#include "tools/fleet/spool.h"

/* Room for all that a blocked event log holds, and as much again. */
#define CAPACITY 40000

static Spool *spool;
static atomic_uint left_out;

static void write_line(gpointer line, gpointer unused) {
  spool_write_text(STDERR_FILENO, line);
  guint count = atomic_exchange(&left_out, 0);
  if (count == 0)
    return;
  g_autofree char *text =
      g_strdup_printf("gst-nppstats: Standard error was blocked, and %u lines are lost\n", count);
  spool_write_text(STDERR_FILENO, text);
}

void notices_start(void) {
  spool = spool_new(CAPACITY, write_line, NULL, g_free);
}

/* The spool stays, for threads that have been left behind. */
void notices_finish(void) {
  spool_wait(spool);
}

void notice_verbatim(const char *line) {
  char *copy = g_strdup(line);
  if (spool_push(spool, copy))
    return;
  g_free(copy);
  left_out++;
}

void notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *printable = text_on_one_line(text);
  g_autofree char *line = g_strdup_printf("gst-nppstats: %s\n", printable);
  notice_verbatim(line);
}
