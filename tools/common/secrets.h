/* Addresses without their secrets. A password, a key or a signature can be anywhere after the
 * scheme and have any name, so only what is known to be harmless is shown, and "***" for the rest.
 */
#pragma once

#include <glib.h>

/* `address` is a whole "scheme://...", however malformed. */
char *secrets_hide_in_address(const char *address);

/* Hides them in every address in the text, and leaves the rest as it is. */
char *secrets_hide_in_text(const char *text);
