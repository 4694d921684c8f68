/* Why a camera cannot be reached, in plain words. None of them repeats the address or what the
 * server said, since either may hold a secret. */
#pragma once

#include <gio/gio.h>

/* An error of GIO or libsoup. */
const char *cause_of_error(const GError *error);

/* An HTTP or RTSP status. */
char *cause_of_status(guint status, gboolean has_password);

const char *cause_of_certificate(GTlsCertificateFlags problems, gboolean trusts_another);
