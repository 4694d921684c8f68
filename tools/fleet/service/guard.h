/* Who may see the status page. A browser sends other sites' requests to loopback too, so the Host
 * and the Origin are checked whether or not there is a token. */
#pragma once

#include <libsoup/soup.h>

#include "tools/fleet/options.h"

/* Returns SOUP_STATUS_OK, or the status of a refusal and its reason. */
guint guard_check(const Options *options, SoupServerMessage *message, const char **reason);
