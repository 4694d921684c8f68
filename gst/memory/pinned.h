/* A video buffer pool in page-locked memory, which a GPU reads several times faster than ordinary
 * memory. To every other element it is system memory. */
#pragma once

#include "gst/memory/engine.h"
#include "gst/memory/importer.h"

/* The pool, and each of its buffers, keeps the CUDA engine alive. */
GstBufferPool *gst_npp_pinned_pool_new(GstNppEngine *engine);

/* The importer's method. Once a pool has had to
 * hand out ordinary memory, all of its memory counts as ordinary: buffers of both kinds in turn
 * would have backend=auto change engines, and move the previous frame, with each. */
gboolean gst_npp_pinned_locate(GstMemory *memory, GstNppPlace *place);
