/* One line of a conformance file. docs/npp.md describes the format. */
#pragma once

#include "tests/npp/trial.h"

#define EVEN_LEVELS_NAME "nppiEvenLevelsHost_32s"

typedef struct {
  unsigned line;
  const Function *function; /* NULL for nppiEvenLevelsHost_32s */
  Recipe recipe;
  Arguments scalars; /* those that are not pointers or geometry */
  Answer *levels[4];
  NppStatus status;
  Answer *expected; /* empty where the call writes nothing */
} Case;

/* The file's cases, or NULL with an error that names the file and the line. */
GPtrArray *cases_load(const char *path, GError **error);

/* The case's inputs, in host memory. */
Trial *case_to_trial(const Case *self, NppStatsEngine *engine);
