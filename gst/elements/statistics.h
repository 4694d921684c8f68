#pragma once

#include <gst/gst.h>

/* nppsum, nppnorm, npphist, npperror and nppstats. */
gboolean gst_npp_register_statistics(GstPlugin *plugin);
