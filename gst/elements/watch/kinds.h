/* The kinds of event, for nppwatch and for the command that watches cameras. */
#pragma once

#include <glib.h>

/* The faults come first, in order of precedence. */
typedef enum {
  WATCH_BLACK,
  WATCH_BRIGHT,
  WATCH_COVERED,
  WATCH_MOVED,
  WATCH_BLURRED,
  WATCH_FROZEN,
  WATCH_CUT,
  WATCH_MOTION,
  WATCH_NO_SIGNAL,
  WATCH_KINDS,
} WatchKind;

#define WATCH_FAULTS (WATCH_FROZEN + 1)

/* The faults that a learned view tells. With a view, they outlast a break in the stream. */
static inline gboolean watch_kind_is_tampering(WatchKind kind) {
  return kind >= WATCH_COVERED && kind <= WATCH_BLURRED;
}

static inline const char *watch_kind_name(WatchKind kind) {
  static const char *const names[WATCH_KINDS] = {
      "black", "bright", "covered", "moved", "blurred", "frozen", "cut", "motion", "no-signal"};
  return names[kind];
}
