/* GST_DEBUG=nppstats:4 tells what an element decided, and nppstats:6 what became of each frame. */
#pragma once

#include <gst/gst.h>

GST_DEBUG_CATEGORY_EXTERN(gst_npp_debug);
#define GST_CAT_DEFAULT gst_npp_debug
