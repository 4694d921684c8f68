/* An engine is a backend and that backend's own state. */
#pragma once

#include "core/backend.h"

struct NppStatsEngine {
  const Backend *backend;
  void *state;
};
