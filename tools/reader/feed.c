#include "tools/reader/feed.h"

#include "tools/common/text.h"
#include "tools/reader/formats.h"

/* Being seekable and not live lets the elements keep frames in flight. */
static gboolean answer(GstPad *pad, GstObject *parent, GstQuery *query) {
  switch (GST_QUERY_TYPE(query)) {
  case GST_QUERY_SEEKING:
    gst_query_set_seeking(query, GST_FORMAT_TIME, TRUE, 0, -1);
    return TRUE;
  case GST_QUERY_LATENCY:
    gst_query_set_latency(query, FALSE, 0, GST_CLOCK_TIME_NONE);
    return TRUE;
  default:
    return gst_pad_query_default(pad, parent, query);
  }
}

void feed_link(Feed *feed, GstPad *sink, AVRational rate) {
  *feed = (Feed){gst_object_ref_sink(gst_pad_new("feed", GST_PAD_SRC)), rate};
  gst_pad_set_query_function(feed->pad, answer);
  gst_pad_set_active(feed->pad, TRUE);
  gst_pad_link_full(feed->pad, sink, GST_PAD_LINK_CHECK_NOTHING);
  gst_object_unref(sink);
}

void feed_clear(Feed *feed) {
  gst_clear_object(&feed->pad);
}

static void push_segment(Feed *feed, gint64 shift) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  segment.base = MAX(shift, 0);
  segment.start = segment.time = segment.position = MAX(-shift, 0);
  feed->shift = shift;
  gst_pad_push_event(feed->pad, gst_event_new_segment(&segment));
}

void feed_announce(Feed *feed, const Frame *frame) {
  Shape shape = shape_of(frame->picture);
  gboolean is_on_gpu = frame->on_gpu != NULL;
  gboolean is_field = frame->field != FIELD_NONE;
  if (shape_equal(shape, feed->shape) && is_on_gpu == feed->is_on_gpu && is_field == feed->is_field)
    return;
  if (!feed->has_begun)
    gst_pad_push_event(feed->pad, gst_event_new_stream_start("file"));
  g_autoptr(GstCaps) caps = format_make_caps(frame, feed->rate);
  gst_pad_push_event(feed->pad, gst_event_new_caps(caps));
  if (!feed->has_begun)
    push_segment(feed, 0);
  *feed = (Feed){feed->pad, feed->rate, TRUE, shape, is_on_gpu, is_field, feed->shift};
}

static void prepare(Feed *feed, const Frame *frame, gint64 shift) {
  feed_announce(feed, frame);
  if (shift != feed->shift)
    push_segment(feed, shift);
}

GstFlowReturn feed_push(Feed *feed, const Frame *frame, gint64 shift) {
  prepare(feed, frame, shift);
  return gst_pad_push(feed->pad, format_make_buffer(frame));
}

gboolean feed_explain(GstFlowReturn flow, const Frame *frame, GError **error) {
  const AVFrame *picture = frame->picture;
  return fail(error, "The elements refuse a frame of %dx%d %s (%s); a side may be up to 32768",
              picture->width, picture->height, format_get_name(picture->format),
              gst_flow_get_name(flow));
}

void feed_skip(Feed *feed, const Frame *frame) {
  prepare(feed, frame, 0);
  gst_pad_push_event(feed->pad, gst_event_new_gap(frame->time, frame->duration));
}

void feed_end(Feed *feed) {
  gst_pad_push_event(feed->pad, gst_event_new_eos());
}
