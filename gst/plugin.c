/* Loading the plugin touches no driver, so its elements are there with or without a GPU. */
#include "gst/elements.h"

static gboolean plugin_init(GstPlugin *plugin) {
  return gst_npp_register_statistics(plugin);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nppstats,
                  "Statistics of video frames, on a CUDA GPU or the CPU", plugin_init, VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
