/* Proves the ThreadSanitizer set-up: a streaming thread and the application share a counter, which
 * must pass under the object's lock and be reported when started with the argument "race". */
#include <gst/gst.h>

enum {
  ROUNDS = 200
};

static gboolean locked;
static unsigned counter;

static void count(GstElement *sink) {
  if (locked)
    GST_OBJECT_LOCK(sink);
  counter++;
  if (locked)
    GST_OBJECT_UNLOCK(sink);
}

int main(int argc, char **argv) {
  gst_init(NULL, NULL);
  locked = argc == 1;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch("fakesrc ! fakesink name=sink signal-handoffs=true", NULL);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_signal_connect(sink, "handoff", G_CALLBACK(count), NULL);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE);
  for (int round = 0; round < ROUNDS; round++) {
    count(sink);
    g_usleep(1000);
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return 0;
}
