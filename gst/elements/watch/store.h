/* Keeps a learned view outside the detectors: in the property `view`, and in the file at
 * `view-location`. Problems with the file are element warnings, since watching goes on without. */
#pragma once

#include "gst/elements/watch/view/view.h"
#include <gst/gst.h>

/* Starts as zeros but for the element. */
typedef struct {
  GstElement *element;
  /* These two are under the element's object lock. */
  GBytes *bytes;
  gboolean is_given; /* the application has set them, and they are yet to be loaded */

  char *path; /* NULL for none */
  gboolean is_read, has_failed;
  guint edition;
  guint64 saved_at; /* a moment's `elapsed` */
} WatchStore;

void watch_store_clear(WatchStore *store);

/* Fails for a location that cannot hold a view. It may be NULL, as may the element's other files.
 */
gboolean watch_store_open(WatchStore *store, const char *location, const char *log,
                          const char *mask, GError **error);

/* Any thread may call these two. */
GBytes *watch_store_get_bytes(WatchStore *store);
void watch_store_set_bytes(WatchStore *store, GBytes *bytes);

/* Before each survey: gives the view what the file or the application has for it, if anything. */
void watch_store_load(WatchStore *store, WatchView *view);
/* After each survey: saves a view that is new, or has not been saved for a while. */
void watch_store_update(WatchStore *store, const WatchView *view, guint64 now);
void watch_store_save(WatchStore *store, const WatchView *view);
