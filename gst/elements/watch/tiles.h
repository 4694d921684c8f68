/* Reads the meter's answer to request.c, as the cells, tiles, regions and survey of a frame. */
#pragma once

#include "gst/elements/watch/frame.h"
#include "gst/measure/frame.h"

typedef struct WatchTiles WatchTiles;

WatchTiles *watch_tiles_new(void);
void watch_tiles_free(WatchTiles *tiles);

/* Fills in all of `seen` but its times. What that points to lasts until the next call. Takes the
 * frames in order. False if the roi and the mask leave nothing to see. */
gboolean watch_tiles_read(WatchTiles *tiles, const GstNppFrame *frame, WatchFrame *seen);
