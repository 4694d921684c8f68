/* One of the names under which programs include NPP. */
#pragma once

#include "npp.h"
