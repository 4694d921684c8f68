/* A video buffer pool in page-locked memory, which a GPU reads several times faster than ordinary
 * memory. To every other element it is system memory. */
#pragma once

#include "gst/engine.h"

/* The pool, and each of its buffers, keeps the CUDA engine alive. */
GstBufferPool *gst_npp_pinned_pool_new(GstNppEngine *engine);

/* The engine that pinned this memory, borrowed; NULL for any other memory. Once a pool has had to
 * hand out ordinary memory, all of its memory counts as ordinary: buffers of both kinds in turn
 * would have backend=auto change engines, and move the previous frame, with each. */
GstNppEngine *gst_npp_pinned_get_engine(GstMemory *memory);
