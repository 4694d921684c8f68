/* A chart of a panel's pooled values against their bit rates. */
#pragma once

#include "tools/files/plot/model.h"
#include "tools/files/plot/pen.h"

gboolean rates_are_in(const Panel *panel);
/* `scale` has its box set. The heading goes above that, and the bit rates below. */
void rates_draw(cairo_t *cairo, const Panel *panel, Scale scale);
