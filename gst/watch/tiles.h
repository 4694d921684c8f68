/* What nppwatch asks of libnppstats for a frame, and how it reads the answer. */
#pragma once

#include "gst/base.h"
#include "gst/watch/health.h"

typedef struct WatchTiles WatchTiles;

WatchTiles *watch_tiles_new(void);
void watch_tiles_free(WatchTiles *tiles);

/* The base class's methods of the same names. */
void watch_tiles_choose(const GstNppFormat *format, GstNppChoice *choice);
guint watch_tiles_add_images(WatchTiles *tiles, const GstNppFrame *frame, NppStatsImage *images,
                             NppStatsImage *added);

/* Fills in the evidence, sketch and regions of `seen`, which last as long as `frame`. Takes the
 * frames in order. False if the roi and the mask leave nothing to see. */
gboolean watch_tiles_read(WatchTiles *tiles, const GstNppFrame *frame, WatchFrame *seen);
