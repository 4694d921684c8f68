#include "gst/memory/engine.h"

#include "gst/memory/interop.h"

GstNppEngine *gst_npp_engine_new(NppStatsBackend backend, GstObject *context, int device,
                                 GError **error) {
  NppStatsOptions options = {.backend = backend,
                             .device = MAX(device, 0),
                             .context = context ? gst_npp_interop_get_handle(context) : NULL};
  NppStatsEngine *library = nppstats_engine_new(&options, error);
  if (!library)
    return NULL;
  GstNppEngine *engine = g_atomic_rc_box_new(GstNppEngine);
  *engine =
      (GstNppEngine){library, backend, context ? gst_object_ref(context) : NULL, options.device};
  return engine;
}

GstNppEngine *gst_npp_engine_ref(GstNppEngine *engine) {
  return g_atomic_rc_box_acquire(engine);
}

static void clear(gpointer data) {
  GstNppEngine *engine = data;
  nppstats_engine_free(engine->library);
  gst_clear_object(&engine->context);
}

void gst_npp_engine_unref(GstNppEngine *engine) {
  g_atomic_rc_box_release_full(engine, clear);
}
