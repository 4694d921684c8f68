/* Prints each frame's mean luma from the messages on the bus.
 *
 *   cc bus-messages.c $(pkg-config --cflags --libs gstreamer-1.0)
 */
#include <gst/gst.h>

static void print_result(const GstStructure *result) {
  guint64 frame = 0;
  double mean = 0;
  /* A field is absent where there was nothing to measure. */
  if (gst_structure_get_uint64(result, "frame", &frame) &&
      gst_structure_get_double(result, "y-mean", &mean))
    g_print("frame %" G_GUINT64_FORMAT ": mean %.1f\n", frame, mean);
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc pattern=white num-buffers=3 ! video/x-raw,format=NV12 ! nppsum ! fakesink",
      &error);
  if (error) {
    g_printerr("%s\n", error->message);
    return 1;
  }

  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  while (!error) {
    g_autoptr(GstMessage) message = gst_bus_timed_pop(bus, GST_CLOCK_TIME_NONE);
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS)
      break;
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
      gst_message_parse_error(message, &error, NULL);
    else if (gst_message_has_name(message, "nppsum"))
      print_result(gst_message_get_structure(message));
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);

  if (error)
    g_printerr("%s\n", error->message);
  return error != NULL;
}
