#include "tools/files/run.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/common/text.h"

#define MICROSECONDS_BETWEEN_BARS 200000
#define PROGRESS_COLUMNS 30

void run_init(Run *run, ResultHandler handler, gpointer data) {
  *run = (Run){pipeline_new(handler, data),
               .warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void run_clear(Run *run) {
  g_clear_pointer(&run->pipeline, pipeline_free);
  gst_clear_object(&run->drain);
  g_clear_pointer(&run->warnings, g_hash_table_unref);
  if (run->drawn != run->started)
    fputs("\r\033[K", stderr);
  run->drawn = run->started;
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

gboolean run_start(Run *run, GstElement *last, GstClockTime length, gboolean may_draw,
                   GError **error) {
  run->drain = new_drain(last);
  run->draws = may_draw && isatty(STDERR_FILENO);
  run->length = length;
  run->started = run->drawn = g_get_monotonic_time();
  gst_element_set_state(run->pipeline, GST_STATE_PLAYING);
  return run_check(run, error);
}

static void draw_progress(Run *run, GstClockTime position) {
  gint64 now = g_get_monotonic_time();
  if (position == 0 || now - run->drawn < MICROSECONDS_BETWEEN_BARS)
    return;
  run->drawn = now;
  double speed = (double)position / (double)((now - run->started) * GST_USECOND);
  if (!GST_CLOCK_TIME_IS_VALID(run->length) || run->length < position) {
    fprintf(stderr, "\r%s  %.1fx\033[K", text_from_time(position).text, speed);
    return;
  }
  double share = (double)position / (double)run->length;
  g_autofree char *bar = g_strnfill((gsize)(share * PROGRESS_COLUMNS), '#');
  fprintf(stderr, "\r[%-*s] %3.0f%%  %s  %.1fx  %.0f s left\033[K", PROGRESS_COLUMNS, bar,
          100 * share, text_from_time(position).text, speed,
          (double)(run->length - position) / speed / GST_SECOND);
}

/* FALSE if it is an error. */
static gboolean take_message(Run *run, GstMessage *taken, GError **error) {
  g_autoptr(GstMessage) message = taken;
  if (!(GST_MESSAGE_TYPE(message) & (GST_MESSAGE_ERROR | GST_MESSAGE_WARNING)))
    return TRUE;
  g_autofree char *text = text_from_message(message);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
    return fail(error, "%s", text);
  if (g_hash_table_add(run->warnings, g_strdup(text)))
    complain("Warning: %s", text);
  return TRUE;
}

gboolean run_check(Run *run, GError **error) {
  for (GstMessage *message; (message = pipeline_pop(run->pipeline, 0));)
    if (!take_message(run, message, error))
      return FALSE;
  return TRUE;
}

gboolean run_advance(Run *run, const Frame *frame, GstFlowReturn flow, GError **error) {
  if (run->draws)
    draw_progress(run, frame->time);
  return run_check(run, error) && (flow == GST_FLOW_OK || feed_explain(flow, frame, error));
}
