#include "tools/common/pipeline.h"

/* GST_CUDA_CONTEXT_TYPE, without libgstcuda and its unstable API. */
static const char cuda_context_type[] = "gst.cuda.context";

/* GStreamer holds one lock from an element's request for a context until it has announced the one
 * that it made, so cameras that start together cannot make two. */
static GstContext *cuda_context;
G_LOCK_DEFINE_STATIC(cuda_context);

typedef struct {
  ResultHandler handler;
  gpointer data;
} Listener;

static void keep_context(GstMessage *message) {
  g_autoptr(GstContext) context = NULL;
  gst_message_parse_have_context(message, &context);
  G_LOCK(cuda_context);
  if (!cuda_context && gst_context_has_context_type(context, cuda_context_type))
    cuda_context = g_steal_pointer(&context);
  G_UNLOCK(cuda_context);
}

static void offer_context(GstMessage *message) {
  const char *type = NULL;
  gst_message_parse_context_type(message, &type);
  G_LOCK(cuda_context);
  GstContext *context = cuda_context;
  G_UNLOCK(cuda_context);
  if (context && gst_context_has_context_type(context, type))
    gst_element_set_context(GST_ELEMENT(GST_MESSAGE_SRC(message)), context);
}

static GstBusSyncReply on_message(GstBus *bus, GstMessage *message, gpointer data) {
  const Listener *listener = data;
  switch (GST_MESSAGE_TYPE(message)) {
  case GST_MESSAGE_ERROR:
  case GST_MESSAGE_WARNING:
  case GST_MESSAGE_ASYNC_DONE:
  case GST_MESSAGE_EOS:
    return GST_BUS_PASS;
  case GST_MESSAGE_HAVE_CONTEXT:
    keep_context(message);
    break;
  case GST_MESSAGE_NEED_CONTEXT:
    offer_context(message);
    break;
  case GST_MESSAGE_ELEMENT:
    if (listener->handler && gst_message_get_structure(message))
      listener->handler(gst_message_get_structure(message), listener->data);
    break;
  default:
    break;
  }
  gst_message_unref(message);
  return GST_BUS_DROP;
}

GstElement *pipeline_new(ResultHandler handler, gpointer data) {
  GstElement *pipeline = gst_object_ref_sink(gst_pipeline_new(NULL));
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  Listener listener = {handler, data};
  gst_bus_set_sync_handler(bus, on_message, g_memdup2(&listener, sizeof listener), g_free);
  return pipeline;
}

void pipeline_free(GstElement *pipeline) {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

GstElement *pipeline_add(GstElement *pipeline, GstElement *upstream, const char *factory) {
  GstElement *element = gst_element_factory_make(factory, NULL);
  gst_bin_add(GST_BIN(pipeline), element);
  if (upstream)
    gst_element_link_pads(upstream, "src", element, "sink");
  return element;
}

GstMessage *pipeline_pop(GstElement *pipeline, GstClockTime timeout) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  return gst_bus_timed_pop(bus, timeout);
}
