/* The options --frames, --output and --plot of analyze and compare. */
#pragma once

#include "tools/files/plot.h"

typedef struct {
  gboolean frames;
  char *log_path;
  char *plot_path;
  Plot *plot; /* NULL without --plot */
} Outputs;

// clang-format off
#define OUTPUTS_OPTIONS(outputs) \
  {"frames", 'f', 0, G_OPTION_ARG_NONE, &(outputs).frames, "Print a line for each frame"}, \
  {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(outputs).log_path, \
   "Write every frame's figures to this .csv or .jsonl file", "FILE"}, \
  {"plot", 'p', 0, G_OPTION_ARG_FILENAME, &(outputs).plot_path, \
   "Draw the figures over time in this .png file", "FILE"}
// clang-format on

/* Refuses now what would otherwise fail after the whole video. `inputs` are the files being read,
 * ending with NULL; none of them may be overwritten. */
gboolean outputs_prepare(Outputs *outputs, const char *title, char **inputs, GError **error);
/* Makes the element write its log to `path`, which may be NULL. Call it before applying the
 * settings, which may ask to append. */
void outputs_attach(const char *path, GstElement *element);
/* Whether a progress bar would stay clear of the frames' lines. */
gboolean outputs_allow_progress(const Outputs *outputs);
gboolean outputs_finish(Outputs *outputs, GError **error);
void outputs_clear(Outputs *outputs);
