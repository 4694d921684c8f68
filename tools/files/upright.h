/* Rearranges stored samples into the picture that a viewer sees. */
#pragma once

#include "tools/reader/scaler.h"

/* Such as "rotated by 90 degrees clockwise". */
const char *upright_describe(Turn turn);

/* Applies the frame's turn. The scaler makes it planar first. */
gboolean upright_turn(Scaler *scaler, Frame *frame, GError **error);

/* Whether these are the two fields of one frame; and makes the first that frame. */
gboolean upright_can_weave(const Frame *first, const Frame *second);
gboolean upright_weave(Frame *first, const Frame *second, GError **error);
