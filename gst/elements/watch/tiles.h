/* What nppwatch asks of its meter, and how it reads the answer. */
#pragma once

#include "gst/elements/watch/health.h"
#include "gst/measure/frame.h"

typedef struct WatchTiles WatchTiles;

WatchTiles *watch_tiles_new(void);
void watch_tiles_free(WatchTiles *tiles);

extern const GstNppChoice watch_tiles_choice;

/* Fills in the evidence, sketch and regions of `seen`, which last as long as `frame`. Takes the
 * frames in order. False if the roi and the mask leave nothing to see. */
gboolean watch_tiles_read(WatchTiles *tiles, const GstNppFrame *frame, WatchFrame *seen);
