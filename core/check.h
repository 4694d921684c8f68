/* The argument checks. */
#pragma once

#include "core/plan.h"

/* Sets a library error, and is FALSE. */
#define REFUSE(error, code, ...)                                                                   \
  (g_set_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_##code, __VA_ARGS__), FALSE)

/* Checks a request and starts its plan: all but the tasks and their counts. */
gboolean nppstats_check(const NppStatsRequest *request, Plan *plan, GError **error);
