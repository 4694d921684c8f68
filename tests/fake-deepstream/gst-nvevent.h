/* A stand-in for DeepStream's header of this name; see nvbufsurface.h. */
#pragma once

#include <gst/gst.h>

#define SOURCE_EVENT(number)                                                                       \
  GST_EVENT_MAKE_TYPE(number, GST_EVENT_TYPE_DOWNSTREAM | GST_EVENT_TYPE_SERIALIZED |              \
                                  GST_EVENT_TYPE_STICKY | GST_EVENT_TYPE_STICKY_MULTI)

enum {
  GST_NVEVENT_PAD_DELETED = SOURCE_EVENT(501),
  GST_NVEVENT_STREAM_EOS = SOURCE_EVENT(502),
  GST_NVEVENT_STREAM_SEGMENT = SOURCE_EVENT(503),
  GST_NVEVENT_STREAM_RESET = SOURCE_EVENT(504),
  GST_NVEVENT_STREAM_START = SOURCE_EVENT(505),
};

#undef SOURCE_EVENT

GstEvent *gst_nvevent_new_pad_deleted(guint source_id);
GstEvent *gst_nvevent_new_stream_eos(guint source_id);
GstEvent *gst_nvevent_new_stream_reset(guint source_id);
GstEvent *gst_nvevent_new_stream_segment(guint source_id, GstSegment *segment);
