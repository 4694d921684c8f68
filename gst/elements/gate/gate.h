#pragma once

#include "gst/base/base.h"

#define GST_TYPE_NPP_GATE (gst_npp_gate_get_type())
G_DECLARE_FINAL_TYPE(GstNppGate, gst_npp_gate, GST, NPP_GATE, GstNppBase)
