/* Pulls frames from an appsink, each with its own results attached, and nothing on the bus.
 *
 *   cc appsink-meta.c $(pkg-config --cflags --libs gstreamer-app-1.0)
 */
#include <gst/app/gstappsink.h>

static void print_result(GstBuffer *buffer) {
  GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstNppStatsMeta");
  if (!meta)
    return; /* a frame that `interval` left unmeasured */

  /* The meta has a structure for each element, under the element's name. */
  const GValue *value = gst_structure_get_value(gst_custom_meta_get_structure(meta), "stats");
  guint64 sum = 0;
  if (value && gst_structure_get_uint64(gst_value_get_structure(value), "y-sum", &sum))
    g_print("%" GST_TIME_FORMAT ": sum %" G_GUINT64_FORMAT "\n",
            GST_TIME_ARGS(GST_BUFFER_PTS(buffer)), sum);
}

int main(int argc, char **argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = NULL;
  g_autoptr(GstElement) pipeline =
      gst_parse_launch("videotestsrc pattern=black num-buffers=3 ! "
                       "video/x-raw,format=NV12,width=320,height=240,framerate=25/1 ! "
                       "nppstats name=stats attach-meta=true post-messages=false ! "
                       "appsink name=sink max-buffers=4",
                       &error);
  if (error) {
    g_printerr("%s\n", error->message);
    return 1;
  }

  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) failure = NULL;
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  do {
    g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), GST_SECOND);
    if (sample)
      print_result(gst_sample_get_buffer(sample));
    failure = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
  } while (!failure && !gst_app_sink_is_eos(GST_APP_SINK(sink)));
  gst_element_set_state(pipeline, GST_STATE_NULL);

  if (failure) {
    gst_message_parse_error(failure, &error, NULL);
    g_printerr("%s\n", error->message);
  }
  return failure != NULL;
}
