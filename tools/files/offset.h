/* Finds from the pictures how much later in the reference a distorted video begins. It is shown
 * their frames as they go by, so that videos in step, as most are, are read only once. */
#pragma once

#include "tools/files/pairs.h"

/* What has been seen of a video's opening. All zero has seen nothing. */
typedef struct {
  GArray *glimpses;
  Scaler scaler;
  gboolean has_ended; /* set by its owner, when no more will be shown */
} Scout;

/* The video's next frame. */
gboolean scout_see(Scout *scout, const Frame *frame, GError **error);
void scout_clear(Scout *scout);

/* Zero but for the first. */
typedef struct {
  GstClockTime period; /* as in Pairs */
  guint n_looks;
  gboolean is_settled;
  gint64 offset; /* 0 unless one of up to 2 s is clear */
} Search;

/* Gets as far as it can with what the scouts have seen by now. */
void search_advance(Search *search, const Scout *reference, const Scout *distorted);
