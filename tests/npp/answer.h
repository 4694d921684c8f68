/* What a function gives: its results, or its histograms end to end. */
#pragma once

#include "tests/npp/function.h"

/* An array of long double, which holds every double and every 64-bit integer exactly. */
typedef GArray Answer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Answer, g_array_unref)

Answer *answer_new(void);
void answer_add(Answer *answer, long double value);
long double answer_get(const Answer *answer, size_t index);

/* The relative error allowed: none in integers, 1e-12 in doubles and 2e-7 in floats. */
double answer_tolerance(const Function *function);

/* Describes the first value that is off; NULL if there is none. */
char *answer_difference(const Answer *got, const Answer *expected, double tolerance);

/* Does the function's work through libnppstats' own API. The inputs are in `memory`. */
Answer *answer_measure(NppStatsEngine *engine, const Function *function, const Arguments *arguments,
                       NppStatsMemory memory, GError **error);
