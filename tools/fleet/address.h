/* From what people type to a URI. */
#pragma once

#include <glib.h>

/* Takes a URI, a V4L2 device, or a file name relative to `folder` (NULL for the current one).
 * A file must be readable and not empty. The error does not repeat the address. */
char *address_to_uri(const char *address, const char *folder, GError **error);

/* Where events go. Its scheme must be `plain`, or that with an "s". The same holds of the error. */
GUri *address_parse_receiver(const char *address, const char *plain, GError **error);

gboolean uri_is_file(const char *uri);
