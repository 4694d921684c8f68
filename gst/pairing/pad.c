/* The ref pad's own functions. Nothing from it goes downstream. */
#include "gst/debug.h"
#include "gst/pairing/references.h"
#include "gst/pairing/steering.h"
#include "gst/upstream.h"
#include "gst/video/caps.h"

/* Under the pad's stream lock. */
typedef struct {
  GstNppPairing *pairing;
  GstSegment segment;
  GstVideoInfo info;
} Input;

/* Never returns EOS, which would also stop the other branches of a tee. */
static GstFlowReturn chain(GstPad *pad, GstObject *parent, GstBuffer *taken) {
  Input *input = gst_pad_get_element_private(pad);
  g_autoptr(GstBuffer) buffer = taken;
  if (!gst_pad_has_current_caps(pad))
    return GST_FLOW_NOT_NEGOTIATED;
  GstNppMoment moment = gst_npp_moment_new(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer),
                                           &input->segment, &input->info);
  return gst_npp_pairing_add(input->pairing, pad, (GstNppReference){buffer, input->info, moment});
}

static gboolean read_caps(Input *input, GstObject *element, GstEvent *event) {
  GstCaps *caps;
  gst_event_parse_caps(event, &caps);
  GstVideoInfo info;
  g_autoptr(GError) error = NULL;
  if (!gst_npp_caps_read(caps, &info, &error)) {
    GST_ELEMENT_ERROR(element, STREAM, FORMAT, ("%s", error->message), (NULL));
    return FALSE;
  }
  GST_INFO_OBJECT(element, "references are %" GST_PTR_FORMAT, caps);
  input->info = info;
  return TRUE;
}

/* Converters are held back, so that they know what to make of the first reference. A tee is held
 * only at the segment: its allocation query comes before that, and must not block. */
static gboolean awaits_frame_caps(GstPad *pad, GstEventType type) {
  gboolean may_hold = type == GST_EVENT_SEGMENT ||
                      (type == GST_EVENT_STREAM_START && !gst_npp_steering_has_tee(pad));
  return may_hold && gst_npp_steering_has_converter(pad) && !gst_npp_upstream_is_live(pad, FALSE);
}

static gboolean handle_event(GstPad *pad, GstObject *parent, GstEvent *taken) {
  Input *input = gst_pad_get_element_private(pad);
  g_autoptr(GstEvent) event = taken;
  if (awaits_frame_caps(pad, GST_EVENT_TYPE(event)))
    gst_npp_pairing_await_frame_caps(input->pairing, pad);
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
    return read_caps(input, parent, event);
  gboolean is_segment = GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT;
  if (is_segment)
    gst_event_copy_segment(event, &input->segment);
  gst_npp_pairing_observe_reference(input->pairing, event, &input->segment,
                                    is_segment && gst_npp_upstream_is_live(pad, FALSE));
  return TRUE;
}

/* It may come before its caps do, as through imagefreeze. */
static gboolean answer_allocation(GstQuery *query) {
  GstCaps *caps;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, NULL);
  if (!caps || !gst_video_info_from_caps(&info, caps))
    return FALSE;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
  gst_query_add_allocation_pool(query, NULL, info.size, GST_NPP_BLOCKING_CAPACITY, 0);
  return TRUE;
}

static gboolean handle_query(GstPad *pad, GstObject *parent, GstQuery *query) {
  Input *input = gst_pad_get_element_private(pad);
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
    return gst_npp_pairing_answer_context(input->pairing, query);
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION)
    return answer_allocation(query);
  if (!gst_pad_query_default(pad, parent, query))
    return FALSE;
  g_autoptr(GstCaps) frame_caps = GST_QUERY_TYPE(query) == GST_QUERY_CAPS
                                      ? gst_npp_pairing_get_frame_caps(input->pairing)
                                      : NULL;
  if (frame_caps && gst_npp_steering_has_converter(pad))
    gst_npp_steering_narrow(query, frame_caps);
  return TRUE;
}

static GstIterator *iterate_no_links(GstPad *pad, GstObject *parent) {
  return gst_iterator_new_single(GST_TYPE_PAD, NULL);
}

static void note_link(GstPad *pad, GstPad *peer, gpointer is_linked) {
  Input *input = gst_pad_get_element_private(pad);
  gst_npp_pairing_set_linked(input->pairing, pad, GPOINTER_TO_INT(is_linked));
}

GstPad *gst_npp_pairing_request_pad(GstNppPairing *pairing, GstPadTemplate *template) {
  GstPad *pad = gst_pad_new_from_template(template, "ref");
  Input *input = g_memdup2(&(Input){pairing}, sizeof *input);
  gst_pad_set_element_private(pad, input);
  GST_PAD_SET_ACCEPT_TEMPLATE(pad);
  GST_PAD_SET_ACCEPT_INTERSECT(pad);
  gst_pad_set_chain_function_full(pad, chain, input, g_free);
  gst_pad_set_event_function(pad, handle_event);
  gst_pad_set_query_function(pad, handle_query);
  gst_pad_set_iterate_internal_links_function(pad, iterate_no_links);
  g_signal_connect(pad, "linked", G_CALLBACK(note_link), GINT_TO_POINTER(TRUE));
  g_signal_connect(pad, "unlinked", G_CALLBACK(note_link), GINT_TO_POINTER(FALSE));
  return gst_npp_pairing_add_pad(pairing, pad);
}
