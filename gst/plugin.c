/* Loading the plugin touches no driver, so its elements are there with or without a GPU. */
#include "gst/elements.h"
#include "gst/watch/watch.h"

static gboolean plugin_init(GstPlugin *plugin) {
  return gst_npp_register_statistics(plugin) &&
         gst_element_register(plugin, "nppwatch", GST_RANK_NONE, GST_TYPE_NPP_WATCH);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nppstats,
                  "Statistics of video frames, on a CUDA GPU or the CPU", plugin_init, VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
