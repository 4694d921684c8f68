#pragma once

#include "gst/base/base.h"

#define GST_TYPE_NPP_WATCH (gst_npp_watch_get_type())
G_DECLARE_FINAL_TYPE(GstNppWatch, gst_npp_watch, GST, NPP_WATCH, GstNppBase)
