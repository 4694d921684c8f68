#include "tools/files/run.h"

#include "gst/locking.h"
#include "tools/common/text.h"

void run_init(Run *run, ResultHandler handler, gpointer data) {
  *run = (Run){pipeline_new(handler, data)};
}

void run_clear(Run *run) {
  g_clear_pointer(&run->pipeline, pipeline_free);
  gst_clear_object(&run->drain);
}

static GstFlowReturn drop_buffer(GstPad *pad, GstObject *parent, GstBuffer *buffer) {
  gst_buffer_unref(buffer);
  return GST_FLOW_OK;
}

static gboolean drop_event(GstPad *pad, GstObject *parent, GstEvent *event) {
  gst_event_unref(event);
  return TRUE;
}

static gboolean take_any_caps(GstPad *pad, GstObject *parent, GstQuery *query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS)
    gst_query_set_accept_caps_result(query, TRUE);
  return GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS;
}

/* In place of fakesink, so that no plugin need be installed or scanned. */
static GstPad *new_drain(GstElement *last) {
  GstPad *drain = gst_object_ref_sink(gst_pad_new("drain", GST_PAD_SINK));
  g_autoptr(GstPad) output = gst_element_get_static_pad(last, "src");
  gst_pad_set_chain_function(drain, drop_buffer);
  gst_pad_set_event_function(drain, drop_event);
  gst_pad_set_query_function(drain, take_any_caps);
  gst_pad_set_active(drain, TRUE);
  gst_pad_link_full(output, drain, GST_PAD_LINK_CHECK_NOTHING);
  return drain;
}

gboolean run_start(Run *run, GstElement *last, GError **error) {
  run->drain = new_drain(last);
  gst_element_set_state(run->pipeline, GST_STATE_PLAYING);
  return run_check(run, error);
}

/* Once in the process, since every rung of a ladder has the same settings to warn of. */
static void warn(const char *text) {
  static GMutex lock;
  static GHashTable *shown;
  GST_NPP_HOLD(&lock);
  if (!shown)
    shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add(shown, g_strdup(text)))
    complain("Warning: %s", text);
}

/* FALSE if it is an error. */
static gboolean take_message(GstMessage *taken, GError **error) {
  g_autoptr(GstMessage) message = taken;
  if (!(GST_MESSAGE_TYPE(message) & (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)))
    return TRUE;
  g_autofree char *text = text_from_message(message);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    return fail(error, "%s", text);
  warn(text);
  return TRUE;
}

gboolean run_check(Run *run, GError **error) {
  for (GstMessage *message; (message = pipeline_pop(run->pipeline, 0));)
    if (!take_message(message, error))
      return FALSE;
  return TRUE;
}

gboolean run_advance(Run *run, const Frame *frame, GstFlowReturn flow, GError **error) {
  return run_check(run, error) && (flow == GST_FLOW_OK || feed_explain(flow, frame, error));
}
