/* Chooses the kernels for this processor. */
#pragma once

#include "cpu/kernels.h"

/* `name` is NppStatsOptions.cpu_kernels. The reference has no table, and gives NULL kernels. */
gboolean nppstats_choose_kernels(const char *name, const Kernels **kernels, GError **error);
