/* The properties that are nppwatch's own, but for `view`. */
#pragma once

#include "gst/base/properties.h"
#include "gst/elements/watch/frame.h"

typedef struct {
  WatchThresholds thresholds;
  guint64 timeout;
  char *view_location;
} WatchSettings;

extern const GstNppProperty watch_settings_table[];
extern const guint watch_settings_count;

WatchSettings watch_settings_get_defaults(void);
