/* Pairs of frames into the two pads of npperror, on a thread of its own. Pairs that must be
 * converted first are converted on all cores, and still measured in order. */
#pragma once

#include "tools/files/pairs.h"
#include "tools/files/run.h"

typedef struct Scorer Scorer;

/* The element is then given its settings. It is one of `n_scorers` that share the cores. `handler`
 * gets the results, and `sentences` gets each conversion once; both until the scorer is freed. */
Scorer *scorer_new(ResultHandler handler, gpointer data, GPtrArray *sentences, guint n_scorers);
/* Pairs that still wait are dropped. */
void scorer_free(Scorer *scorer);

GstElement *scorer_get_element(const Scorer *scorer);
gboolean scorer_start(Scorer *scorer, AVRational rate, GError **error);

/* Takes the pair's frames. It waits while many others do, and may fail for an earlier one. */
gboolean scorer_add(Scorer *scorer, Pair *pair, GError **error);
/* Waits for all the results, and the summary. */
gboolean scorer_finish(Scorer *scorer, GError **error);
