/* Chooses the kernels for this processor. */
#pragma once

#include "cpu/kernels.h"

/* `name` is NppStatsOptions.cpu_kernels. Returns the name of those chosen, or NULL on an error. The
 * reference has no table, and gives NULL kernels. */
const char *nppstats_choose_kernels(const char *name, const Kernels **kernels, GError **error);

/* Whatever the options and the environment say. */
const Kernels *nppstats_fastest_kernels(void);
