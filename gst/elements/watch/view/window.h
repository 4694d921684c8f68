/* The latest looks, and what stayed put in them. */
#pragma once

#include "gst/elements/watch/view/scene.h"

/* With a survey twice a second, these span seven seconds. */
#define WATCH_WINDOW_LOOKS 15

/* Starts as zeros. */
typedef struct {
  WatchLook looks[WATCH_WINDOW_LOOKS];
  guint length, next;
} WatchWindow;

void watch_window_add(WatchWindow *window, const WatchLook *look);

typedef struct {
  WatchLook look; /* the median, in which nothing that passed by is left */
  guint8 roles[WATCH_BLOCKS];
  gboolean is_steady;  /* it is a fixed camera's view, and the latest look still shows it */
  gboolean is_roaming; /* it has shapes, and they do not stay put */
} WatchBackground;

/* The window must be full. */
void watch_window_find_background(const WatchWindow *window, WatchBackground *background);
