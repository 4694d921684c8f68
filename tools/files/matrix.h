/* From one YUV matrix to another. libswscale would go by way of RGB, which rounds twice, clips, and
 * blurs chroma, and so would cost a good encode several decibels. */
#pragma once

#include "tools/reader/frame.h"

/* Whether both are tagged, with different weights. */
gboolean matrix_differs(enum AVColorSpace from, enum AVColorSpace to);

/* The frame is planar YUV, and its matrix differs. */
gboolean matrix_convert(Frame *frame, enum AVColorSpace to, GError **error);
