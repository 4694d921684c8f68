/* Failures travel as GErrors in GStreamer's domains or the library's, and end as element errors. */
#pragma once

#include <gst/gst.h>

/* Sets `error` as GST_ELEMENT_ERROR names its arguments, and is FALSE. */
#define GST_NPP_FAIL(error, domain, code, ...)                                                     \
  (g_set_error(error, GST_##domain##_ERROR, GST_##domain##_ERROR_##code, __VA_ARGS__), FALSE)

#define GST_NPP_BAD_SETTING(error, ...) GST_NPP_FAIL(error, LIBRARY, SETTINGS, __VA_ARGS__)
