#include "gst/memory/pinned.h"

#include <gst/video/video.h>

/* Not G_DEFINE_QUARK, which races when two streams start together. */
static GQuark allocator_quark(void) {
  static gsize quark;
  if (g_once_init_enter(&quark))
    g_once_init_leave(&quark, g_quark_from_static_string("GstNppPinnedAllocator"));
  return (GQuark)quark;
}

G_DECLARE_FINAL_TYPE(GstNppPinnedAllocator, gst_npp_pinned_allocator, GST, NPP_PINNED_ALLOCATOR,
                     GstAllocator)
struct _GstNppPinnedAllocator {
  GstAllocator parent;
  GstNppEngine *engine;
  int is_exhausted; /* atomic */
};
G_DEFINE_TYPE(GstNppPinnedAllocator, gst_npp_pinned_allocator, GST_TYPE_ALLOCATOR)

typedef struct {
  GstNppPinnedAllocator *allocator;
  void *data;
} Block;

static void free_block(gpointer data) {
  Block *block = data;
  nppstats_free(block->allocator->engine->library, NPPSTATS_MEMORY_PINNED, block->data);
  gst_object_unref(block->allocator);
  g_free(block);
}

/* Wrapped system memory, so that sharing and copying are GStreamer's own. */
static GstMemory *allocate(GstAllocator *allocator, gsize size, GstAllocationParams *params) {
  GstNppPinnedAllocator *self = GST_NPP_PINNED_ALLOCATOR(allocator);
  gsize padded = params->prefix + size + params->padding;
  guint8 *data = g_atomic_int_get(&self->is_exhausted)
                     ? NULL
                     : nppstats_alloc(self->engine->library, NPPSTATS_MEMORY_PINNED,
                                      padded + params->align, NULL);
  /* Pinned memory is scarce, and a frame in ordinary memory is measured just as well. */
  if (!data) {
    g_atomic_int_set(&self->is_exhausted, TRUE);
    return gst_allocator_alloc(NULL, size, params);
  }

  Block block = {gst_object_ref(self), data};
  data += -(guintptr)data & params->align;
  memset(data, 0, params->prefix);
  memset(data + params->prefix + size, 0, params->padding);
  GstMemory *memory = gst_memory_new_wrapped(params->flags, data, padded, params->prefix, size,
                                             g_memdup2(&block, sizeof block), free_block);
  gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), allocator_quark(), self, NULL);
  return memory;
}

static void finalize_allocator(GObject *object) {
  gst_npp_engine_unref(GST_NPP_PINNED_ALLOCATOR(object)->engine);
  G_OBJECT_CLASS(gst_npp_pinned_allocator_parent_class)->finalize(object);
}

static void gst_npp_pinned_allocator_class_init(GstNppPinnedAllocatorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize_allocator;
  GST_ALLOCATOR_CLASS(klass)->alloc = allocate;
}

static void gst_npp_pinned_allocator_init(GstNppPinnedAllocator *allocator) {}

G_DECLARE_FINAL_TYPE(GstNppPinnedPool, gst_npp_pinned_pool, GST, NPP_PINNED_POOL,
                     GstVideoBufferPool)
struct _GstNppPinnedPool {
  GstVideoBufferPool parent;
  GstAllocator *allocator;
};
G_DEFINE_TYPE(GstNppPinnedPool, gst_npp_pinned_pool, GST_TYPE_VIDEO_BUFFER_POOL)

/* Producers name the default allocator in the configuration. */
static gboolean set_config(GstBufferPool *pool, GstStructure *config) {
  GstAllocationParams params;
  gst_allocation_params_init(&params);
  gst_buffer_pool_config_get_allocator(config, NULL, &params);
  gst_buffer_pool_config_set_allocator(config, GST_NPP_PINNED_POOL(pool)->allocator, &params);
  return GST_BUFFER_POOL_CLASS(gst_npp_pinned_pool_parent_class)->set_config(pool, config);
}

static void finalize_pool(GObject *object) {
  gst_object_unref(GST_NPP_PINNED_POOL(object)->allocator);
  G_OBJECT_CLASS(gst_npp_pinned_pool_parent_class)->finalize(object);
}

static void gst_npp_pinned_pool_class_init(GstNppPinnedPoolClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = finalize_pool;
  GST_BUFFER_POOL_CLASS(klass)->set_config = set_config;
}

static void gst_npp_pinned_pool_init(GstNppPinnedPool *pool) {}

GstBufferPool *gst_npp_pinned_pool_new(GstNppEngine *engine) {
  GstNppPinnedAllocator *allocator = g_object_new(gst_npp_pinned_allocator_get_type(), NULL);
  allocator->engine = gst_npp_engine_ref(engine);
  GstNppPinnedPool *pool = g_object_new(gst_npp_pinned_pool_get_type(), NULL);
  pool->allocator = gst_object_ref_sink(allocator);
  return gst_object_ref_sink(pool);
}

gboolean gst_npp_pinned_locate(GstMemory *memory, GstNppPlace *place) {
  GstMemory *owner = memory->parent ? memory->parent : memory;
  GstNppPinnedAllocator *allocator =
      gst_mini_object_get_qdata(GST_MINI_OBJECT(owner), allocator_quark());
  if (!allocator || g_atomic_int_get(&allocator->is_exhausted))
    return FALSE;
  place->context = allocator->engine->context;
  return TRUE;
}
