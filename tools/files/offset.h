/* Finds from the pictures how much later in the reference the distorted video begins. */
#pragma once

#include "tools/files/pairs.h"

/* Sets the pairs' offset, where one of up to 2 s is clear. Both videos are left at their start. */
gboolean offset_find(Pairs *pairs, GError **error);
