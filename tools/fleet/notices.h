/* Standard error while cameras are watched. No call waits for a reader: past a bound, lines are
 * left out, and their count is written once there is room. Any thread may write. */
#pragma once

#include <glib.h>

void notices_start(void);
/* Waits a little for the lines that are left. */
void notices_finish(void);

/* A diagnostic. It hides nothing, so that cameras' names stay whole: give it text for display. */
void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A whole line, as it is. */
void notice_verbatim(const char *line);
