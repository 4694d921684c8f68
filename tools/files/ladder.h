/* Distorted videos, each compared with one reference that is decoded once for all of them. */
#pragma once

#include "tools/files/offset.h"
#include "tools/files/outputs.h"
#include "tools/files/scorer.h"
#include "tools/files/scores.h"

typedef struct Ladder Ladder;

/* One distorted video. */
typedef struct {
  Ladder *ladder;
  guint index;
  gboolean has_ssim;
  Video video;
  Pairs pairs;
  Scout scout;
  Search search;

  /* Those after the scorer are its own while it runs. */
  Scorer *scorer;
  GPtrArray *conversions; /* sentences */
  GstStructure *first_result;
  Scores scores;
} Rung;

/* Zero but for the first seven. */
struct Ladder {
  Outputs *outputs;
  const GstStructure *settings; /* of npperror */
  int n_decoders;
  gboolean needs_ssim, has_ms_ssim;
  gboolean offset_is_told;
  gint64 offset;

  Video reference;
  Scout scout;
  Rung rungs[MAX_RUNGS];
  guint n_rungs;
};

/* `names` are the reference and up to MAX_RUNGS others, and end with NULL. */
gboolean ladder_open(Ladder *ladder, char **names, GError **error);
/* Reads all the videos to their end. */
gboolean ladder_measure(Ladder *ladder, GError **error);
void ladder_clear(Ladder *ladder);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ladder, ladder_clear)
