#pragma once

#include <glib.h>

/* Holds a GMutex to the end of the block. */
#define GST_NPP_HOLD(mutex) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(mutex)
