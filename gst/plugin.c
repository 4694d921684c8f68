/* Loading the plugin touches no driver, so its elements are there with or without a GPU. */
#include "gst/debug.h"
#include "gst/elements/gate/gate.h"
#include "gst/elements/statistics.h"
#include "gst/elements/watch/watch.h"

GST_DEBUG_CATEGORY(gst_npp_debug);

static gboolean plugin_init(GstPlugin *plugin) {
  GST_DEBUG_CATEGORY_INIT(gst_npp_debug, "nppstats", 0, "Backends, negotiation and pairing");
  return gst_npp_register_statistics(plugin) &&
         gst_element_register(plugin, "nppwatch", GST_RANK_NONE, GST_TYPE_NPP_WATCH) &&
         gst_element_register(plugin, "nppgate", GST_RANK_NONE, GST_TYPE_NPP_GATE);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, nppstats,
                  "Statistics of video frames, on a CUDA GPU or the CPU", plugin_init, VERSION,
                  "LGPL", PACKAGE, "Unknown package origin")
