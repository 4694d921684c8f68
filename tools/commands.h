/* The subcommands. Each takes its arguments, with its own name first, and returns an exit status.
 * With any status but success it sets the error, unless it has said why already. */
#pragma once

#include <glib.h>

int analyze_command(char ***arguments, GError **error);
int compare_command(char ***arguments, GError **error);
int watch_command(char ***arguments, GError **error);
