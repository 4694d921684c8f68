/* A frame's luma in a few cells, as a viewer sees it, for telling one moment from another. */
#pragma once

#include "tools/reader/scaler.h"

#define THUMBNAIL_SIDE 48

/* From 0 at black to 1 at white, less their mean, so that a change of level does not count. */
typedef struct {
  float cells[THUMBNAIL_SIDE * THUMBNAIL_SIDE];
} Thumbnail;

gboolean thumbnail_make(Thumbnail *thumbnail, Scaler *scaler, const Frame *frame, GError **error);

/* Takes a - b into the mean of the differences, as the one that makes them `count`. */
void thumbnail_average(Thumbnail *mean, guint count, const Thumbnail *a, const Thumbnail *b);
/* The mean square of a - b - usual. */
double thumbnail_distance(const Thumbnail *a, const Thumbnail *b, const Thumbnail *usual);
