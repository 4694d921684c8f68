/* What analyze and compare write: lines for the frames, logs and a plot. */
#pragma once

#include "tools/files/draft.h"
#include "tools/files/plot/plot.h"

#define MAX_RUNGS 32

typedef enum {
  OUTPUT_EVENTS,
  OUTPUT_HEALTH,
  OUTPUT_PLOT,
  OUTPUT_LOG, /* and one after it for each further rung of a ladder */
  N_OUTPUTS = OUTPUT_LOG + MAX_RUNGS,
} Output;

G_STATIC_ASSERT(N_OUTPUTS <= MAX_DRAFTS);

typedef struct {
  gboolean frames, json;
  char *names[N_OUTPUTS]; /* NULL where not asked for */
  Draft drafts[N_OUTPUTS];
  const char *view; /* the file that nppwatch keeps its view in, or NULL */
  Plot *plot;       /* NULL without --plot */
} Outputs;

// clang-format off
#define OUTPUTS_OPTIONS(outputs) \
  {"frames", 'f', 0, G_OPTION_ARG_NONE, &(outputs).frames, "Print a line for each frame"}, \
  {"json", 0, 0, G_OPTION_ARG_NONE, &(outputs).json, "Print the summary as JSON"}, \
  {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(outputs).names[OUTPUT_LOG], \
   "Write every frame's figures to this .csv or .jsonl file", "FILE"}, \
  {"plot", 'p', 0, G_OPTION_ARG_FILENAME, &(outputs).names[OUTPUT_PLOT], \
   "Draw the figures over time in this .png file", "FILE"}
// clang-format on

/* Refuses now what would otherwise fail after the whole video. `videos` are the names of those to
 * be read, ending with NULL; neither they nor the mask of the settings may be overwritten. */
gboolean outputs_prepare(Outputs *outputs, char **videos, const GstStructure *settings,
                         GError **error);
/* The same for files that only reading a video brings to light. */
gboolean outputs_spare(const Outputs *outputs, GPtrArray *paths, GError **error);

/* Makes the element write this log, if it was asked for. Call it after applying the settings. */
void outputs_attach(const Outputs *outputs, Output log, GstElement *element);
/* Whether a progress bar would stay clear of the frames' lines. */
gboolean outputs_allow_progress(const Outputs *outputs);

/* Whether all that has been written so far can be taken back; and does that. */
gboolean outputs_can_start_over(const Outputs *outputs);
gboolean outputs_start_over(Outputs *outputs, GError **error);

/* Puts the files in place. Until then, the old ones are untouched. */
gboolean outputs_commit(Outputs *outputs, GError **error);
/* Makes an error, which may be NULL, name the outputs as they were typed. */
void outputs_reword(const Outputs *outputs, GError *error);
void outputs_clear(Outputs *outputs);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outputs, outputs_clear)
