/* The pairing as the ref pad sees it, from the references' thread. */
#pragma once

#include "gst/pairing/pairing.h"

/* References that wait for their frames, before the next one has to wait for room. */
#define GST_NPP_BLOCKING_CAPACITY 4

/* Takes the pad and gives it to the element. NULL if there is one already. */
GstPad *gst_npp_pairing_add_pad(GstNppPairing *pairing, GstPad *pad);
void gst_npp_pairing_set_linked(GstNppPairing *pairing, GstPad *pad, gboolean is_linked);

/* Waits for room, and queues a new reference to the buffer. */
GstFlowReturn gst_npp_pairing_add(GstNppPairing *pairing, GstPad *pad, GstNppReference reference);
/* `is_live` has meaning with a new segment. */
void gst_npp_pairing_observe_reference(GstNppPairing *pairing, GstEvent *event,
                                       const GstSegment *segment, gboolean is_live);

void gst_npp_pairing_await_frame_caps(GstNppPairing *pairing, GstPad *pad);
/* NULL while the frames have none. */
GstCaps *gst_npp_pairing_get_frame_caps(GstNppPairing *pairing);
gboolean gst_npp_pairing_answer_context(GstNppPairing *pairing, GstQuery *query);
